"""What a request tells of the page around its segment. It is bounded, and says no text twice."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence

from dragoman.formats.model import Page
from dragoman.formats.tags import without_tags

_DECLARED_TITLE = re.compile(r"""\ufeff?[-+]{3}.*\n(?:(?![-+]{3}).*\n){0,100}?title ?[:=] *["']?([^"\r\n]*)""")
_LONE_TAG = re.compile(r"<g[0-9]+/>")

# In characters.
_HEADING = 200
_BEFORE = 240
_AFTER = 120
_RECENT = 320
_SHORTEST_EXCERPT = 25

_NEIGHBOURS = 6


class PageContext:
    def __init__(self, page: Page, known: Mapping[int, str]) -> None:
        """`known` holds the translations that stay, by their passage's index."""
        self._page, self._known = page, known
        self._headings = [index for index, unit in enumerate(page.units) if unit.role == "heading"]
        self._parents: dict[int, int | None] = {}
        above: list[int] = []
        for index in self._headings:
            while above and page.units[above[-1]].level >= page.units[index].level:
                above.pop()
            self._parents[index] = above[-1] if above else None
            above.append(index)

    def around(self, indexes: Sequence[int], latest: Iterable[str], said: set[str]) -> dict[str, list[str]]:
        """Texts by their label. `said` is what the request holds already, without tags, and grows by these."""
        first, last, units = min(indexes), max(indexes), self._page.units
        before = range(first - 1, max(first - _NEIGHBOURS, 0) - 1, -1)
        after = range(last + 1, min(last + _NEIGHBOURS, len(units)))
        title = self._headings_unsaid(self._headings[:1], indexes, said)
        declared = _DECLARED_TITLE.match(self._page.text)
        nearby = [self._known[index] for index in (*before, *after) if index in self._known]
        return {
            "Title": [*_excerpts([declared[1]] if declared else [], said, _HEADING), *title],
            "Headings above": self._headings_unsaid(self._headings_above(first), [*indexes, *self._headings[:1]], said),
            "Source before": _excerpts(self._prose(before), said, _BEFORE, keep_end=True)[::-1],
            "Source after": _excerpts(self._prose(after), said, _AFTER),
            "Already translated here": _excerpts([*latest, *nearby], said, _RECENT, keep_end=True)[::-1],
        }

    def _prose(self, indexes: Iterable[int]) -> Iterator[str]:
        return (self._page.units[index].text for index in indexes if self._page.units[index].translatable)

    def _headings_above(self, index: int) -> list[int]:
        place = bisect_left(self._headings, index)
        heading = self._parents.get(index, self._headings[place - 1] if place else None)
        path = []
        while heading is not None:
            path.append(heading)
            heading = self._parents[heading]
        return path[::-1]

    def _headings_unsaid(self, headings: Iterable[int], sent: Sequence[int], said: set[str]) -> list[str]:
        """With their markup, since a heading in a reference is often nothing but code."""
        unsaid = []
        for heading in (self._page.units[index] for index in headings if index not in sent):
            written = self._page.text[heading.start : heading.end]
            if written not in said:
                said.update([written, without_tags(heading.text)])
                unsaid.append(written[:_HEADING])
        return unsaid


def _excerpts(texts: Iterable[str], said: set[str], budget: int, *, keep_end: bool = False) -> list[str]:
    chosen = []
    for text in texts:
        if budget < _SHORTEST_EXCERPT:
            break
        if (plain := without_tags(text)).strip() and plain not in said:
            said.add(plain)
            shown = without_tags(_LONE_TAG.sub("…", text))
            if len(shown) > budget:
                shown = f"…{shown[-budget:]}" if keep_end else f"{shown[:budget]}…"
            chosen.append(shown)
            budget -= len(shown) + len('"",')
    return chosen
