"""One message of a template: its units, and the checks of an entry that translates it."""

from collections.abc import Sequence
from functools import partial

from dragoman.formats.counted import CountedText
from dragoman.formats.gettext.entries import PoEntry
from dragoman.formats.gettext.flags import can_omit, format_names, syntax_of
from dragoman.formats.gettext.plural_forms import PluralRule
from dragoman.formats.phrases import Phrase, find_problem, make_context, make_note, make_phrase
from dragoman.formats.plurals import Form
from dragoman.formats.variables import has_prose

_SOURCE_FORMS = {"one": Form((1,))}


def joined_ids(entry: PoEntry) -> str:
    return entry.id if entry.plural is None else f"{entry.id}\0{entry.plural}"


def joined_texts(entry: PoEntry) -> str:
    """A copy of the source is the same text in however many forms it stands."""
    return joined_ids(entry) if set(entry.texts) <= {entry.id, entry.plural} else "\0".join(entry.texts)


class PoMessage:
    def __init__(self, entry: PoEntry, *, from_msgstr: bool) -> None:
        """In a catalog of the source language, a `msgstr` is the text and its `msgid` may be a mere key."""
        self.entry = entry
        uses_text = from_msgstr and entry.is_translated and all(entry.texts)
        singular, plural = (entry.texts[0], entry.texts[-1]) if uses_text else (entry.id, entry.plural or "")
        self.source = joined_texts(entry) if uses_text else joined_ids(entry)
        name = entry.context or (entry.id if singular != entry.id else "")
        notes = (line[2:].strip().removeprefix("Translators:") for line in entry.comments if line.startswith("#."))
        self.context = make_context(name, " ".join(notes))
        formats = format_names(entry.flags)
        self._phrase = make_phrase(singular, make_note(self.context), entry.line, syntax_of(formats))
        self._counted = None
        if entry.plural is not None:
            counted = partial(CountedText, source_forms=_SOURCE_FORMS, syntax=syntax_of(formats))
            self._counted = counted({"one": singular, "other": plural}, can_omit=partial(can_omit, formats))
            if formats and not self._counted.singular_fits_plural():
                self._counted = counted({"other": plural}, can_omit=partial(can_omit, formats))
        self.has_prose = self._counted.has_prose if self._counted else has_prose(singular)

    def phrases(self, rule: PluralRule | None) -> Sequence[Phrase]:
        """One for each form of the rule, which only a plural needs."""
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
            return find_problem(self._phrase, text)
        return self._counted.problem(_category(form, rule), form, text) if form and rule else None


def _category(form: Form, rule: PluralRule) -> str:
    return "one" if len(rule.forms) > 1 and 1 in form.numbers else "other"
