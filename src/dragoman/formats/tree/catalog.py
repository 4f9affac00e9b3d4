"""A catalog whose messages are the leaves of a tree."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from collections.abc import Collection as Among
from dataclasses import dataclass

from dragoman.config.locales import normalise
from dragoman.errors import Failure, FailureKind
from dragoman.formats.icu.dialect import Dialect
from dragoman.formats.model import Catalog, CatalogOutput, Entry, Message, Unit
from dragoman.formats.phrases import accept_phrase, make_context
from dragoman.formats.source import decode, malformed, unspliceable
from dragoman.formats.tree.nodes import Collection, Member, Tree
from dragoman.formats.tree.roots import find_body, shared_name, sole_locale_key
from dragoman.formats.tree.slots import Slot, SlotFinder, join_forms
from dragoman.formats.tree.wording import Fixed, Wording, wording_of
from dragoman.formats.tree.writer import Notation, Writer
from dragoman.formats.variables import protected_spans

_LISTED_ID = re.compile(r"\[\d+\]\.id")


@dataclass(frozen=True)
class TreeOutput(CatalogOutput):
    tree: Tree
    body: Collection | None
    """What holds the messages: the root, or the value of the root locale key."""
    slots: Mapping[str, Slot]
    locale_key: Member | None


class TreeCatalog(Catalog, Notation):
    def __init__(self, data: bytes, source_language: str) -> None:
        self._source_language = source_language
        self._tree = self._parse(decode(data))
        self._locale_key = self._find_locale_key(self._tree, source_language)
        self._shared_name = shared_name(self._tree, self._locale_key)
        self.comments = {comment.text for comment in self._tree.comments}
        self._body = find_body(self._tree, self._locale_key, self._shared_name)
        self._slots = self._find_slots(self._body, None)
        texts = (text for slot in self._slots.values() for text in slot.texts.values())
        dialect = self._dialect(texts)
        self._contexts = {key: make_context(slot.name, self._comment(slot)) for key, slot in self._slots.items()}
        self._wordings: dict[str, Wording] = {
            key: Fixed() if self._is_opaque(key) else wording_of(slot, self._contexts[key], dialect)
            for key, slot in self._slots.items()
        }

    @abstractmethod
    def _parse(self, text: str) -> Tree: ...

    @abstractmethod
    def _dialect(self, texts: Iterable[str]) -> Dialect: ...

    @abstractmethod
    def _comment(self, slot: Slot) -> str:
        """What the source tells translators about a message."""

    def _is_opaque(self, key: str) -> bool:
        """Whether the value at a key is kept whole and never translated, as an `id` in a list of messages is."""
        return key[0] == "[" and _LISTED_ID.fullmatch(key) is not None

    def _has_groups(self) -> bool:
        """Whether the program chooses among keys by a count."""
        return True

    def _find_locale_key(self, tree: Tree, locale: str) -> Member | None:
        return sole_locale_key(tree, locale)

    def _localise(self, writer: Writer, locale: str, existing: TreeOutput | None) -> None:
        """Write the locale wherever the file names its own."""
        if self._locale_key and self._locale_key.key:
            theirs = existing.locale_key.key if existing and existing.locale_key else None
            is_same = theirs and normalise(theirs.value) == normalise(locale)
            writer.put(self._locale_key.key, theirs if theirs and is_same else locale)

    def _annotate(self, text: str, existing: TreeOutput, inherited: Callable[[str], bool]) -> str:
        """The text with the comments that people added to the existing output."""
        return text

    def accept(self, unit: Unit, reply: str) -> str:
        return accept_phrase(unit, reply)

    def messages(self, locale: str) -> Sequence[Message]:
        return [
            Message(key, tuple(self._wordings[key].units(locale)), slot.text, self._contexts[key])
            for key, slot in self._slots.items()
        ]

    def read(self, locale: str, data: bytes) -> TreeOutput:
        tree = self._parse(decode(data))
        locale_key = self._translated_locale_key(tree, locale)
        body = find_body(tree, locale_key, self._shared_name)
        slots = self._find_slots(body, self._slots)
        entries = {key: self._entry(locale, slot) for key, slot in slots.items() if not self._is_empty(slot)}
        annotated = any(comment.text not in self.comments for comment in tree.comments)
        return TreeOutput(data, entries, tree, body, slots, locale_key, annotated=annotated)

    def render(
        self,
        locale: str,
        translations: Mapping[str, Sequence[str] | Entry],
        existing: CatalogOutput | None = None,
        retired: Among[str] = (),
        inherited: Callable[[str], bool] = lambda comment: False,
    ) -> TreeOutput:
        previous = existing if isinstance(existing, TreeOutput) else None
        writer = Writer(self, self._tree, previous.tree if previous else None)
        self._localise(writer, locale, previous)
        expected: dict[str, str] = {}
        if previous and previous.body:
            writer.graft(self._body, previous.body, (previous.slots[key] for key in retired))
            expected = {key: previous.slots[key].text for key in retired if not previous.slots[key].is_alias}
        for key, slot in self._slots.items():
            translation = translations.get(key, ())
            if isinstance(translation, Entry):
                assert previous, "an entry comes from an existing output"
                writer.keep(slot, kept := previous.slots[translation.key])
                if kept.scalars and not kept.is_alias:
                    expected[key] = translation.text
            elif values := self._wordings[key].write(locale, translation):
                writer.fill(slot, values)
                expected[key] = join_forms(values)
        try:
            text = self._annotate(writer.text(), previous, inherited) if previous else writer.text()
            output = self.read(locale, text.encode())
            self._verify(output, expected)
        except Failure as failure:
            raise (_clash if retired else unspliceable)(failure.cause) from None
        return output

    def _verify(self, output: TreeOutput, expected: Mapping[str, str]) -> None:
        lost = [key for key in self._slots if key not in output.slots]
        changed = [key for key, text in expected.items() if key in output.slots and output.slots[key].text != text]
        if lost or changed:
            raise malformed(f"The message {(lost or changed)[0]!r} does not read back as it was written.", None)

    def _find_slots(self, body: Collection | None, source: Mapping[str, Slot] | None) -> dict[str, Slot]:
        finder = SlotFinder(self._source_language, self._is_opaque, self._has_groups(), source)
        return {slot.key: slot for slot in finder.find(body)} if body else {}

    def _translated_locale_key(self, tree: Tree, locale: str) -> Member | None:
        if not self._locale_key:
            return None
        find = self._find_locale_key if self._shared_name else sole_locale_key
        found = find(tree, locale) or find(tree, self._source_language)
        if not found and isinstance(tree.root, Collection) and tree.root.members:
            cause = f"The translation does not have {locale} as its one root key, as the source has its own locale."
            raise Failure(FailureKind.CONFLICT, cause, f"Put all of it under the key {locale}.", line=tree.root.line)
        return found

    def _entry(self, locale: str, slot: Slot) -> Entry:
        source, text, problem = self._slots.get(slot.key), slot.text, None
        if source and not source.is_alias:
            if slot.is_alias and slot.texts:  # Where the source has text, a person's alias is the text that it names.
                text = join_forms(slot.texts)
            if text != source.text:
                problem = self._wordings[slot.key].problem(locale, slot.texts)
        return Entry(slot.key, text, "", problem, slot.line)

    def _is_empty(self, slot: Slot) -> bool:
        """Tools leave blanks for what is not translated yet. But a blank separator or unit is a choice."""
        for scalar in slot.scalars.values():
            if not scalar.is_blank:
                return False
        source = self._slots[slot.key].text if slot.key in self._slots else ""
        return bool(slot.scalars) and (not source or any(map(str.isalnum, source)) or bool(protected_spans(source)))


def _clash(cause: str) -> Failure:
    return Failure(
        FailureKind.CONFLICT,
        f"People's entries that the source lacks do not fit beside its messages. {cause}",
        "Delete those entries from the translation, or add them to the source.",
    )
