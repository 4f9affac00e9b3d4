"""A page cut into blocks: the pieces that are matched between a source, its lockfile and its translation.

A block is the lines of one paragraph, heading, table row or link definition, or else one line, such as of code.
Its slots hold the prose, and its frame is all that stands around them.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

from dragoman.engine.digests import digest
from dragoman.formats.model import Page, Passage

BOM = "\ufeff"
_LINE_END = re.compile(r"\r\n?|\n|\Z")
_BLANK_LINES = re.compile(r"(?:[ \t>]*(?:\r\n?|\n))*+")
_LABELLED = re.compile(r"^ {0,3}\[[^\]\r\n]++\]:")
# What a formatter wraps: a link definition, or the text after a footnote's label or a key of the front matter.
_WRAPPED_DEFINITION = re.compile(
    r""" {0,3}\[(?!\^)[^\]\r\n]++\]:[ \t]*+(?:\r?\n[ \t]*+)?\S++(?:[ \t]*+\r?\n[ \t]++(?=["'(]))?"""
)
_WRAPPED_VALUE = re.compile(r"(?<=:)\r?\n ++")
_LIST_MARKER = re.compile(r"(?<![^\s>])(?:([*+-])|\d{1,9}[.)])(?=\s)")
_RULE = re.compile(r"[-*_=]{2,}|(?<=[|:])-(?=[|:])")
_COSMETIC = str.maketrans("~", "`", " \t\r\n\"';,|")
WORDS = slice(12)
"""The part of a slot's digest that leaves out its markup."""


@dataclass(frozen=True, slots=True)
class Slot:
    """A passage, with those that are nested in its tags."""

    index: int
    passage: Passage
    nested: tuple[tuple[int, ...], ...]
    """For each tag, the indexes of the passages in it."""
    digest: str
    """Of all that it says, however that is wrapped or spelled."""


@dataclass(frozen=True, slots=True)
class Block:
    page: Page
    gap: str
    """The blank lines before it."""
    frame: tuple[str, ...]
    """The text before, between and after its slots."""
    slots: tuple[Slot, ...]
    ending: str
    start: int
    layout: str
    """A hash of the frame's exact text."""
    shape: str
    """A hash of the frame and the slots' roles, which a formatter does not change."""

    @property
    def key(self) -> str:
        return "".join([slot.digest for slot in self.slots]) or self.shape

    @property
    def prints(self) -> list[str]:
        return [self.shape, *(slot.digest for slot in self.slots)]

    @property
    def is_definition(self) -> bool:
        """Of a link or a footnote."""
        return _LABELLED.match(self.frame[0]) is not None

    @property
    def verbatim_shape(self) -> str:
        """The shape that it would have if none of it were prose."""
        texts = [self.page.text[slot.passage.start : slot.passage.end] for slot in self.slots]
        return _hashes("".join(map(str.__add__, self.frame, [*texts, ""])), "")[1]

    @property
    def line(self) -> int:
        return self.page.text.count("\n", 0, self.start) + 1


def cut(page: Page) -> list[Block]:
    text = page.text
    blocks: list[Block] = []
    slots = _slots(page)
    upcoming = next(slots, None)
    position = len(BOM) if text.startswith(BOM) else 0
    while True:
        start = _match(_BLANK_LINES.match(text, position)).end()
        gap, frame, held, resume = text[position:start], [], [], start
        ending = _line_end(text, start, upcoming)
        while upcoming and upcoming.passage.start <= ending.start():
            frame.append(text[resume : upcoming.passage.start])
            held.append(upcoming)
            resume, upcoming = upcoming.passage.end, next(slots, None)
            if resume > ending.start():
                ending = _match(_LINE_END.search(text, resume))
        frame.append(text[resume : ending.start()])
        if not (ending[0] or held or frame[0].strip(" \t")):
            return blocks
        roles = " ".join([f"{slot.passage.role}{slot.passage.level}" for slot in held])
        blocks.append(Block(page, gap, tuple(frame), tuple(held), ending[0], start, *_hashes("\0".join(frame), roles)))
        position = ending.end()


def _line_end(text: str, start: int, upcoming: Slot | None) -> re.Match[str]:
    definition = _WRAPPED_DEFINITION.match(text, start)
    ending = _match(_LINE_END.search(text, definition.end() if definition else start))
    value = _WRAPPED_VALUE.match(text, ending.start())
    if value and upcoming and upcoming.passage.start == value.end():
        return _match(_LINE_END.search(text, value.end()))
    return ending


def trailer(page: Page) -> str:
    """The white space with which a page ends, from the end of its last line of text."""
    blank = page.text[len(page.text.rstrip(" \t\r\n")) :]
    return blank.lstrip(" \t")


def _match(found: re.Match[str] | None) -> re.Match[str]:
    assert found, "both patterns match the empty string"
    return found


@lru_cache(maxsize=4096)
def _hashes(frame: str, roles: str) -> tuple[str, str]:
    plain = _LABELLED.sub(lambda label: label[0].lower(), frame)
    plain = _LIST_MARKER.sub(lambda marker: "-" if marker[1] else "1.", plain)
    plain = _RULE.sub("--", plain).translate(_COSMETIC)
    return f"{crc32(frame.encode()) >> 8:06x}", f"{crc32(f'{roles} {plain}'.encode()):08x}"


def _slots(page: Page) -> Iterator[Slot]:
    units = page.units
    children: dict[int, list[int]] = {}
    for index, passage in enumerate(units):
        if passage.parent is not None:
            root = passage.parent
            while (above := units[root].parent) is not None:
                root = above
            children.setdefault(root, []).append(index)
    for index, passage in enumerate(units):
        if passage.parent is None:
            inner = sorted(children.get(index, ()), key=lambda child: units[child].start)
            words = digest(passage.text, *(units[child].text for child in inner))
            markup = digest(*(tag.identity for tag in passage.tags), length=6) if passage.tags else ""
            yield Slot(index, passage, _by_tag(passage, inner, units), words + markup)


def _by_tag(passage: Passage, children: Sequence[int], units: Sequence[Passage]) -> tuple[tuple[int, ...], ...]:
    if not children:
        return ((),) * len(passage.tags)
    starts = sorted((start, number) for number, tag in enumerate(passage.tags) for start, _ in tag.spans)
    nested: list[list[int]] = [[] for _ in passage.tags]
    for child in children:
        _, number = starts[bisect_right(starts, (units[child].start, len(nested))) - 1]
        nested[number].append(child)
    return tuple(map(tuple, nested))
