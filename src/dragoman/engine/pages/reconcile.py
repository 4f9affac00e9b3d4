"""A lockfile's rows brought up to date with the translation as it stands, which shows what people did to it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from dragoman.engine.lockfile import Origin
from dragoman.engine.pages.alignment import between, common, in_turn, rising, unique
from dragoman.engine.pages.blocks import Block
from dragoman.engine.pages.rows import OutputMark, Row, SourceMark, mark_as_persons, mark_output


@dataclass(frozen=True, slots=True, eq=False)
class Standing:
    """A row, with the blocks that stand for it in the translation."""

    row: Row
    blocks: tuple[Block, ...]
    edited: bool = False
    """A person changed it since the lockfile was written."""


def reconcile(rows: Sequence[Row], blocks: Sequence[Block]) -> list[Standing]:
    old = [mark.key for row in rows for mark in row.outputs]
    places = dict(common(old, [block.key for block in blocks]))
    unsure = _reordered(old, blocks, places)
    standings: list[Standing] = []
    next_row = next_mark = next_block = 0

    def settle(row_stop: int, mark_stop: int, block_stop: int) -> None:
        loose, free = rows[next_row:row_stop], blocks[next_block:block_stop]
        if unsure and next_mark <= unsure.start < mark_stop:
            standings.append(together([mark for row in loose for mark in row.sources], free))
        elif loose or free:
            standings.extend(line_up(loose, free))

    for number, (row, end) in enumerate(zip(rows, accumulate(len(row.outputs) for row in rows), strict=True)):
        marks = range(end - len(row.outputs), end)
        found = [places[mark] for mark in marks if mark in places and mark not in unsure]
        if found and len(marks) == len(found) == found[-1] - found[0] + 1:
            settle(number, marks.start, found[0])
            next_row, next_mark, next_block = number + 1, end, found[-1] + 1
            standings.append(_update(row, blocks[found[0] : next_block]))
    settle(len(rows), len(old), len(blocks))
    return standings


def _reordered(old: Sequence[str], blocks: Sequence[Block], places: Mapping[int, int]) -> range:
    """From where a person took prose away to where they put it back. There, a block's place proves nothing."""
    taken = set(places.values())
    gone = [mark for mark in range(len(old)) if mark not in places]
    added = [place for place, block in enumerate(blocks) if block.slots and place not in taken]
    moves = dict(in_turn(old, [block.key for block in blocks], gone, added))
    if not moves:
        return range(0)
    first, last = min(moves), max(moves)
    top, bottom = min(moves.values()), max(moves.values())
    crossed = [
        mark for mark, place in places.items() if (mark < first and place > top) or (mark > last and place < bottom)
    ]
    return range(min([first, *crossed]), max([last, *crossed]) + 1)


def line_up(rows: Sequence[Row], blocks: Sequence[Block]) -> Iterator[Standing]:
    """Match rows and blocks whose texts differ by their shapes, as far as that leaves no doubt."""
    expected = [_expected(row) for row in rows]
    old = [mark.shape if mark else None for mark in expected]
    new = [block.shape for block in blocks]
    left, right = range(len(rows)), range(len(blocks))
    anchors = list(zip(left, right, strict=True)) if old == new else rising(unique(old, new, left, right))
    for (loose, free), anchor in zip(between(anchors, left, right), [*anchors, None], strict=True):
        sizes = [len(mark.slots) if mark else None for mark in expected[loose.start : loose.stop]]
        if sizes == [len(blocks[j].slots) for j in free]:
            yield from (_update(rows[i], [blocks[j]]) for i, j in zip(loose, free, strict=True))
        elif anchors and loose and free:
            yield from line_up(rows[loose.start : loose.stop], blocks[free.start : free.stop])
        else:
            yield from _leftovers(rows[loose.start : loose.stop], blocks[free.start : free.stop])
        if anchor:
            yield _update(rows[anchor[0]], [blocks[anchor[1]]])


def _expected(row: Row) -> SourceMark | OutputMark | None:
    """The one block that a row leads us to expect, if it is one."""
    marks = row.outputs or row.sources
    return marks[0] if len(marks) == 1 and len(row.sources) <= 1 else None


def _leftovers(rows: Sequence[Row], blocks: Sequence[Block]) -> Iterator[Standing]:
    sources = [mark for row in rows for mark in row.sources]
    # What a person deleted earlier was not turned into these blocks.
    if blocks and any(row.sources and row.outputs for row in rows):
        yield together(sources, blocks)
        return
    for row in rows:
        yield from (Standing(Row((mark,), ()), (), edited=bool(row.outputs)) for mark in row.sources)
    yield from (together([], [block]) for block in blocks)


def together(sources: Sequence[SourceMark], blocks: Sequence[Block]) -> Standing:
    """A person's blocks that stand for these source blocks as a whole."""
    return Standing(Row(tuple(sources), tuple(map(mark_as_persons, blocks))), tuple(blocks), edited=True)


def _update(row: Row, blocks: Sequence[Block]) -> Standing:
    if [(mark.key, mark.shape) for mark in row.outputs] == [(block.key, block.shape) for block in blocks]:
        return Standing(row, tuple(blocks))
    if len(row.sources) != 1 or len(blocks) != 1 or len(row.sources[0].slots) != len(blocks[0].slots):
        return together(row.sources, blocks)
    block = blocks[0]
    known = {said: origin for mark in row.outputs for origin, said in mark.slots}
    origins = [known.get(slot.digest, Origin.PERSON) for slot in block.slots]
    ours = {row.sources[0].shape, *(mark.shape for mark in row.outputs if not mark.reframed)}
    output = mark_output(block, origins, reframed=block.shape not in ours)
    return Standing(Row(row.sources, (output,)), (block,), edited=True)
