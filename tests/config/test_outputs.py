"""A pattern never picks up a translation, and never passes over a source in silence."""

import pytest


@pytest.fixture
def docs(files):
    files.add("docs/index.md", "docs/guide.md")
    files.map("docs/**/*", "docs/{locale}/{relpath}", targets="de, pt_BR")
    return files


SOURCES = ["docs/guide.md", "docs/index.md"]


def test_existing_translations_are_no_sources(docs):
    docs.add("docs/de/index.md", "docs/de/map.png", "docs/pt_BR/guide.md")
    project = docs.load()
    assert (docs.sources(), project.skipped, project.hints) == (SOURCES, [], [])


@pytest.mark.parametrize("path", ["docs/de/laptops.md", "docs/pt-br/index.md"])
def test_a_page_among_the_translations_that_has_no_source_is_left_alone_with_a_hint(docs, path):
    docs.add(path)
    [hint] = docs.load().hints
    assert docs.sources() == SOURCES and hint.startswith(path)


@pytest.mark.parametrize("ignored", ["", "*.lock"])
def test_a_file_with_a_lockfile_is_an_output(docs, ignored):
    docs.repository.write(".gitignore", ignored)
    docs.add("docs/fr/gone.md", ".dragoman/docs/fr/gone.md.lock")
    assert docs.sources() == SOURCES


def test_people_s_pages_in_a_locale_that_was_dropped_are_no_sources(docs):
    docs.add(
        "docs/fr/index.md", ".dragoman/docs/fr/index.md.lock", "docs/fr/guide.md", ".dragoman/docs/fr/guide.md.lock"
    )
    docs.add("docs/fr/equipe.md")
    assert docs.sources() == SOURCES
    assert docs.load().hints[0].startswith("docs/fr/equipe.md")


def test_translations_into_another_locale_are_left_alone_with_a_hint(docs):
    docs.add("docs/fr/index.md", "docs/fr/guide.md", "docs/fr/equipe.md")
    assert docs.sources() == SOURCES
    assert "Add fr to `targets`" in docs.load().hints[0]


@pytest.mark.parametrize("pages", [["it/index.md", "it/guide.md"], ["ja/index.md"]])
def test_a_translation_that_has_only_begun_is_left_alone(docs, pages):
    docs.add(*(f"docs/{page}" for page in pages))
    assert docs.sources() == SOURCES


@pytest.mark.parametrize(
    "pages",
    [
        ["api/index.md"],
        ["ml/index.md", "ml/training.md"],
        ["no-js/index.md"],
        ["it/index.md", "id/index.md", "no/index.md", "hr/index.md"],
        ["ts/index.md", "ts/guide.md", "ts/types.md"],
    ],
)
def test_a_folder_that_only_sounds_like_a_locale_holds_sources(docs, pages):
    docs.add(*(f"docs/{page}" for page in pages))
    assert len(docs.sources()) == 2 + len(pages)


@pytest.mark.parametrize(("targets", "page"), [("de", "guide.md"), ("de, it", "laptops.md")])
def test_a_pattern_of_its_own_settles_the_doubt(docs, targets, page):
    docs.add(f"docs/it/{page}")
    docs.map("docs/**/*", "docs/{locale}", targets, more="  docs/it/*.md: 'docs/{locale}/it'")
    assert (f"docs/it/{page}", f"docs/de/it/{page}") in docs.pairs()


def test_a_source_with_a_pattern_of_its_own_is_never_taken_for_a_translation(docs):
    docs.add("docs/it/guide.md")
    docs.map("docs/**/*", "docs/{locale}", "it", more="  docs/it/*.md: 'docs/{locale}/it'")
    assert "docs/it/guide.md, which is a source" in docs.error()


def test_a_page_that_was_translated_stays_a_source_when_another_gets_its_name(docs):
    docs.add("docs/ts/guide.md", "docs/de/ts/guide.md", ".dragoman/docs/de/ts/guide.md.lock")
    assert "docs/ts/guide.md" in docs.sources()


def test_translations_beside_their_sources(files):
    files.add("README.md", "README.de.md", "README.ja.md", "gone.de.md", "node.js.md")
    files.map("*.md", "*.{locale}.md")
    assert files.sources() == ["README.md", "node.js.md"]
    assert [hint.split()[0] for hint in files.load().hints] == ["README.ja.md", "gone.de.md"]


def test_a_name_that_ends_like_a_locale_is_a_source_unless_it_has_one(files):
    files.add("use-it.md", "faq.md", "faq-it.md")
    files.map("*.md", "*-{locale}.md", targets="it")
    assert files.sources() == ["faq.md", "use-it.md"]


@pytest.mark.parametrize("lockfiles", [[], [".dragoman/locales/de.json.lock"]])
def test_catalogs_in_one_folder(files, lockfiles):
    files.add("locales/en.json", "locales/de.json", "locales/fr.json", *lockfiles)
    files.map("locales/*.json", "locales/{locale}.json")
    assert files.pairs() == [("locales/en.json", "locales/de.json")]


def test_a_target_with_the_locale_written_out(files):
    files.add("a.md", "deutsch/a.md")
    files.map("**/*.md", "deutsch")
    assert files.pairs() == [("a.md", "deutsch/a.md")]


def test_dragoman_s_own_files_are_no_sources(files):
    files.add("a.md", "l10n.md", "L10N/de.md", "sub/L10N.md", ".dragoman/x.md")
    files.map("{.dragoman/,}**/*", "out/{locale}")
    assert files.sources() == ["a.md", "l10n.md"]
