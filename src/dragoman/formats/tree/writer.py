"""Splicing translations, and what is kept of an existing output, into the source's text."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from dragoman.errors import Failure, FailureKind
from dragoman.formats.plurals import CATEGORIES
from dragoman.formats.source import Edit, splice
from dragoman.formats.tree.layout import indentation, rearrange, reindent
from dragoman.formats.tree.nodes import Alias, Collection, Member, Node, Scalar, Tree, resolved
from dragoman.formats.tree.slots import PLAIN, Slot, member_as_flow, node_text

_COLON = re.compile(r" *: *")


class Notation(ABC):
    """How JSON or YAML writes a scalar."""

    @abstractmethod
    def write(self, tree: Tree, site: Scalar, value: str) -> str:
        """What to put in place of `site` so that it reads as the string `value`."""

    @abstractmethod
    def quote(self, value: str) -> str:
        """A string on one line, valid anywhere."""

    @abstractmethod
    def copy(self, tree: Tree, site: Scalar, origin: Tree, scalar: Scalar) -> str:
        """What to put in place of `site` for a scalar of another file, as it is written there if that is safe."""


class Writer:
    def __init__(self, notation: Notation, tree: Tree, origin: Tree | None) -> None:
        """`tree` is the source, and `origin` the existing output."""
        self._notation = notation
        self._tree = tree
        self._origin = origin or tree
        self._edits: list[Edit] = []
        self._removed: defaultdict[Collection, set[Member]] = defaultdict(set)
        self._added: defaultdict[Collection, dict[Member | None, list[str]]] = defaultdict(dict)

    def text(self) -> str:
        # An inner collection and the outer one may end at the same place.
        for parent in sorted({*self._removed, *self._added}, key=lambda parent: -parent.start):
            self._edits += rearrange(self._tree, parent, self._removed[parent], self._added[parent])
        return splice(self._tree.text, self._edits)

    def put(self, site: Scalar, value: str | Scalar) -> None:
        """Put a translation, or a scalar of the existing output, in a scalar's place."""
        if isinstance(value, str):
            is_same = value == site.value and site.is_text
        else:
            is_same = (value.value, value.is_text) == (site.value, site.is_text)
        if not is_same:
            self._edits.append(Edit(site.start, site.end, self._scalar(site, value)))

    def fill(self, slot: Slot, values: Mapping[str, str | Scalar]) -> None:
        """Give a message exactly these forms."""
        sites = slot.scalars
        for category in sites:
            site = _site(slot, category)
            if category in values:
                self.put(site, values[category])
            elif not site.anchor:
                self._removed[slot.parent].add(slot.forms[category])
        for position, category in enumerate(CATEGORIES):
            if category in values and category not in sites:
                following = next(slot.forms[it] for it in CATEGORIES[position:] if it in slot.forms)
                self._add(slot.parent, following, self._new_form(slot, category, values[category]))

    def keep(self, slot: Slot, kept: Slot) -> None:
        """Give a message the value of a slot of the existing output, whatever its shape."""
        scalars = kept.scalars
        if slot.stem is not None and kept.stem is not None:
            self.fill(slot, scalars)
        elif not slot.holder or not kept.holder:
            raise _no_place(kept.holder or next(iter(kept.forms.values())))
        elif isinstance(slot.holder.value, Scalar) and PLAIN in scalars:
            self.put(slot.holder.value, scalars[PLAIN])
        elif node_text(slot.holder.value) != node_text(kept.holder.value):
            if kept.holder.name == slot.holder.name:
                text = self._excerpt(kept.holder, kept.owner, slot.owner, {})
            else:
                text = self._on_one_line(replace(kept.holder, key=slot.holder.key), slot.owner)
            self._edits.append(Edit(slot.holder.start, slot.holder.end, text))

    def graft(self, site: Collection | None, origin: Collection, slots: Iterable[Slot]) -> None:
        """Add slots of the existing output that the source lacks, each near its old neighbours."""
        leading: dict[Member, bool] = {}
        for slot in slots:
            leading |= dict.fromkeys((*slot.trail, slot.holder) if slot.holder else slot.trail, False)
            leading |= dict.fromkeys(slot.forms.values(), True)
        if leading:
            self._graft(site, origin, leading)

    def _graft(self, site: Node | None, origin: Collection, leading: Mapping[Member, bool]) -> None:
        """`leading` holds the members to keep whole, and those that lead to one."""
        members = _members_to_keep(origin, leading)
        if not isinstance(site, Collection) or site.is_map != origin.is_map:
            raise _no_place(next(member for member in origin.members.values() if member in members))
        waiting: list[str] = []
        for member in origin.members.values():
            twin = site.members.get(member.name)
            if not twin:
                waiting += [self._excerpt(member, origin, site, leading)] if member in members else []
                continue
            for text in waiting:
                self._add(site, twin, text)
            waiting.clear()
            if member in leading:
                if leading[member] or not isinstance(inner := resolved(member.value), Collection):
                    raise _no_place(member)
                self._graft(twin.value, inner, leading)
        for text in waiting:
            self._add(site, None, text)

    def _add(self, parent: Collection, following: Member | None, text: str) -> None:
        self._added[parent].setdefault(following, []).append(text)

    def _scalar(self, site: Scalar, value: str | Scalar) -> str:
        if isinstance(value, str):
            return self._notation.write(self._tree, site, value)
        return self._notation.copy(self._tree, site, self._origin, value)

    def _new_form(self, slot: Slot, category: str, value: str | Scalar) -> str:
        """A member written as the group's `other` is."""
        model, site = slot.forms["other"], _site(slot, "other")
        key, text = model.key or site, self._tree.text
        before, found, after = text[key.start : key.end].rpartition("other")
        name = before + category + after if found else self._notation.quote(f"{slot.stem}{category}")
        colon = text[key.end : site.start]
        inline = site if site.style in "'\"" else replace(site, style='"')
        # With no value of its own, the site never passes its bytes on.
        return name + (colon if _COLON.fullmatch(colon) else ": ") + self._scalar(replace(inline, is_text=False), value)

    def _excerpt(self, member: Member, origin: Collection, site: Collection, leading: Mapping[Member, bool]) -> str:
        """A member of the existing output as it stands there, less whatever in it is not kept."""
        if origin.is_flow != site.is_flow or not _is_movable(member.value):
            return self._on_one_line(_pruned(member, leading), site)
        raw = splice(self._origin.text, self._pruning(member, leading), member.start, member.end)
        old, new = indentation(self._origin, origin), indentation(self._tree, site)
        return reindent(raw, old, new, self._tree.newline)

    def _on_one_line(self, member: Member, site: Collection) -> str:
        return ("" if site.is_flow or site.is_map else "- ") + member_as_flow(member, self._notation.quote)

    def _pruning(self, member: Member, leading: Mapping[Member, bool]) -> Iterator[Edit]:
        if leading.get(member, True) or not isinstance(parent := member.value, Collection):
            return
        kept = _members_to_keep(parent, leading)
        yield from rearrange(self._origin, parent, {it for it in parent.members.values() if it not in kept}, {})
        for inner in kept:
            yield from self._pruning(inner, leading)


def _site(slot: Slot, category: str) -> Scalar:
    """Where a form is written. One that is an alias gets a string of its own, since its words may differ."""
    value = slot.forms[category].value
    return value if isinstance(value, Scalar) else Scalar(value.start, value.end, value.line, "*", is_text=False)


def _members_to_keep(parent: Collection, leading: Mapping[Member, bool]) -> set[Member]:
    """An item of a list is known by its place, so those before a kept one stay too."""
    members = list(parent.members.values())
    kept = [index for index, member in enumerate(members) if member in leading]
    return {members[index] for index in kept} if parent.is_map else set(members[: kept[-1] + 1])


def _pruned(member: Member, leading: Mapping[Member, bool]) -> Member:
    if leading.get(member, True) or not isinstance(parent := resolved(member.value), Collection):
        return member
    kept = _members_to_keep(parent, leading)
    members = {name: _pruned(inner, leading) for name, inner in parent.members.items() if inner in kept}
    return replace(member, value=replace(parent, members=members))


def _is_movable(node: Node) -> bool:
    """Anchors and aliases mean something else in another file, and a block may take in the lines that follow it."""
    if isinstance(node, Alias) or node.anchor:
        return False
    if isinstance(node, Scalar):
        return node.style not in ("|", ">") or not node.value.endswith("\n\n")
    return all(_is_movable(member.value) for member in node.members.values())


def _no_place(member: Member) -> Failure:
    return Failure(
        FailureKind.CONFLICT,
        f"A person's entry {member.name!r}, on line {member.line} of the translation, does not fit the source's keys.",
        "Give it the shape that the source has there, or delete it.",
    )
