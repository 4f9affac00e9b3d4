"""Patching an existing translation: its own bytes wherever nothing changed, the freshly spliced page elsewhere."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from dragoman.engine.pages.alignment import in_turn
from dragoman.engine.pages.blocks import BOM, Block, Slot, trailer
from dragoman.engine.pages.revision import Revision
from dragoman.engine.pages.rows import tag_digest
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
    revision: Revision
    spliced: Sequence[Block]
    """The source with the translations at `given` spliced in."""
    given: Mapping[int, str]
    old: Sequence[Block]
    plainly: bool
    """Do without a formatter's touches around what changed."""
    _frames: dict[tuple[str, str], Sequence[str]] = field(default_factory=dict)
    _shift: int = 0
    """How much further than in the source the last line of code was indented."""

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
        source, new = self.revision.blocks[step.place], self.spliced[step.place]
        filled = [self._slot(fill, source.slots[place], new, new.slots[place]) for place, fill in enumerate(step.fills)]
        texts, said = [text for text, _ in filled], [meaning for _, meaning in filled]
        if not step.standing:
            return Piece(self._new_frame(new), texts, said, None, new, new_gap=True)
        (was,), (output,), (old,) = *step.standing.row, step.standing.blocks
        mark = self.revision.marks[step.place]
        moved_on = (was.shape, was.layout) != (mark.shape, mark.layout)
        repinned = old.shape != new.shape
        reworded = self.plainly and not all(fill.precedent for fill in step.fills)
        stays = output.reframed or old.frame == new.frame or not (moved_on or repinned or reworded)
        if stays and not output.reframed:
            self._shift = 0 if self.plainly or old.slots else _indent(old.frame[0]) - _indent(new.frame[0])
        new_gap = was.gap != mark.gap or (moved_on and ">" in old.gap + new.gap)
        return Piece(old.frame if stays else self._new_frame(new), texts, said, old, new, new_gap)

    def _new_frame(self, block: Block) -> Sequence[str]:
        """As the formatter of the existing translation would have written it."""
        frame = [self._ended(part) for part in block.frame]
        if block.slots or not block.frame[0].startswith(" "):
            self._shift = 0
            return self._frames.get((block.shape, block.layout), frame)
        return [" " * (_indent(frame[0]) + self._shift) + frame[0].lstrip(" ")]

    def _slot(self, fill: Fill, original: Slot, new: Block, spliced: Slot) -> tuple[str, str]:
        """A slot's bytes, and what they say."""
        tags = _tag_places(original, spliced) if fill.stale_tags or fill.localised else {}
        kept = fill.precedent
        fits = fill.in_place and not (self.plainly and fill.stale_tags)
        if kept and (fits or original.index not in self.given):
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
        for above, piece in zip([None, *pieces], pieces, strict=False):
            if above:
                parts.append((above.old and above.old.ending) or self._ending)
            was_after = before[id(piece.old)] if piece.old else None
            same_neighbour = was_after is None if above is None else bool(was_after and was_after is above.old)
            parts.append(self._gap(above, piece, same_neighbour=same_neighbour))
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


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _tag_places(original: Slot, spliced: Slot) -> dict[int, int]:
    """Where each of the source's tags stands in the translation."""
    ours, theirs = ([tag.identity for tag in slot.passage.tags] for slot in (original, spliced))
    places = dict(in_turn(ours, theirs, range(len(ours)), range(len(theirs))))
    if len(places) < len(ours):
        raise Tangled
    return places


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
