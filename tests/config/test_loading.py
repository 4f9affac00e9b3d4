import os
import shutil
import subprocess
import sys

import pytest

from dragoman.config.loading import find_root, load_project
from dragoman.config.model import Format
from dragoman.config.paths import require_inside
from dragoman.errors import ConfigError
from tests.support.programs import ROOT
from tests.support.repository import Repository


@pytest.fixture
def docs(files):
    files.add("docs/a.md")
    files.map("docs/**/*", "out/{locale}/{relpath}")
    return files


def test_a_broad_pattern_takes_known_formats_and_reports_the_rest(docs):
    docs.add(*(f"docs/{name}" for name in ["b.MDX", "c.pot", "d.arb", "e.YAML", "f.txt", "g.png", "Makefile"]))
    project = docs.load()
    formats = [Format.MARKDOWN, Format.MARKDOWN, Format.GETTEXT, Format.JSON, Format.YAML, Format.TEXT]
    assert [item.format for item in project.items] == formats
    assert project.skipped == ["docs/Makefile", "docs/g.png"]


@pytest.mark.parametrize(
    ("configuration", "target", "generator"),
    [
        ("docusaurus.config.js", "i18n/{locale}/docusaurus-plugin-content-docs/current", "docusaurus"),
        ("site/hugo.yaml", "site/pages/{locale}", "hugo"),
        ("config/_default/config.toml", "content/{locale}", "hugo"),
        ("config.toml", "content/{locale}", "hugo"),
        ("config.toml", "docs/{locale}", None),
        ("hugo.toml", "README.{locale}.md", None),
        ("site/hugo.toml", "docs/{locale}", None),
    ],
)
def test_an_item_knows_what_builds_its_translation(docs, configuration, target, generator):
    docs.add(configuration)
    docs.map("docs/a.md", target)
    assert docs.load().items[0].generator == generator


def test_the_most_specific_pattern_wins(docs):
    docs.add("docs/api/b.md")
    docs.map("docs/**/*", "out/{locale}", more="  docs/api/*.md: 'api/{locale}'")
    assert docs.pairs() == [("docs/a.md", "out/de/a.md"), ("docs/api/b.md", "api/de/b.md")]


def test_a_pattern_that_matches_nothing_gets_a_hint(docs):
    docs.map("doc/*.md", "{locale}")
    assert docs.load().hints[0].startswith("L10N.md:4: doc/*.md matches no file.")


def test_ignored_deleted_and_installed_files_are_no_sources(docs):
    docs.add("docs/deleted.md")
    docs.repository.commit()
    (docs.root / "docs/deleted.md").unlink()
    docs.add("docs/new.md", "docs/build/b.md", "docs/node_modules/x/README.md")
    docs.repository.write(".gitignore", "build/")
    assert docs.sources() == ["docs/a.md", "docs/new.md"]


def test_a_file_with_a_merge_conflict_counts_once(docs):
    repository = docs.repository
    repository.commit()
    repository.git("branch", "other")
    for branch in ("other", "main"):
        repository.git("checkout", "-q", branch)
        repository.write("docs/a.md", branch)
        repository.commit()
    assert "CONFLICT" in repository.git("merge", "other", check=False)
    assert docs.pairs() == [("docs/a.md", "out/de/a.md")]


def test_a_submodule_keeps_to_itself(docs, tmp_path):
    other = Repository(tmp_path / "other")
    other.write("b.md", "")
    other.commit()
    docs.repository.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(other.root), "docs/theme.md")
    assert (docs.sources(), docs.load().skipped) == (["docs/a.md"], [])


def test_a_sparse_checkout_still_gets_the_guidance_that_it_left_out(docs):
    docs.add("docs/in/b.md", "docs/out/c.md")
    docs.repository.write("L10N/de.md", "Use du.")
    docs.repository.commit()
    docs.repository.git("sparse-checkout", "set", "--cone", "docs/in")
    assert not docs.repository.exists("L10N/de.md")
    assert docs.sources() == ["docs/a.md", "docs/in/b.md"]
    assert docs.settings("docs/a.md").guidance == "Use du."


def test_a_sub_folder_gives_the_whole_project_in_and_outside_git(docs):
    docs.add("docs/sub/L10N.md", "docs/node_modules/b.md")
    assert find_root(docs.root / "docs/sub") == docs.root
    shutil.rmtree(docs.root / ".git")
    assert [item.target for item in load_project(docs.root / "docs/sub").items] == ["out/de/a.md"]


def test_a_name_that_is_not_utf_8_is_still_a_file(docs):
    docs.add(os.fsdecode(b"docs/caf\xe9.md"))
    assert len(docs.sources()) == 2


def test_with_no_document_the_next_step_is_init(files):
    assert "dragoman init" in files.error()


@pytest.mark.parametrize(
    ("pattern", "template", "targets", "cause"),
    [
        ("docs/**/*.md", "out/{locale}/*.md", "de", "Both docs/a.md and docs/sub/a.md would be written to out/de/a.md"),
        ("docs/*.md", "out", "de, fr", "in both de and fr"),
        ("docs/*.md", "docs", "de", "docs/a.md, which is a source"),
        ("docs/a.md", "L10N/{locale}.md", "de", "Dragoman's own files"),
        ("docs/a.md", ".dragoman/{locale}", "de", "Dragoman's own files"),
        ("docs/a.md", "../{locale}", "de", "leaves the repository"),
        ("docs/a.md", "/{locale}", "de", "leaves the repository"),
        ("docs/a.md", "x/{locale}/../../../a.md", "de", "leaves the repository"),
        ("docs/a.md", ".git/{locale}", "de", "enters .git"),
        ("docs/a.md", "{locale}/.GIT/config.md", "de", "enters .git"),
        ("../*.md", "{locale}", "de", "leaves the repository"),
        ("/docs/*.md", "{locale}", "de", "leaves the repository"),
        (".git/*", "{locale}", "de", "enters .git"),
    ],
)
def test_a_clash_or_escape_is_blamed_on_its_rule(docs, pattern, template, targets, cause):
    docs.add("docs/sub/a.md")
    docs.map(pattern, template, targets)
    assert docs.error().startswith("L10N.md:4: ") and cause in docs.error()


def test_a_named_source_is_no_other_s_target(docs):
    docs.add("docs/b.md")
    docs.map("docs/a.md", "docs/b.md", more="  docs/b.md: '{locale}'")
    assert "docs/b.md, which is a source" in docs.error()


@pytest.mark.parametrize("link", ["docs/b.md", "out", "out/de", "out/de/a.md", "docs/L10N.md"])
@pytest.mark.parametrize(
    ("destination", "cause"), [("../secret.md", "leaves the repository"), (".git/HEAD", "enters .git")]
)
def test_a_symbolic_link_is_no_way_out(docs, link, destination, cause):
    docs.add("../secret.md")
    (docs.root / link).parent.mkdir(parents=True, exist_ok=True)
    (docs.root / link).symlink_to(docs.root / destination)
    assert f"{cause} through a symbolic link" in docs.error()


def test_a_symbolic_link_hides_no_clash(docs):
    (docs.root / "out").mkdir()
    (docs.root / "out/de").symlink_to("../docs")
    assert "which is a source" in docs.error()


def test_symbolic_links_within_the_project_are_fine(docs, tmp_path):
    docs.add("README.md")
    (docs.root / "docs/index.md").symlink_to("../README.md")
    (docs.root / "docs/loop.md").symlink_to("loop.md")
    (tmp_path / "shortcut").symlink_to(docs.root)
    assert [item.source for item in load_project(tmp_path / "shortcut").items] == ["docs/a.md", "docs/index.md"]


def test_require_inside_takes_relative_and_absolute_paths(tmp_path):
    for path in ("a/../b.md", ".github/a.md", tmp_path / "a.md"):
        require_inside(tmp_path, path)
    for path in ("a/../..", f"{tmp_path}-sibling/a.md", "sub/.git/hooks/x", "a\0"):
        with pytest.raises(ConfigError):
            require_inside(tmp_path, path)


def test_loading_imports_nothing_slow(docs):
    docs.add("docs/fr/a.md")
    docs.map("docs/**/*", "docs/{locale}")
    script = "import pathlib, sys, dragoman.config.loading as m; m.load_project(pathlib.Path()); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], cwd=docs.root, text=True).split()
    assert not {"babel", "difflib", "asyncio"} & set(imported)


def test_the_example_site_loads_with_no_hint(repository):
    shutil.copytree(ROOT / "examples/site", repository.root, dirs_exist_ok=True)
    project = load_project(repository.root)
    assert (len(project.items), project.hints) == (4, [])


@pytest.mark.parametrize("place", ["docs", "missing", "..", ".git"])
def test_the_folder_of_lockfiles_cannot_be_a_link(files, place):
    files.add("docs/a.md")
    files.map("docs/*.md", "out/{locale}")
    (files.root / ".dragoman").symlink_to(place)
    assert files.error().startswith(".dragoman: Lockfiles need a plain folder")
