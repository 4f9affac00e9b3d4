"""JSON as a tree with positions."""

import json
import re
from contextlib import suppress

from dragoman.formats.model import MAX_NESTING
from dragoman.formats.source import BOM, malformed, newline_of, too_deep
from dragoman.formats.tree.nodes import Collection, Member, Scalar, Tree

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s\ufeff,:\[\]{}"]++')
_SURROGATE = re.compile("[\ud800-\udfff]")


def parse_json(text: str) -> Tree:
    """The standard library judges the syntax, so that finding the positions needs no more than the tokens."""
    _validate(text.removeprefix(BOM))
    holder = Collection(0, len(text), 1, is_map=False)
    still_open = [holder]
    key: Scalar | None = None
    line, counted = 1, 0
    for token in _TOKEN.finditer(text):
        raw, (start, end), parent = token[0], token.span(), still_open[-1]
        line += text.count("\n", counted, start)
        counted = start
        if raw in "]}":
            still_open.pop().end = end
            continue
        node = Collection(start, end, line, is_map=raw == "{") if raw in "[{" else _scalar(raw, start, line)
        if isinstance(node, Collection):
            still_open.append(node)
            if len(still_open) > MAX_NESTING + 1:
                raise too_deep(line)
        elif parent.is_map and not key:
            key = node
            continue
        parent.add(Member(key.start, key.value, key, node) if key else Member(start, len(parent.members), None, node))
        key = None
    return Tree(text, newline_of(text), holder.members[0].value if holder.members else None)


def _validate(text: str) -> None:
    if not text.strip():
        return
    try:
        # Nesting that exhausts the stack is named, with its line, when the tokens are read.
        with suppress(RecursionError):
            json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        raise malformed(f"This is not valid JSON: {_cause(error)} (column {error.colno}).", error.lineno) from None


def _cause(error: json.JSONDecodeError) -> str:
    if error.doc.startswith(("//", "/*"), error.pos):
        return "JSON has no comments"
    if error.doc.startswith(("]", "}"), error.pos) and error.doc[: error.pos].rstrip().endswith(","):
        return "a comma follows the last member"
    return error.msg.removesuffix(" at")


def _scalar(raw: str, start: int, line: int) -> Scalar:
    if raw[0] != '"':
        return Scalar(start, start + len(raw), line, raw, is_text=False, style="")
    if "\\" not in raw:
        return Scalar(start, start + len(raw), line, raw[1:-1], is_text=True)
    value = json.loads(raw)
    if half := _SURROGATE.search(value):
        raise malformed(f"The escape \\u{ord(half[0]):04x} is half of a character.", line)
    return Scalar(start, start + len(raw), line, value, is_text=True)
