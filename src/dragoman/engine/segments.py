"""Cutting an item's units into the segments that travel in one request each. Sizes are in bytes."""

from collections.abc import Iterator, Sequence
from math import ceil

MOST_PAGE_BYTES = 6000
# Below this, instructions and context would cost more than the prose.
LEAST_PAGE_BYTES = 1000
# Models lose count in longer lists.
MOST_PAGE_UNITS = 100
MOST_BATCH_BYTES = 8000
MOST_BATCH_UNITS = 8


def segment_size(uncut: float, under_way: float, concurrency: int) -> float:
    """Segments shrink with the work that is left, so that the small ones fill the gaps which the large ones leave.

    The weights did best in a simulation of many sites against providers with 16 to 64 slots.
    """
    return min(max((uncut + under_way / 4) / (0.6 * concurrency), LEAST_PAGE_BYTES), MOST_PAGE_BYTES)


def cut_page(sizes: Sequence[int], size: float) -> Iterator[range]:
    """Even segments of about `size`, so that none is a small remainder."""
    total = sum(sizes)
    count = max(ceil(total / size - 0.2), ceil(total / MOST_PAGE_BYTES), ceil(len(sizes) / MOST_PAGE_UNITS), 1)
    start = filled = 0
    for index, unit in enumerate(sizes):
        overshoots = count > 1 and filled + unit / 2 > total / count
        if index > start and (overshoots or filled + unit > MOST_PAGE_BYTES or index - start == MOST_PAGE_UNITS):
            yield range(start, index)
            total, count, start, filled = total - filled, max(count - 1, 1), index, 0
        filled += unit
    if sizes:
        yield range(start, len(sizes))


def cut_catalog(sizes: Sequence[int]) -> Iterator[range]:
    start = filled = 0
    for index, unit in enumerate(sizes):
        if index > start and (filled + unit > MOST_BATCH_BYTES or index - start == MOST_BATCH_UNITS):
            yield range(start, index)
            start, filled = index, 0
        filled += unit
    if sizes:
        yield range(start, len(sizes))
