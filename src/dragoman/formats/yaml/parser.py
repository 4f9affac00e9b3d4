"""YAML as a tree with positions and comments, from libyaml's events."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from dragoman.errors import Failure
from dragoman.formats.model import MAX_NESTING
from dragoman.formats.source import BOM, NEWLINE, line_end, line_start, malformed, newline_of, too_deep
from dragoman.formats.tree.nodes import Alias, Collection, Comment, Member, Node, Scalar, Tree
from dragoman.formats.yaml.scalars import BLOCK_STYLES, block_end, reads_as_text

# With its aliases written out, a file may be this large, counting `_NODE_SIZE` for each node.
_EXPANSION_FLOOR = 2_000_000
_EXPANSION_FACTOR = 20
_NODE_SIZE = 16

_PROPERTIES = re.compile(r"(?:[&!]\S*+|\s++|#.*+)*+")
_COMMENT = re.compile(r"#[^\r\n]*")
_TEXT_TAGS = ("!", "tag:yaml.org,2002:str")


def parse_yaml(text: str) -> Tree:
    """Parse one document. Duplicate keys, deep nesting and alias bombs raise `Failure`, as malformed input does."""
    builder = _Builder(text)
    try:
        for event in yaml.parse(text.removeprefix(BOM), yaml.CBaseLoader):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise malformed(f"This is not valid YAML: {error.reason}.", line) from None
    builder.note_comments(len(text))
    return Tree(text, newline_of(text), builder.root, builder.comments)


def _syntax_error(error: yaml.MarkedYAMLError) -> Failure:
    context = f" {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
    line = error.problem_mark.line + 1 if error.problem_mark else None
    if "nesting depth" in str(error.problem):
        return too_deep(line)
    return malformed(f"This is not valid YAML: {error.problem}{context}.", line)


@dataclass(slots=True)
class _Open:
    """A collection whose end has not come yet."""

    node: Collection
    size_before: int
    last_end: int
    height: int = 1
    indent: int | None = None
    key: Scalar | None = None
    member_start: int = 0


class _Builder:
    def __init__(self, text: str) -> None:
        self.root: Node | None = None
        self.comments: list[Comment] = []
        self._text = text
        self._offset = int(text.startswith(BOM))
        self._open: list[_Open] = []
        self._anchors: dict[str, tuple[Scalar | Collection, int, int]] = {}
        self._size = 0
        self._scanned = 0
        self._counted = (0, 1)

    def take(self, event: Any) -> None:
        start, end = event.start_mark.index + self._offset, event.end_mark.index + self._offset
        line = event.start_mark.line + 1
        if self._open and not self._open[-1].key and isinstance(event, yaml.NodeEvent):
            self._begin_member(self._open[-1], start)
        if isinstance(event, yaml.ScalarEvent):
            self._scalar(event, start, end, line)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(self._open) == MAX_NESTING:
                raise too_deep(line)
            is_map = isinstance(event, yaml.MappingStartEvent)
            node = Collection(start, end, line, is_map, bool(event.flow_style), event.anchor or "")
            self._open.append(_Open(node, self._size, start))
        elif isinstance(event, yaml.CollectionEndEvent):
            closed = self._open.pop()
            closed.node.end = end if closed.node.is_flow else closed.last_end
            self._finish(closed.node, self._size - closed.size_before, closed.height)
        elif isinstance(event, yaml.AliasEvent):
            self._alias(str(event.anchor), start, end, line)
        elif isinstance(event, yaml.DocumentStartEvent) and self.root:
            raise malformed("A second YAML document starts here.", line, "Keep one document in a file.")

    def note_comments(self, until: int) -> None:
        """Between scalars, every `#` starts a comment."""
        for found in _COMMENT.finditer(self._text, self._scanned, until):
            position, line = self._counted
            line += len(NEWLINE.findall(self._text, position, found.start()))
            self._counted = (found.start(), line)
            before = self._text[line_start(self._text, found.start()) : found.start()]
            self.comments.append(Comment(found.start(), line, found[0].rstrip(), bool(before.strip())))
        self._scanned = until

    def _begin_member(self, parent: _Open, start: int) -> None:
        if not parent.node.is_flow and not parent.node.is_map:
            start = self._after_properties(parent.last_end)
        parent.member_start = start
        if not parent.node.is_flow and parent.indent is None:
            parent.indent = start - line_start(self._text, start)

    def _after_properties(self, position: int, limit: int | None = None) -> int:
        found = _PROPERTIES.match(self._text, position, len(self._text) if limit is None else limit)
        return found.end() if found else position

    def _scalar(self, event: Any, start: int, end: int, line: int) -> None:
        value, style, anchor, tag = event.value, event.style, event.anchor or "", event.tag
        if anchor or tag:
            start = self._after_properties(start, end)
        if style in BLOCK_STYLES:
            self.note_comments(line_end(self._text, start))
            end = block_end(self._text, start, end)
        elif "#" in self._text[self._scanned : start]:
            self.note_comments(start)
        self._scanned = end
        is_text = tag in _TEXT_TAGS if tag else bool(style) or reads_as_text(value)
        indent = self._open[-1].indent if self._open else 0
        size = _NODE_SIZE + len(value)
        self._size += size
        self._finish(Scalar(start, end, line, value, is_text, style, anchor, indent), size, 0)

    def _alias(self, name: str, start: int, end: int, line: int) -> None:
        if name not in self._anchors:
            raise malformed(f"The alias *{name} comes before the end of its anchor, or has none.", line)
        target, size, height = self._anchors[name]
        self._size += size
        if self._size > _EXPANSION_FLOOR + _EXPANSION_FACTOR * len(self._text):
            cause = "The aliases expand to far more than the file holds, as in an alias bomb."
            raise malformed(cause, line, "Use fewer aliases within aliases, or exclude the file.")
        if len(self._open) + height > MAX_NESTING:
            raise too_deep(line)
        self._finish(Alias(start, end, line, target), size, height)

    def _finish(self, node: Node, size: int, height: int) -> None:
        if not isinstance(node, Alias) and node.anchor:
            self._anchors[node.anchor] = (node, size, height)
        if not self._open:
            self.root = node
            return
        parent = self._open[-1]
        if height:
            parent.height = max(parent.height, height + 1)
        parent.last_end = node.end
        if not parent.node.is_map:
            parent.node.add(Member(parent.member_start, len(parent.node.members), None, node))
        elif parent.key:
            parent.node.add(Member(parent.member_start, _name(parent.key, node), parent.key, node))
            parent.key = None
        elif isinstance(node, Scalar):
            parent.key = node
        else:
            raise malformed("A key is a list, a map or an alias.", node.line, "Use a plain key.")


def _name(key: Scalar, value: Node) -> str:
    """A map may have several merge keys, which differ in what they merge."""
    return f"<<*{value.target.anchor}" if key.value == "<<" and isinstance(value, Alias) else key.value
