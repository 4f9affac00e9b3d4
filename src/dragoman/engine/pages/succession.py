"""Which earlier block each block of a changed source succeeds: the same one, a moved one, or a reworded one."""

from collections.abc import Iterator, Sequence

from dragoman.engine.pages.alignment import Pair, between, common, in_turn, unique
from dragoman.engine.pages.rows import SourceMark

# How far from its expected place a reworded block is looked for, which keeps the search linear.
_REACH = 25
_WORDS_THAT_PROVE_A_MOVE = 3


def predecessors(old: Sequence[SourceMark], new: Sequence[SourceMark]) -> dict[int, int]:
    """From places in `new` to places in `old`."""
    before, after = [mark.key for mark in old], [mark.key for mark in new]
    in_order = common(before, after)
    found = {j: i for i, j in in_order}
    taken = set(found.values())

    def free(left: range, right: range) -> tuple[list[int], list[int]]:
        return [i for i in left if i not in taken], [j for j in right if j not in found]

    def take(i: int, j: int) -> bool:
        if i in taken or j in found:
            return False
        found[j] = i
        taken.add(i)
        return True

    everywhere = range(len(old)), range(len(new))
    gone, come = free(*everywhere)
    prose = in_turn(before, after, [i for i in gone if old[i].slots], come)
    moved = [pair for pair in (*prose, *unique(before, after, gone, come)) if take(*pair)]
    # A line such as a code fence proves no move by itself, but it follows a neighbour that does.
    for i, j in moved:
        moved += [
            (i + step, j + step)
            for step in (-1, 1)
            if i + step in everywhere[0]
            and j + step in everywhere[1]
            and before[i + step] == after[j + step]
            and take(i + step, j + step)
        ]
    for stretch in between(in_order, *everywhere):
        for pair in _likeliest(old, new, *free(*stretch), least_shared=0):
            take(*pair)
    for pair in _likeliest(old, new, *free(*everywhere), least_shared=_WORDS_THAT_PROVE_A_MOVE):
        take(*pair)
    return found


def _likeliest(
    old: Sequence[SourceMark], new: Sequence[SourceMark], gone: list[int], come: list[int], *, least_shared: int
) -> Iterator[Pair]:
    """Pairs of blocks that could be one block before and after a change, the most alike first."""
    ranked = []
    for rank, j in enumerate(come):
        middle = rank * len(gone) // len(come)
        for other in range(max(middle - _REACH, 0), min(middle + _REACH, len(gone))):
            was, now = old[gone[other]], new[j]
            shared = len(_pieces(was) & _pieces(now))
            alike = was.shape == now.shape
            plausible = alike or shared or not now.slots or len(gone) == len(come) == 1
            if len(was.slots) == len(now.slots) and plausible and shared >= least_shared:
                ranked.append((-shared - alike, abs(other - rank), gone[other], j))
    return ((i, j) for *_, i, j in sorted(ranked))


def _pieces(mark: SourceMark) -> set[str]:
    words = {mark.sketch[start : start + 3] for start in range(0, len(mark.sketch), 3)}
    return words | {slot.text for slot in mark.slots} | {tag.identity for slot in mark.slots for tag in slot.tags}
