"""Carrying people's comments from one version of a YAML file to the next."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator

from dragoman.formats.source import BOM, Edit, line_end, line_start, splice
from dragoman.formats.tree.nodes import Collection, Comment, Member, Node, Scalar, Tree
from dragoman.formats.yaml.scalars import BLOCK_STYLES

Path = tuple[str | int, ...]


def carry_comments(old: Tree, new: Tree, inherited: Callable[[str], bool]) -> str:
    """The new text with each comment of the old that it lacks, at the same key or else at the next one."""
    old_members, new_members = list(_members(old.root)), dict(_members(new.root))
    heirs: list[Member | None] = [None]
    for path, _ in reversed(old_members):
        heirs.append(new_members.get(path, heirs[-1]))
    heirs.reverse()
    commented = {comment.line for comment in new.comments}
    edits = []
    for index, comment in _missing(old, old_members, new, inherited):
        heir = heirs[index]
        if comment.is_trailing and heir and old_members[index][0] in new_members and _has_room(new, heir, commented):
            commented.add(heir.line)
            end = line_end(new.text, heir.start)
            edits.append(Edit(end, end, _space_before(old, comment) + comment.text))
        else:
            edits.append(_above(new, heir, comment, at_top=not old.root or comment.start < old.root.start))
    return splice(new.text, edits)


def _members(node: Node | None, path: Path = ()) -> Iterator[tuple[Path, Member]]:
    """Those that can have a line of their own, in the file's order. A sole root key counts whatever its name."""
    if isinstance(node, Collection) and not node.is_flow:
        for name, member in node.members.items():
            inner = (*path, name if path or len(node.members) > 1 else "")
            yield inner, member
            yield from _members(member.value, inner)


def _anchored(tree: Tree, members: list[tuple[Path, Member]]) -> Iterator[tuple[int, Path, Comment]]:
    """Each comment with the member that it follows on its line, or else precedes."""
    starts = [member.start for _, member in members]
    for comment in tree.comments:
        index = max(bisect_left(starts, comment.start) - comment.is_trailing, 0)
        yield index, members[index][0] if index < len(members) else (), comment


def _missing(
    old: Tree, members: list[tuple[Path, Member]], new: Tree, inherited: Callable[[str], bool]
) -> Iterator[tuple[int, Comment]]:
    """A comment that still stands at its key is matched first, and then one that has moved."""
    in_place = Counter((path, comment.text) for _, path, comment in _anchored(new, list(_members(new.root))))
    unmatched = []
    for index, path, comment in _anchored(old, members):
        if in_place[path, comment.text]:
            in_place[path, comment.text] -= 1
        else:
            unmatched.append((index, comment))
    elsewhere = Counter(text for _, text in in_place.elements())
    for index, comment in unmatched:
        if elsewhere[comment.text]:
            elsewhere[comment.text] -= 1
        elif not inherited(comment.text):
            yield index, comment


def _has_room(tree: Tree, member: Member, commented: set[int]) -> bool:
    """Whether a comment can stand at the end of the member's first line."""
    value = member.value
    is_block = (
        value.style in BLOCK_STYLES
        if isinstance(value, Scalar)
        else isinstance(value, Collection) and not value.is_flow
    )
    ends_line = member.end <= line_end(tree.text, member.start)
    return member.line not in commented and (ends_line or (is_block and member.key is not None))


def _space_before(tree: Tree, comment: Comment) -> str:
    before = tree.text[line_start(tree.text, comment.start) : comment.start]
    return before[len(before.rstrip()) :] or " "


def _above(tree: Tree, member: Member | None, comment: Comment, *, at_top: bool) -> Edit:
    text = tree.text
    if at_top:
        return Edit(start := int(text.startswith(BOM)), start, comment.text + tree.newline)
    if not member:
        is_ended = text.endswith(("\n", "\r"))
        return Edit(len(text), len(text), comment.text + tree.newline if is_ended else tree.newline + comment.text)
    start = line_start(text, member.start)
    before = text[start : member.start]
    return Edit(start, start, before[: len(before) - len(before.lstrip())] + comment.text + tree.newline)
