from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from wcmatch import glob

from dragoman.config.listing import Listing
from dragoman.config.nodes import Place
from dragoman.config.patterns import escape, exclude_pattern, source_pattern
from dragoman.config.templates import parse_template

PLACE = Place("L10N.md", 1)
FILES = ["README.md", "docs-old/a.md", "docs/.hidden/a.md", "docs/B.MD", "docs/a.md", "docs/sub/c.mdx", "docs/ü b.md"]

names = st.text("ab.*?[]{},\\ é!-(|\n", min_size=1, max_size=5).filter(lambda name: name.strip("."))
paths = st.lists(names, min_size=1, max_size=3).map("/".join)
visible = paths.filter(lambda path: "/." not in f"/{path}")


def select(text, files=FILES, folder=""):
    pattern = source_pattern(text, folder, PLACE)
    return [pattern.relative(path) for path in pattern.select(Listing(Path(), sorted(files)))]


@pytest.mark.parametrize(
    ("text", "relpaths"),
    [
        ("docs/*.md", ["B.MD", "a.md", "ü b.md"]),
        ("./docs/*.MD", ["B.MD", "a.md", "ü b.md"]),
        ("docs/**/*.{mdx,txt}", ["sub/c.mdx"]),
        ("docs/.hidden/*", ["a.md"]),
        ("{docs,docs-old}/a.md", ["docs-old/a.md", "docs/a.md"]),
        ("docs/[a-c].md", ["a.md"]),
        ("*.md", ["README.md"]),
        ("docs/B.md", ["B.MD"]),
        ("readme.md", []),
        ("docs/sub", ["c.mdx"]),
        ("docs/s*/", ["sub/c.mdx"]),
        ("docs/", ["B.MD", "a.md", "sub/c.mdx", "ü b.md"]),
    ],
)
def test_what_a_pattern_selects(text, relpaths):
    assert select(text) == relpaths


@pytest.mark.parametrize(
    ("text", "excluded"),
    [
        ("docs/sub/", ["docs/sub/c.mdx"]),
        ("**/sub", ["docs/sub/c.mdx"]),
        ("docs/**/a.md", ["docs/.hidden/a.md", "docs/a.md"]),
        ("docs/a", []),
    ],
)
def test_what_a_pattern_excludes(text, excluded):
    assert list(filter(exclude_pattern(text, "", PLACE).matches, FILES)) == excluded


@pytest.mark.parametrize(
    ("text", "relpath", "target"),
    [
        ("docs/{locale}/{relpath}", "a/b.md", "docs/pt_br/a/b.md"),
        ("docs/{lang}/**", "a/b.md", "docs/pt_br/a/b.md"),
        ("docs/{locale}", "a/b.md", "docs/pt_br/a/b.md"),
        ("docs/{locale}.v1/", "a/b.md", "docs/pt_br.v1/a/b.md"),
        ("{basename}.{locale}.{ext}", "a/b.c.MD", "b.c.pt_br.MD"),
        ("docs/**/*.{locale}.md", "a/b.md", "docs/a/b.pt_br.md"),
        ("docs/**/*.{locale}.md", "b.en.md", "docs/b.pt_br.md"),
        ("{locale}/*.md", "b.en.md", "pt_br/b.en.md"),
        ("po/{locale}/LC_MESSAGES", "app.POT", "po/pt_br/LC_MESSAGES/app.po"),
        ("{locale}/{basename}.{ext}", "app.pot", "pt_br/app.po"),
        ("{locale:hyphen}/{locale:underscore}/{locale:lower}.md", "a.md", "pt-BR/pt_BR/pt-br.md"),
        ("./x//{locale}/{relpath}", "{locale}*.md", "x/pt_br/{locale}*.md"),
    ],
)
def test_where_a_template_puts_a_translation(text, relpath, target):
    assert parse_template(text, "", PLACE).expand(relpath, ["pt_br"], "en") == [target]


@given(paths, st.lists(paths, max_size=4))
def test_an_escaped_folder_selects_just_its_own_files(folder, others):
    files = {f"{folder}/x.md", *(f"{other}/y.md" for other in others if not f"{other}/".startswith(f"{folder}/"))}
    assert select(f"{escape(folder)}/**/*.md", files) == ["x.md"]


@given(paths, visible)
def test_any_folder_can_declare_patterns_and_any_name_survives(folder, name):
    (relpath,) = select("docs/**/*.md", [f"{folder}/docs/{name}.md"], folder)
    template = parse_template("docs/{locale}/{relpath}", folder, PLACE)
    assert template.expand(relpath, ["de"], "en") == [f"{folder}/docs/de/{name}.md"]


@given(
    st.sampled_from(["x/{locale}", "{locale}/{relpath}", "x/**/*.{locale}.md", "{basename}.{lang}.{ext}"]),
    st.lists(st.text("abcd ü", min_size=1, max_size=4), min_size=1, max_size=3).map("/".join),
    st.sampled_from(["de", "pt-BR", "pt_br", "zh_Hant_TW", "es-419", "sr@latin"]),
)
def test_a_template_knows_its_own_targets_and_their_locale(text, name, locale):
    template = parse_template(text, "", PLACE)
    (target,) = template.expand(f"{name}.md", [locale], "en")
    assert template.shape.fullmatch(target)[1] == locale


def test_an_exclusion_may_start_with_a_slash(files):
    files.add("docs/a.md", "docs/internal/b.md")
    files.map("**/*.md", "out/{locale}", more="exclude: [/docs/internal/]")
    assert files.sources() == ["docs/a.md"]


@pytest.mark.parametrize("pattern", ["drafts", "drafts/**", "*.draft.md"])
def test_an_exclusion_that_was_meant_for_any_depth_gets_a_hint(files, pattern):
    files.add("docs/a.md", "docs/drafts/b.draft.md")
    files.map("**/*.md", "out/{locale}", more=f"exclude: [build, '{pattern}']")
    [hint] = files.load().hints
    assert f"{pattern} does not exclude docs/drafts/b.draft.md" in hint


def test_a_deeper_exclusion_that_starts_at_the_root_gets_a_hint(files):
    files.add("docs/a.md", "docs/internal/b.md")
    files.map("**/*.md", "out/{locale}")
    files.declare("exclude: [docs/internal]", "docs/L10N.md")
    assert "does not exclude docs/internal/b.md" in files.load().hints[0]


def test_a_list_may_lack_its_brackets(files):
    files.add("a.md", "b.md", "c.md")
    files.map("*.md", "out/{locale}", more="exclude: a.md, b.md\npreserve: Larkspur, Blue Bell")
    assert files.sources() == ["c.md"]
    assert files.settings("c.md").preserve == ("Larkspur", "Blue Bell")


def test_two_stars_before_an_extension_reach_any_depth(files):
    files.add("docs/a.md", "docs/api/b.md")
    files.map("docs/**.md", "out/{locale}")
    assert files.sources() == ["docs/a.md", "docs/api/b.md"]


@pytest.mark.parametrize(
    ("template", "target"),
    [
        ("content.{locale}", "content.de/a.md"),
        ("v1.0-{locale}", "v1.0-de/a.md"),
        ("a.md.{locale}", "a.md.de"),
        ("out/*.{locale}", "out/a.de"),
    ],
)
def test_a_locale_is_no_extension(files, template, target):
    files.add("content/a.md")
    files.map("content/*.md", template)
    assert files.pairs() == [("content/a.md", target)]


def test_an_exclusion_cannot_be_negated(files):
    files.map("**/*.md", "out/{locale}", more="exclude: [docs, '!docs/a.md']")
    assert "L10N.md:5: A pattern under `exclude` cannot be negated" in files.error()


NAMES = st.text("ab.-[", min_size=1, max_size=3).filter(lambda name: name.strip("."))
PIECES = st.sampled_from(["a", "b", "-", ".a", "*", "?", "[ab]", "[!a]", "[a-b]", "{a,b*}", r"\["])
WILDCARDS = st.just("**") | st.lists(PIECES, min_size=1, max_size=3).map("".join).filter(lambda name: "**" not in name)


@given(st.lists(WILDCARDS, min_size=1, max_size=3), st.lists(st.lists(NAMES, min_size=1, max_size=3), min_size=10))
def test_wildcards_match_as_in_wcmatch(names, paths):
    text = "/".join(names)
    pattern = source_pattern(text, "", PLACE)
    assume(not pattern.is_fixed)
    for path in map("/".join, paths):
        assert pattern.matches(path) == glob.globmatch(path, text, flags=glob.GLOBSTAR | glob.BRACE | glob.FORCEUNIX)
