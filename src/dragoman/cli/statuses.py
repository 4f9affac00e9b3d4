"""Showing the states of items, for `status` and `check`."""

from collections.abc import Iterable, Sequence

from dragoman.cli.terminal import say
from dragoman.engine.status import ItemStatus, coverage


def print_coverage(statuses: Sequence[ItemStatus]) -> None:
    counts = coverage(statuses)
    names = list(next(iter(counts.values()), {}))
    rows = [["locale", *names], *([locale, *(f"{row[name]:,}" for name in names)] for locale, row in counts.items())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *cells in rows:
        say("  ".join([first.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))


def print_items(statuses: Iterable[ItemStatus]) -> None:
    for status in statuses:
        target = status.item.target
        # A failure's message begins with its file and line.
        line = (
            status.detail
            if status.detail.startswith(f"{target}:")
            else ": ".join(filter(None, [target, status.detail]))
        )
        say(f"{status.state:<10}  {line}")


def statuses_json(statuses: Sequence[ItemStatus], listed: Iterable[ItemStatus]) -> dict[str, object]:
    items = [
        {
            "source": status.item.source,
            "target": status.item.target,
            "locale": status.item.locale,
            "state": status.state,
            "edited": status.edited,
            "refreshable": status.refreshable,
            "detail": status.detail,
        }
        for status in listed
    ]
    return {"coverage": coverage(statuses), "items": items}
