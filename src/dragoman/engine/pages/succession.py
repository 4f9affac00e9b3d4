"""Which earlier block each block of a changed source succeeds: the same one, a moved one, or a reworded one."""

from collections.abc import Iterable, Iterator, Sequence

from dragoman.engine.pages.alignment import Pair, between, common, in_turn, unique
from dragoman.engine.pages.rows import SourceMark

# How far from its expected place a reworded block is looked for, which keeps the search linear.
_REACH = 25
_WORDS_THAT_PROVE_A_MOVE = 3


def predecessors(old: Sequence[SourceMark], new: Sequence[SourceMark]) -> dict[int, int]:
    """From places in `new` to places in `old`."""
    before, after = [mark.key for mark in old], [mark.key for mark in new]
    everywhere = range(len(old)), range(len(new))
    matching = _Matching()
    in_order = matching.take(common(before, after))
    gone, come = matching.free(*everywhere)
    moved = matching.take(in_turn(before, after, [i for i in gone if old[i].slots], come))
    moved += matching.take(unique(before, after, gone, come))
    # A line such as a code fence proves no move by itself, but it follows a neighbour that does.
    for i, j in moved:
        beside = [(i + step, j + step) for step in (-1, 1) if 0 <= i + step < len(old) and 0 <= j + step < len(new)]
        moved += matching.take((a, b) for a, b in beside if before[a] == after[b])
    for left, right in between(in_order, *everywhere):
        if left and right:
            matching.take(_likeliest(old, new, *matching.free(left, right), least_shared=0))
    matching.take(_likeliest(old, new, *matching.free(*everywhere), least_shared=_WORDS_THAT_PROVE_A_MOVE))
    return matching.found


class _Matching:
    """Pairs of an old and a new place, each of which is used once."""

    def __init__(self) -> None:
        self.found: dict[int, int] = {}
        self._taken: set[int] = set()

    def free(self, left: range, right: range) -> tuple[list[int], list[int]]:
        return [i for i in left if i not in self._taken], [j for j in right if j not in self.found]

    def take(self, pairs: Iterable[Pair]) -> list[Pair]:
        """Returns those whose places were still free."""
        accepted = []
        for i, j in pairs:
            if i not in self._taken and j not in self.found:
                self.found[j] = i
                self._taken.add(i)
                accepted.append((i, j))
        return accepted


def _likeliest(
    old: Sequence[SourceMark], new: Sequence[SourceMark], gone: list[int], come: list[int], *, least_shared: int
) -> Iterator[Pair]:
    """Pairs of blocks that could be one block before and after a change, the most alike first."""
    ranked = []
    earlier = [(i, old[i], traits(old[i])) for i in gone] if come else []
    for rank, j in enumerate(come):
        now, own = new[j], traits(new[j])
        start = max(rank * len(gone) // len(come) - _REACH, 0)
        for other, (i, was, theirs) in enumerate(earlier[start : start + 2 * _REACH], start):
            shared, alike = len(own & theirs), was.shape == now.shape
            plausible = alike or shared or not now.slots or len(gone) == len(come) == 1
            if plausible and shared >= least_shared and len(was.slots) == len(now.slots):
                ranked.append((-shared - alike, abs(other - rank), i, j))
    return ((i, j) for _, _, i, j in sorted(ranked))


def traits(mark: SourceMark) -> set[str]:
    """What a block may still have after it was reworded: some words, whole cells, its links and code."""
    words = {mark.sketch[start : start + 3] for start in range(0, len(mark.sketch), 3)}
    return words | {slot.text for slot in mark.slots} | {tag.identity for tag in mark.tags}
