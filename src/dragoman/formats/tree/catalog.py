"""A catalog whose messages are the leaves of a tree."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from collections.abc import Collection as Among
from dataclasses import dataclass

from dragoman.config.locales import is_locale, language, normalise
from dragoman.errors import Failure, FailureKind
from dragoman.formats.model import Catalog, CatalogOutput, Entry, Message, Unit
from dragoman.formats.phrases import accept_phrase, make_context
from dragoman.formats.source import decode, malformed, unspliceable
from dragoman.formats.tree.nodes import Collection, Member, Scalar, Tree
from dragoman.formats.tree.slots import Slot, SlotFinder, join_forms
from dragoman.formats.tree.wording import Dialect, Fixed, Wording
from dragoman.formats.tree.writer import Notation, Writer
from dragoman.formats.variables import protected_spans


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
        self._locale_key = _locale_key(self._tree, source_language)
        self.comments = {comment.text for comment in self._tree.comments}
        self._body = _body(self._tree, self._locale_key)
        self._slots = self._find_slots(self._body, None)
        texts = (scalar.value for slot in self._slots.values() for scalar in slot.scalars.values())
        dialect = self._dialect(texts)
        self._contexts = {key: make_context(slot.name, self._comment(slot)) for key, slot in self._slots.items()}
        self._wordings: dict[str, Wording] = {
            key: Fixed() if self._is_opaque(key) else dialect.wording(slot, self._contexts[key])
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
        """Whether the value at a key is kept whole and never translated."""
        return False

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
        body = _body(tree, locale_key)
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
        finder = SlotFinder(self._source_language, self._is_opaque, source)
        return {slot.key: slot for slot in finder.find(body)} if body else {}

    def _translated_locale_key(self, tree: Tree, locale: str) -> Member | None:
        if not self._locale_key:
            return None
        found = _locale_key(tree, locale) or _locale_key(tree, self._source_language)
        if not found and isinstance(tree.root, Collection) and tree.root.members:
            cause = f"The translation does not have {locale} as its one root key, as the source has its own locale."
            raise Failure(FailureKind.CONFLICT, cause, f"Put all of it under the key {locale}.", line=tree.root.line)
        return found

    def _entry(self, locale: str, slot: Slot) -> Entry:
        source = self._slots.get(slot.key)
        texts = {category: scalar.value for category, scalar in slot.scalars.items()}
        # Where the source has text, a person's alias is the text that it names.
        text = join_forms(texts) if texts and source and not source.is_alias else slot.text
        is_checked = source and not source.is_alias and text != source.text
        problem = self._wordings[slot.key].problem(locale, texts) if is_checked else None
        return Entry(slot.key, text, problem=problem, line=slot.line)

    def _is_empty(self, slot: Slot) -> bool:
        """Tools leave blanks for what is not translated yet. But a blank separator or unit is a choice."""
        scalars = slot.scalars
        if not scalars or not all(scalar.is_blank for scalar in scalars.values()):
            return False
        source = self._slots[slot.key].text if slot.key in self._slots else ""
        return not source or any(map(str.isalnum, source)) or bool(protected_spans(source))


def _clash(cause: str) -> Failure:
    return Failure(
        FailureKind.CONFLICT,
        f"People's entries that the source lacks do not fit beside its messages. {cause}",
        "Delete those entries from the translation, or add them to the source.",
    )


def _locale_key(tree: Tree, locale: str) -> Member | None:
    """The root's only key, if it names the locale's language and holds the messages."""
    if not isinstance(tree.root, Collection) or len(tree.root.members) != 1:
        return None
    (member,) = tree.root.members.values()
    name, value = str(member.name), member.value
    holds_messages = isinstance(value, Collection) or (
        isinstance(value, Scalar) and not value.is_text and value.is_blank
    )
    return member if holds_messages and is_locale(name) and language(name) == language(locale) else None


def _body(tree: Tree, locale_key: Member | None) -> Collection | None:
    node = locale_key.value if locale_key else tree.root
    if isinstance(node, Scalar) and not node.is_blank:
        raise malformed("The file holds a single value, not keys with messages.", node.line, "Exclude the file.")
    return node if isinstance(node, Collection) else None
