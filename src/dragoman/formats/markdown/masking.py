"""Apply every dialect to a page, and make the CommonMark that the parser reads in its place."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from dragoman.formats.markdown.dialects import code, comments, containers, extensions, html, mdx, templates
from dragoman.formats.markdown.marks import Mark, Place, Side, kind_of
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.scanner import DROPPED, RuleSet, Scanner
from dragoman.formats.model import MAX_NESTING, Span
from dragoman.formats.source import too_deep

_JSX_KINDS = frozenset({"html", "element", "expression", "comment", "anchor", "space"})
_INDENTATION = r"([ \t]*+)(?=\S)((?:(?:[-+*]|\d{1,9}[.)]|\[\^[^\]\s]++\]:)[ \t]++)*+)"
_LINE = regex(f"^(){_INDENTATION}", re.M)
_QUOTED_LINE = regex(rf"^([ \t\0]*+>(?: ?>)*+ ?+){_INDENTATION}", re.M)
_DEFINITION_FOLLOWS = regex(r"[ \t\r]*+\n[ \t]*+\[[^\[\]\n]++\]:")
_LIST_MARKER = regex(r"\S++[ \t]++")


@dataclass(frozen=True)
class Masked:
    text: str
    """As long as the page. The parser reads it without the characters that are `DROPPED`."""
    marks: Sequence[Mark]
    headings: Container[int]
    """Where a mask stands for a heading that the page does not have."""
    protected: Sequence[Span]
    """Sorted and disjoint."""
    mdx: bool


@cache
def _rules(is_mdx: bool) -> RuleSet:
    braces = mdx.EXPRESSION_RULES if is_mdx else [*templates.RULES, *extensions.BRACE_RULES]
    inline = [
        *extensions.ADDRESS_RULES,
        *extensions.RULES,
        *code.RULES,
        *html.RULES,
        *templates.STATEMENT_RULES,
        *braces,
    ]
    return RuleSet([*containers.RULES, *mdx.MODULE_RULES, *inline])


@cache
def _value_rules() -> RuleSet:
    return RuleSet([*extensions.ADDRESS_RULES, *templates.STATEMENT_RULES, *templates.RULES])


def mask(text: str, *, is_mdx: bool) -> Masked:
    scanner = Scanner(text, mdx=is_mdx)
    scanner.run(_rules(is_mdx), mdx.module_at_top(scanner))
    if scanner.shows_mdx and not is_mdx:  # Docusaurus reads `.md` as MDX.
        return mask(text, is_mdx=True)
    _pair_up(scanner)
    for line in list(_lines_of_marks(scanner)):
        _set_apart(scanner, line)
    masked = _apply_masks(scanner)
    if is_mdx:
        masked = _drop_indentation(_drop_indentation(masked, _LINE), _QUOTED_LINE)
    headings = {start + cover.index("#") for start, cover in scanner.masks.items() if "#" in cover}
    return Masked(masked, scanner.marks, headings, _protected(scanner), is_mdx)


def marks_in_attribute(text: str, start: int, end: int) -> list[Mark]:
    """The addresses and template calls in the value of an attribute."""
    scanner = Scanner(text[start:end], mdx=False)
    scanner.run(_value_rules())
    return [Mark(start + mark.start, start + mark.end, mark.identity) for mark in scanner.marks]


def _pair_up(scanner: Scanner) -> None:
    unclosed: dict[str, list[Mark]] = defaultdict(list)
    for mark in scanner.marks:
        if mark.side is Side.OPEN and not (mark.name == comments.SWITCH and unclosed[mark.name]):
            unclosed[mark.name].append(mark)
        elif mark.side is Side.CLOSE and unclosed[mark.name]:
            mark.partner = unclosed[mark.name].pop()
            mark.partner.partner = mark
    depth = 0
    for mark in scanner.marks:
        if mark.partner:
            depth += 1 if mark.side is Side.OPEN else -1
            if depth > MAX_NESTING:
                raise too_deep(scanner.text.count("\n", 0, mark.start) + 1)


def _protected(scanner: Scanner) -> list[Span]:
    spans: list[Span] = []
    for mark in scanner.marks:
        if not mark.protects or mark.side is not Side.OPEN or (spans and mark.start < spans[-1][1]):
            continue
        if mark.partner:
            spans.append((mark.start, mark.partner.end))
        elif mark.name == comments.SWITCH:
            mark.place = Place.BLOCK
            spans.append((mark.start, len(scanner.text)))
        elif mark.place is Place.BLOCK:  # HTML lets `<p>`, `<li>` and `<td>` go unclosed.
            spans.append((mark.start, scanner.blank_line(mark.end)))
    return spans


def _lines_of_marks(scanner: Scanner) -> Iterator[list[Mark]]:
    """The marks of each line that holds nothing else."""
    line: list[Mark] = []
    for mark in scanner.marks:
        if line and scanner.text[line[-1].end : mark.start].strip(" \t"):
            line = []
        if line or scanner.starts_line(mark.start):
            line.append(mark)
            if scanner.ends_line(mark.end):
                yield line
                line = []


def _set_apart(scanner: Scanner, line: list[Mark]) -> None:
    is_jsx = scanner.mdx and all(kind_of(mark.identity) in _JSX_KINDS for mark in line)
    if not is_jsx and any(map(_is_word, line)):
        return
    for mark in line:
        mark.place = Place.BLOCK
    if is_jsx or _must_end_block(scanner, line[-1]):
        for mark in line:
            scanner.masks[mark.start] = ("#" if mark is line[0] else "").ljust(mark.end - mark.start)


def _is_word(mark: Mark) -> bool:
    """Whether a mark may be alone on its line only because its paragraph wraps there."""
    return mark.place is Place.INLINE or (mark.name.startswith("{{<") and not mark.partner)


def _must_end_block(scanner: Scanner, mark: Mark) -> bool:
    """Markdown goes on right after a `markdown` element, and a definition may follow a template's line."""
    if mark.name.startswith("{"):
        return _DEFINITION_FOLLOWS.match(scanner.text, mark.end) is not None
    return mark.side is Side.CLOSE and mark.partner is not None and " markdown" in mark.partner.identity


def _apply_masks(scanner: Scanner) -> str:
    pieces: list[str] = []
    position = 0
    for start, cover in sorted(scanner.masks.items()):
        if start >= position:
            pieces += scanner.text[position:start], cover
            position = start + len(cover)
    pieces.append(scanner.text[position:])
    return "".join(pieces)


def _drop_indentation(text: str, lines: re.Pattern[str]) -> str:
    """MDX has no indented code, so keep only the indentation that puts a line into a list item."""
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
        needed = "\t" * -(-kept // 4) if "\t" in indentation else " " * kept
        return quote + needed.rjust(len(indentation), DROPPED)[: len(indentation)] + markers

    return lines.sub(outdent, text)
