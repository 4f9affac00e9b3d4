"""Writing a string where a YAML scalar stands, in that scalar's style if the string allows it."""

import re

from yaml.resolver import Resolver

from dragoman.formats.source import NEWLINE, line_end
from dragoman.formats.tree.nodes import Scalar, Tree

BLOCK_STYLES = ("|", ">")

_BLOCK_HEADER = re.compile(r"[|>][-+0-9]*")
_KEEPING_HEADER = re.compile(r"[|>][0-9]?\+")
_UNPRINTABLE = frozenset((*map(chr, (*range(9), *range(11, 32), *range(127, 160))), *"\u2028\u2029\ufeff\ufffe\uffff"))
_ESCAPES = str.maketrans(
    {character: f"\\u{ord(character):04X}" for character in _UNPRINTABLE}
    | {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}
)
_NOT_PLAIN = re.compile(r"""^[-?:,\[\]{}#&*!|>'"%@`\s]|:\s|\s#|[:\s]\Z|[\t\n]""")
_NOT_PLAIN_IN_FLOW = re.compile(r"[,\[\]{}:?]")
# Ruby and YAML 1.2 see more numbers, times and booleans than PyYAML does.
_TYPED_ELSEWHERE = re.compile(r"[+.\d]\S*|\d{4}-\d.*|(?i:y|n|yes|no|on|off|true|false|null)")
_INDENTATION = re.compile(r"[\r\n]( *)[^ \r\n]")


def reads_as_text(plain: str) -> bool:
    """Whether an unquoted scalar is a string, and not a number, a boolean, null, a date or a Ruby symbol."""
    for _, pattern in Resolver.yaml_implicit_resolvers.get(plain[:1], ()):
        if pattern.match(plain):
            return False
    return not plain.startswith(":")


def write_scalar(tree: Tree, site: Scalar, value: str) -> str:
    """What to put in place of `tree.text[site.start:site.end]` so that it reads as the string `value`."""
    if value == site.value and site.is_text:
        return tree.text[site.start : site.end]
    if site.style not in BLOCK_STYLES:
        return write_inline(value, site.style, in_flow=site.indent is None)
    return _block(tree, site, value) or _double_quoted(value) + header_comment(tree, site)


def write_inline(value: str, style: str, *, in_flow: bool) -> str:
    """A string on one line: plain or single-quoted if `style` asks for that and it is safe, else double-quoted."""
    if style == '"' or "\n" in value or _needs_escape(value):
        return _double_quoted(value)
    if style == "'":
        return "'" + value.replace("'", "''") + "'"
    is_syntax = _NOT_PLAIN.search(value) or (in_flow and _NOT_PLAIN_IN_FLOW.search(value))
    return (
        _double_quoted(value) if is_syntax or _TYPED_ELSEWHERE.fullmatch(value) or not reads_as_text(value) else value
    )


def block_end(text: str, start: int, end: int) -> int:
    """Where the last line of a block ends. The blank lines after it count if its header has a `+`."""
    if _KEEPING_HEADER.match(text, start):
        return start + len(text[start:end].rstrip(" ").removesuffix("\n").removesuffix("\r"))
    return _content_end(text, start, end)


def header_comment(tree: Tree, block: Scalar) -> str:
    """What follows the `|` or `>` and its indicators on their line."""
    return _BLOCK_HEADER.sub("", tree.text[block.start : line_end(tree.text, block.start)], count=1)


def _content_end(text: str, start: int, end: int) -> int:
    return min(end, line_end(text, start + len(text[start:end].rstrip(" \t\r\n"))))


def _double_quoted(value: str) -> str:
    return f'"{value.translate(_ESCAPES)}"'


def _needs_escape(value: str) -> bool:
    return not value.isprintable() and not _UNPRINTABLE.isdisjoint(value)


def _block(tree: Tree, site: Scalar, value: str) -> str | None:
    """The block with its header and indentation as they are, if they can hold the value."""
    body, old_body = value.rstrip("\n"), site.value.rstrip("\n")
    indentation = _INDENTATION.search(tree.text, site.start, site.end)
    if not indentation or len(value) - len(body) != len(site.value) - len(old_body) or _needs_escape(body):
        return None
    if not body[:1].strip() or not old_body[:1].strip() or not body.rpartition("\n")[2].strip():
        return None
    if site.style == ">":
        # A single line break folds into a space, except next to a line that is indented further.
        body = re.sub(r"(?m)^([^ \t\n].*\n)(?=\n*[^ \t\n])", "\\1\n", body)
    lines = (line and indentation[1] + line for line in NEWLINE.split(body))
    header = tree.text[site.start : line_end(tree.text, site.start)]
    return tree.newline.join((header, *lines)) + tree.text[_content_end(tree.text, site.start, site.end) : site.end]
