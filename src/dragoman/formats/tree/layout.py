"""Adding members to a collection and removing them, in the layout that it has."""

import re
from collections.abc import Collection as Among
from collections.abc import Iterator, Mapping, Sequence

from dragoman.formats.source import Edit, line_end, line_start
from dragoman.formats.tree.nodes import Collection, Member, Node, Tree

_SPACE = re.compile(r"\s*")
_COMMA = re.compile(r"\s*,\s*")


def indentation(tree: Tree, parent: Collection) -> str:
    """What stands before the collection's members on their lines."""
    first = next(iter(parent.members.values()), None)
    if first and not parent.is_flow:
        return " " * (first.start - line_start(tree.text, first.start))
    return re.split(r"[\r\n]", _space_before(tree, first))[-1] if first else ""


def reindent(raw: str, old: str, new: str, newline: str) -> str:
    """Move the lines after the first from one indentation to another, with other line ends."""
    first, *lines = re.split(r"\r\n?|\n", raw)
    return newline.join((first, *(new + line[len(old) :] if line and line.startswith(old) else line for line in lines)))


def rearrange(
    tree: Tree, parent: Collection, removed: Among[Member], added: Mapping[Member | None, Sequence[str]]
) -> Iterator[Edit]:
    """`added` holds the text of new members by the member that they go before, or None for the end."""
    members = list(parent.members.values())
    separator = _separator(tree, parent, members)
    kept = max((index for index, member in enumerate(members) if member not in removed), default=-1)
    for index, member in enumerate(members[: kept + 1]):
        end = _next_start(tree, parent, member, members[index + 1]) if member in removed else member.start
        if end > member.start or member in added:
            yield Edit(member.start, end, "".join(text + separator for text in added.get(member, ())))
    last = [text for member in (*members[kept + 1 :], None) for text in added.get(member, ())]
    if not members:
        yield Edit(parent.end - 1, parent.end - 1, separator.join(last))
    elif kept < 0:
        yield Edit(members[0].start, _end(tree, parent, members[-1]), separator.join(last))
    elif last or kept < len(members) - 1:
        start, end = _end(tree, parent, members[kept]), _end(tree, parent, members[-1])
        yield Edit(start, end, "".join(separator + text for text in last))


def _separator(tree: Tree, parent: Collection, members: list[Member]) -> str:
    if not parent.is_flow:
        return tree.newline + indentation(tree, parent)
    space = _space_before(tree, members[-1]) if members else " "
    if "\n" in space:
        return "," + tree.newline + indentation(tree, parent)
    # No comma shows how a lone member would be spaced, but its colon does.
    return "," + (_space_before(tree, members[0].value) if len(members) == 1 else space)


def _space_before(tree: Tree, member: Member | Node) -> str:
    start = member.start
    while start and tree.text[start - 1].isspace():
        start -= 1
    return tree.text[start : member.start]


def _end(tree: Tree, parent: Collection, member: Member) -> int:
    return member.end if parent.is_flow else line_end(tree.text, member.end)


def _next_start(tree: Tree, parent: Collection, member: Member, following: Member) -> int:
    """Where the next member begins, or the comment above it."""
    gap = (_COMMA if parent.is_flow else _SPACE).match(tree.text, _end(tree, parent, member))
    return gap.end() if gap else following.start
