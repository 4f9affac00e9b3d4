"""The YAML of an L10N.md as a tree of text with line numbers.

YAML's own types are not used: they would make Norwegian (`no`) false and the term `1.10` a number.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import yaml

from dragoman.errors import ConfigError

MAX_DEPTH = 100
MAX_ALIASED_VALUES = 100_000
_NOTHING = ("", "~", "null", "Null", "NULL")
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass(frozen=True, slots=True)
class Place:
    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"

    def error(self, cause: str, next_step: str) -> ConfigError:
        return ConfigError(cause, next_step, path=self.path, line=self.line)


@dataclass(frozen=True, slots=True)
class Node:
    value: "str | list[Node] | dict[str, Node] | None"
    place: Place
    """For a value in a map, where its key stands."""
    size: int = 1
    """How many values it would hold with its aliases written out."""


def parse_yaml(text: str, path: str, first_line: int) -> Node:
    builder = _Builder(yaml.parse(text, Loader=_Loader), path, first_line)
    try:
        return builder.document()
    except yaml.MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        cause = " ".join(filter(None, [error.problem, error.context]))
        raise Place(path, line).error(
            f"The settings are not valid YAML: {cause}.",
            "Indent with spaces, and put quotes around text that starts with * or { or holds a colon.",
        ) from error
    except yaml.reader.ReaderError as error:
        line = first_line + text.count("\n", 0, text.find(chr(error.character)))
        raise Place(path, line).error("The settings hold a control character.", "Remove it.") from error


class _Builder:
    def __init__(self, events: Iterator[yaml.Event], path: str, first_line: int) -> None:
        self._events = events
        self._path = path
        self._first_line = first_line
        self._anchors: dict[str, Node] = {}
        self._aliased = 0

    def document(self) -> Node:
        node = Node(None, Place(self._path, self._first_line))
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                node = self._node(event, depth=0)
        return node

    def _node(self, event: yaml.NodeEvent, depth: int) -> Node:
        place = Place(self._path, self._first_line + (event.start_mark.line if event.start_mark else 0))
        if depth > MAX_DEPTH:
            raise place.error(f"The settings are nested deeper than {MAX_DEPTH}.", "Flatten them.")
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor or "", place)
        if isinstance(event, yaml.ScalarEvent):
            node = Node(None if not event.style and event.value in _NOTHING else event.value, place)
        else:
            children = list(self._children(depth + 1))
            value = _as_map(children) if isinstance(event, yaml.MappingStartEvent) else children
            node = Node(value, place, 1 + sum(child.size for child in children))
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        while isinstance(event := next(self._events), yaml.NodeEvent):
            yield self._node(event, depth)

    def _alias(self, name: str, place: Place) -> Node:
        if name not in self._anchors:
            raise place.error(f"The alias *{name} has no anchor before it.", "If it is a pattern, put it in quotes.")
        self._aliased += self._anchors[name].size
        if self._aliased > MAX_ALIASED_VALUES:
            raise place.error(f"The aliases expand to over {MAX_ALIASED_VALUES:,} values.", "Use fewer aliases.")
        return self._anchors[name]


def _as_map(children: list[Node]) -> dict[str, Node]:
    entries: dict[str, Node] = {}
    for key, node in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key.value, str):
            raise key.place.error("A key must be text.", "Put it in quotes.")
        if key.value in entries:
            first = entries[key.value].place.line
            raise key.place.error(f"The key `{key.value}` is also on line {first}.", "Keep one of the two.")
        entries[key.value] = Node(node.value, key.place, node.size)
    if "<<" in entries and isinstance(merged := entries["<<"].value, dict):
        del entries["<<"]
        return merged | entries
    return entries
