"""How the L10N files above a folder combine: guidance adds up, and a later setting replaces an earlier one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dragoman.config.documents import Declared, Document
from dragoman.config.locales import normalise
from dragoman.config.model import Settings
from dragoman.config.paths import folder_of
from dragoman.config.patterns import Pattern
from dragoman.config.values import Rule

DEFAULT_SOURCE_LANGUAGE = "en"


@dataclass(frozen=True)
class Audience:
    """The locales of a folder that get the same files. A locale's own `sources` or `exclude` set it apart."""

    sources: tuple[Rule, ...]
    exclude: tuple[Pattern, ...]
    settings: tuple[Settings, ...]


@dataclass(frozen=True)
class Scope:
    declared: Declared
    """What holds for all locales."""
    audiences: tuple[Audience, ...]


class Scopes:
    def __init__(self, documents: Iterable[Document]) -> None:
        self._documents: dict[str, list[Document]] = defaultdict(list)
        for document in sorted(documents, key=lambda document: document.locale or ""):
            self._documents[document.folder].append(document)
        self._scopes: dict[str, Scope] = {}

    def of(self, folder: str) -> Scope:
        if folder not in self._scopes:
            governed_from_above = folder and folder not in self._documents
            self._scopes[folder] = self.of(folder_of(folder)) if governed_from_above else _combine(self._chain(folder))
        return self._scopes[folder]

    def _chain(self, folder: str) -> list[Document]:
        """From the root down, each L10N.md followed by the locales' files beside it."""
        above = self._chain(folder_of(folder)) if folder else []
        return above + self._documents.get(folder, [])


def _combine(chain: Sequence[Document]) -> Scope:
    common = _merge(document for document in chain if not document.locale)
    groups: dict[tuple[tuple[Rule, ...], tuple[Pattern, ...]], list[Settings]] = defaultdict(list)
    for locale in common.get("targets", ()):
        documents = [document for document in chain if document.locale in (None, normalise(locale))]
        declared = _merge(documents)
        settings = _settings(locale, declared, documents)
        if normalise(locale) != normalise(settings.source_language):
            groups[declared.get("sources", ()), declared.get("exclude", ())].append(settings)
    return Scope(common, tuple(Audience(*files, tuple(settings)) for files, settings in groups.items()))


def _merge(documents: Iterable[Document]) -> Declared:
    merged: Declared = {}
    for document in documents:
        merged |= document.declared
    return merged


def _settings(locale: str, declared: Declared, documents: Sequence[Document]) -> Settings:
    definitions = [f"- {term.source}: {term.definition}" for term in declared.get("glossary", ()) if term.definition]
    guidance = [*(document.body for document in documents), "\n".join(definitions)]
    return Settings(
        source_language=declared.get("source_language", DEFAULT_SOURCE_LANGUAGE),
        locale=locale,
        model=declared.get("model"),
        guidance="\n\n".join(filter(None, guidance)),
        glossary=_glossary(normalise(locale), documents),
        preserve=declared.get("preserve", ()),
        frontmatter=declared.get("frontmatter", "preserve"),
        anchors=declared.get("anchors", True),
        links=declared.get("links"),
        validation=declared.get("validation"),
    )


def _glossary(locale: str, documents: Sequence[Document]) -> dict[str, str]:
    """The last glossary holds. A term that it lists with no translation keeps the one from above."""
    glossary: dict[str, str] = {}
    for document in documents:
        if (terms := document.declared.get("glossary")) is not None:
            glossary = {
                term.source: term.by_locale.get(locale) or term.translation or glossary.get(term.source, "")
                for term in terms
            }
    return glossary
