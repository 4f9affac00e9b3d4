"""Which files the patterns choose, and for which locales."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dragoman.config.documents import Document, is_document
from dragoman.config.listing import Listing
from dragoman.config.model import Settings
from dragoman.config.paths import STATE_FOLDER, folder_of
from dragoman.config.scopes import Scopes
from dragoman.config.values import Rule


class Match(NamedTuple):
    """A file that a pattern chose. It may yet turn out to be a translation."""

    path: str
    rule: Rule
    settings: tuple[Settings, ...]
    targets: Sequence[str]
    """One for each of `settings`."""


def match_files(document: Document, scopes: Scopes, listing: Listing) -> Iterator[Match]:
    """The files that one document's `sources` choose, where no deeper `sources` replace them."""
    rules = document.declared.get("sources", ())
    own_folder = f"{document.folder}/" if document.folder else ""
    for path, rule in _choose(rules, listing).items():
        # A file that a pattern reaches with `..` is governed by the document that asks for it.
        scope = scopes.of(folder_of(path) if path.startswith(own_folder) else document.folder)
        if "targets" not in scope.declared:
            raise rule.place.error(f"No `targets` are set for {path}.", "Add a line such as `targets: [de, ja]`.")
        for audience in scope.audiences:
            if audience.sources == rules and not any(pattern.matches(path) for pattern in audience.exclude):
                locales = [settings.locale for settings in audience.settings]
                targets = rule.targets(path, locales, audience.settings[0].source_language)
                yield Match(path, rule, audience.settings, targets)


def _choose(rules: Sequence[Rule], listing: Listing) -> dict[str, Rule]:
    """Of the patterns that match a file, the one with the longest fixed prefix wins, and then the first."""
    chosen: dict[str, Rule] = {}
    for rule in sorted(rules, key=lambda rule: -len(rule.pattern.prefix)):
        for path in rule.pattern.select(listing):
            if not is_reserved(path):
                chosen.setdefault(path, rule)
    return chosen


def is_reserved(path: str) -> bool:
    """Dragoman's own files are neither sources nor targets."""
    return is_document(path) or f"/{STATE_FOLDER}/" in f"/{path}"
