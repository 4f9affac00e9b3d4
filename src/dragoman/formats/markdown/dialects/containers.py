"""Lines that open or close a container, and others that a dialect gives a meaning.

A title is shown to the parser as a heading, so that it is one line of inline Markdown. A container whose body is
indented is shown as a list item, so that the body is not taken for code.
"""

import re

from dragoman.formats.markdown.dialects.attributes import parameters, prose_of
from dragoman.formats.markdown.marks import Mark, Value
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.scanner import Handler, Rule, Scanner

_HEADING = "# "
_ITEM_WITH_HEADING = "-  # "

_COLONS = regex(
    r"""::(:++)?+[ \t]*+(?:tabs[ ]key:\S++|\{[\w-]++\}|[\w.-]++)?+
        (?: \[(?P<bracketed>.*)\](?=[ \t]*+(?:\{.*+)?$)
          | [ \t]*+(?:\{(?!\{).*+|:++[ \t]*+)?$
          | (?(1)[ \t]++(?P<title>.++)|(?!)) )""",
    re.X,
)
_INDENTED = regex(r"""(?:!!!|\?\?\?\+?|===[!+]{0,2})[ ]?[\w \t-]*+(?:"(?P<title>.*)"[ \t]*+$|)""")
_SLASHES = regex(r"///++[ \t]*+(?:html\b.*+|[\w-]*+[ \t]*+(?:\|[ \t]*+(?P<title>.*+))?)$")
_TAB = regex(r"=++ (?P<title>.*+)")
_TABS = regex(r"::: ?tabs\b")
_ALERT = regex(r"\[![\w-]++\][+-]?(?:[ \t]++(?P<title>.*+))?$")
_API_REFERENCE = regex(r"::: ++\w++(?:\.\w++)++[ \t\r]*+(?:\n[ \t]++\S.*+)*+(?=\n|\Z)")
_LINK_DEFINITION = regex(r"""[ \t]*+((?=[^\s./#]*+[./#])[^\s<>{}`]++)(?:[ \t]++"[^"]*+")?[ \t]*+""")
_SNIPPET_FENCE = regex(r"-+8<-+[ \t]*(?=\r?\n|\Z)")
_SNIPPET_PATH = regex(r"<<<[ \t]*+(\.[^\s{#\[]++)")


def _titled(pattern: re.Pattern[str], mask: str) -> Handler:
    def handle(scanner: Scanner, start: int, end: int) -> int | None:
        line = pattern.match(scanner.text, start, scanner.line_end(end)) if scanner.starts_line(start) else None
        if not line:
            return None
        first, last = line.span(line.lastgroup) if line.lastgroup else (0, 0)
        if first == last or first - start < len(mask):
            stop = scanner.line_end(end)
            prose = prose_of(parameters(scanner.text, end, stop, "attribute"))
            return scanner.add(Mark(start, stop, "title:", place="block", prose=prose), mask[: stop - start])
        closer = scanner.text[last : last + 1] if last < scanner.line_end(end) else ""
        scanner.expected[last] = Mark(last, last + len(closer), "title:", place="block")
        return scanner.add(Mark(start, first, "title:", place="block"), mask)

    return handle


_colon_title = _titled(_COLONS, _HEADING)
_tab_title = _titled(_TAB, _HEADING)


def _colons(scanner: Scanner, start: int, end: int) -> int | None:
    if not scanner.starts_line(start):
        return None
    if reference := _API_REFERENCE.match(scanner.text, start):
        return scanner.add_block("directive", start, reference.end())
    return _colon_title(scanner, start, end)


def _tab(scanner: Scanner, start: int, end: int) -> int | None:
    """`== Title` starts a tab only on a page that has `::: tabs`."""
    return _tab_title(scanner, start, end) if scanner.index(_has_tabs) else None


def _has_tabs(text: str) -> bool:
    return _TABS.search(text) is not None


def _definition(scanner: Scanner, start: int, end: int) -> None:
    """A definition is laid out as a list item is."""
    if scanner.starts_line(start):
        scanner.masks[start] = "-"


def _link_definition(scanner: Scanner, start: int, end: int) -> int | None:
    """MkDocs and Jekyll accept one within a paragraph. Where CommonMark does too, the parser passes over this mark."""
    line = _LINK_DEFINITION.fullmatch(scanner.text, end, scanner.line_end(end)) if scanner.starts_line(start) else None
    if not line:
        return None
    destination = Value(*line.span(1), "markdown")
    return scanner.add(Mark(start, line.end(), "definition:", place="block", destinations=(destination,)))


def _whole_line(scanner: Scanner, start: int, end: int) -> int | None:
    return scanner.add_block("directive", start, scanner.line_end(end)) if scanner.starts_line(start) else None


def _marker_line(scanner: Scanner, start: int, end: int) -> int | None:
    return _whole_line(scanner, start, end) if scanner.ends_line(end) else None


def _snippets(scanner: Scanner, start: int, end: int) -> int | None:
    if scanner.starts_line(start) and scanner.ends_line(end) and (closer := scanner.find(_SNIPPET_FENCE, end)):
        return scanner.add_block("directive", start, closer.end())
    return _whole_line(scanner, start, end)


def _code_import(scanner: Scanner, start: int, end: int) -> int | None:
    stop = _whole_line(scanner, start, end)
    if stop and (path := _SNIPPET_PATH.match(scanner.text, start, stop)):
        scanner.marks[-1].destinations = (Value(*path.span(1), "parameter"),)
    return stop


RULES: list[Rule] = [
    (r"::++", _colons),
    (r":(?<![^\n \t>]:)(?=[ \t]++[^\r\n])", _definition),
    (r"!!!(?= ?\w)", _titled(_INDENTED, _ITEM_WITH_HEADING)),
    (r"\?\?\?(?=\+? ?[\w\"])", _titled(_INDENTED, _ITEM_WITH_HEADING)),
    (r"===(?=[!+]{0,2} ++\")", _titled(_INDENTED, _ITEM_WITH_HEADING)),
    (r"==(?<![^\n \t]==)=?(?= \S)", _tab),
    (r"///++", _titled(_SLASHES, _HEADING)),
    (r"\[!(?=[\w-]++\])", _titled(_ALERT, _HEADING)),
    (r"\[(?:TOC|\[(?:toc|TOC|_TOC_)\])\]", _marker_line),
    (r"\[[\w .,'-]++\]:", _link_definition),
    (r"\*\[[^\[\]\n]++\]: ", _whole_line),
    (r"\((?<![^\n]\()[\w.:-]++\)=", _marker_line),
    (r"--?8<--?", _snippets),
    (r"\{(?:!>? ?[\w./][^{}\n]*+(?<=!)|\* [^{}\n]*+(?<= \*))\}", _marker_line),
    (r"<<<(?= ?[@./\w])", _code_import),
]
