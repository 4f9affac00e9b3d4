"""JSON catalogs, with Flutter's ARB."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property

from dragoman.config.locales import normalise
from dragoman.formats.icu.dialect import Dialect, detect_dialect
from dragoman.formats.json.parser import parse_json
from dragoman.formats.tree.catalog import TreeCatalog, TreeOutput
from dragoman.formats.tree.nodes import Collection, Node, Scalar, Tree
from dragoman.formats.tree.slots import Slot
from dragoman.formats.tree.writer import Writer

_ARB_LOCALE = "@@locale"
_ENCODER = json.JSONEncoder(ensure_ascii=False)


class JsonCatalog(TreeCatalog):
    def __init__(self, data: bytes, source_language: str, *, arb: bool) -> None:
        self._is_named_arb = arb
        super().__init__(data, source_language)

    def write(self, tree: Tree, site: Scalar, value: str) -> str:
        return self.quote(value)

    def quote(self, value: str) -> str:
        return _ENCODER.encode(value)

    def copy(self, tree: Tree, site: Scalar, origin: Tree, scalar: Scalar) -> str:
        return origin.text[scalar.start : scalar.end]

    @cached_property
    def _is_arb(self) -> bool:
        members = self._body.members if self._body else {}
        described = (name[1:] for name in members if isinstance(name, str) and name.startswith("@"))
        has_metadata = any(name in members and isinstance(members[f"@{name}"].value, Collection) for name in described)
        return self._is_named_arb or _ARB_LOCALE in members or has_metadata

    def _parse(self, text: str) -> Tree:
        return parse_json(text)

    def _dialect(self, texts: Iterable[str]) -> Dialect:
        return detect_dialect(texts, self._source_language, is_arb=self._is_arb, braces_mean_icu=True)

    def _comment(self, slot: Slot) -> str:
        if not self._is_arb:
            return ""
        metadata = _child(self._body, f"@{slot.name}")
        notes = (_child(metadata, name) for name in ("context", "description"))
        return " ".join(note.value for note in notes if isinstance(note, Scalar) and note.is_text)

    def _is_opaque(self, key: str) -> bool:
        return self._is_arb if key[0] == "@" else super()._is_opaque(key)

    def _has_groups(self) -> bool:
        return not self._is_arb

    def _find_slots(self, body: Collection | None, source: Mapping[str, Slot] | None) -> dict[str, Slot]:
        slots = super()._find_slots(body, source)
        if _child(self._body, _ARB_LOCALE):
            slots.pop(_ARB_LOCALE, None)
        return slots

    def _localise(self, writer: Writer, locale: str, existing: TreeOutput | None) -> None:
        super()._localise(writer, locale, existing)
        if isinstance(site := _child(self._body, _ARB_LOCALE), Scalar):
            writer.put(site, normalise(locale))


def _child(node: Node | None, name: str) -> Node | None:
    member = node.members.get(name) if isinstance(node, Collection) else None
    return member.value if member else None
