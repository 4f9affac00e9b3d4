import pytest


@pytest.fixture
def nested(files):
    files.add("a.md", "api/b.md", "api/old/c.md")
    files.declare(
        "model: top\ntargets: [de, pt-BR]\npreserve: [Top]\nsources:\n  '**/*.md': 'out/{locale}'", body="Root."
    )
    return files


def test_guidance_adds_up_from_the_root_down(nested):
    nested.repository.write("L10N/de.md", "Root German.")
    nested.repository.write("api/L10N.md", "API.")
    nested.repository.write("api/L10N/de.md", "API German.")
    assert nested.settings("api/old/c.md").guidance == "Root.\n\nRoot German.\n\nAPI.\n\nAPI German."
    assert nested.settings("api/b.md", "pt-BR").guidance == "Root.\n\nAPI."
    assert nested.settings("a.md").guidance == "Root.\n\nRoot German."


def test_a_deeper_or_per_locale_setting_replaces_the_one_above(nested):
    nested.declare("model: brazil", "L10N/pt_br.md")
    nested.declare("model: api\npreserve: [Api]", "api/L10N.md")
    nested.declare("preserve:", "api/old/L10N.md")
    assert nested.settings("a.md").model == "top"
    assert nested.settings("a.md", "pt-BR").model == "brazil"
    assert nested.settings("api/b.md", "pt-BR").model == "api"
    assert [nested.settings(path).preserve for path in nested.sources()] == [("Top",), ("Api",), ()]


def test_deeper_targets_and_exclusions_govern_what_a_higher_pattern_matched(nested):
    nested.declare("targets: [ja]\nexclude: [old]", "api/L10N.md")
    assert nested.pairs() == [("a.md", "out/de/a.md"), ("a.md", "out/pt-BR/a.md"), ("api/b.md", "out/ja/api/b.md")]


@pytest.mark.parametrize("setting", ["targets: []", "sources: {}"])
def test_a_folder_can_opt_out(nested, setting):
    nested.declare(setting, "api/L10N.md")
    assert nested.sources() == ["a.md"]


def test_deeper_sources_replace_higher_ones_and_start_at_their_folder(nested):
    nested.declare("targets: [de]\nsources:\n  '*.md': '../i18n/{locale}/*.md'", "api/L10N.md")
    assert nested.pairs()[2:] == [("api/b.md", "i18n/de/b.md")]


def test_a_locale_can_have_its_own_sources_and_exclusions(nested):
    nested.declare("sources:\n  a.md: brasil.md", "L10N/pt-BR.md")
    nested.declare("exclude: [a.md, api/old]", "L10N/de.md")
    assert sorted(nested.pairs()) == [("a.md", "brasil.md"), ("api/b.md", "out/de/api/b.md")]


def test_a_file_reached_with_dots_is_governed_by_the_document_that_asks(files):
    files.add("shared/a.json")
    files.declare("targets: [de]\nsources:\n  '../shared/*.json': '{locale}'", "web/L10N.md", "Web.")
    assert files.pairs() == [("shared/a.json", "web/de/a.json")]
    assert files.settings("shared/a.json").guidance == "Web."


def test_a_listed_term_keeps_its_translation_from_above(nested):
    nested.declare("glossary: {bed: Beet, can: Kanne}", "L10N/de.md")
    nested.declare("glossary: [bed, hose]", "api/L10N.md")
    assert nested.settings("api/b.md").glossary == {"bed": "Beet", "hose": ""}
    assert nested.settings("a.md", "pt-BR").glossary == {}


def test_items_share_their_settings(nested):
    assert len({id(item.settings) for item in nested.load().items}) == 2


def test_two_files_for_one_locale_are_refused(nested):
    nested.add("L10N/pt-BR.md", "L10N/pt_BR.md")
    assert nested.error().startswith("L10N/pt_BR.md: L10N/pt-BR.md governs the same files.")


def test_the_source_language_and_an_unused_locale_file_get_hints(files):
    files.add("a.md", "L10N/fr.md")
    files.map("a.md", "{locale}", targets="en, de")
    assert files.pairs() == [("a.md", "de/a.md")]
    source, unused = files.load().hints
    assert "en is the source language" in source and unused.startswith("L10N/fr.md: fr is not in `targets`")


def test_a_missing_setting_is_explained_by_a_typo(files):
    files.add("a.md")
    files.declare("target: [de]\nsources:\n  a.md: '{locale}'")
    assert "No `targets`" in files.error() and "Did you mean `targets`?" in files.error()
    files.declare("targets: [de]\nsource:\n  a.md: '{locale}'")
    assert "No `sources`" in files.error() and "Did you mean `sources`?" in files.error()
