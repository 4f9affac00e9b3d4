"""What a slot's strings mean: the units that a locale needs, and the strings that their translations make."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from dragoman.formats.counted import CountedText
from dragoman.formats.icu.sentences import IcuMessage, IcuPlan
from dragoman.formats.icu.syntax import CHOICE, IcuError, Quoting, parse_icu, quoted_tag_names, tag_names
from dragoman.formats.phrases import Phrase, find_problem, make_note, make_phrase
from dragoman.formats.plurals import CATEGORIES, Form, known_forms, plural_forms
from dragoman.formats.source import malformed
from dragoman.formats.tree.nodes import Scalar
from dragoman.formats.tree.slots import PLAIN, Slot
from dragoman.formats.variables import Syntax, has_prose, is_date_format, split_variables

_ZERO = Form((0,))
_ARGUMENT = re.compile(r"\{\s*\w+\s*[,}]")
_SOLE_CHOICE = re.compile(r"(?<!\{)" + CHOICE.pattern)
_OTHER_BRACES = re.compile(r"[{%]\{")
# vue-i18n and Python have arguments in single braces too, but an apostrophe before one is text there.
_NOT_ICU = re.compile(r"[{%]\{|(?<!')'\{\w+\}|\{'|@[.:]\w|\} \| | \| \{|\{\}|\{\w*[:!]")
_FLUTTER_ESCAPE = re.compile(r"\w''\w|'[{}]'")
_WORD = re.compile(r"[^\W\d_]{2}|[^\x00-\x7f]")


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


@dataclass(frozen=True, slots=True)
class _Plain(Wording):
    phrase: Phrase
    is_prose: bool

    def units(self, locale: str) -> Sequence[Phrase]:
        return (self.phrase,) if self.is_prose else ()

    def write(self, locale: str, translations: Sequence[str]) -> Mapping[str, str]:
        return {PLAIN: self.phrase.restore(translations[0])} if self.is_prose else {}

    def problem(self, locale: str, texts: Mapping[str, str]) -> str | None:
        # Rails lets a translator turn a string into plural forms, which then show the count.
        return find_problem(self.phrase, texts[PLAIN]) if PLAIN in texts else None


class _Icu(Wording):
    def __init__(self, message: IcuMessage, *, is_guess: bool) -> None:
        self._message = message
        self._is_guess = is_guess
        self._plans: dict[str, IcuPlan] = {}

    def units(self, locale: str) -> Sequence[Phrase]:
        return self._plan(locale).units

    def write(self, locale: str, translations: Sequence[str]) -> Mapping[str, str]:
        return {PLAIN: self._plan(locale).write(translations)}

    def problem(self, locale: str, texts: Mapping[str, str]) -> str | None:
        problem = self._message.problem(texts[PLAIN]) if PLAIN in texts else None
        if problem and self._is_guess:
            return find_problem(make_phrase(self._message.source, "", 0, Syntax(braces=True)), texts[PLAIN])
        return problem

    def _plan(self, locale: str) -> IcuPlan:
        if locale not in self._plans:
            self._plans[locale] = IcuPlan(self._message, locale)
        return self._plans[locale]


class _Group(Wording):
    def __init__(self, slot: Slot, context: str, source_language: str) -> None:
        self._slot = slot
        self._context = context
        self._source_forms = known_forms(source_language, ordinal=slot.is_ordinal)
        texts = {category: scalar.value for category, scalar in slot.scalars.items()}
        self._text = CountedText(texts, self._source_forms, Syntax())

    def units(self, locale: str) -> Sequence[Phrase]:
        return [phrase for phrase in self._phrases(locale).values() if has_prose(phrase.text)]

    def write(self, locale: str, translations: Sequence[str]) -> Mapping[str, str]:
        remaining = iter(translations)
        return {
            category: phrase.restore(next(remaining) if has_prose(phrase.text) else phrase.text)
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
        if not self._slot.stem:
            return category == "other" and len(form.numbers) > 1
        is_everyday = isinstance(form.numbers[0], int) and form.numbers[0] < 1000
        return is_everyday and category in plural_forms(locale, ordinal=self._slot.is_ordinal)

    def _phrases(self, locale: str) -> dict[str, Phrase]:
        forms = self._forms(locale).items()
        return {category: self._text.phrase(category, form, self._context, self._slot.line) for category, form in forms}

    def _forms(self, locale: str) -> dict[str, Form]:
        """The locale's forms, with the source's `zero` and any form that an alias may name."""
        forms = {it: self._source_forms.get(it, _ZERO) for it, scalar in self._slot.scalars.items() if scalar.anchor}
        if "zero" in self._slot.forms:
            forms["zero"] = _ZERO
        forms |= plural_forms(locale, ordinal=self._slot.is_ordinal)
        return {category: forms[category] for category in CATEGORIES if category in forms}


@dataclass(frozen=True)
class Dialect:
    """How a catalog's program reads its strings."""

    source_language: str
    quoting: Quoting
    is_icu: bool
    """Whether all strings are ICU. One that has a plural or a select always is."""
    is_arb: bool = False
    is_guess: bool = False
    """Only `{name}` speaks for ICU, so a person's `l'{name}` may well be right."""

    def wording(self, slot: Slot, context: str) -> Wording:
        if slot.stem is not None:
            return _Group(slot, context, self.source_language)
        value = slot.forms[PLAIN].value
        if not isinstance(value, Scalar) or not value.is_text:
            return Fixed()
        if message := self._icu_message(value, slot.name, context):
            return _Icu(message, is_guess=self.is_guess)
        return _Plain(make_phrase(value.value, make_note(context), value.line, Syntax()), _is_prose(value.value))

    def _icu_message(self, scalar: Scalar, name: str, context: str) -> IcuMessage | None:
        text = scalar.value
        has_choice = _SOLE_CHOICE.search(text) is not None
        if not has_choice and not (self.is_icu and _is_prose(text) and not _OTHER_BRACES.search(text)):
            return None
        try:
            parts = parse_icu(text, self.quoting)
        except IcuError as error:
            if has_choice:
                raise malformed(f"The message {name!r} is not valid ICU: {error}.", scalar.line) from None
            return None
        if "'<" in text and self.quoting is Quoting.NEEDED and (both := tag_names(text) & quoted_tag_names(text)):
            cause = (
                f"The message {name!r} has <{min(both)}> both as a tag and as quoted text, which look alike to a model."
            )
            raise malformed(cause, scalar.line, "Pass the quoted text in as an argument.")
        return IcuMessage(text, parts, self.quoting, self.is_arb, self.source_language, context, scalar.line)


def detect_dialect(texts: Iterable[str], source_language: str, *, is_arb: bool, braces_mean_icu: bool) -> Dialect:
    """No file says whether it holds ICU, so its messages must."""
    texts = list(texts)
    if is_arb:
        quoting = Quoting.ALWAYS if any(map(_FLUTTER_ESCAPE.search, texts)) else Quoting.NONE
        return Dialect(source_language, quoting, is_icu=True, is_arb=True)
    braced = [text for text in texts if "{" in text]
    simple = [text for text in braced if not CHOICE.search(text)]
    if len(simple) < len(braced):
        return Dialect(source_language, Quoting.NEEDED, is_icu=not any(map(_OTHER_BRACES.search, simple)))
    is_icu = braces_mean_icu and any(map(_ARGUMENT.search, simple)) and not any(map(_NOT_ICU.search, texts))
    return Dialect(source_language, Quoting.NEEDED, is_icu, is_guess=True)


def _is_prose(text: str) -> bool:
    """A date format counts only if it has a word, which the `T` of `%dT%H` is not."""
    if not has_prose(text):
        return False
    variables, rest = split_variables(text, Syntax())
    return not is_date_format(variables) or _WORD.search(rest) is not None
