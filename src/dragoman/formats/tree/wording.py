"""What a slot's strings mean: the units that a locale needs, and the strings that their translations make."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from dragoman.formats.counted import CountedText
from dragoman.formats.icu.dialect import Dialect
from dragoman.formats.phrases import Phrase, find_problem, is_prose, make_note, make_phrase
from dragoman.formats.plurals import CATEGORIES, Form, known_forms, plural_forms
from dragoman.formats.tree.nodes import Scalar
from dragoman.formats.tree.slots import PLAIN, Slot
from dragoman.formats.variables import Syntax

if TYPE_CHECKING:
    from dragoman.formats.icu.message import IcuMessage

_ZERO = Form((0,))
_ANY_PROGRAM = Syntax()


class Wording(ABC):
    @abstractmethod
    def units(self, locale: str) -> Sequence[Phrase]: ...

    @abstractmethod
    def write(self, locale: str, translations: Sequence[str]) -> Mapping[str, str]:
        """The strings of the translated message, by category. Empty if the source's value stays."""

    @abstractmethod
    def problem(self, locale: str, texts: Mapping[str, str]) -> str | None:
        """Why a person's strings would not work."""


class Fixed(Wording):
    """A value that is not text."""

    def units(self, locale: str) -> Sequence[Phrase]:
        return ()

    def write(self, locale: str, translations: Sequence[str]) -> Mapping[str, str]:
        return {}

    def problem(self, locale: str, texts: Mapping[str, str]) -> str | None:
        return None


class _Plain(Wording):
    def __init__(self, scalar: Scalar, context: str) -> None:
        self._phrase = make_phrase(scalar.value, make_note(context), scalar.line, _ANY_PROGRAM)
        self._units = (self._phrase,) if is_prose(scalar.value) else ()

    def units(self, locale: str) -> Sequence[Phrase]:
        return self._units

    def write(self, locale: str, translations: Sequence[str]) -> Mapping[str, str]:
        return {PLAIN: self._phrase.restore(translations[0])} if self._units else {}

    def problem(self, locale: str, texts: Mapping[str, str]) -> str | None:
        # Rails lets a translator turn a string into plural forms, which then show the count.
        return find_problem(self._phrase, texts[PLAIN]) if PLAIN in texts else None


class _Icu(Wording):
    def __init__(self, message: "IcuMessage") -> None:
        self._message = message

    def units(self, locale: str) -> Sequence[Phrase]:
        return self._message.units(locale)

    def write(self, locale: str, translations: Sequence[str]) -> Mapping[str, str]:
        return {PLAIN: self._message.write(locale, translations)}

    def problem(self, locale: str, texts: Mapping[str, str]) -> str | None:
        return self._message.problem(texts[PLAIN]) if PLAIN in texts else None


class _Group(Wording):
    def __init__(self, slot: Slot, context: str, source_language: str) -> None:
        self._slot = slot
        self._context = context
        self._source_forms = known_forms(source_language, ordinal=slot.is_ordinal)
        self._text = CountedText(slot.texts, self._source_forms, _ANY_PROGRAM)

    def units(self, locale: str) -> Sequence[Phrase]:
        return [phrase for phrase in self._phrases(locale).values() if is_prose(phrase.text)]

    def write(self, locale: str, translations: Sequence[str]) -> Mapping[str, str]:
        remaining = iter(translations)
        return {
            category: phrase.restore(next(remaining) if is_prose(phrase.text) else phrase.text)
            for category, phrase in self._phrases(locale).items()
        }

    def problem(self, locale: str, texts: Mapping[str, str]) -> str | None:
        forms = self._forms(locale)
        if PLAIN in texts:
            return self._text.problem("other", forms["other"], texts[PLAIN])
        for category, form in forms.items():
            if category not in texts:
                if self._is_needed(category, form, locale):
                    return f"The plural form {category} is missing."
            elif not texts[category] and self._text.has_prose:
                return f"The plural form {category} is empty."
            elif problem := self._text.problem(category, form, texts[category]):
                return problem
        return None

    def _is_needed(self, category: str, form: Form, locale: str) -> bool:
        """Rails falls back on `other`, and i18next on the source language. Nobody misses a form for millions."""
        if self._slot.stem in ("", ":"):
            return category == "other" and len(form.numbers) > 1
        is_everyday = isinstance(form.numbers[0], int) and form.numbers[0] < 1000
        return is_everyday and category in plural_forms(locale, ordinal=self._slot.is_ordinal)

    def _phrases(self, locale: str) -> dict[str, Phrase]:
        forms = self._forms(locale).items()
        return {category: self._text.phrase(category, form, self._context, self._slot.line) for category, form in forms}

    def _forms(self, locale: str) -> dict[str, Form]:
        """The locale's forms, with the source's `zero` and any form that an alias may name."""
        values = ((category, member.value) for category, member in self._slot.forms.items())
        anchored = (category for category, value in values if isinstance(value, Scalar) and value.anchor)
        forms = {category: self._source_forms.get(category, _ZERO) for category in anchored}
        if "zero" in self._slot.forms:
            forms["zero"] = _ZERO
        forms |= plural_forms(locale, ordinal=self._slot.is_ordinal)
        return {category: forms[category] for category in CATEGORIES if category in forms}


def wording_of(slot: Slot, context: str, dialect: Dialect) -> Wording:
    if slot.stem is not None:
        return _Group(slot, context, dialect.source_language)
    value = slot.forms[PLAIN].value
    if not isinstance(value, Scalar) or not value.is_text:
        return Fixed()
    message = dialect.message(value.value, slot.name, context, value.line)
    return _Icu(message) if message else _Plain(value, context)
