"""One message of a template: its units, and the checks of an entry that translates it."""

from collections.abc import Sequence
from functools import partial

from dragoman.formats.counted import CountedText
from dragoman.formats.gettext.entries import PoEntry
from dragoman.formats.gettext.flags import can_omit, format_names, syntax_of
from dragoman.formats.gettext.plural_forms import PluralRule
from dragoman.formats.icu.dialect import Dialect
from dragoman.formats.phrases import Phrase, find_problem, is_prose, make_context, make_note, make_phrase
from dragoman.formats.plurals import Form

_SOURCE_FORMS = {"one": Form((1,))}


def joined_ids(entry: PoEntry) -> str:
    return entry.id if entry.plural is None else _numbered((entry.id, entry.plural))


def joined_texts(entry: PoEntry) -> str:
    """A copy of the source is the same text in however many forms it stands."""
    if entry.plural is None:
        return entry.texts[0]
    return joined_ids(entry) if set(entry.texts) <= {entry.id, entry.plural} else _numbered(entry.texts)


def _numbered(forms: Sequence[str]) -> str:
    return "\n".join(f"form {number}: {form}" for number, form in enumerate(forms, 1))


class PoMessage:
    def __init__(self, entry: PoEntry, dialect: Dialect, *, from_msgstr: bool) -> None:
        """In a catalog of the source language, a `msgstr` is the text and its `msgid` may be a mere key."""
        self.entry = entry
        uses_text = from_msgstr and all(entry.texts) and entry.is_translated
        singular, plural = (entry.texts[0], entry.texts[-1]) if uses_text else (entry.id, entry.plural or "")
        self.source = joined_texts(entry) if uses_text else joined_ids(entry)
        name = entry.context or (entry.id if singular != entry.id else "")
        notes = [line[2:].strip().removeprefix("Translators:") for line in entry.comments if line.startswith("#.")]
        self.context = make_context(name, " ".join(notes))
        formats = format_names(entry.flags)
        self._phrase = make_phrase(singular, make_note(self.context), entry.line, syntax_of(formats))
        self._counted = None if entry.plural is None else _counted_text(singular, plural, formats)
        # Lingui and its like keep ICU messages in .po files.
        may_be_icu = not formats and not self._counted
        self._icu = dialect.message(singular, entry.id, self.context, entry.line) if may_be_icu else None
        self._has_prose = self._counted.has_prose if self._counted else is_prose(singular)

    def units(self, locale: str, rule: PluralRule | None) -> Sequence[Phrase]:
        if self._icu:
            return self._icu.units(locale)
        return self._phrases(rule) if self._has_prose else ()

    def write(self, locale: str, rule: PluralRule | None, translations: Sequence[str]) -> list[str]:
        """Its `msgstr`, or one for each form of the rule, from the translations of its units."""
        if self._icu:
            return [self._icu.write(locale, translations)]
        phrases = self._phrases(rule)
        cores = translations if self._has_prose else [phrase.text for phrase in phrases]
        return list(map(Phrase.restore, phrases, cores))

    def _phrases(self, rule: PluralRule | None) -> Sequence[Phrase]:
        if not self._counted or not rule:
            return (self._phrase,)
        forms = [form for form in rule.forms if form]
        return [self._counted.phrase(_category(form, rule), form, self.context, self.entry.line) for form in forms]

    def problem(self, translation: PoEntry, rule: PluralRule | None) -> str | None:
        if (translation.plural is None) != (self._counted is None):
            return "One of the entry and its source has plural forms, and the other has none."
        if self._counted and rule and len(translation.texts) != len(rule.forms):
            return f"The entry has {len(translation.texts)} plural forms, and its header asks for {len(rule.forms)}."
        for index, text in enumerate(translation.texts):
            if problem := self._form_problem(text, rule.forms[index] if self._counted and rule else None, rule):
                return problem
        return None

    def _form_problem(self, text: str, form: Form | None, rule: PluralRule | None) -> str | None:
        if not text:
            return "One of its plural forms is empty."
        source = self.entry.id
        if (text.startswith("\n"), text.endswith("\n")) != (source.startswith("\n"), source.endswith("\n")):
            return "The translation must begin and end with a line break just where its source does."
        if not self._counted:
            return self._icu.problem(text) if self._icu else find_problem(self._phrase, text)
        return self._counted.problem(_category(form, rule), form, text) if form and rule else None


def _counted_text(singular: str, plural: str, formats: frozenset[str]) -> CountedText:
    """A singular that `msgfmt` would refuse as a form is no model for one."""
    counted = partial(CountedText, source_forms=_SOURCE_FORMS, syntax=syntax_of(formats))
    both = counted({"one": singular, "other": plural}, can_omit=partial(can_omit, formats))
    if not formats or both.singular_fits_plural():
        return both
    return counted({"other": plural}, can_omit=partial(can_omit, formats))


def _category(form: Form, rule: PluralRule) -> str:
    return "one" if len(rule.forms) > 1 and 1 in form.numbers else "other"
