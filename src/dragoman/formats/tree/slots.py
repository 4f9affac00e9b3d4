"""Finding the messages of a tree: its leaves, with plural forms gathered into groups."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from dragoman.formats.icu.syntax import has_choice
from dragoman.formats.plurals import CATEGORIES, known_forms
from dragoman.formats.tree.nodes import Alias, Collection, Member, Node, Scalar, resolved

_PLURAL_KEY = re.compile(rf"(.+_|:|)({'|'.join(CATEGORIES)})")
_COUNT = re.compile(r"[{<(][\s-]*count\b")
PLAIN = ""
"""The category of a message that is not a plural."""


@dataclass(slots=True, eq=False)
class Slot:
    """Where one message stands."""

    key: str
    """`a.b[2].c`. A group of suffixed keys has the key of its `other`, and one of bare categories that of its map."""
    name: str
    """The key as a translator would like to see it, without indexes."""
    trail: tuple[Member, ...]
    """The members that lead to it."""
    owner: Collection
    """Where the trail ends."""
    parent: Collection
    """The owner, or the map of categories in it."""
    forms: dict[str, Member]
    """Members of `parent`, by category."""
    stem: str | None = None
    """What a group's keys have before their category: `item_`, `place_ordinal_`, a symbol's colon or nothing."""
    holder: Member | None = None
    """The member whose value is the message and nothing else. A group of suffixed keys has none."""
    scalars: dict[str, Scalar] = field(init=False)
    """Its values, unless it is a collection that is kept whole."""
    texts: dict[str, str] = field(init=False)
    text: str = field(init=False)
    is_alias: bool = field(init=False)

    def __post_init__(self) -> None:
        self.scalars, self.texts = {}, {}
        for category, member in self.forms.items():
            if isinstance(value := resolved(member.value), Scalar):
                self.scalars[category], self.texts[category] = value, value.value
        self.text = node_text(self.forms[PLAIN].value) if self.stem is None else join_forms(self.texts)
        self.is_alias = self.holder is not None and isinstance(self.holder.value, Alias)

    @property
    def line(self) -> int:
        return next(iter(self.forms.values())).line

    @property
    def is_ordinal(self) -> bool:
        return bool(self.stem and self.stem.endswith("_ordinal_"))


def join_forms(texts: Mapping[str, str]) -> str:
    """One text for all of a message's forms, in whatever order they stand."""
    if len(texts) == 1 and (PLAIN in texts or "other" in texts):
        return next(iter(texts.values()))
    return "\n".join(f"{category}: {texts[category]}" for category in CATEGORIES if category in texts)


def node_text(node: Node) -> str:
    """A value however it is quoted or laid out. An alias is its name, since what it names has a slot of its own."""
    if isinstance(node, Scalar):
        return node.value
    return f"*{node.target.anchor}" if isinstance(node, Alias) else as_flow(node)


def as_flow(node: Node, quote: Callable[[str], str] = json.dumps) -> str:
    """A value on one line, with its aliases written out. It is JSON if it came from JSON."""
    node = resolved(node)
    if isinstance(node, Scalar):
        return quote(node.value) if node.is_text else node.value or "null"
    items = ", ".join(member_as_flow(member, quote) for member in node.members.values())
    return f"{{{items}}}" if node.is_map else f"[{items}]"


def member_as_flow(member: Member, quote: Callable[[str], str]) -> str:
    return (
        f"{as_flow(member.key, quote)}: {as_flow(member.value, quote)}" if member.key else as_flow(member.value, quote)
    )


@dataclass(frozen=True)
class SlotFinder:
    source_language: str
    is_opaque: Callable[[str], bool]
    """Whether the value at a key is kept whole and never translated."""
    has_groups: bool
    source: Mapping[str, Slot] | None = None
    """When a translation is read, the source's slots, which tell what is a group."""

    def find(self, parent: Collection, key: str = "", name: str = "", trail: tuple[Member, ...] = ()) -> Iterator[Slot]:
        groups = self._groups(parent, key)
        grouped = {member: stem for stem, forms in groups.items() for member in forms.values()}
        for member in parent.members.values():
            if (stem := grouped.get(member)) is None:
                yield from self._member(parent, member, _key(key, member.name), _name(name, member.name), trail)
            elif forms := groups.pop(stem, None):
                yield Slot(_group_key(key, stem), _name(name, stem[:-1]), trail, parent, parent, forms, stem)

    def _member(
        self, parent: Collection, member: Member, key: str, name: str, trail: tuple[Member, ...]
    ) -> Iterator[Slot]:
        value = member.value
        known = self.source.get(key) if self.source else None
        is_whole = self.is_opaque(key) or (known and known.is_alias)
        if isinstance(value, Alias) and key in self._source_keys:
            value = value.target
        if is_whole or not isinstance(value, Collection):
            yield Slot(key, name, trail, parent, parent, {PLAIN: member}, None, member)
        elif all(it in CATEGORIES for it in value.members) and (forms := self._groups(value, key).get("")):
            yield Slot(key, name, trail, parent, value, forms, "", member)
        else:
            yield from self.find(value, key, name, (*trail, member))

    @cached_property
    def _source_keys(self) -> set[str]:
        """Those at or below which the source has messages."""
        keys = set(self.source or ())
        for slot in (self.source or {}).values():
            keys.update(accumulate((member.name for member in slot.trail), _key, initial=""))
        return keys

    def _groups(self, parent: Collection, key: str) -> dict[str, dict[str, Member]]:
        candidates: dict[str, dict[str, Member]] = {}
        for name, member in parent.members.items() if self.has_groups else ():
            if isinstance(name, str) and name.endswith(CATEGORIES) and (found := _PLURAL_KEY.fullmatch(name)):
                candidates.setdefault(found[1], {})[found[2]] = member
        # Beside `all` and `new`, `other` is a choice, though it may show a count.
        if len(candidates.get("", ())) == 1 < len(parent.members):
            del candidates[""]
        return {stem: forms for stem, forms in candidates.items() if self._is_group(key, stem, forms)}

    def _is_group(self, key: str, stem: str, forms: dict[str, Member]) -> bool:
        if self.source is None:
            return self._reads_as_plural(stem, forms)
        if not all(isinstance(resolved(member.value), Scalar) for member in forms.values()):
            return False
        known = self.source.get(_group_key(key, stem))
        if known:
            # A translator may turn a string into a map of forms, but not into suffixed keys.
            return stem == (known.stem or "")
        return "other" in forms and not any(_key(key, stem + category) in self.source for category in CATEGORIES)

    def _reads_as_plural(self, stem: str, forms: dict[str, Member]) -> bool:
        """`step_one`, `step_two` and `step_other` are no plural in English, nor is a lone `other: Other`."""
        values = [resolved(member.value) for member in forms.values()]
        texts = [value.value for value in values if isinstance(value, Scalar) and value.is_text]
        if "other" not in forms or len(texts) < len(values) or any(map(has_choice, texts)):
            return False
        if any(map(_COUNT.search, texts)):
            return True
        categories = known_forms(self.source_language, ordinal=stem.endswith("_ordinal_")) or CATEGORIES
        return len(forms) > 1 and all(category == "zero" or category in categories for category in forms)


def _key(prefix: str, name: str | int) -> str:
    if isinstance(name, int):
        return f"{prefix}[{name}]"
    escaped = name.replace("\\", "\\\\").replace(".", "\\.").replace("[", "\\[") or "\\e"
    return f"{prefix}.{escaped}" if prefix else escaped


def _group_key(prefix: str, stem: str) -> str:
    return _key(prefix, f"{stem}other") if stem else prefix or "."


def _name(prefix: str, name: str | int) -> str:
    if isinstance(name, int) or not name:
        return prefix
    return f"{prefix}.{name}" if prefix else name
