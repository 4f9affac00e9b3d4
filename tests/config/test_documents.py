import pytest
from hypothesis import given
from hypothesis import strategies as st

from dragoman.config.documents import KEYS, parse_document
from dragoman.config.model import Validation
from dragoman.errors import ConfigError

CLEAN = '---\ntargets: [de]\nsources:\n  "*.md": "{locale}/{relpath}"\n---\nBe brief.\n\nBe kind.\n'


def parse(settings, path="L10N.md"):
    return parse_document(path, f"---\n{settings}\n---\n")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        f"\ufeff{CLEAN}",
        f"\n\n{CLEAN}",
        CLEAN.replace("\n---\n", "\n--- \t\n"),
        CLEAN.rstrip(),
        CLEAN.replace("\n", "  \n"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(files, saved):
    files.add("a.md")
    files.repository.write("L10N.md", saved)
    assert files.pairs() == [("a.md", "de/a.md")]
    assert files.settings("a.md").guidance == "Be brief.\n\nBe kind."


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_another_encoding_is_named(files, encoding):
    files.repository.write("L10N.md", f"{CLEAN}Grüße".encode(encoding))
    assert "not UTF-8" in files.error()


@pytest.mark.parametrize("indent", ["", "\xa0\xa0"])
def test_a_pattern_that_is_not_indented_with_spaces_is_named(files, indent):
    files.repository.write("L10N.md", CLEAN.replace("  ", indent))
    assert "L10N.md:4" in files.error() and "indent it with plain spaces" in files.error()


def test_an_oversized_file_is_refused(files):
    files.repository.write("L10N.md", b"x" * 20_000_001)
    assert "larger than 20 MB" in files.error()


@pytest.mark.parametrize("targets", ["[no, pt_BR]", "\n  - no\n  - pt_BR", "{no: Norsk, pt_BR: Brasil}", "no, pt_BR"])
def test_targets_in_every_shape_keep_norwegian(targets):
    assert parse(f"targets: {targets}").declared["targets"] == ("no", "pt_BR")


def test_words_that_look_like_other_types_stay_as_written():
    assert parse("preserve: [1.10, On, 010, 'null']").declared["preserve"] == ("1.10", "On", "010", "null")


@pytest.mark.parametrize("key", ["target_path", "output"])
def test_a_list_of_sources_shares_one_target(files, key):
    files.add("po/a.pot")
    files.declare(
        f"validation: gettext_compile\ntargets: [de]\nsources: [po/*.pot]\n{key}: 'po/{{locale}}/LC_MESSAGES'"
    )
    assert files.pairs() == [("po/a.pot", "po/de/LC_MESSAGES/a.po")]
    assert files.settings("po/a.pot").validation is None


@pytest.mark.parametrize(
    ("glossary", "expected"),
    [
        ("[bed, can]", {"bed": "", "can": ""}),
        ("{bed: Beet, can: }", {"bed": "Beet", "can": ""}),
        ("[bed: Beet, can, source: Quelle]", {"bed": "Beet", "can": "", "source": "Quelle"}),
        ("{bed: {DE: Beet, fr: massif}, can: {fr: arrosoir}}", {"bed": "Beet", "can": ""}),
        ("[{source: bed, translation: Beet}, {term: can, target: Kanne}]", {"bed": "Beet", "can": "Kanne"}),
    ],
)
def test_glossary_shapes(files, glossary, expected):
    files.add("a.md")
    files.map("*.md", "{locale}", more=f"glossary: {glossary}")
    assert files.settings("a.md").glossary == expected


def test_a_definition_joins_the_guidance(files):
    files.add("a.md")
    files.map("*.md", "{locale}", more="glossary: [{source: bed, definition: Where flowers grow.}]")
    assert files.settings("a.md").guidance == "- bed: Where flowers grow."


def test_a_locale_files_command_runs_in_the_folder_that_it_governs():
    declared = parse("validation: [./check, --level, 2]", "docs/L10N/de.md").declared
    assert declared["validation"] == Validation(("./check", "--level", "2"), "docs/L10N/de.md", "docs")


def test_aliases_and_merge_keys_work():
    declared = parse("x-shared: &shared {links: keep, anchors: no}\n<<: *shared\nlinks: relocate").declared
    assert declared == {"links": "relocate", "anchors": False}


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("settings", "line", "cause"),
    [
        ("model: a\nlinks: keep\nmodel: b", 4, "`model` is also on line 2"),
        ("sources:\n  a.md: x\n  a.md: y", 4, "`a.md` is also on line 3"),
        ("sources:\n\ta.md: x", 3, "Indent with spaces"),
        ("exclude:\n  - **/x.md", 3, "put quotes around"),
        ("exclude: *drafts", 2, "put it in quotes"),
        ("sources:\n  a.md: {locale}", 3, "has no target"),
        ("sources: [a.md]", 2, "has no target"),
        ("sources:\n  '!a.md': x", 3, "`exclude`"),
        ("sources:\n  a.md: '{local}/a.md'", 3, "unknown placeholder {local}"),
        ("sources:\n  a.md: '{locale/a.md'", 3, "lone brace"),
        ("sources:\n  '{1..9999}.md': x", 3, "cannot be used"),
        ("sources:\n  a.md: '*a*a*a*a*.md'", 3, "too often"),
        ("target_path: x", 2, "no `sources` beside it"),
        ("targets:\n  - de\n  - German", 4, "`German` is not a locale code"),
        ("targets: [../x]", 2, "not a locale code"),
        ("targets: [pt-BR, pt_br]", 2, "twice"),
        ("links: move", 2, "Use relocate or keep"),
        ("anchors: maybe", 2, "Use true or false"),
        ("frontmatter: title", 2, "a list of keys"),
        ("validation: make check", 2, "no shell"),
        ("validation: [make, [x]]", 2, "must be text"),
        ("model: [a, b]", 2, "Expected a model"),
        ("- de", 2, "not a map"),
        ("a: b\nc: \x07", 3, "control character"),
        pytest.param("a: " + "[" * 101 + "x" + "]" * 101, 2, "deeper than 100", id="deep"),
        pytest.param(BOMB, 11, "aliases expand", id="bomb"),
    ],
)
def test_an_error_names_its_line_and_cause(settings, line, cause):
    with pytest.raises(ConfigError) as raised:
        parse(settings)
    assert raised.value.place == f"L10N.md:{line}"
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("L10N.md", "---\ntargets: [de]\nBe brief.\n", "never end"),
        ("L10N.md", '+++\ntargets = ["de"]\n+++\n', "TOML"),
        ("L10N/de.md", "---\nlocale: fr\n---\n", "name says de"),
        ("L10N/de.md", "---\ntargets: [fr]\n---\n", "cannot set `targets`"),
    ],
)
def test_a_file_of_the_wrong_form_is_refused(path, text, cause):
    with pytest.raises(ConfigError, match=cause):
        parse_document(path, text)


@pytest.mark.parametrize(
    ("key", "meant"),
    [("modle", "model"), ("Targets", "targets"), ("source-language", "source_language"), ("locales", "targets")],
)
def test_a_typo_gets_a_hint(key, meant):
    assert parse(f"{key}: x").hints == (f"L10N.md:2: `{key}` is not a setting. Did you mean `{meant}`?",)


def test_other_unknown_keys_pass_in_silence():
    assert parse("reviewers: [a]\nx-model: b").hints == ()


@pytest.mark.parametrize("key", ["api_key", "base_url", "OPENAI_BASE_URL"])
def test_a_credential_is_ignored_and_not_repeated(key):
    document = parse(f"{key}: hush")
    assert document.declared == {}
    assert "environment" in document.hints[0] and "hush" not in document.hints[0]


PIECES = [
    *"[]{}:,*&!|>#'\"\\ \t\n-/?",
    ": ",
    "\n  ",
    "de",
    "a.md",
    "**",
    "{locale}",
    "..",
    "<<",
    "---",
    "source",
    "\\0",
]


@given(st.lists(st.tuples(st.sampled_from(KEYS), st.lists(st.sampled_from(PIECES), max_size=8)), max_size=3))
def test_any_settings_are_read_or_refused_with_a_line(entries):
    try:
        document = parse("\n".join(f"{key}: {''.join(pieces)}" for key, pieces in entries))
    except ConfigError as error:
        assert error.path == "L10N.md" and error.line >= 1
    else:
        assert set(document.declared) <= set(KEYS)


@pytest.mark.parametrize("text", ["# German\n---\nglossary: {bed: Beet}\n---\n", "Be brief.\n\nglossary: [bed]\n"])
def test_settings_that_are_not_at_the_top_get_a_hint(files, text):
    files.add("a.md")
    files.map("*.md", "out/{locale}")
    files.repository.write("L10N/de.md", text)
    [hint] = files.load().hints
    assert hint.startswith("L10N/de.md:3: `glossary` is read as guidance")


def test_a_locale_s_file_with_another_name_gets_a_hint(files):
    files.add("a.md", "L10N/german.md", "L10N/README.md")
    files.map("*.md", "out/{locale}")
    [hint] = files.load().hints
    assert hint.startswith("L10N/german.md is not used")
