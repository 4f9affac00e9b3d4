"""Patching an existing translation: its own bytes wherever nothing changed, the freshly spliced page elsewhere."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from dragoman.engine.pages.alignment import in_turn
from dragoman.engine.pages.blocks import BOM, Block, Slot, trailer
from dragoman.engine.pages.rows import SourceMark, tag_digest
from dragoman.engine.pages.steps import Carry, Fill, Follow, Step
from dragoman.formats.model import Span, Tag


class Tangled(Exception):
    """The pieces do not fit together."""


@dataclass(frozen=True, slots=True)
class Piece:
    """One block of the woven page."""

    frame: Sequence[str]
    texts: Sequence[str]
    said: Sequence[str]
    """What parsing it must find in its slots."""
    old: Block | None
    new: Block | None
    new_gap: bool = False


@dataclass
class Weaver:
    sources: Sequence[Block]
    marks: Sequence[SourceMark]
    spliced: Sequence[Block]
    """The source with the translations at `given` spliced in."""
    given: Mapping[int, str]
    old: Sequence[Block]
    plainly: bool
    """Do without a formatter's touches around what changed."""
    _frames: dict[tuple[str, str], Sequence[str]] = field(default_factory=dict)

    def pieces(self, steps: Sequence[Step]) -> list[Piece]:
        for step in reversed(steps):
            self._learn_frame(step)
        pieces = []
        for step in steps:
            self._learn_frame(step)
            pieces += self._carry(step) if isinstance(step, Carry) else [self._follow(step)]
        return pieces

    def _learn_frame(self, step: Step) -> None:
        """Note how a formatter spelled a frame, so that a new list item gets its neighbour's bullet."""
        if step.standing and step.standing.row.one_to_one and not self.plainly:
            (source,), (block,) = step.standing.row.sources, step.standing.blocks
            if block.slots and block.shape == source.shape:
                self._frames[source.shape, source.layout] = block.frame

    def _carry(self, step: Carry) -> list[Piece]:
        pieces, found = [], set()
        for block in step.standing.blocks:
            texts = []
            for slot in block.slots:
                identities = [tag_digest(tag) for tag in slot.passage.tags] if step.retagged else []
                swaps = {place: step.retagged[key] for place, key in enumerate(identities) if key in step.retagged}
                texts.append(_swapped(block, slot, swaps))
                found.update(identities)
            pieces.append(Piece(block.frame, texts, [slot.passage.text for slot in block.slots], block, None))
        if not found >= step.retagged.keys():
            raise Tangled
        return pieces

    def _follow(self, step: Follow) -> Piece:
        source, mark, new = self.sources[step.place], self.marks[step.place], self.spliced[step.place]
        filled = [
            self._slot(fill, source, place, new, touched=bool(fill.stale_tags)) for place, fill in enumerate(step.fills)
        ]
        texts, said = [text for text, _ in filled], [meaning for _, meaning in filled]
        frame = self._frames.get((new.shape, new.layout)) or [self._ended(part) for part in new.frame]
        if not step.standing:
            return Piece(frame, texts, said, None, new, new_gap=True)
        (was,), (output,), (old,) = *step.standing.row, step.standing.blocks
        moved_on = (was.shape, was.layout) != (mark.shape, mark.layout)
        # The spliced block shows whether a heading needs its anchor pinned only if it holds the translation.
        comparable = all(slot.index in self.given for slot in source.slots) and old.shape != new.shape
        reworded = self.plainly and any(fill.reworded for fill in step.fills)
        if output.reframed or not (moved_on or comparable or reworded):
            frame = old.frame
        return Piece(
            frame, texts, said, old, new, new_gap=was.gap != mark.gap or (moved_on and ">" in old.gap + new.gap)
        )

    def _slot(self, fill: Fill, source: Block, place: int, new: Block, *, touched: bool) -> tuple[str, str]:
        original, spliced = source.slots[place], new.slots[place]
        ours, theirs = ([tag.identity for tag in slot.passage.tags] for slot in (original, spliced))
        tags = dict(in_turn(ours, theirs, range(len(ours)), range(len(theirs))))
        if len(tags) < len(ours) and (fill.stale_tags or fill.localised):
            raise Tangled
        kept = fill.precedent
        fits = fill.in_place and not (self.plainly and touched)
        if kept and not fill.reworded and (fits or original.index not in self.given):
            swaps = {kept.tags[stale]: spliced.passage.tags[tags[stale]] for stale in fill.stale_tags}
            return _swapped(kept.block, kept.slot, swaps), kept.slot.passage.text
        swaps = {tags[place]: tag for place, tag in fill.localised.items()}
        return self._ended(_swapped(new, spliced, swaps)), spliced.passage.text

    def _ended(self, text: str) -> str:
        """With the line ends of the existing translation."""
        return text.replace("\r\n", "\n").replace("\n", self._ending) if "\n" in text else text

    @property
    def _ending(self) -> str:
        return self.old[0].ending or (self.spliced and self.spliced[0].ending) or "\n"

    def join(self, pieces: Sequence[Piece]) -> str:
        before = {id(block): above for above, block in pairwise([None, *self.old])}
        old_page = self.old[0].page
        parts = [BOM] if old_page.text.startswith(BOM) else []
        for above, piece in pairwise([None, *pieces]):
            assert piece
            if above:
                parts.append((above.old and above.old.ending) or self._ending)
            same_neighbour = piece.old is not None and before[id(piece.old)] is (above and above.old)
            parts.append(self._gap(above, piece, same_neighbour=same_neighbour and not (above and not above.old)))
            parts += (part for pair in zip(piece.frame, [*piece.texts, ""], strict=True) for part in pair)
        last = pieces[-1]
        ends_as_before = last.old is self.old[-1] or not last.new
        return "".join([*parts, trailer(old_page) if ends_as_before else self._ended(trailer(self.spliced[0].page))])

    def _gap(self, above: Piece | None, piece: Piece, *, same_neighbour: bool) -> str:
        if piece.old and same_neighbour and not piece.new_gap:
            return piece.old.gap
        gap = self._ended(piece.new.gap) if piece.new else piece.old.gap if piece.old else ""
        was_first = piece.new is self.spliced[0] if piece.new else piece.old is self.old[0]
        if above is None:
            return gap if was_first else ""
        # What stood at the top of a page has no blank line before it, and needs one now.
        return gap or (self._ending if was_first else "")


def _swapped(block: Block, slot: Slot, swaps: Mapping[int, Tag]) -> str:
    """A slot's bytes, with other markup for some of its tags."""
    edits: list[tuple[Span, str]] = []
    for place, tag in swaps.items():
        spans = slot.passage.tags[place].spans
        if len(spans) != len(tag.markup):
            raise Tangled
        edits += zip(spans, tag.markup, strict=True)
    parts: list[str] = []
    position = slot.passage.start
    for (start, end), markup in sorted(edits):
        parts += block.page.text[position:start], markup
        position = end
    return "".join([*parts, block.page.text[position : slot.passage.end]])
