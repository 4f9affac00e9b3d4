"""Indentation that only lays out a page, and that the parser must not take for code."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dragoman.formats.markdown.marks import Mark
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.scanner import DROPPED

_CODE_INDENT = 4
_INDENTATION = r"([ \t]*+)(?=\S)((?:(?:[-+*]|\d{1,9}[.)]|\[\^[^\]\s]++\]:)[ \t]++)*+)"
_LINE = regex(f"^(){_INDENTATION}", re.M)
_QUOTED_LINE = regex(rf"^([ \t\0]*+>(?: ?>)*+ ?+){_INDENTATION}", re.M)
_LIST_MARKER = regex(r"\S++[ \t]++")
_COMPONENT = regex(r"<(?:[A-Z]|\w++-|template\Z)")


def without_indented_code(text: str) -> str:
    """MDX has none, so keep only the indentation that puts a line into a list item."""
    return _keep_lists(_keep_lists(text, _LINE), _QUOTED_LINE)


def _keep_lists(text: str, lines: re.Pattern[str]) -> str:
    items = [(0, 0)]  # The column of each open item's content, in the source and for the parser.

    def outdent(line: re.Match[str]) -> str:
        quote, indentation, markers = line.groups()
        column = len(indentation.expandtabs(4))
        while items[-1][0] > column:
            items.pop()
        kept = items[-1][1]
        for marker in _LIST_MARKER.finditer(markers):
            width = 4 if marker[0].startswith("[") else marker.end()
            items.append((column + width, kept + width))
        return quote + _narrowed(indentation, kept) + markers

    return lines.sub(outdent, text)


def _narrowed(indentation: str, columns: int) -> str:
    needed = "\t" * -(-columns // 4) if "\t" in indentation else " " * columns
    return needed.rjust(len(indentation), DROPPED)[: len(indentation)]


class _Body(NamedTuple):
    """What stands between the ends of an element, a component or a template's block."""

    end: int
    margin: int
    """The column of the outermost opening tag."""
    layout: int
    """By how many columns it and the bodies around it are indented."""
    holds_text: bool
    """Otherwise only its lines of tags are laid out, and indented text is code."""


def without_layout(text: str, marks: Sequence[Mark]) -> str:
    """Take from each body the indentation of its first line. What is indented further is still code."""
    openers = [mark for mark in reversed(marks) if _opens_body(mark)]
    if not openers:
        return text
    first = text.rfind("\n", 0, openers[-1].start) + 1
    last = max(opener.partner.end for opener in openers if opener.partner)
    if text.find("    ", first, last) < 0 and text.find("\t", first, last) < 0:
        return text
    tags = {mark.start for mark in marks if mark.place == "block"}
    bodies: list[_Body] = []
    margin = 0

    def outdent(line: re.Match[str]) -> str:
        nonlocal margin
        _, indentation, markers = line.groups()
        start, column = line.end(2), len(indentation.expandtabs(4))
        while bodies and bodies[-1].end <= start:
            bodies.pop()
        while openers and openers[-1].start < start:
            opener = openers.pop()
            if opener.partner and start < opener.partner.start:
                outer = bodies[-1] if bodies else _Body(0, margin, 0, False)
                is_component = bool(_COMPONENT.match(opener.name))
                is_laid_out = is_component or text.count("\n", opener.end, start) == 1
                layout = outer.layout + max(column - margin, 0) * is_laid_out
                holds_text = outer.holds_text or is_component or opener.name[0] == "{" or start not in tags
                bodies.append(_Body(opener.partner.start, outer.margin, layout, holds_text))
                margin = column
        margin = column + len(markers)
        if not bodies or not (start in tags or (bodies[-1].holds_text and bodies[-1].layout >= _CODE_INDENT)):
            return line[0]
        return _narrowed(indentation, max(column - bodies[-1].layout, min(column, bodies[-1].margin))) + markers

    return _LINE.sub(outdent, text)


def _opens_body(mark: Mark) -> bool:
    is_block = mark.side == "open" and mark.place == "block" and mark.partner is not None
    return is_block and mark.name.startswith(("<", "{")) and mark.name != "{%raw"
