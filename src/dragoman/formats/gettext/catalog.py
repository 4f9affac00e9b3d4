"""Gettext: a template, or a catalog in the source language, and the .po files made from it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass

from dragoman.config.locales import language
from dragoman.errors import Failure, FailureKind
from dragoman.formats.gettext.entries import PoEntry, PoFile, parse_header, parse_po, write_string, write_texts
from dragoman.formats.gettext.header import field, header_fields, write_header
from dragoman.formats.gettext.messages import PoMessage, joined_ids, joined_texts
from dragoman.formats.gettext.plural_forms import GETTEXT_DEFAULT, PluralRule, locale_rule, parse_rule
from dragoman.formats.icu.dialect import detect_dialect
from dragoman.formats.model import Catalog, CatalogOutput, Entry, Message, Unit
from dragoman.formats.phrases import accept_phrase
from dragoman.formats.source import unspliceable

_NO_FILE = PoFile(None, {}, [], [], "\n")


@dataclass(frozen=True)
class PoOutput(CatalogOutput):
    file: PoFile
    by_key: Mapping[str, PoEntry]
    """For each key, its translated entry if it has one, even an obsolete one."""
    rule: PluralRule | None


class GettextCatalog(Catalog):
    def __init__(self, data: bytes, source_language: str) -> None:
        self._file = parse_po(data)
        declared = field(header_fields(self._file.header), "Language")
        from_msgstr = not declared or language(declared) == language(source_language)
        entries = self._file.entries.values()
        dialect = detect_dialect((text for entry in entries for text in (entry.id, *entry.texts)), source_language)
        self._messages = {entry.key: PoMessage(entry, dialect, from_msgstr=from_msgstr) for entry in entries}
        self._has_plurals = any(entry.plural is not None for entry in entries)
        self._given_rule: PluralRule | None = None
        self.comments = set(self._file.translator_comments())

    def following(self, locale: str, read_output: Callable[[], bytes | None]) -> "GettextCatalog":
        """Where CLDR has no plural rules, those in the header of the existing output hold."""
        if not self._has_plurals or locale_rule(locale):
            return self
        follower = copy(self)
        rule = _header_rule(parse_header(read_output() or b""))
        follower._given_rule = rule if rule and all(rule.forms) else None
        return follower

    def accept(self, unit: Unit, reply: str) -> str:
        return accept_phrase(unit, reply)

    def messages(self, locale: str) -> Sequence[Message]:
        rule = self._own_rule(locale) if self._has_plurals else None
        return [
            Message(key, tuple(message.units(locale, rule)), message.source, message.context)
            for key, message in self._messages.items()
        ]

    def read(self, locale: str, data: bytes) -> PoOutput:
        file = parse_po(data)
        by_key = dict(file.entries)
        for entry in file.obsolete:
            rival = by_key.get(entry.key)
            if entry.key in self._messages and (not rival or (entry.is_translated and not rival.is_translated)):
                by_key[entry.key] = entry
        rule = _declared_rule(file)
        effective = rule or (locale_rule(locale) if self._has_plurals else None)
        entries = {key: self._entry(entry, effective) for key, entry in by_key.items() if entry.is_translated}
        has_remarks = any(line not in self.comments for line in file.translator_comments())
        fuzzy = {
            key: Entry(key, joined_texts(entry), line=entry.line)
            for key, entry in file.entries.items()
            if _is_fuzzy_text(entry)
        }
        annotated = has_remarks or bool(file.obsolete or fuzzy)
        return PoOutput(data, entries, file, by_key, rule, annotated=annotated, fuzzy=fuzzy)

    def render(
        self,
        locale: str,
        translations: Mapping[str, Sequence[str] | Entry],
        existing: CatalogOutput | None = None,
        retired: Collection[str] = (),
        inherited: Callable[[str], bool] = lambda comment: False,
    ) -> PoOutput:
        old = existing if isinstance(existing, PoOutput) else PoOutput(b"", {}, _NO_FILE, {}, None)
        kept = {key: old.by_key[it.key] for key, it in translations.items() if isinstance(it, Entry)}
        own = self._own_rule(locale)
        rule = _choose_rule(own, old.rule, holds_plurals=any(entry.plural is not None for entry in kept.values()))
        nearest = rule.nearest_forms(own) if rule and own else []
        remarks = _Remarks(old.file, inherited)
        blocks = [write_header(self._file.header, old.file.header, locale, rule.header if rule else None)]
        expected = {}
        for key, message in self._messages.items():
            source, translation = message.entry, translations.get(key, ())
            if isinstance(translation, Entry):
                entry = kept[key]
                ids = source.id_lines if (entry.plural is None) == (source.plural is None) else _ids(source, entry)
                lines, expected[key] = [*ids, *entry.text_lines], entry.texts
            else:
                texts = message.write(locale, own, translation)
                expected[key] = texts if source.plural is None else [texts[index] for index in nearest]
                lines = [*source.id_lines, *write_texts(expected[key], is_plural=source.plural is not None)]
            blocks.append([*remarks.lines(source, kept.get(key), old.by_key.get(key)), *lines])
        moved = {entry.key for entry in kept.values()}
        blocks += self._obsolete(old.file, set(retired), moved, remarks)
        blocks += [old.file.last_comments] if old.file.last_comments else []
        text = "\n\n".join("\n".join(block) for block in blocks) + "\n"
        return self._verified(locale, text.replace("\n", self._file.newline).encode(), expected)

    def _own_rule(self, locale: str) -> PluralRule | None:
        rule = locale_rule(locale) or self._given_rule
        if not rule and self._has_plurals:
            raise Failure(
                FailureKind.CATALOG,
                f"The catalog has plurals, and the plural rules of the locale {locale} are not known.",
                "Use a code such as de or pt_BR, or start the translation with a header that has Plural-Forms.",
            )
        return rule

    def _entry(self, entry: PoEntry, rule: PluralRule | None) -> Entry:
        message, text, source = self._messages.get(entry.key), joined_texts(entry), joined_ids(entry)
        if not message:
            return Entry(entry.key, text, source, line=entry.line)
        if source == joined_ids(message.entry):
            source = message.source
        return Entry(entry.key, text, source, message.problem(entry, rule), entry.line)

    def _obsolete(self, old: PoFile, retired: set[str], moved: set[str], remarks: "_Remarks") -> Iterator[list[str]]:
        """What people wrote for messages that are gone: the entries now retired, then those retired before."""
        gone = [
            entry
            for key, entry in old.entries.items()
            if key not in self._messages
            and (key in retired or (key not in moved and (remarks.added(entry) or _is_fuzzy_text(entry))))
        ]
        written: set[str] = set()
        for entry in (*gone, *(entry for entry in old.obsolete if entry.key not in self._messages)):
            comments = [line for line in entry.comments if entry.is_obsolete or not line.startswith(("#:", "#|"))]
            # To msgfmt, even an obsolete entry must be the only one with its key.
            prefix = "# " if entry.key in written else "#~ "
            written.add(entry.key)
            yield [*comments, *(prefix + line for line in (*entry.id_lines, *entry.text_lines))]

    def _verified(self, locale: str, data: bytes, expected: Mapping[str, list[str]]) -> PoOutput:
        output = self.read(locale, data)
        for key, texts in expected.items():
            if key not in output.file.entries or output.file.entries[key].texts != texts:
                source = self._messages[key].entry
                raise unspliceable(f"The message {source.id[:60]!r} does not read back as it was written.", source.line)
        return output


class _Remarks:
    """The comment lines of the new entries: the source's, and what translators added to the old ones."""

    def __init__(self, old: PoFile, inherited: Callable[[str], bool]) -> None:
        self._inherited = inherited
        self._by_key: dict[str, list[PoEntry]] = {}
        for entry in (*old.entries.values(), *old.obsolete):
            self._by_key.setdefault(entry.key, []).append(entry)

    def added(self, entry: PoEntry) -> list[str]:
        return [line for line in entry.translator_comments if not self._inherited(line)]

    def lines(self, source: PoEntry, kept: PoEntry | None, replaced: PoEntry | None) -> list[str]:
        earlier = self._by_key.get(source.key, [])
        own = set(source.translator_comments)
        theirs = []
        for entry in (*earlier, *([kept] if kept and kept.key != source.key else [])):
            theirs += [line for line in self.added(entry) if line not in own]
            if entry.is_obsolete and entry is not replaced and replaced and entry.texts != replaced.texts:
                theirs += [f"# {line}" for line in entry.text_lines if any(entry.texts)]
        return [*theirs, *_without_fuzzy(source.comments)]


def _without_fuzzy(comments: Iterable[str]) -> Iterator[str]:
    for line in comments:
        if line.startswith("#,") and "fuzzy" in line:
            flags = [flag for flag in map(str.strip, line[2:].split(",")) if flag not in ("", "fuzzy")]
            yield from [f"#, {', '.join(flags)}"] if flags else []
        elif not line.startswith(("#|", "#~")):
            yield line


def _is_fuzzy_text(entry: PoEntry) -> bool:
    return any(entry.texts) and not entry.is_translated


def _ids(source: PoEntry, kept: PoEntry) -> list[str]:
    """The source's identifiers with the `msgid_plural`, or none, that the kept forms need."""
    context = write_string("msgctxt", source.context) if source.context is not None else []
    plural = write_string("msgid_plural", kept.plural) if kept.plural is not None else []
    return [*context, *write_string("msgid", source.id), *plural]


def _header_rule(header: PoEntry | None) -> PluralRule | None:
    return parse_rule(field(header_fields(header), "Plural-Forms"))


def _declared_rule(file: PoFile) -> PluralRule | None:
    """With no usable header, gettext takes two forms as a singular and a plural."""
    if rule := _header_rule(file.header):
        return rule
    sizes = {len(entry.texts) for entry in file.entries.values() if entry.plural is not None and entry.is_translated}
    return parse_rule(GETTEXT_DEFAULT) if sizes == {2} else None


def _choose_rule(own: PluralRule | None, theirs: PluralRule | None, *, holds_plurals: bool) -> PluralRule | None:
    """An existing header's rule stays if entries depend on it or if it is good enough."""
    return theirs if theirs and (holds_plurals or not own or theirs.serves(own)) else own
