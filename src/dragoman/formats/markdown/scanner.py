"""One pass over a page that applies the dialects' rules.

A rule records marks, and covers them with masks of the same length, so that a CommonMark parser sees what the dialect
means and still reports the source's offsets. Searches for closing delimiters are remembered, which keeps time linear.
"""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar, cast

from dragoman.formats.markdown.marks import Mark, Place

T = TypeVar("T")

Handler = Callable[["Scanner", int, int], int | None]
"""Gets the span of its trigger. Returns where to go on, or None to go on after the trigger."""
Rule = tuple[str, Handler]
"""A trigger starts with a literal character, which lets `re` skip plain text quickly, and captures no group."""

DROPPED = "\0"
"""Stands for a character that the parser does not see: a BOM, or indentation that means nothing."""

_LONGEST_PREFIX = 600
_CONTAINER_MARKERS = re.compile(r"(?:[ \t>\0]++|(?:[-+*:]|\d{1,9}[.)]|\[\^[^\]\s]++\]:)[ \t])*+")
_LINE_END = re.compile(r"\r?\n|\Z")
_BLANK_REST = re.compile(r"[ \t]*+(?=\r?\n|\Z)")
_BLANK_LINE = re.compile(r"\n[ \t\r>]*+(?:\n|\Z)|\Z")
_AFTER_BLANK_LINE = re.compile(r"(?:\A|\n[ \t\r>]*+\n)[\s>\0]*+\Z")
_NEXT_BLOCK = re.compile(r"\n[ \t\r>]*+(?:\n|\Z|(?:[-+*]|\d{1,9}[.)]|#{1,6})[ \t]|```|~~~|\||[-=]{3})|\Z")
_ACTIVE = re.compile(r"[\s*_~`<\[\]\\|]")
_WRAPPING = re.compile(r"\n[ \t>]*")


class RuleSet:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self.triggers = re.compile("|".join(f"{trigger}()" for trigger, _ in rules))
        self.handlers = [handler for _, handler in rules]


class Scanner:
    def __init__(self, text: str, *, mdx: bool) -> None:
        self.text = text
        self.mdx = mdx
        self.marks: list[Mark] = []
        self.masks: dict[int, str] = {}
        self.expected: dict[int, Mark] = {}
        """Closing marks that a rule has looked ahead to, by their start. No other rule applies within them."""
        self.shows_mdx = False
        self.exact_braces = True
        self.pane_holds_code: bool | None = None
        """Of the `tabpane` shortcode that is open, if one is."""
        self._found: dict[re.Pattern[str], tuple[int, re.Match[str] | None]] = {}
        self._indexes: dict[Callable[[str], object], object] = {}

    def run(self, rules: RuleSet, position: int = 0) -> None:
        search = rules.triggers.search
        while trigger := search(self.text, position):
            start, end = trigger.span()
            if (closer := self.expected.get(start)) and closer.end > start:
                position = closer.end
            else:
                position = rules.handlers[cast(int, trigger.lastindex) - 1](self, start, end) or end
        if self.expected:
            self._merge_expected()

    def _merge_expected(self) -> None:
        """Put the expected marks in their places, but for those that turned out to lie within another mark."""
        marks, self.marks = sorted([*self.marks, *self.expected.values()], key=lambda mark: mark.start), []
        for mark in marks:
            if not self.marks or self.marks[-1].end <= mark.start:
                self.marks.append(mark)

    def add(self, mark: Mark, mask: str = "") -> int:
        """Record a mark, and return its end. The parser sees `mask` in its place, padded with spaces."""
        self.marks.append(mark)
        if mask:
            self.masks[mark.start] = mask.ljust(mark.end - mark.start)
        return mark.end

    def add_opaque(self, mark: Mark) -> int:
        """Record a mark that the parser sees as plain punctuation."""
        active = _ACTIVE.search(self.text, mark.start, mark.end)
        return self.add(mark, "%" * (mark.end - mark.start) if active else "")

    def add_span(self, kind: str, start: int, end: int, place: Place = "inline") -> int:
        return self.add_opaque(Mark(start, end, f"{kind}:{self.unwrapped(start, end)}", place=place))

    def add_block(self, kind: str, start: int, end: int) -> int:
        """Record lines that stand alone. The parser sees an empty heading, which ends a paragraph and joins none."""
        return self.add(Mark(start, end, f"{kind}:", place="block"), "#")

    def unwrapped(self, start: int, end: int) -> str:
        return " ".join(_WRAPPING.sub(" ", self.text[start:end]).split())

    def find(self, pattern: re.Pattern[str], position: int) -> re.Match[str] | None:
        """`pattern.search`, without reading the same stretch twice."""
        since, match = self._found.get(pattern, (len(self.text) + 1, None))
        if position < since or (match and match.start() < position):
            match = pattern.search(self.text, position)
            self._found[pattern] = position, match
        return match

    def index(self, build: Callable[[str], T]) -> T:
        """`build(text)`, made once."""
        if build not in self._indexes:
            self._indexes[build] = build(self.text)
        return cast(T, self._indexes[build])

    def line_end(self, position: int) -> int:
        return self._start_of(_LINE_END, position)

    def blank_line(self, position: int) -> int:
        return self._start_of(_BLANK_LINE, position)

    def paragraph_end(self, position: int) -> int:
        return self._start_of(_NEXT_BLOCK, position)

    def _start_of(self, pattern: re.Pattern[str], position: int) -> int:
        match = self.find(pattern, position)
        return match.start() if match else len(self.text)

    def prefix(self, position: int) -> str | None:
        """What stands before `position` in its line, if that is only indentation and the markers of containers."""
        if position and self.text[position - 1] not in "\n \t>\0":
            return None
        start = self.text.rfind("\n", max(0, position - _LONGEST_PREFIX), position) + 1
        if position - start > _LONGEST_PREFIX or not _CONTAINER_MARKERS.fullmatch(self.text, start, position):
            return None
        return self.text[start:position].removeprefix(DROPPED)

    def starts_line(self, position: int) -> bool:
        return self.prefix(position) is not None

    def starts_block(self, position: int) -> bool:
        """Whether the line before that of `position` is blank, or there is none."""
        return _AFTER_BLANK_LINE.search(self.text, max(0, position - _LONGEST_PREFIX), position) is not None

    def ends_line(self, position: int) -> bool:
        return _BLANK_REST.match(self.text, position) is not None

    def next_content(self, position: int) -> int:
        """Where the words go on after the line that ends at `position`."""
        return after_markers(self.text, self.text.index("\n", position) + 1, self.quote_depth(position))

    def quote_depth(self, position: int) -> int:
        start = self.text.rfind("\n", max(0, position - _LONGEST_PREFIX), position) + 1
        markers = _CONTAINER_MARKERS.match(self.text, start, min(position, start + _LONGEST_PREFIX))
        return markers[0].count(">") if markers else 0


def after_markers(text: str, position: int, quotes: int) -> int:
    """Where the content starts of a line that goes on with a paragraph."""
    while text[position : position + 1] in (" ", "\t") or (quotes and text[position : position + 1] == ">"):
        quotes -= text[position] == ">"
        position += 1
    return position
