"""Cut a run of inline content into stretches, each of which is one passage."""

from collections.abc import Iterator
from dataclasses import dataclass

from dragoman.formats.markdown.marks import Mark
from dragoman.formats.markdown.parsing import Run

_SPACE = " \t\r\n"
_ANCHORS = tuple(f"html:{element} {attribute}=" for element in ("a", "span") for attribute in ("id", "name"))
_HEADINGS = frozenset(f"<h{level}" for level in range(1, 7))
_COMPONENTS = ("element:", "shortcode:")


@dataclass(slots=True)
class Stretch:
    start: int
    end: int
    marks: list[Mark]
    """Its pairs are complete and well nested."""
    role: str = ""
    level: int = 0
    beside: tuple[str, ...] = ()
    """The identities of the anchors, attribute lists and heading tag at its ends, which are no part of it."""
    is_protected: bool = False
    """By its block's attribute list."""


def split(text: str, run: Run) -> list[Stretch | Mark]:
    """The stretches of a run, and the marks between them, in order."""
    if len(run.marks) == 1 and run.marks[0].place == "block" and run.marks[0].start == run.start:
        if not text[run.marks[0].end : run.end].strip(_SPACE):
            return [run.marks[0]]
    elif run.is_plain:
        start, end = _strip(text, run.start, run.end, run.marks, 0, len(run.marks))
        return [Stretch(start, end, run.marks, run.role, run.level)] if start < end else []
    if run.syntax == "html" and run.marks and not text[run.start : run.marks[0].start].strip():
        run.marks[0].place = "block"  # It makes the block one of HTML, so it must stay first.
    if run.syntax == "markdown":
        _keep_mentions_inline(text, run)
    _settle_pairs(run.marks)
    parts: list[Stretch | Mark] = []
    heading: Mark | None = None
    for part in _between_blocks(run.start, run.end, run.marks):
        if isinstance(part, Mark):
            parts.append(part)
            heading = part if part.side == "open" and part.name in _HEADINGS and run.role == "paragraph" else None
        elif heading:
            part.beside = (heading.identity,)
            parts += _trimmed(text, part, "heading", int(heading.name[-1]))
        else:
            parts += _trimmed(text, part, run.role, run.level)
    if any(isinstance(part, Mark) and part.protects and part.identity.startswith("attributes:") for part in parts):
        for part in parts:
            if isinstance(part, Stretch):
                part.is_protected = True
    return parts


def _keep_mentions_inline(text: str, run: Run) -> None:
    """An element that is never closed, as in "use the <details> element", does not end its sentence."""
    for mark in run.marks:
        is_unclosed = mark.side == "open" and mark.partner is None and mark.name.startswith("<")
        if is_unclosed and mark.start > run.start and text[mark.start - 1] != "\n" and not mark.protects:
            mark.place = "inline"


def _settle_pairs(marks: list[Mark]) -> None:
    """Leave only pairs that a translation can move. Half of any other cuts the run or, within emphasis, is lone."""
    unclosed: list[Mark] = []
    delimiters = 0  # Open pairs of Markdown's own, which nothing can cut.
    for mark in marks:
        if mark.place == "block" and delimiters:
            mark.place = "inline"
        if mark.place == "block":
            _cut(unclosed)
        elif mark.side == "lone":
            continue
        elif mark.partner is None:
            _make_lone(mark, ordered=mark.side == "close")
        elif mark.side == "open":
            unclosed.append(mark)
            delimiters += not mark.name
        elif not mark.name:
            while (inner := unclosed.pop()) is not mark.partner:
                _make_lone(inner, ordered=True)
            delimiters -= 1
        elif unclosed and unclosed[-1] is mark.partner:
            unclosed.pop()
        elif delimiters:
            _make_lone(mark, ordered=True)
        else:
            unclosed.append(mark)
            _cut(unclosed)
    _cut(unclosed)


def _cut(marks: list[Mark]) -> None:
    while marks:
        marks.pop().place = "block"


def _make_lone(mark: Mark, *, ordered: bool) -> None:
    mark.side = "lone"
    if ordered:
        mark.identity = f"half:{mark.identity}"


def _between_blocks(start: int, end: int, marks: list[Mark]) -> Iterator[Stretch | Mark]:
    inline: list[Mark] = []
    for mark in marks:
        if mark.place == "block":
            yield Stretch(start, mark.start, inline)
            yield mark
            start, inline = mark.end, []
        else:
            inline.append(mark)
    yield Stretch(start, end, inline)


def _trimmed(text: str, stretch: Stretch, role: str, level: int) -> Iterator[Stretch | Mark]:
    """The stretch without white space, line breaks and anchors at its ends."""
    marks, first, last = stretch.marks, 0, len(stretch.marks)
    start, end = _strip(text, stretch.start, stretch.end, marks, 0, last)
    while first < last and marks[first].start == start and (count := _outside(marks, first, role)):
        first += count
        start, end = _strip(text, marks[first - 1].end, end, marks, first, last)
    while first < last and marks[last - 1].end == end and (count := _outside_at_end(marks, first, last, role)):
        last -= count
        start, end = _strip(text, start, marks[last].start, marks, first, last)
    yield from marks[:first]
    inner = marks[first:last]
    if len(inner) > 3 and (components := _components(text, start, end, inner)):
        _cut(components)
        for part in _between_blocks(start, end, inner):
            yield from [part] if isinstance(part, Mark) else _trimmed(text, part, role, level)
    elif start < end:
        beside = tuple(mark.identity for mark in (*marks[:first], *marks[last:])) if len(inner) < len(marks) else ()
        yield Stretch(start, end, inner, role, level, stretch.beside + beside)
    yield from marks[last:]


def _strip(text: str, start: int, end: int, marks: list[Mark], first: int, last: int) -> tuple[int, int]:
    latest, earliest = (marks[first].start, marks[last - 1].end) if first < last else (end, start)
    while start < latest and text[start] in _SPACE:
        start += 1
    while end > max(earliest, start) and text[end - 1] in _SPACE:
        end -= 1
    return start, end


def _outside(marks: list[Mark], index: int, role: str) -> int:
    """How many marks from `index` on belong to the block and not to its words, if they stand at one of its ends."""
    mark = marks[index]
    if mark.identity.startswith(("break:", "space:", "attributes:", "anchor:")):
        return 1
    if role == "title" and mark.identity == "variable:{open}":
        return 1
    if role != "heading" or not mark.identity.startswith(_ANCHORS):
        return 0
    is_empty = mark.side == "open" and mark.partner is not None and mark.partner.start == mark.end
    return 2 if is_empty else int(mark.side == "lone")


def _outside_at_end(marks: list[Mark], first: int, last: int, role: str) -> int:
    if last - first == 1:
        return _outside(marks, first, role)
    mark, previous = marks[last - 1], marks[last - 2]
    if mark.side == "close":
        return 2 if previous is mark.partner and _outside(marks, last - 2, role) == 2 else 0
    is_attached = mark.identity.startswith("attributes:") and previous.end == mark.start and role != "heading"
    return 0 if is_attached else _outside(marks, last - 1, role)


def _components(text: str, start: int, end: int, marks: list[Mark]) -> list[Mark]:
    """The tags of a row of components with no words between them, such as tabs: each holds a passage of its own."""
    outermost: list[Mark] = []
    for mark in marks:
        if mark.start < start:
            continue
        is_component = mark.side == "open" and mark.identity.startswith(_COMPONENTS) and not mark.protects
        if not is_component or mark.partner is None or text[start : mark.start].strip():
            return []
        outermost += mark, mark.partner
        start = mark.partner.end
    return outermost if start == end and len(outermost) > 2 else []
