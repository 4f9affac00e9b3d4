"""A parsed JSON or YAML file. Positions count characters of the file's text, its BOM included."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dragoman.formats.source import malformed


@dataclass(slots=True, eq=False)
class Scalar:
    """Its span takes in quotes and a block's header, but no anchor, tag or last line break."""

    start: int
    end: int
    line: int
    value: str
    is_text: bool
    """False for numbers, booleans, null, dates, symbols and values with a tag of their own."""
    style: str = '"'
    """One of `"`, `'`, `|` and `>`, or empty if it is plain."""
    anchor: str = ""
    indent: int | None = None
    """The column of its key or dash in a block, or None between brackets."""

    @property
    def is_blank(self) -> bool:
        return not self.value if self.is_text else self.value in ("", "~", "null", "Null", "NULL")


@dataclass(slots=True, eq=False)
class Alias:
    start: int
    end: int
    line: int
    target: "Scalar | Collection"


@dataclass(slots=True, eq=False)
class Member:
    """A key with its value, or an item of a list."""

    start: int
    name: str | int
    key: Scalar | None
    value: "Node"

    @property
    def end(self) -> int:
        return self.value.end

    @property
    def line(self) -> int:
        return (self.key or self.value).line


@dataclass(slots=True, eq=False)
class Collection:
    start: int
    end: int
    line: int
    is_map: bool
    is_flow: bool = True
    """Whether it stands between brackets, as all of JSON does."""
    anchor: str = ""
    members: dict[str | int, Member] = field(default_factory=dict)

    def add(self, member: Member) -> None:
        first = self.members.setdefault(member.name, member)
        if first is not member:
            cause = f"The key {member.name!r} stands twice, on lines {first.line} and {member.line}."
            raise malformed(cause, member.line, "Remove or rename one of them.")


Node = Scalar | Alias | Collection


class Comment(NamedTuple):
    start: int
    line: int
    text: str
    """From its `#` on."""
    is_trailing: bool
    """Whether something else stands before it on its line."""


@dataclass(frozen=True, slots=True)
class Tree:
    text: str
    newline: str
    root: Node | None
    """None if the file is empty."""
    comments: Sequence[Comment] = ()


def resolved(node: Node) -> Scalar | Collection:
    return node.target if isinstance(node, Alias) else node
