"""Read the parser's events: the blocks of a page, and its runs of inline content with their marks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import pyromark
from pyromark import Options

from dragoman.formats.markdown import links
from dragoman.formats.markdown.marks import Mark, Syntax
from dragoman.formats.markdown.masking import Masked
from dragoman.formats.markdown.offsets import Offsets
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.references import References
from dragoman.formats.markdown.scanner import after_markers
from dragoman.formats.model import MAX_NESTING
from dragoman.formats.source import Edit, splice, too_deep

_OPTIONS = Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_TASKLISTS
_EMPHASIS = {"Emphasis": "emphasis:", "Strong": "strong:", "Strikethrough": "strike:"}
_INLINE = frozenset({*_EMPHASIS, "Link", "Image"})
_CONTAINERS = frozenset({"BlockQuote", "Item"})
_ROLES = {"Heading": "heading", "TableCell": "cell", "Title": "title"}
_BREAK = regex(r"(?:\\|[ \t]{2,}+)\r?\n")
_MARKDOWN_IN_HTML = regex(r"\n[ \t]*+(?P<marker>[-+*>]|\d{1,9}\.|#{1,6}) |\]?\[(?P<label>[^\[\]<>`\n]++)\](?!\()")
_NO_BLOCK = "x "
_ROW = regex(r"^[ \t>]*+\|.*+", re.M)
_PIPE = regex(r"(?<!\\)\|")


@dataclass(slots=True)
class Run:
    start: int
    end: int
    role: str
    level: int
    syntax: Syntax
    quotes: int
    """How many block quotes it lies in."""
    marks: list[Mark]
    is_plain: bool
    """Whether it has only CommonMark's inline markup, so that it is one passage."""


class Outline:
    """Its methods take the parser's offsets; marks and runs have the page's."""

    def __init__(self, text: str, masked: Masked, origin: int = 0) -> None:
        self.runs: list[Run] = []
        self.blocks: list[str] = []
        """Where blocks open and close: what a translation must leave as it is."""
        self._text, self._masked, self._offsets = text, masked, Offsets(masked.text, origin)
        self.references = References(text, masked.marks, self._offsets, _OPTIONS)
        self._span = self._offsets.span
        self._open_blocks = [""]
        self._open_marks: list[Mark] = []
        self._level = self._depth = self._quotes = self._next_mark = 0
        self._first = self._last = -1  # The extent of the run being read.
        self._marks: list[Mark] = []
        self._unlabelled: Mark | None = None
        self._read()

    def _read(self) -> None:
        events: Any = pyromark.events_with_range(
            self._offsets.seen, options=_OPTIONS, merge_text=True, broken_link_callback=self.references.resolve
        )
        for event, span in events:
            if event == "SoftBreak":
                continue
            kind, content = (event, "") if isinstance(event, str) else event.popitem()
            if kind == "Text":
                self._last = span["end"]
                if self._first < 0:
                    self._first = span["start"]
            elif kind == "Start":
                name, details = (content, None) if isinstance(content, str) else content.popitem()
                (self._open_inline if name in _INLINE else self._open_block)(name, details, span["start"], span["end"])
            elif kind == "End":
                name = content if isinstance(content, str) else next(iter(content))
                if name in _INLINE:
                    self._close_inline(name, span["end"])
                else:
                    self._close_block(name)
            else:
                self._leaf(kind, content, span["start"], span["end"])

    def _descend(self, start: int) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise too_deep(self._text.count("\n", 0, self._span(start, start)[0]) + 1)

    def _open_block(self, name: str, details: Any, start: int, end: int) -> None:
        if self._first >= 0:
            self._finish_run()
        self._level = 0
        if name in _CONTAINERS:
            self._descend(start)
            self._quotes += name == "BlockQuote"
        elif name == "Heading" and self._span(start, start)[0] in self._masked.headings:
            name, self._first, self._last = "Title", start, end
        elif name == "Heading":
            self._level = int(details["level"][1])
        self._open_blocks.append(name)
        self.blocks.append(name)

    def _close_block(self, name: str) -> None:
        if self._first >= 0:
            self._finish_run()
        if name in _CONTAINERS:
            self._depth -= 1
            self._quotes -= name == "BlockQuote"
        self._open_blocks.pop()
        self.blocks.append("End")

    def _open_inline(self, name: str, details: Any, start: int, end: int) -> None:
        self._descend(start)
        width = 2 if name in ("Strong", "Image") or self._offsets.data.startswith(b"~~", start) else 1
        position, _ = self._span(start, start)
        mark = Mark(position, position + width, _EMPHASIS.get(name) or details["link_type"], "open")
        self._open_marks.append(mark)
        self._marks.append(mark)
        self._extend(start, start + width)

    def _close_inline(self, name: str, end: int) -> None:
        self._depth -= 1
        opener = self._open_marks.pop()
        form, (after_words, stop) = opener.identity, self._span(self._last, end)
        if form in ("Autolink", "Email"):
            opener.end, opener.side, opener.identity = stop, "lone", f"autolink:{self._text[opener.start : stop]}"
            self._last = end
            return
        if name in _EMPHASIS:
            closer = Mark(stop - (opener.end - opener.start), stop, opener.identity, "close")
        else:
            closer = links.closer(self._text, name.lower(), opener, self._text.index("]", after_words), stop)
        opener.identity, opener.partner, closer.partner = closer.identity, closer, opener
        self._marks.append(closer)
        self._last = end + closer.end - stop
        # Its words may be its label or, if it is no link, would be shown with one. Only unchanged is it safe.
        opener.protects = form in ("ShortcutUnknown", "CollapsedUnknown") and not self.references.includes_links
        if self._unlabelled and form == "Shortcut":
            self._label(self._unlabelled, opener, closer)
        if name not in _EMPHASIS:
            self._unlabelled = closer if form == "ShortcutUnknown" else None

    def _label(self, closer: Mark, label_opener: Mark, label_closer: Mark) -> None:
        """Make `[text] [label]`, which the parser gave as two links, one."""
        if closer.partner and not self._text[closer.end : label_opener.start].strip(" \r\n>"):
            while self._marks[-1] is not closer:
                self._marks.pop()
            closer.end, closer.markup = label_closer.end, ""
            closer.identity = closer.partner.identity = label_closer.identity
            closer.partner.protects = False

    def _leaf(self, kind: str, content: Any, start: int, end: int) -> None:
        if kind in ("Rule", "TaskListMarker"):
            self.blocks.append(kind)
            if self._first >= 0:
                self._finish_run()
            return
        self._extend(start, end)
        if kind == "Code":
            self._marks.append(Mark(*self._span(start, end), f"code:{' '.join(content.split())}"))
        elif kind == "FootnoteReference":
            self._marks.append(Mark(*self._span(start, end), f"footnote:{content}"))
        elif kind == "HardBreak" and (found := _BREAK.fullmatch(self._text, *self._span(start, end))):
            # Otherwise its spaces are the padding of a mask.
            self._marks.append(Mark(found.start(), after_markers(self._text, found.end(), self._quotes), "break:"))

    def _extend(self, start: int, end: int) -> None:
        self._last = end
        if self._first < 0:
            self._first = start

    def _finish_run(self) -> None:
        first, marks, block = self._first, self._marks, self._open_blocks[-1]
        self._first, self._marks, self._unlabelled = -1, [], None
        if block == "CodeBlock":
            return
        start, end = self._span(first, self._last)
        start -= self._text[start - 1 : start] == "\\"  # The parser leaves an escape out of its text.
        scanned = self._scanned_marks(start, end)
        if block == "HtmlBlock":
            marks = list(self._markdown_in_html(start, end))
        if block in ("Paragraph", "Item", "HtmlBlock") and self._text.find("|", start, end) >= 0:
            scanned = _merged(scanned, list(self._cell_borders(start, end)))
        if scanned:
            marks = _merged(marks, scanned)
            start, end = min(start, marks[0].start), max(end, marks[-1].end)
        syntax: Syntax = "html" if block == "HtmlBlock" else "markdown"
        is_plain = not scanned and syntax == "markdown" and not (marks and marks[0].identity == "break:")
        role = _ROLES.get(block, "paragraph")
        self.runs.append(Run(start, end, role, self._level, syntax, self._quotes, marks, is_plain))

    def _markdown_in_html(self, start: int, end: int) -> Iterator[Mark]:
        """Docusaurus and MkDocs read Markdown where CommonMark sees HTML, so list items and references must last."""
        for found in _MARKDOWN_IN_HTML.finditer(self._text, start, end):
            if found["marker"] and not (self._quotes and found["marker"] == ">"):
                yield Mark(*found.span("marker"), "marker:", place="block")
            elif found["label"] and (label := links.normal_label(found["label"])) in self.references.definitions:
                yield Mark(*found.span(), f"target:{label}")

    def _cell_borders(self, start: int, end: int) -> Iterator[Mark]:
        """A table needs no head in Jekyll, and a template may put its rows together."""
        for row in _ROW.finditer(self._text[start:end]):
            for pipe in _PIPE.finditer(self._text, start + row.start(), start + row.end()):
                yield Mark(*pipe.span(), "marker:", place="block")

    def _scanned_marks(self, start: int, end: int) -> list[Mark]:
        """The dialects' marks that reach into a run. Those in code and in definitions reach into none."""
        marks = self._masked.marks
        found: list[Mark] = []
        while self._next_mark < len(marks) and (mark := marks[self._next_mark]).start <= end:
            if mark.start == end < mark.end:
                break
            if mark.end > end and mark.identity == "fence:" and mark.start not in self._masked.headings:
                return [*found, Mark(max(mark.start, start), end, mark.identity, place="block")]
            if mark.end > start or mark.start == start:
                found.append(mark)
            self._next_mark += 1
        return found


def with_inline_markdown(text: str, start: int, end: int, marks: list[Mark]) -> list[Mark]:
    """Add the emphasis, links and code of text in HTML. Many sites read them there, and the rest show their bytes."""
    covers = (Edit(mark.start, mark.end, "%" * (mark.end - mark.start)) for mark in marks)
    line = _NO_BLOCK + splice(text, covers, start, end).replace("\n", " ").replace("\r", " ")
    (run,) = Outline(text, Masked(line), start - len(_NO_BLOCK)).runs
    merged = _merged([mark for mark in run.marks if mark.place == "inline"], marks)
    return merged if _is_well_nested(merged) else marks


def _is_well_nested(marks: list[Mark]) -> bool:
    unclosed: list[Mark] = []
    for mark in marks:
        if mark.side == "open":
            unclosed.append(mark)
        elif mark.side == "close" and (not unclosed or unclosed.pop() is not mark.partner):
            return False
    return not unclosed


def _merged(parsed: list[Mark], scanned: list[Mark]) -> list[Mark]:
    """Both kinds of marks in order. Where they overlap, the parser's delimiters win over a dialect."""
    if not parsed or not scanned:
        return parsed or scanned
    merged: list[Mark] = []
    for mark in sorted([*parsed, *scanned], key=attrgetter("start")):
        if not merged or merged[-1].end <= mark.start:
            merged.append(mark)
        elif mark.partner and not mark.name:
            merged[-1] = mark
    return merged
