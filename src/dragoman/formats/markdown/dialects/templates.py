"""Template languages: Hugo's shortcodes, Liquid, Jinja, Vue's interpolations and mdBook's directives."""

import re
from dataclasses import replace

from dragoman.formats.markdown.dialects import comments
from dragoman.formats.markdown.dialects.attributes import (
    Attribute,
    forbid_translation,
    parameters,
    prose_of,
    signature_of,
)
from dragoman.formats.markdown.marks import Mark, Place, Side, Value
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.scanner import Rule, Scanner

_CODE_CALLS = """chart code code-block code-toggle codeblock comment goat highlight javascript katex math mermaid
    plantuml schema stylesheet terminal"""
_NEXT_CALL = {
    name: regex(rf"\{{(?:\{{[<%]|%-?)\s*+(?:(?:end|/\s*+){name}\s*+(?P<closes>[>%]\}}\}}|-?%\}})|{name}\s)")
    for name in _CODE_CALLS.split()
}
_BRANCHES = frozenset({"else", "elsif", "elif", "when", "break", "continue", "assign", "set"})
# The place of the title among positional parameters.
_TITLED_CALLS = {"tab": 0, "details": 0, "expand": 0, "notice": 1, "admonition": 1}
_TAB_TITLES = ("name", "header", "tabName")
# These stay part of their sentence even where it wraps before and after them.
_YIELDS_WORD = regex(r"data variables\.|(?:cite|(?:oct)?icon|link|param|post_url|skew|t|(?:\w++-)*+version)\s")

_SHORTCODE_START = regex(r"\{\{[<%]")
_STATEMENT_START = regex(r"\{%")
_SHORTCODE_END = regex(r"[>%]\}\}")
_STATEMENT_END = regex(r"-?%\}")
_END_OF_RAW = regex(r"\{%-?\s*+endraw\b")
_OUTPUT_END = regex(r"\}\}+")
_REMARK_END = regex(r"#\}")
_CALL_NAME = regex(r"[-+]?\s*+(/?)\s*+([\w./-]*+)")
_INCLUDE = regex(r"\{\{(?<!\\\{\{)\s*+#(?:include|rustdoc_include|playground)\s++([^\s:{}]++)")


def included_files(text: str, start: int, end: int) -> tuple[Value, ...]:
    """mdBook reads these files, also into blocks of code."""
    return tuple(Value(*path.span(1), "parameter") for path in _INCLUDE.finditer(text, start, end))


def _shortcode(scanner: Scanner, start: int, end: int) -> int | None:
    closer = scanner.find(_SHORTCODE_END, end)
    if not closer or _is_stray(scanner, _SHORTCODE_START, end, closer):
        return None
    return _call(scanner, "shortcode", start, end, closer)


def _statement(scanner: Scanner, start: int, end: int) -> int | None:
    closer, end_of_raw = scanner.find(_STATEMENT_END, end), scanner.find(_END_OF_RAW, end)
    if not closer or (end_of_raw and end_of_raw.start() < closer.start()):
        return None
    if _is_stray(scanner, _STATEMENT_START, end, closer):
        return None
    return _call(scanner, "statement", start, end, closer)


def _is_stray(scanner: Scanner, opener: re.Pattern[str], end: int, closer: re.Match[str]) -> bool:
    """Whether the closer belongs to a call in a later paragraph."""
    gap = scanner.blank_line(end)
    later = scanner.find(opener, gap) if gap < closer.start() else None
    return later is not None and later.start() < closer.start()


def _call(scanner: Scanner, kind: str, start: int, inside: int, closer: re.Match[str]) -> int | None:
    text = scanner.text
    head = _CALL_NAME.match(text, inside, closer.start())
    if not head:
        return None
    name = head[2]
    side: Side = "close" if head[1] and name else "open"
    if kind == "statement" and name.startswith("end"):
        name, side = name.removeprefix("end"), "close"
    elif text[closer.start() - 1] == "/" or name in _BRANCHES:
        side = "lone"
    last = scanner.find(_NEXT_CALL[name], closer.end()) if side == "open" and name in _NEXT_CALL else None
    if last and last["closes"]:
        return scanner.add_span("listing", start, last.end(), "own line")
    is_branch = name in _BRANCHES
    attributes = _with_title(name, parameters(text, head.end(), closer.start(), "parameter"))
    identity = f"{'branch' if is_branch else kind}:{name} {signature_of(attributes)}".rstrip()
    place: Place = "inline" if _YIELDS_WORD.match(text, head.start(2), closer.end()) else "own line"
    mark = Mark(start, closer.end(), identity, side, f"{text[start:inside]}{name}", place)
    mark.prose = () if is_branch else prose_of(attributes)  # `assign title = "a"` sets a variable.
    mark.protects = _holds_code(scanner, mark.name, attributes) or forbid_translation(attributes)
    if name == "tabpane":  # Docsy's tabs hold code unless they are told otherwise.
        scanner.pane_holds_code = not _asks_for_text(attributes) if side == "open" else None
    return scanner.add_opaque(mark)


def _with_title(call: str, attributes: list[Attribute]) -> list[Attribute]:
    def is_title(place: int, name: str) -> bool:
        return (call == "tab" and name in _TAB_TITLES) if name else place == _TITLED_CALLS[call]

    if call not in _TITLED_CALLS:
        return attributes
    return [
        replace(item, name="title") if is_title(place, item.name) else item for place, item in enumerate(attributes)
    ]


def _holds_code(scanner: Scanner, call: str, attributes: list[Attribute]) -> bool:
    if not call.endswith(("<tab", "%tab")):
        return call.endswith(".inline")
    if _asks_for_text(attributes):
        return False
    if scanner.pane_holds_code is not None:
        return scanner.pane_holds_code and "<" in call
    return any(item.name in ("lang", "codelang") for item in attributes)


def _asks_for_text(attributes: list[Attribute]) -> bool:
    return any((item.name, item.text) in (("text", "true"), ("code", "false")) for item in attributes)


def _output(scanner: Scanner, start: int, end: int) -> int | None:
    closer = scanner.find(_OUTPUT_END, end)
    if not closer or closer.start() > scanner.blank_line(end):
        return None
    directive = scanner.text.startswith("#", end)
    mark = Mark(start, closer.end(), f"template:{scanner.unwrapped(start, closer.end())}")
    mark.place = "own line" if directive else "inline"
    mark.destinations = included_files(scanner.text, start, mark.end)
    return scanner.add_opaque(mark)


def _remark(scanner: Scanner, start: int, end: int) -> int | None:
    closer = scanner.find(_REMARK_END, end)
    if not closer or not (scanner.starts_line(start) or closer.start() < scanner.blank_line(end)):
        return None
    return scanner.add_opaque(comments.mark(start, closer.end(), scanner.text[end : closer.start()].strip("-")))


RULES: list[Rule] = [
    (r"\{\{[<%]", _shortcode),
    (r"\{\{", _output),
    (r"\{#(?=[\s-]|[^{}\n]*+(?<=#)\})", _remark),
]
STATEMENT_RULES: list[Rule] = [(r"\{%", _statement)]
