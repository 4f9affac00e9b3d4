"""The rules of reuse for catalogs, whose messages are known by their key."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

from dragoman.config.model import Item
from dragoman.engine.digests import digest
from dragoman.engine.lockfile import Flag, Origin
from dragoman.engine.plan import (
    Assembled,
    Need,
    Plan,
    Planner,
    Policy,
    Prior,
    Verdict,
    Wording,
    displacement_notes,
    not_held,
    share_in_common,
)
from dragoman.engine.terms import terms_of
from dragoman.formats.model import Catalog, CatalogOutput, Entry, Message

# Finding the earlier wording of a reworded gettext message compares it with every message that went away.
_MOST_COMPARISONS = 250_000


class Row(NamedTuple):
    key: str
    source: str
    context: str
    terms: str
    origin: Origin
    output: str

    def encode(self) -> str:
        return f"{self.key} {self.source}:{self.context}:{self.terms} > {self.origin}:{self.output}"

    @classmethod
    def decode(cls, line: str) -> "Row":
        key, source, _, output = line.split()
        text, context, terms = source.split(":")
        origin, said = output.split(":")
        return cls(key, text, context, terms, Origin(origin), said)


class Existing(NamedTuple):
    """An entry of the translation, and what the lockfile says of it."""

    entry: Entry
    row: Row | None

    @property
    def edited(self) -> bool:
        return self.row is None or self.row.output != digest(self.entry.text)

    @property
    def origin(self) -> Origin:
        return self.row.origin if self.row and not self.edited else Origin.PERSON


@dataclass(kw_only=True)
class CatalogPlan(Plan):
    catalog: Catalog
    locale: str
    existing: CatalogOutput | None
    rows: dict[str, Row] = field(default_factory=dict)
    """By key, with their output still to be filled in."""
    sources: dict[str, Entry | range] = field(default_factory=dict)
    """For each key, the entry that stays or the numbers of its needs."""
    retired: list[str] = field(default_factory=list)
    old_rows: frozenset[str] = frozenset()
    untouched: bool = False
    """The existing file is right as it is, in a person's own layout."""

    def assemble(self, translations: Mapping[int, str]) -> Assembled:
        if self.untouched and self.existing:
            output = self.existing
        else:
            chosen = {
                key: source if isinstance(source, Entry) else [translations[number] for number in source]
                for key, source in self.sources.items()
            }
            output = self.catalog.render(self.locale, chosen, self.existing, self.retired, self._inherited)
        entries = output.entries
        rows = [row._replace(output=digest(entries[key].text)) for key, row in self.rows.items() if key in entries]
        lines = sorted({*map(Row.encode, rows), *map(_comment_row, self.catalog.comments)})
        by_person = Origin.PERSON in self.kept or self.retired or output.annotated
        flags = {Flag.PERSON: by_person, Flag.INVALID: self.problems}
        return Assembled(output.data, lines, frozenset(flag for flag in flags if flags[flag]))

    def _inherited(self, comment: str) -> bool:
        return _comment_row(comment) in self.old_rows


class CatalogPlanner(Planner):
    def __init__(self, item: Item, catalog: Catalog, source_digest: str) -> None:
        self.item, self._catalog, self._source_digest = item, catalog, source_digest
        self._messages = catalog.messages(item.locale)
        self._terms = terms_of(item.settings)

    def plan(self, prior: Prior | None, policy: Policy, moved: Mapping[str, Wording]) -> CatalogPlan:
        output = self._catalog.read(self.item.locale, prior.output) if prior else None
        plan = CatalogPlan(document=self._catalog, catalog=self._catalog, locale=self.item.locale, existing=output)
        rows = [self._row(message, policy.origin) for message in self._messages]
        existing = self._existing(output, prior.lock.rows, rows) if prior and output else {}
        # Extraction tools fill a new key with its source text, which is nobody's translation.
        for message in self._messages:
            match = existing.get(message.key)
            if match and match.row is None and message.units and match.entry.text == message.source:
                del existing[message.key]
        found = _match(self._messages, rows, existing)
        used = {match.entry.key for match in found.values()}
        gone = [match for key, match in existing.items() if key not in used]
        reworded = _reworded([message for message in self._messages if message.key not in found], gone)
        referenced, displaced = 0, []
        for message, row in zip(self._messages, rows, strict=True):
            match = found.get(message.key)
            verdict = self._judge(message, row, match, prior, policy) if match and prior else Verdict.REVISE
            if match and verdict is Verdict.KEEP:
                self._keep(plan, message, row, match)
                continue
            earlier = match or reworded.get(message.key)
            self._ask(plan, message, row, earlier if verdict is Verdict.REVISE else None, match)
            if match and match.origin is Origin.PERSON:
                displaced.append(match.entry)
            referenced += bool(earlier and earlier.origin is Origin.PERSON)
        people = [match.entry for match in gone if match.origin is Origin.PERSON]
        plan.retired = [entry.key for entry in people if entry.key not in plan.rows]
        # In a list, the key of an item that went away may now be another item's.
        overwritten = [entry for entry in people if entry.key in plan.rows]
        if prior:
            for entry in (*displaced, *overwritten):
                if not prior.evidence.holds(_print(entry)):
                    raise not_held(self.item, entry.line)
            plan.old_rows = frozenset(prior.lock.rows)
            plan.notes += displacement_notes(referenced, len(overwritten))
            same_source = prior.lock.seal is not None and prior.lock.seal.source == self._source_digest
            plan.untouched = same_source and len(found) == len(rows) and not plan.needs and len(people) == len(gone)
        return plan

    def _row(self, message: Message, origin: Origin) -> Row:
        context = digest(message.context, length=8)
        terms = self._terms.digest(unit.text for unit in message.units)
        return Row(digest(message.key), digest(message.source), context, terms, origin, "")

    def _existing(self, output: CatalogOutput, lines: Sequence[str], wanted: Sequence[Row]) -> dict[str, Existing]:
        """After a merge a key may have two rows. The one that fits the entry, and then the source, counts."""
        recorded: dict[str, list[Row]] = {}
        for row in _decode(lines):
            recorded.setdefault(row.key, []).append(row)
        current = {(row.key, row.source) for row in wanted}
        existing = {}
        for key, entry in output.entries.items():
            said, rows = digest(entry.text), recorded.get(digest(key), [])
            ranked = [(row.output == said, ((row.key, row.source) in current) == (row.output == said)) for row in rows]
            existing[key] = Existing(entry, rows[ranked.index(max(ranked))] if rows else None)
        return existing

    def _judge(self, message: Message, row: Row, match: Existing, prior: Prior, policy: Policy) -> Verdict:
        if match.row is None:
            return Verdict.KEEP
        if match.row.source != row.source:
            settled = match.edited and (
                policy.adopt or prior.evidence.committed_together([row.key + row.source], [_print(match.entry)])
            )
            return Verdict.KEEP if settled else Verdict.REDO if match.origin is Origin.DRAFT else Verdict.REVISE
        broken = match.entry.problem is not None and match.entry.key == message.key
        rules_changed = broken or (match.row.context, match.row.terms) != (row.context, row.terms)
        return policy.judge(match.origin, rules_changed=rules_changed)

    def _keep(self, plan: CatalogPlan, message: Message, row: Row, match: Existing) -> None:
        origin = match.origin
        if origin is Origin.PERSON:
            origin = _adopted_origin(message, match.entry)
        plan.sources[message.key], plan.rows[message.key] = match.entry, row._replace(origin=origin)
        plan.reused += len(message.units)
        if message.units or origin is Origin.PERSON:
            plan.kept.add(origin)
        if match.entry.problem and match.entry.key == message.key:
            plan.problems.append(f"Line {match.entry.line}, written by a person: {match.entry.problem}")

    def _ask(
        self, plan: CatalogPlan, message: Message, row: Row, earlier: Existing | None, replaced: Existing | None
    ) -> None:
        numbers = range(len(plan.needs), len(plan.needs) + len(message.units))
        previous = earlier.entry.text if earlier else None
        for number, unit in zip(numbers, message.units, strict=True):
            plan.needs[number] = Need(unit, previous, replaced.origin if replaced else None)
        plan.rows[message.key] = row if message.units else row._replace(origin=Origin.MACHINE)
        if message.units:
            plan.sources[message.key] = numbers

    def adopt(self, output: bytes, *, strict: bool) -> list[str] | None:
        entries = self._catalog.read(self.item.locale, output).entries
        sources = {message.key: message.source for message in self._messages}
        if entries and all(entry.text == sources.get(key) for key, entry in entries.items()):
            # No rows: every entry then counts as a copy, and the file's comments and credits still stay.
            return []
        rows = [
            self._row(message, _adopted_origin(message, entry))._replace(output=digest(entry.text)).encode()
            for message in self._messages
            if (entry := entries.get(message.key))
        ]
        return [*rows, *map(_comment_row, self._catalog.comments)]

    def source_prints(self) -> set[str]:
        return {digest(message.key) + digest(message.source) for message in self._messages}

    def prints(self, output: bytes) -> set[str]:
        return set(map(_print, self._catalog.read(self.item.locale, output).entries.values()))

    def machine_prints(self, rows: Sequence[str]) -> set[str]:
        return {row.key + row.output for row in _decode(rows) if row.origin is not Origin.PERSON}

    def overlap(self, rows: Sequence[str]) -> float:
        return share_in_common(self.source_prints(), {row.key + row.source for row in _decode(rows)})


def _adopted_origin(message: Message, entry: Entry) -> Origin:
    """A value that is no prose, such as a number, is nobody's work while it equals the source's."""
    return Origin.MACHINE if not message.units and entry.text == message.source else Origin.PERSON


def _comment_row(comment: str) -> str:
    return f"# {digest(comment)}"


def _decode(lines: Sequence[str]) -> Iterator[Row]:
    return (Row.decode(line) for line in lines if not line.startswith("#"))


def _print(entry: Entry) -> str:
    return digest(entry.key) + digest(entry.text)


def _match(messages: Sequence[Message], rows: Sequence[Row], existing: Mapping[str, Existing]) -> dict[str, Existing]:
    """The entry of each message: under its key, or under another where a list's items have shifted."""
    found = {}
    for message, row in zip(messages, rows, strict=True):
        match = existing.get(message.key)
        if match and (match.row is None or match.row.source == row.source):
            found[message.key] = match
    loose = {
        (match.row.source, match.row.context): match
        for key, match in existing.items()
        if match.row and key not in found
    }
    for message, row in zip(messages, rows, strict=True):
        if message.key not in found and (match := loose.pop((row.source, row.context), None)):
            found[message.key] = match
    used = {match.entry.key for match in found.values()}
    changed = (message.key for message in messages if message.key not in found and message.key not in used)
    return found | {key: existing[key] for key in changed if key in existing}


def _reworded(new: Sequence[Message], gone: Sequence[Existing]) -> dict[str, Existing]:
    """Where the source text is the key, a reworded message is a new one, and its predecessor is the most alike."""
    by_source = {match.entry.source: match for match in gone if match.entry.source and match.origin is not Origin.DRAFT}
    if len(new) * len(by_source) > _MOST_COMPARISONS:
        return {}
    return dict(_closest(new, by_source))


def _closest(new: Sequence[Message], by_source: Mapping[str, Existing]) -> Iterator[tuple[str, Existing]]:
    sources = {source[:500]: source for source in by_source}
    for message in new if sources else ():
        for close in get_close_matches(message.source[:500], sources, n=1):
            yield message.key, by_source[sources[close]]
