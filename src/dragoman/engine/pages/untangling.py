"""Making one list of rows from a lockfile that holds both sides of a merge."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence

from dragoman.engine.pages.alignment import common, in_turn
from dragoman.engine.pages.blocks import Block
from dragoman.engine.pages.reconcile import Standing, reconcile
from dragoman.engine.pages.rows import Row, SourceMark
from dragoman.engine.pages.succession import traits

_MOST_COMPARISONS = 10_000


def reconcile_merged(rows: Sequence[Row], blocks: Sequence[Block], sources: Sequence[SourceMark]) -> list[Standing]:
    """Here a row with no block is the side that lost, not something that a person deleted."""
    wanted = Counter(mark.key for mark in sources)
    places = _places(rows, blocks, wanted)
    placed = {place: rows[number] for number, place in places.items()}
    unplaced = _unplaced(rows, blocks, places, wanted)
    ordered = _without_rivals(unplaced[-1], wanted)
    for place in range(len(blocks)):
        ordered += [placed[place]] if place in placed else []
        ordered += _without_rivals(unplaced[place], wanted) if place in unplaced else []
    return [standing for standing in reconcile(ordered, blocks) if standing.blocks or not standing.edited]


def _unplaced(
    rows: Sequence[Row], blocks: Sequence[Block], places: dict[int, int], wanted: Counter[str]
) -> defaultdict[int, list[Row]]:
    """The rows that a person's edit may stand for, by the place of the block that they follow."""
    claimed = Counter(mark.key for number in places for mark in rows[number].sources)
    by_key: defaultdict[str, list[int]] = defaultdict(list)
    for place, block in enumerate(blocks):
        if not block.is_definition:
            by_key[block.key].append(place)
    unplaced: defaultdict[int, list[Row]] = defaultdict(list)
    place = -1
    for number, row in enumerate(rows):
        if number in places:
            place = places[number]
            continue
        found = by_key.get(row.outputs[0].key) if row.outputs else None
        # An outdated row counts once, unless a better row explains its block.
        if row.sources and all(claimed[mark.key] < max(wanted[mark.key], not found) for mark in row.sources):
            claimed.update(mark.key for mark in row.sources)
            unplaced[place].append(row)
        elif found:
            # The other side's copy of a row still tells where its neighbours belong.
            place = found[bisect_right(found, place) % len(found)]
    return unplaced


def _is_current(row: Row, wanted: Counter[str]) -> bool:
    return all(wanted[mark.key] for mark in row.sources)


def _places(rows: Sequence[Row], blocks: Sequence[Block], wanted: Counter[str]) -> dict[int, int]:
    """Where each row's blocks begin. If both sides explain a block, the row that fits the merged source gets it."""
    fitting = {mark.key for row in rows if _is_current(row, wanted) for mark in row.outputs}
    firsts = [
        row.outputs[0].key if row.outputs and (_is_current(row, wanted) or row.outputs[0].key not in fitting) else None
        for row in rows
    ]
    keys = [block.key for block in blocks]
    places = dict(common(firsts, keys))
    taken = set(places.values())
    free = [place for place, block in enumerate(blocks) if place not in taken and not block.is_definition]
    return places | dict(in_turn(firsts, keys, [number for number in range(len(rows)) if number not in places], free))


def _without_rivals(rows: Sequence[Row], wanted: Counter[str]) -> list[Row]:
    """A person's edit may be of either side's translation. Taking it for the older one lets nothing stale pass.

    Where it is not plain which row an older one competes with, both stay, and the passage becomes a conflict.
    """
    current = {place: row.sources[0] for place, row in enumerate(rows) if row.outputs and _is_current(row, wanted)}
    kept = dict(enumerate(rows))
    for place, row in enumerate(rows if len(rows) * len(current) <= _MOST_COMPARISONS else ()):
        if not _is_current(row, wanted):
            was = row.sources[0]
            shared = {other: len(traits(was) & traits(now)) for other, now in current.items() if now.shape == was.shape}
            if len(shared) == 1 or any(shared.values()):
                rival = max(shared, key=shared.__getitem__)
                kept[rival] = kept.pop(place)
                del current[rival]
    return list(kept.values())
