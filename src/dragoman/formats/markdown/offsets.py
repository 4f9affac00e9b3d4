"""From the parser's offsets, which count the bytes that it saw, to the page's, which count characters."""

import re
from bisect import bisect_right
from itertools import accumulate

from dragoman.formats.markdown.scanner import DROPPED

_STRIDE = 256
_CONTINUES_CHARACTER = bytes(0x80 <= byte < 0xC0 for byte in range(256))


class Offsets:
    def __init__(self, masked: str, origin: int = 0) -> None:
        """`origin` is where `masked` starts in the page."""
        self.seen = masked.replace(DROPPED, "")
        self.data = self.seen.encode()
        self._continuations = b"" if self.seen.isascii() else self.data.translate(_CONTINUES_CHARACTER)
        strides = range(0, len(self._continuations), _STRIDE)
        self._before = [0, *accumulate(self._continuations.count(1, start, start + _STRIDE) for start in strides)]
        self._gaps: list[int] = []
        self._dropped = [origin]
        for gap in re.finditer(f"{DROPPED}{DROPPED}*", masked):
            self._gaps.append(gap.start() + origin - self._dropped[-1])
            self._dropped.append(self._dropped[-1] + len(gap[0]))

    def __call__(self, offset: int, *, is_end: bool = False) -> int:
        """What was dropped at an offset lies before a span that starts there, and after one that ends there."""
        if self._continuations:
            stride = offset // _STRIDE
            offset -= self._before[stride] + self._continuations.count(1, stride * _STRIDE, offset)
        return offset + self._dropped[bisect_right(self._gaps, offset - is_end) if self._gaps else 0]
