"""Matching two sequences of hashes, in about linear time. `difflib` is quadratic on a long page."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence

Pair = tuple[int, int]
Keys = Sequence[Hashable]


def common(old: Keys, new: Keys) -> list[Pair]:
    """Places with equal keys, rising on both sides: a patience diff."""
    pairs: list[Pair] = []
    stretches = [(range(len(old)), range(len(new)))]
    while stretches:
        left, right = stretches.pop()
        while left and right and old[left[0]] == new[right[0]]:
            pairs.append((left[0], right[0]))
            left, right = left[1:], right[1:]
        while left and right and old[left[-1]] == new[right[-1]]:
            pairs.append((left[-1], right[-1]))
            left, right = left[:-1], right[:-1]
        if anchors := rising(unique(old, new, left, right) or in_turn(old, new, left, right)):
            pairs += anchors
            stretches += [(a, b) for a, b in between(anchors, left, right) if a and b]
    return sorted(pairs)


def unique(old: Keys, new: Keys, left: Sequence[int], right: Sequence[int]) -> list[Pair]:
    """Among the given places, those whose key stands exactly once on each side."""
    in_old, in_new = Counter(old[i] for i in left), Counter(new[j] for j in right)
    return in_turn(old, new, [i for i in left if in_old[old[i]] == in_new[old[i]] == 1], right)


def in_turn(old: Keys, new: Keys, left: Iterable[int], right: Iterable[int]) -> list[Pair]:
    """Among the given places, the first of a key with the first, the second with the second, and so on."""
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for j in right:
        waiting[new[j]].append(j)
    return [(i, waiting[old[i]].popleft()) for i in left if waiting.get(old[i])]


def rising(pairs: Sequence[Pair]) -> list[Pair]:
    """The most pairs that rise on the right, of pairs that rise on the left."""
    ends: list[int] = []
    depths = []
    for _, j in pairs:
        depth = bisect_left(ends, j)
        ends[depth : depth + 1] = [j]
        depths.append(depth)
    chosen: list[Pair] = []
    for pair, depth in zip(reversed(pairs), reversed(depths), strict=True):
        if depth == len(ends) - len(chosen) - 1:
            chosen.append(pair)
    return chosen[::-1]


def between(pairs: Iterable[Pair], left: range, right: range) -> Iterator[tuple[range, range]]:
    """The stretch before each of the rising pairs, and the one after the last."""
    i, j = left.start, right.start
    for next_i, next_j in [*pairs, (left.stop, right.stop)]:
        yield range(i, next_i), range(j, next_j)
        i, j = next_i + 1, next_j + 1
