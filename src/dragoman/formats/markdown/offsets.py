"""From the parser's offsets, which count the bytes that it saw, to the page's, which count characters."""

from bisect import bisect_left, bisect_right

from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.scanner import DROPPED
from dragoman.formats.model import Span

_STRIDE = 256
_CONTINUES_CHARACTER = bytes(0x80 <= byte < 0xC0 for byte in range(256))
_GAP = regex(f"{DROPPED}{DROPPED}*")


class Offsets:
    def __init__(self, masked: str, origin: int = 0) -> None:
        """`origin` is where `masked` starts in the page."""
        self.seen = masked.replace(DROPPED, "")
        self.data = self.seen.encode()
        self._continuations = b"" if self.seen.isascii() else self.data.translate(_CONTINUES_CHARACTER)
        self._before = [0]
        for start in range(0, len(self._continuations), _STRIDE):
            self._before.append(self._before[-1] + self._continuations.count(1, start, start + _STRIDE))
        self._gaps: list[int] = []
        self._dropped = [origin]
        for gap in _GAP.finditer(masked):
            self._gaps.append(gap.start() + origin - self._dropped[-1])
            self._dropped.append(self._dropped[-1] + len(gap[0]))

    def span(self, start: int, end: int) -> Span:
        """What was dropped at either end lies outside the span."""
        if continuations := self._continuations:
            first, last = start // _STRIDE, end // _STRIDE
            before = self._before[first]
            if before == self._before[min(last + 1, len(self._before) - 1)]:
                start, end = start - before, end - before
            else:
                start -= before + continuations.count(1, first * _STRIDE, start)
                end -= self._before[last] + continuations.count(1, last * _STRIDE, end)
        dropped = self._dropped
        if not self._gaps:
            return start + dropped[0], end + dropped[0]
        return start + dropped[bisect_right(self._gaps, start)], end + dropped[bisect_left(self._gaps, end)]
