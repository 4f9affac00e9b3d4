"""Building a page's translation, and the rows that record it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from dragoman.engine.lockfile import Flag, Origin
from dragoman.engine.pages.blocks import Block, cut
from dragoman.engine.pages.revision import Revision
from dragoman.engine.pages.rows import Row, encode, mark_as_persons, mark_output
from dragoman.engine.pages.steps import Carry, Follow, Step
from dragoman.engine.pages.weaving import Tangled, Weaver
from dragoman.engine.plan import Assembled, Plan, conflict
from dragoman.errors import Failure
from dragoman.formats.model import Page, Unspliceable
from dragoman.formats.registry import parse_page


@dataclass(kw_only=True)
class PagePlan(Plan):
    page: Page
    revision: Revision
    anchors: Collection[str]
    old: Sequence[Block]
    """The blocks of the existing translation."""
    steps: Sequence[Step]

    def assemble(self, translations: Mapping[int, str]) -> Assembled:
        spliced, given = self._splice(translations)
        blocks = cut(spliced)
        if [len(block.slots) for block in blocks] != [len(block.slots) for block in self.revision.blocks]:
            raise Unspliceable("The translation changed the page's lines.")
        if self.old and self.steps:
            for plainly in (False, True):
                with suppress(Tangled):
                    return self._weave(Weaver(self.revision, blocks, given, self.old, plainly))
        if any(_by_person(step) for step in self.steps) or len(given) < len({**self.known, **translations}):
            raise conflict(self.revision.item, "What people changed in this file does not fit into the changed source.")
        return self._record(spliced, blocks, _by_source(self.steps))

    def _splice(self, translations: Mapping[int, str]) -> tuple[Page, dict[int, str]]:
        given = {**self.known, **translations}
        kept, units = self._kept_slots(), self.page.units
        # The splicer cannot take a heading with a person's own markup, but any changed words make it pin the anchor.
        headings = (index for index in kept if units[index].role == "heading" and units[index].translatable)
        stand_ins = {index: f"{units[index].text} translated" for index in headings if self.anchors}
        while True:
            try:
                return self.page.render(stand_ins | given, self.anchors), given
            except Unspliceable as misfit:
                # A translation that stays can do without the splicer: its bytes are in the existing file.
                if misfit.index not in kept or misfit.index not in given:
                    raise
                del given[misfit.index]

    def _kept_slots(self) -> set[int]:
        follows = (step for step in self.steps if isinstance(step, Follow))
        return {
            slot.index
            for step in follows
            for slot, fill in zip(self.revision.blocks[step.place].slots, step.fills, strict=True)
            if fill.precedent
        }

    def _weave(self, weaver: Weaver) -> Assembled:
        pieces = weaver.pieces(self.steps)
        if not pieces:
            raise Tangled
        text = weaver.join(pieces)
        if text == self.old[0].page.text:
            page, blocks = self.old[0].page, self.old
        else:
            try:
                page = parse_page(self.revision.item, text.encode())
            except Failure as failure:
                raise Tangled from failure
            blocks = cut(page)
        if [[slot.passage.text for slot in block.slots] for block in blocks] != [piece.said for piece in pieces]:
            raise Tangled
        return self._record(page, blocks, self.steps)

    def _record(self, page: Page, blocks: Sequence[Block], steps: Sequence[Step]) -> Assembled:
        """`steps` are in the order of the blocks. Rows are in the source's, even if a definition is adrift."""
        upcoming = iter(blocks)
        made = {step: self._row(step, upcoming) for step in steps}
        rows = [made[step] for step in _by_source(steps)]
        flags = frozenset([Flag.PERSON] if any(row.by_person for row in rows) else [])
        return Assembled(page.text.encode(), encode(rows), flags)

    def _row(self, step: Step, blocks: Iterator[Block]) -> Row:
        marks = self.revision.marks
        if isinstance(step, Carry):
            outputs = tuple(mark_as_persons(next(blocks)) for _ in step.standing.blocks)
            return Row(tuple(marks[place] for place in step.places), outputs)
        block, mark = next(blocks), marks[step.place]
        reframed = bool(step.standing and step.standing.row.outputs[0].reframed) and block.shape != mark.shape
        return Row((mark,), (mark_output(block, (fill.origin for fill in step.fills), reframed=reframed),))


def _by_source(steps: Sequence[Step]) -> list[Step]:
    places, last = {}, -1
    for step in steps:
        # A note stays after the block that it follows.
        places[step] = step.place if isinstance(step, Follow) else step.places[0] if step.places else last
        if not (step.standing and step.standing.adrift):
            last = places[step]
    return sorted(steps, key=places.__getitem__)


def _by_person(step: Step) -> bool:
    if isinstance(step, Carry) or (step.standing and step.standing.row.outputs[0].reframed):
        return True
    return any(fill.origin is Origin.PERSON and (fill.precedent or fill.localised) for fill in step.fills)
