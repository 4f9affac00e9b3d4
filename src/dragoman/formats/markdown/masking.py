"""Apply every dialect to a page, and make the CommonMark that the parser reads in its place."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from dragoman.formats.markdown.dialects import code, comments, containers, extensions, html, mdx, templates
from dragoman.formats.markdown.indentation import without_indented_code, without_layout
from dragoman.formats.markdown.marks import Mark, kind_of
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.scanner import DROPPED, RuleSet, Scanner
from dragoman.formats.model import MAX_NESTING, Span
from dragoman.formats.source import too_deep

_JSX_KINDS = frozenset({"html", "element", "expression", "comment", "anchor", "space"})
# None of these can interrupt a paragraph: a definition, a table, a list that does not start at 1.
_OTHER_BLOCK_FOLLOWS = regex(
    r"[ \t\r]*+\n[ \t]*+(?:\[[^\[\]\n]++\]:|[^\n|]++\|.*+\n[ \t:|]*+-[-:| \t]*+\r?\n|(?!1\.)\d{1,9}\.[ \t])"
)
_CODE_FOLLOWS = regex(r"[ \t\r]*+\n(?: {4}|\t)")
_BLOCK_MARKER = regex(r"[ \t]*+(?:(?:[-+*>]|\d{1,9}[.)]|#{1,6})[ \t]|\|)")


@dataclass(frozen=True)
class Masked:
    text: str
    """As long as the page. The parser reads it without the characters that are `DROPPED`."""
    marks: Sequence[Mark] = ()
    headings: Container[int] = ()
    """Where a mask stands for a heading that the page does not have."""
    protected: Sequence[Span] = ()
    """Sorted and disjoint."""
    mdx: bool = False


@cache
def _rules(is_mdx: bool) -> RuleSet:
    braces = mdx.EXPRESSION_RULES if is_mdx else [*mdx.COMMENT_RULES, *templates.RULES, *extensions.BRACE_RULES]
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
    return RuleSet([*code.SPAN_RULES, *extensions.ADDRESS_RULES, *templates.STATEMENT_RULES, *templates.RULES])


def mask(text: str, *, is_mdx: bool) -> Masked:
    scanner = Scanner(text, mdx=is_mdx)
    scanner.run(_rules(is_mdx), mdx.module_at_top(scanner))
    if scanner.shows_mdx and not is_mdx:  # Docusaurus reads `.md` as MDX.
        return mask(text, is_mdx=True)
    _pair_up(scanner)
    for line in list(_lines_of_marks(scanner)):
        _set_apart(scanner, line)
    _show_block_markers(scanner)
    masked = _apply_masks(scanner)
    masked = without_indented_code(masked) if is_mdx else without_layout(masked, scanner.marks)
    headings = {start + cover.index("#") for start, cover in scanner.masks.items() if cover.lstrip("- ")[:1] == "#"}
    return Masked(masked, scanner.marks, headings, _protected(scanner), is_mdx)


def marks_in_attribute(text: str, start: int, end: int) -> list[Mark]:
    """The addresses and template calls in the value of an attribute."""
    scanner = Scanner(text[start:end], mdx=False)
    scanner.run(_value_rules())
    return [Mark(start + mark.start, start + mark.end, mark.identity) for mark in scanner.marks]


def _pair_up(scanner: Scanner) -> None:
    unclosed: dict[str, list[Mark]] = defaultdict(list)
    for mark in scanner.marks:
        if mark.side == "open" and not (mark.name == comments.SWITCH and unclosed[mark.name]):
            unclosed[mark.name].append(mark)
        elif mark.side == "close" and unclosed[mark.name]:
            mark.partner = unclosed[mark.name].pop()
            mark.partner.partner = mark
    depth = 0
    for mark in scanner.marks:
        if mark.partner:
            depth += 1 if mark.side == "open" else -1
            if depth > MAX_NESTING:
                raise too_deep(scanner.text.count("\n", 0, mark.start) + 1)


def _protected(scanner: Scanner) -> list[Span]:
    spans: list[Span] = []
    for mark in scanner.marks:
        if not mark.protects or mark.side != "open" or (spans and mark.start < spans[-1][1]):
            continue
        if mark.partner:
            spans.append((mark.end, mark.partner.end))
        elif mark.name == comments.SWITCH:
            mark.place = "block"
            spans.append((mark.end, len(scanner.text)))
        elif mark.place == "block":  # HTML lets `<p>`, `<li>` and `<td>` go unclosed.
            spans.append((mark.end, scanner.blank_line(mark.end)))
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
        mark.place = "block"
    if is_jsx or _must_end_block(scanner, line[-1]):
        for mark in line:
            scanner.masks[mark.start] = ("#" if mark is line[0] else "").ljust(mark.end - mark.start)


def _is_word(mark: Mark) -> bool:
    """Whether a mark may be alone on its line only because its paragraph wraps there."""
    return mark.place == "inline" or (mark.name.startswith("{{<") and not mark.partner)


def _must_end_block(scanner: Scanner, mark: Mark) -> bool:
    """Markdown goes on right after a `markdown` element, and a template's line is gone when Markdown is read."""
    if mark.name == "{%raw" and _CODE_FOLLOWS.match(scanner.text, mark.end):
        return scanner.starts_block(mark.start)
    if mark.name.startswith("{"):
        return _OTHER_BLOCK_FOLLOWS.match(scanner.text, mark.end) is not None
    return mark.side == "close" and mark.partner is not None and " markdown" in mark.partner.identity


def _show_block_markers(scanner: Scanner) -> None:
    """In `{% if a %}- One`, the hyphen starts its line once the template is filled."""
    calls: list[Mark] = []
    for mark in scanner.marks:
        if not mark.name.startswith("{") or mark.prose or not (mark.partner or mark.identity.startswith("branch:")):
            continue
        if calls and calls[-1].end != mark.start:
            calls = []
        if calls or scanner.starts_line(mark.start):
            calls.append(mark)
        if calls and _BLOCK_MARKER.match(scanner.text, mark.end):
            for call in calls:
                call.place, scanner.masks[call.start] = "block", DROPPED * (call.end - call.start)


def _apply_masks(scanner: Scanner) -> str:
    pieces: list[str] = []
    position = 0
    for start, cover in sorted(scanner.masks.items()):
        if start >= position:
            pieces += scanner.text[position:start], cover
            position = start + len(cover)
    pieces.append(scanner.text[position:])
    return "".join(pieces)
