"""The rules of reuse for catalogs, whose messages are known by their key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from dragoman.config.model import Item
from dragoman.engine.digests import digest
from dragoman.engine.lockfile import Flag, Lock, Origin
from dragoman.engine.messages import Existing, Row, comment_row, decode, fuzzy_entries, match_up, reconcile, reworded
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
)
from dragoman.engine.terms import terms_of
from dragoman.formats.model import Catalog, CatalogOutput, Entry, Message


@dataclass(kw_only=True)
class CatalogPlan(Plan):
    catalog: Catalog
    locale: str
    existing: CatalogOutput | None
    old_rows: frozenset[str]
    rows: dict[str, Row] = field(default_factory=dict)
    """By key, with their output still to be filled in."""
    sources: dict[str, Entry | range] = field(default_factory=dict)
    """For each key, the entry that stays or the numbers of its needs."""
    retired: list[str] = field(default_factory=list)
    untouched: bool = False
    """The existing file is right as it is, in a person's own layout."""

    def keep(self, message: Message, row: Row, match: Existing) -> None:
        origin = _adopted_origin(message, match.entry) if match.origin is Origin.PERSON else match.origin
        self.sources[message.key], self.rows[message.key] = match.entry, row._replace(origin=origin)
        self.reused += len(message.units)
        if message.units or origin is Origin.PERSON:
            self.kept.add(origin)
        if match.entry.problem and match.entry.key == message.key:
            self.problems.append(f"Line {match.entry.line}, written by a person: {match.entry.problem}")

    def ask(self, message: Message, row: Row, earlier: Existing | None, replaced: Existing | None) -> None:
        numbers = range(len(self.needs), len(self.needs) + len(message.units))
        for number, unit in zip(numbers, message.units, strict=True):
            self.needs[number] = Need(
                unit, earlier.entry.text if earlier else None, replaced.origin if replaced else None
            )
        self.rows[message.key] = row
        if message.units:
            self.sources[message.key] = numbers

    def retire(self, match: Existing) -> None:
        """A person's entry stays though its message is gone. So does its row, should the key return with other text."""
        self.retired.append(match.entry.key)
        if match.row:
            self.rows[match.entry.key] = match.row._replace(origin=Origin.PERSON)

    def assemble(self, translations: Mapping[int, str]) -> Assembled:
        output = self.existing if self.untouched and self.existing else self._render(translations)
        entries = output.entries
        rows = [row._replace(output=digest(entries[key].text)) for key, row in self.rows.items() if key in entries]
        lines = sorted({*map(Row.encode, rows), *map(comment_row, self.catalog.comments)})
        by_person = Origin.PERSON in self.kept or self.retired or output.annotated
        flags = {Flag.PERSON: by_person, Flag.INVALID: self.problems}
        return Assembled(output.data, lines, frozenset(flag for flag in flags if flags[flag]))

    def _render(self, translations: Mapping[int, str]) -> CatalogOutput:
        chosen = {
            key: source if isinstance(source, Entry) else [translations[number] for number in source]
            for key, source in self.sources.items()
        }
        return self.catalog.render(self.locale, chosen, self.existing, self.retired, self._is_inherited)

    def _is_inherited(self, comment: str) -> bool:
        return comment_row(comment) in self.old_rows


class CatalogPlanner(Planner):
    def __init__(self, item: Item, catalog: Catalog, source_digest: str) -> None:
        self.item, self._catalog, self._source_digest = item, catalog, source_digest
        self._messages = {message.key: message for message in catalog.messages(item.locale)}

    @cached_property
    def _wanted(self) -> dict[str, Row]:
        """The source's half of each message's row."""
        terms = terms_of(self.item.settings)
        return {
            key: Row(
                digest(key),
                digest(message.source),
                digest(message.context, length=8),
                terms.digest(unit.text for unit in message.units),
                Origin.MACHINE,
                "",
            )
            for key, message in self._messages.items()
        }

    def plan(self, prior: Prior | None, policy: Policy, moved: Mapping[str, Wording]) -> CatalogPlan:
        output = self._read(prior.output) if prior else None
        plan = CatalogPlan(
            document=self._catalog,
            catalog=self._catalog,
            locale=self.item.locale,
            existing=output,
            old_rows=frozenset(prior.lock.rows if prior else ()),
        )
        if prior and output:
            self._revise(plan, prior, output, policy)
        else:
            for key, message in self._messages.items():
                plan.ask(message, self._new_row(key, policy), None, None)
        return plan

    def _revise(self, plan: CatalogPlan, prior: Prior, output: CatalogOutput, policy: Policy) -> None:
        existing = self._existing(output, prior.lock)
        found = match_up(self._wanted, existing)
        used = {match.entry.key for match in found.values()}
        gone = [match for key, match in existing.items() if key not in used]
        new = [message for key, message in self._messages.items() if key not in found]
        doubtful = fuzzy_entries(output, prior.lock.rows)
        earlier = reworded(new, gone) | doubtful | found
        referenced = []
        for key, message in self._messages.items():
            match = found.get(key)
            verdict = self._judge(key, match, prior, policy) if match else Verdict.REVISE
            if match and verdict is Verdict.KEEP:
                plan.keep(message, self._wanted[key], match)
                continue
            reference = earlier.get(key) if verdict is Verdict.REVISE else None
            plan.ask(message, self._new_row(key, policy), reference, match)
            if reference and reference.origin is Origin.PERSON:
                referenced.append(key)
        # In a list, the key of an item that went away may now be another item's.
        overwritten = [match for match in gone if match.origin is Origin.PERSON and match.entry.key in self._messages]
        self._require_held(prior, [*(found[key] for key in referenced if key in found), *overwritten])
        fuzzy = sum(earlier[key] is doubtful.get(key) for key in referenced)
        plan.notes += displacement_notes(len(referenced) - fuzzy, len(overwritten), fuzzy)
        for match in gone:
            if match.origin is Origin.PERSON and match.entry.key not in self._messages:
                plan.retire(match)
        same_source = prior.lock.seal is not None and prior.lock.seal.source == self._source_digest
        plan.untouched = (
            same_source and not (new or plan.needs) and all(match.origin is Origin.PERSON for match in gone)
        )

    def _read(self, output: bytes) -> CatalogOutput:
        return self._catalog.read(self.item.locale, output)

    def _new_row(self, key: str, policy: Policy) -> Row:
        return self._wanted[key]._replace(origin=policy.origin) if self._messages[key].units else self._wanted[key]

    def _existing(self, output: CatalogOutput, lock: Lock) -> dict[str, Existing]:
        existing = reconcile(output.entries, list(decode(lock.rows)), self._wanted)
        return {key: match for key, match in existing.items() if not self._is_placeholder(match)}

    def _is_placeholder(self, match: Existing) -> bool:
        """Extraction tools fill a new or changed message with its source text, which is nobody's translation."""
        message = self._messages.get(match.entry.key)
        if not (match.edited and message and message.units and match.entry.text == message.source):
            return False
        return match.row is None or match.row.source != self._wanted[message.key].source

    def _judge(self, key: str, match: Existing, prior: Prior, policy: Policy) -> Verdict:
        was, now = match.row, self._wanted[key]
        if was is None:
            return Verdict.KEEP
        if was.source == now.source:
            broken = match.entry.problem is not None and match.entry.key == key
            return policy.judge(
                match.origin, rules_changed=broken or (was.context, was.terms) != (now.context, now.terms)
            )
        outputs = [_print(match.entry), was.key + was.output]
        if match.edited and (policy.adopt or now.key + now.source in prior.evidence.committed_with(outputs)):
            return Verdict.KEEP
        return Verdict.REDO if match.origin is Origin.DRAFT else Verdict.REVISE

    def _require_held(self, prior: Prior, displaced: Sequence[Existing]) -> None:
        for match in displaced:
            if not prior.evidence.holds(_print(match.entry)):
                raise not_held(self.item, match.entry.line)

    def adopt(self, output: bytes, *, strict: bool) -> list[str] | None:
        entries = self._read(output).entries
        if all(key in self._messages and entry.text == self._messages[key].source for key, entry in entries.items()):
            # No rows: every entry then counts as a copy, and the file's comments and credits still stay.
            return []
        rows = [self._persons_row(entry).encode() for key, entry in entries.items() if key in self._messages]
        return [*rows, *map(comment_row, self._catalog.comments)]

    def _persons_row(self, entry: Entry) -> Row:
        origin = _adopted_origin(self._messages[entry.key], entry)
        return self._wanted[entry.key]._replace(origin=origin, output=digest(entry.text))

    def with_edits(self, output: bytes, lock: Lock) -> list[str]:
        rows = (
            self._persons_row(match.entry) if match.edited and self._is_current(key, match.row) else match.row
            for key, match in self._existing(self._read(output), lock).items()
            if match.row
        )
        return [*(line for line in lock.rows if line.startswith("#")), *map(Row.encode, rows)]

    def _is_current(self, key: str, row: Row) -> bool:
        return key in self._wanted and row.source == self._wanted[key].source

    def source_prints(self) -> set[str]:
        return {row.key + row.source for row in self._wanted.values()}

    def prints(self, output: bytes) -> set[str]:
        return set(map(_print, self._read(output).entries.values()))

    def machine_prints(self, rows: Sequence[str]) -> set[str]:
        return {row.key + row.output for row in decode(rows) if row.origin is not Origin.PERSON}

    def is_machine_written(self, output: bytes, rows: Sequence[str]) -> bool:
        return super().is_machine_written(output, rows) and not self._read(output).annotated

    def subjects(self) -> set[str]:
        return self.source_prints()

    def recorded_subjects(self, rows: Sequence[str]) -> set[str]:
        return {row.key + row.source for row in decode(rows)}


def _adopted_origin(message: Message, entry: Entry) -> Origin:
    """A value that is no prose, such as a number, is nobody's work while it equals the source's."""
    return Origin.MACHINE if not message.units and entry.text == message.source else Origin.PERSON


def _print(entry: Entry) -> str:
    return digest(entry.key) + digest(entry.text)
