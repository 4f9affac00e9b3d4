"""Read the parser's events: the blocks of a page, and its runs of inline content with their marks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pyromark
from pyromark import Options

from dragoman.formats.markdown import links
from dragoman.formats.markdown.marks import Mark, Place, Side, Syntax, Value
from dragoman.formats.markdown.masking import Masked
from dragoman.formats.model import MAX_NESTING
from dragoman.formats.source import too_deep

_OPTIONS = Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_TASKLISTS
_EMPHASIS = {"Emphasis": "emphasis:", "Strong": "strong:", "Strikethrough": "strike:"}
_INLINE = frozenset({*_EMPHASIS, "Link", "Image"})
_NESTING = _INLINE | {"BlockQuote", "Item"}
_ROLES = {"Heading": "heading", "TableCell": "cell", "Title": "title"}
_BREAK = re.compile(r"(?:\\|(?<![ \t])[ \t]{2,}+)\r?\n")


@dataclass(slots=True)
class Run:
    start: int
    end: int
    role: str
    level: int
    syntax: Syntax
    quotes: int
    """How many block quotes it lies in."""
    marks: list[Mark] = field(default_factory=list)


class Outline:
    def __init__(self, text: str, masked: Masked) -> None:
        self.runs: list[Run] = []
        self.blocks: list[str] = []
        """Where blocks open and close: what a translation must leave as it is."""
        self._text, self._masked = text, masked
        self._next_mark = 0
        self._open_blocks = [""]
        self._open_marks: list[Mark] = []
        self._run: Run | None = None
        self._level = self._depth = self._quotes = self._position = 0
        self._read()

    def definitions(self) -> list[Value]:
        """The destinations of the link reference definitions."""
        offsets, found = self._masked.offsets, pyromark.reference_definitions(self._masked.text, options=_OPTIONS)
        spans = (definition["span"] for definition in found.values())
        return [links.in_definition(self._text, offsets[span["start"]], offsets[span["end"]]) for span in spans]

    def _events(self) -> Iterator[tuple[Any, Any]]:
        data = self._masked.text.encode()

        def resolve(link: Any) -> tuple[str, str] | None:
            """`[text][label]` may be defined in an included file, so its label is not prose."""
            end = link["span"]["end"]
            return ("", "") if link["link_type"] == "Reference" and data[end : end + 1] not in (b"[", b"(") else None

        return pyromark.events_with_range(
            self._masked.text, options=_OPTIONS, merge_text=True, broken_link_callback=resolve
        )

    def _read(self) -> None:
        offsets = self._masked.offsets
        for event, span in self._events():
            if event == "SoftBreak":
                continue
            start, end = offsets[span["start"]], offsets[span["end"] - 1] + 1
            kind, content = (event, "") if isinstance(event, str) else event.popitem()
            if kind == "Text":
                if self._open_blocks[-1] != "CodeBlock":
                    self._extend(start, end)
            elif kind == "Start":
                name, details = (content, None) if isinstance(content, str) else content.popitem()
                self._start(name, details, start, end)
            elif kind == "End":
                self._end(content if isinstance(content, str) else next(iter(content)), end)
            else:
                self._leaf(kind, content, start, end)

    def _start(self, name: str, details: Any, start: int, end: int) -> None:
        if name in _NESTING:
            self._depth += 1
            if self._depth > MAX_NESTING:
                raise too_deep(self._text.count("\n", 0, start) + 1)
        if name in _INLINE:
            width = (
                2 if name in ("Strong", "Image") or (name == "Strikethrough" and self._text[start + 1] == "~") else 1
            )
            mark = Mark(start, start + width, _EMPHASIS.get(name) or details["link_type"], Side.OPEN)
            self._open_marks.append(mark)
            self._add(mark)
            return
        self._finish_run()
        self._level = int(details["level"][1]) if name == "Heading" else 0
        self._quotes += name == "BlockQuote"
        if name == "Heading" and start in self._masked.headings:
            name, self._level = "Title", 0
        self._open_blocks.append(name)
        self.blocks.append(f"{name}{self._level or ''}")
        if name == "Title":
            self._extend(start, end)

    def _end(self, name: str, end: int) -> None:
        self._depth -= name in _NESTING
        if name not in _INLINE:
            self._finish_run()
            self._quotes -= name == "BlockQuote"
            self._open_blocks.pop()
            self.blocks.append("End")
            return
        opener = self._open_marks.pop()
        if name in _EMPHASIS:
            closer = Mark(end - (opener.end - opener.start), end, opener.identity, Side.CLOSE)
        else:
            closer = links.closer(self._text, name.lower(), opener, self._text.index("]", self._position), end)
        opener.identity, opener.partner, closer.partner = closer.identity, closer, opener
        self._add(closer)

    def _leaf(self, kind: str, content: Any, start: int, end: int) -> None:
        if kind == "Code":
            self._add(Mark(start, end, f"code:{' '.join(content.split())}"))
        elif kind == "HardBreak":
            # The padding of a mask is no line break.
            if line_break := _BREAK.search(self._text, start, end):
                self._add(Mark(line_break.start(), after_markers(self._text, end, self._quotes), "break:"))
        elif kind in ("Rule", "TaskListMarker"):
            self._finish_run()
            self.blocks.append(kind)
        else:
            self._extend(start, end)

    def _add(self, mark: Mark) -> None:
        self._extend(mark.start, mark.end).marks.append(mark)

    def _extend(self, start: int, end: int) -> Run:
        self._position = end
        if self._run is None:
            block = self._open_blocks[-1]
            role = _ROLES.get(block, "paragraph")
            syntax = Syntax.HTML if block == "HtmlBlock" else Syntax.MARKDOWN
            escaped = start > 0 and self._text[start - 1] == "\\"
            self._run = Run(start - escaped, end, role, self._level, syntax, self._quotes)
        elif end > self._run.end:
            self._run.end = end
        return self._run

    def _finish_run(self) -> None:
        run, self._run = self._run, None
        if run is None:
            return
        if scanned := self._scanned_marks(run):
            run.marks = _merged(run.marks, scanned)
            run.start, run.end = min(run.start, run.marks[0].start), max(run.end, run.marks[-1].end)
        self.runs.append(run)

    def _scanned_marks(self, run: Run) -> list[Mark]:
        """The dialects' marks that reach into a run. Those in code and in definitions reach into none."""
        marks, found = self._masked.marks, []
        while self._next_mark < len(marks) and (mark := marks[self._next_mark]).start <= run.end:
            if mark.start == run.end < mark.end:
                break
            if mark.end > run.end and mark.identity == "fence:" and mark.start not in self._masked.headings:
                return [*found, Mark(max(mark.start, run.start), run.end, mark.identity, place=Place.BLOCK)]
            if mark.end > run.start or mark.start == run.start:
                found.append(mark)
            self._next_mark += 1
        return found


def after_markers(text: str, position: int, quotes: int) -> int:
    """Where the content starts of a line that goes on with a paragraph."""
    while text[position : position + 1] in (" ", "\t") or (quotes and text[position : position + 1] == ">"):
        quotes -= text[position] == ">"
        position += 1
    return position


def _merged(parsed: list[Mark], scanned: list[Mark]) -> list[Mark]:
    """Both kinds of marks in order. Where they overlap, the parser's delimiters win over a dialect."""
    if not parsed:
        return scanned
    merged: list[Mark] = []
    for mark in sorted([*parsed, *scanned], key=lambda mark: mark.start):
        if not merged or merged[-1].end <= mark.start:
            merged.append(mark)
        elif _is_delimiter(mark):
            merged[-1] = mark
    return merged


def _is_delimiter(mark: Mark) -> bool:
    return mark.partner is not None and not mark.name
