"""The rules of reuse for Markdown and plain text."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from dragoman.config.model import Item
from dragoman.engine.lockfile import Lock, Origin
from dragoman.engine.pages.adoption import adopt, with_new_fields
from dragoman.engine.pages.blocks import Block, cut
from dragoman.engine.pages.filling import Filler
from dragoman.engine.pages.plan import PagePlan
from dragoman.engine.pages.precedent import Memory, precedents
from dragoman.engine.pages.reconcile import Standing, adrift_first, reconcile
from dragoman.engine.pages.revision import Revision
from dragoman.engine.pages.rows import Row, decode, encode, mark_source
from dragoman.engine.pages.steps import Follow, arrange
from dragoman.engine.pages.untangling import reconcile_merged
from dragoman.engine.plan import Planner, Policy, Prior, Wording, displacement_notes, not_held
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
        rows = with_new_fields(decode(lock.rows), self._blocks, self._marks, blocks)
        return reconcile_merged(rows, blocks, self._marks) if lock.merged else reconcile(rows, blocks)

    def adopt(self, output: bytes, *, strict: bool) -> list[str] | None:
        rows = adopt(self.item, self._blocks, self._marks, self._read(output), strict=strict)
        return None if rows is None else encode(rows)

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
        for standing in adrift_first(self._standings(lock, self._read(output))):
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
