"""The rules of reuse for Markdown and plain text."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from dragoman.config.model import Item
from dragoman.engine.lockfile import Lock, Origin
from dragoman.engine.pages.alignment import in_turn
from dragoman.engine.pages.blocks import Block, cut
from dragoman.engine.pages.filling import Filler
from dragoman.engine.pages.plan import PagePlan
from dragoman.engine.pages.precedent import Memory, precedents
from dragoman.engine.pages.reconcile import Standing, reconcile
from dragoman.engine.pages.revision import Revision
from dragoman.engine.pages.rows import Ends, Row, SourceMark, decode, encode, mark_output, mark_source
from dragoman.engine.pages.steps import Follow, arrange
from dragoman.engine.pages.untangling import reconcile_merged
from dragoman.engine.plan import (
    Planner,
    Policy,
    Prior,
    Wording,
    conflict,
    displacement_notes,
    not_held,
)
from dragoman.engine.terms import terms_of
from dragoman.formats.model import Page
from dragoman.formats.registry import parse_page


class PagePlanner(Planner):
    def __init__(self, item: Item, page: Page, blocks: Sequence[Block], anchors: Collection[str]) -> None:
        self.item, self._page, self._blocks, self._anchors = item, page, blocks, anchors
        terms = terms_of(item.settings)
        self._marks = [mark_source(block, terms) for block in blocks]

    def plan(self, prior: Prior | None, policy: Policy, moved: Mapping[str, Wording]) -> PagePlan:
        old = self._read(prior.output) if prior else []
        revision = Revision(self.item, self._blocks, self._marks, policy, prior.evidence if prior else None)
        steps, departed = arrange(revision, self._standings(prior.lock, old) if prior else [])
        plan = PagePlan(
            document=self._page, page=self._page, revision=revision, anchors=self._anchors, old=old, steps=steps
        )
        follows = [step for step in steps if isinstance(step, Follow)]
        memory = Memory([*(step.standing for step in follows if step.standing), *departed], moved)
        filler = Filler(revision, plan, memory)
        for step in follows:
            step.fills = filler.fills(step)
        if prior:
            plan.notes += self._account_for_people(prior, memory, departed)
        return plan

    def _account_for_people(self, prior: Prior, memory: Memory, departed: Sequence[Standing]) -> list[str]:
        referenced = [precedent for precedent in memory.peoples if precedent in memory.referenced]
        present = memory.used | memory.referenced
        removed = [precedent for precedent in memory.peoples if precedent not in present]
        pieces = [(precedent.slot.digest, precedent.block) for precedent in (*referenced, *removed)]
        blocks = [
            block
            for standing in departed
            for block, mark in zip(standing.blocks, standing.row.outputs, strict=True)
            if mark.reframed
        ]
        pieces += [(piece, block) for block in blocks for piece in block.prints]
        for piece, block in pieces:
            if not prior.evidence.holds(piece):
                raise not_held(self.item, block.line)
        return displacement_notes(len(referenced), len(removed) + len(blocks))

    def _read(self, output: bytes) -> list[Block]:
        return cut(parse_page(self.item, output))

    def _standings(self, lock: Lock, blocks: Sequence[Block]) -> list[Standing]:
        rows = self._with_new_fields(decode(lock.rows), blocks)
        return reconcile_merged(rows, blocks, self._marks) if lock.merged else reconcile(rows, blocks)

    def _with_new_fields(self, rows: list[Row], blocks: Sequence[Block]) -> list[Row]:
        """Lines of the front matter become prose when `frontmatter` changes. What a person put there stays."""
        shapes = [block.shape for block in self._blocks], [block.shape for block in blocks]
        fields = {
            self._blocks[ours].verbatim_shape: (self._marks[ours], blocks[theirs])
            for ours, theirs in in_turn(*shapes, _fields(self._blocks), _fields(blocks))
        }
        for number, row in enumerate(rows if fields else ()):
            if row.one_to_one and (field := fields.get(row.sources[0].shape)):
                rows[number] = _field_row(*field, copied=field[1].verbatim_shape == row.sources[0].shape)
        return rows

    def adopt(self, output: bytes, *, strict: bool) -> list[str] | None:
        blocks = self._read(output)
        if _said(blocks) == _said(self._blocks):
            return None
        copy = list(map(_copied, self._blocks, self._marks))
        standings = reconcile(copy, blocks)
        if strict:
            self._require_lined_up(standings)
        # A block that was never translated is missing. Nobody chose to delete it.
        kept = [standing.row for standing in standings if standing.blocks or not standing.row.sources[0].slots]
        return encode(kept)

    def _require_lined_up(self, standings: Sequence[Standing]) -> None:
        sources, last = iter(self._blocks), None
        for standing in standings:
            ours = _roles([next(sources) for _ in standing.row.sources])
            last = standing.blocks[0] if standing.blocks else last
            if ours != _roles(standing.blocks) or (ours and not standing.row.one_to_one):
                cause = "This translation has no lockfile, and here it does not line up with its source."
                raise conflict(self.item, cause, last.line if last else 1)

    def source_prints(self) -> set[str]:
        return {piece for block in self._blocks for piece in block.prints}

    def prints(self, output: bytes) -> set[str]:
        return {piece for block in self._read(output) for piece in block.prints}

    def machine_prints(self, rows: Sequence[str]) -> set[str]:
        marks = [mark for row in decode(rows) for mark in row.outputs]
        said = {piece for mark in marks for origin, piece in mark.slots if origin is not Origin.PERSON}
        return said | {mark.shape for mark in marks if not mark.reframed}

    def subjects(self) -> set[str]:
        return {slot.text for mark in self._marks for slot in mark.slots}

    def recorded_subjects(self, rows: Sequence[str]) -> set[str]:
        return {slot.text for row in decode(rows) for mark in row.sources for slot in mark.slots}

    def with_edits(self, output: bytes, lock: Lock) -> list[str]:
        present = {mark.key for mark in self._marks}
        rows: list[Row] = []
        # At the top, a definition that is adrift is found adrift again.
        for standing in sorted(self._standings(lock, self._read(output)), key=lambda standing: not standing.adrift):
            outdated = any(mark.key not in present for mark in standing.row.sources)
            rows += standing.recorded if outdated and standing.recorded else [standing.row]
        return encode(rows)

    def departed(self, output: bytes, lock: Lock) -> Iterator[tuple[str, Wording]]:
        present = self.subjects()
        if self.recorded_subjects(lock.rows) <= present:
            return
        for standing in self._standings(lock, self._read(output)):
            for precedent in precedents(standing):
                if precedent.source.text not in present and precedent.wording and not precedent.localised:
                    yield precedent.source.text, Wording(precedent.wording, precedent.origin, precedent.source.terms)
                    yield from ((key, Wording(text, precedent.origin, "")) for key, text in precedent.nested())


def _fields(blocks: Sequence[Block]) -> list[int]:
    return [place for place, block in enumerate(blocks) if block.slots and block.slots[0].passage.role == "frontmatter"]


def _field_row(mark: SourceMark, block: Block, *, copied: bool) -> Row:
    """A copy of the source is like a draft of some other text: anything may replace it."""
    if copied:
        mark = mark._replace(slots=tuple(slot._replace(text="") for slot in mark.slots))
    origins = [Origin.DRAFT if copied else Origin.PERSON] * len(block.slots)
    return Row((mark,), (mark_output(block, origins, reframed=False),))


def _said(blocks: Sequence[Block]) -> list[str]:
    return [slot.passage.text for block in blocks for slot in block.slots if slot.passage.translatable]


def _roles(blocks: Sequence[Block]) -> list[str]:
    return [slot.passage.role for block in blocks for slot in block.slots]


def _copied(block: Block, mark: SourceMark) -> Row:
    """The row of a block that a person took over untranslated. How it begins says nothing of a translation."""
    origins = (Origin.PERSON if slot.passage.translatable else Origin.MACHINE for slot in block.slots)
    return Row((mark,), (mark_output(block, origins, reframed=False)._replace(ends=Ends()),))
