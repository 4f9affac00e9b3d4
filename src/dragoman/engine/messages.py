"""A catalog's lockfile rows, and which entry of the existing translation belongs to which message."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from dragoman.engine.digests import digest
from dragoman.engine.lockfile import Origin
from dragoman.formats.model import CatalogOutput, Entry, Message

# Finding the earlier wording of a reworded gettext message compares it with every message that went away.
_MOST_COMPARISONS = 250_000
_CHARACTERS_COMPARED = 500


class Row(NamedTuple):
    key: str
    source: str
    context: str
    terms: str
    origin: Origin
    output: str

    def encode(self) -> str:
        return f"{self.key} {self.source}:{self.context}:{self.terms} > {self.origin}:{self.output}"


def decode(lines: Iterable[str]) -> Iterator[Row]:
    for line in lines:
        if not line.startswith("#"):
            key, source, _, output = line.split()
            text, context, terms = source.split(":")
            origin, said = output.split(":")
            yield Row(key, text, context, terms, Origin(origin), said)


def comment_row(comment: str) -> str:
    return f"# {digest(comment)}"


class Existing(NamedTuple):
    """An entry of the translation, and what the lockfile says of it."""

    entry: Entry
    row: Row | None
    edited: bool
    """A person wrote it since the lockfile was written."""

    @property
    def origin(self) -> Origin:
        return self.row.origin if self.row and not self.edited else Origin.PERSON


def reconcile(entries: Mapping[str, Entry], rows: Sequence[Row], wanted: Mapping[str, Row]) -> dict[str, Existing]:
    """Each entry with its row. `wanted` has the rows of the present source, by key."""
    recorded: dict[str, list[Row]] = {}
    for row in rows:
        recorded.setdefault(row.key, []).append(row)
    existing = {}
    for key, entry in entries.items():
        said = digest(entry.text)
        best = _best(recorded.get(digest(key), []), said, wanted.get(key))
        existing[key] = Existing(entry, best, edited=best is None or best.output != said)
    return existing | _shifted_alike(existing, rows, wanted)


def _best(rows: Sequence[Row], said: str, wanted: Row | None) -> Row | None:
    """After a merge a key may have two rows. An edit is taken for the older one's, which lets nothing stale pass."""
    source = wanted and wanted.source
    fitting = [row for row in rows if row.output == said]
    if fitting:
        return max(fitting, key=lambda row: row.source == source)
    return min(rows, key=lambda row: row.source == source, default=None)


def _shifted_alike(
    existing: Mapping[str, Existing], rows: Sequence[Row], wanted: Mapping[str, Row]
) -> dict[str, Existing]:
    """Where a key was renamed or a list's items shifted in both files, the rows go with their texts."""
    edited = {key: match for key, match in existing.items() if match.edited and key in wanted}
    if not edited:
        return {}
    in_use = {match.row for match in existing.values() if not match.edited}
    by_texts = {(row.source, row.output): row for row in rows if row not in in_use}
    shifted = {
        key: Existing(match.entry, row, edited=False)
        for key, match in edited.items()
        if (row := by_texts.get((wanted[key].source, digest(match.entry.text))))
    }
    taken = {match.row for match in shifted.values()}
    return {key: match._replace(row=None) for key, match in edited.items() if match.row in taken} | shifted


def fuzzy_entries(output: CatalogOutput, lines: Iterable[str]) -> dict[str, Existing]:
    """`msgmerge` hands a text on to a similar message, so only the text tells whose it is."""
    by_text = {row.output: row for row in decode(lines)} if output.fuzzy else {}
    rows = {key: by_text.get(digest(entry.text)) for key, entry in output.fuzzy.items()}
    return {
        key: Existing(output.fuzzy[key], row, edited=row is None)
        for key, row in rows.items()
        if row is None or row.origin is not Origin.DRAFT
    }


def match_up(wanted: Mapping[str, Row], existing: Mapping[str, Existing]) -> dict[str, Existing]:
    """The entry of each message: under its key, or under another if its list shifted or its key was renamed."""
    found = {
        key: match
        for key, row in wanted.items()
        if (match := existing.get(key)) and (match.row is None or match.row.source == row.source)
    }
    loose = {
        (match.row.source, match.row.context): match
        for key, match in existing.items()
        if match.row and key not in found
    }
    for key, row in wanted.items():
        if key not in found and (match := loose.pop((row.source, row.context), None)):
            found[key] = match
    used = {match.entry.key for match in found.values()}
    found |= {key: existing[key] for key in wanted if key in existing and key not in found and key not in used}
    gone = [match for key, match in existing.items() if key not in wanted and key not in used]
    return found | _renamed({key: row for key, row in wanted.items() if key not in found}, gone)


def _renamed(new: Mapping[str, Row], gone: Sequence[Existing]) -> dict[str, Existing]:
    """A text that left one key and came under one other. In gettext another `msgctxt` means another message."""
    left = [(match.row.source, match) for match in gone if match.row and not match.entry.source]
    leavers, comers = Counter(source for source, _ in left), Counter(row.source for row in new.values())
    by_source = {source: match for source, match in left if leavers[source] == comers[source] == 1}
    return {key: by_source[row.source] for key, row in new.items() if row.source in by_source}


def reworded(new: Sequence[Message], gone: Iterable[Existing]) -> dict[str, Existing]:
    """Where the source text is the key, a reworded message is a new one, and its predecessor is the most alike."""
    by_source = {
        match.entry.source[:_CHARACTERS_COMPARED]: match
        for match in gone
        if match.entry.source and match.origin is not Origin.DRAFT
    }
    if not 0 < len(new) * len(by_source) <= _MOST_COMPARISONS:
        return {}
    return {
        message.key: by_source[close]
        for message in new
        for close in get_close_matches(message.source[:_CHARACTERS_COMPARED], by_source, n=1)
    }
