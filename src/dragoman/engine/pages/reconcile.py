"""A lockfile's rows brought up to date with the translation as it stands, which shows what people did to it."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from dragoman.engine.lockfile import Origin
from dragoman.engine.pages.alignment import Pair, between, common, in_turn, rising, unique
from dragoman.engine.pages.blocks import Block
from dragoman.engine.pages.rows import Ends, OutputMark, Row, SourceMark, ends_of, mark_as_persons, mark_output


@dataclass(frozen=True, slots=True, eq=False)
class Standing:
    """A row, with the blocks that stand for it in the translation."""

    row: Row
    blocks: tuple[Block, ...]
    recorded: Sequence[Row] | None = None
    """What the lockfile has in its place, if a person changed it since."""
    adrift: bool = False
    """It is the definition of a link or a footnote, which a formatter put elsewhere."""

    @property
    def edited(self) -> bool:
        return self.recorded is not None


def reconcile(rows: Sequence[Row], blocks: Sequence[Block]) -> list[Standing]:
    """In the order of the blocks."""
    keys = [mark.key for row in rows for mark in row.outputs]
    places = dict(common(keys, [block.key for block in blocks]))
    adrift = _adrift(rows, blocks) if len(places) < len(blocks) else {}
    if not adrift:
        return list(_in_order(rows, blocks, places))
    numbers = set(adrift.values())
    others = [row for number, row in enumerate(rows) if number not in numbers]
    standings = reconcile(others, [block for place, block in enumerate(blocks) if place not in adrift])
    standings += (replace(_update(rows[number], [blocks[place]]), adrift=True) for place, number in adrift.items())
    starts, start = {}, -1
    for standing in standings:
        starts[standing] = start = standing.blocks[0].start if standing.blocks else start
    return sorted(standings, key=starts.__getitem__)


def adrift_first(standings: Sequence[Standing]) -> list[Standing]:
    """An order for their rows in which what is adrift is found adrift again."""
    return sorted(standings, key=lambda standing: not standing.adrift)


def _adrift(rows: Sequence[Row], blocks: Sequence[Block]) -> dict[int, int]:
    """From the place of each definition that moved to the number of its row."""
    definitions = [place for place, block in enumerate(blocks) if block.is_definition]
    if not definitions:
        return {}
    shapes = [row.outputs[0].shape if row.one_to_one else None for row in rows]
    found = dict(in_turn([block.shape for block in blocks], shapes, definitions, range(len(rows))))
    numbers = set(found.values())
    marks = [(number, mark.key) for number, row in enumerate(rows) if number not in numbers for mark in row.outputs]
    others = [(place, block.key) for place, block in enumerate(blocks) if place not in found]
    if len(marks) != len(others):
        pairs = common([key for _, key in marks], [key for _, key in others])
        marks, others = [marks[i] for i, _ in pairs], [others[j] for _, j in pairs]
    # One that stayed has as much above it as it had.
    stayed = rising([(i, j) for i, j in found.items() if bisect_left(others, (i,)) == bisect_left(marks, (j,))])
    return dict(sorted(found.items() - set(stayed)))


def _in_order(rows: Sequence[Row], blocks: Sequence[Block], places: Mapping[int, int]) -> Iterator[Standing]:
    """`places` leads from the rows' outputs, counted through, to the blocks that still say the same."""
    unsure = _reordered([mark.key for row in rows for mark in row.outputs], blocks, places)
    firsts = list(accumulate((len(row.outputs) for row in rows), initial=0))
    next_row = next_block = 0

    def loose(row_stop: int, block_stop: int) -> Iterator[Standing]:
        changed, free = rows[next_row:row_stop], blocks[next_block:block_stop]
        if unsure and firsts[next_row] <= unsure.start < firsts[row_stop]:
            yield together(changed, free)
        elif changed or free:
            yield from _by_ends(changed, free)

    for number, (first, stop) in enumerate(pairwise(firsts)):
        found = [places[mark] for mark in range(first, stop) if mark in places and mark not in unsure]
        if found and stop - first == len(found) == found[-1] - found[0] + 1:
            yield from loose(number, found[0])
            next_row, next_block = number + 1, found[-1] + 1
            yield _update(rows[number], blocks[found[0] : next_block])
    yield from loose(len(rows), len(blocks))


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


def _by_ends(rows: Sequence[Row], blocks: Sequence[Block]) -> Iterator[Standing]:
    """An edit mostly leaves the beginning or the end of a block alone, and the stretch can be cut there."""
    old = [Ends(row.outputs[0].ends.first, row.outputs[-1].ends.last) if row.outputs else Ends() for row in rows]
    new = list(map(ends_of, blocks))
    begin = _matches([ends.first for ends in old], [ends.first for ends in new])
    end = {(i + 1, j + 1) for i, j in _matches([ends.last for ends in old], [ends.last for ends in new])}
    cuts = sorted({(0, 0), *begin, *end, (len(rows), len(blocks))})
    if any(j > next_j for (_, j), (_, next_j) in pairwise(cuts)):
        yield together(rows, blocks)
        return
    for (i, j), (next_i, next_j) in pairwise(cuts):
        # What begins and ends as one row did is that row, into whatever pieces a person split it.
        if next_i == i + 1 and (i, j) in begin and (next_i, next_j) in end:
            yield _update(rows[i], blocks[j:next_j])
        else:
            yield from line_up(rows[i:next_i], blocks[j:next_j])


def _matches(old: Sequence[str], new: Sequence[str]) -> set[Pair]:
    return {(i, j) for i, j in unique(old, new, range(len(old)), range(len(new))) if old[i]}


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
    # What a person deleted earlier was not turned into these blocks.
    if blocks and any(row.sources and row.outputs for row in rows):
        yield together(rows, blocks)
        return
    for row in rows:
        yield from (Standing(Row((mark,), ()), (), [row] if row.outputs else None) for mark in row.sources)
    yield from (together([], [block]) for block in blocks)


def together(rows: Sequence[Row], blocks: Sequence[Block]) -> Standing:
    """A person's blocks that stand for these rows' sources as a whole."""
    sources = tuple(mark for row in rows for mark in row.sources)
    return Standing(Row(sources, tuple(map(mark_as_persons, blocks))), tuple(blocks), rows)


def _update(row: Row, blocks: Sequence[Block]) -> Standing:
    standing = Standing(row, tuple(blocks))
    if [(mark.key, mark.shape) for mark in row.outputs] == [(block.key, block.shape) for block in blocks]:
        return standing
    if len(row.sources) != 1 or len(blocks) != 1 or len(row.sources[0].slots) != len(blocks[0].slots):
        return together([row], blocks)
    block = blocks[0]
    known = {said: origin for mark in row.outputs for origin, said in mark.slots}
    origins = [known.get(slot.digest, Origin.PERSON) for slot in block.slots]
    ours = {row.sources[0].shape, *(mark.shape for mark in row.outputs if not mark.reframed)}
    output = mark_output(block, origins, reframed=block.shape not in ours)
    return replace(standing, row=Row(row.sources, (output,)), recorded=[row])
