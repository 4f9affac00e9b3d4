"""The plural forms of a locale, from CLDR, and which source text each is translated from."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from dragoman.config.locales import language, normalise

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
# Between them they reach every category of every locale. The first that fit a form are its examples.
WHOLE_NUMBERS = (*range(1, 201), 0, 800, 801, 1000, 2000, 1_000_000, 2_000_000)
_FRACTIONS = (1.5, 0.5, 0.1, 2.1)

Name = TypeVar("Name", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Form:
    """A plural form, known by the numbers that take it."""

    numbers: tuple[float, ...]
    ordinal: bool = False

    @property
    def is_single(self) -> bool:
        """Whether it stands for one number only, so that it may leave out the count."""
        return len(self.numbers) == 1 and isinstance(self.numbers[0], int)

    @property
    def is_small(self) -> bool:
        """Whether it stands for nothing above one, as the French singular does."""
        return max(self.numbers) <= 1

    def describe(self, count: str = "", without: Collection[float] = ()) -> str:
        """For the model. `count` names the number if a sentence has several, and `without` have their own branch."""
        kind = f"{'ordinal' if self.ordinal else 'plural'} form for {count and count + ' = '}"
        if self.is_single:
            return f"{kind}exactly {self.numbers[0]}"
        if len(self.numbers) >= len(WHOLE_NUMBERS):
            return f"{kind}any number, such as 5"
        examples = [number for number in self.numbers if number not in without] or self.numbers
        return kind + ", ".join(map(str, examples[:2]))


def sort_numbers(rule: Callable[[int], Name]) -> dict[Name, tuple[float, ...]]:
    """The sample of whole numbers, by the form that a rule gives each."""
    numbers: dict[Name, list[float]] = {}
    for number in WHOLE_NUMBERS:
        numbers.setdefault(rule(number), []).append(number)
    return {name: tuple(found) for name, found in numbers.items()}


def plural_forms(locale: str, *, ordinal: bool = False) -> Mapping[str, Form]:
    """By CLDR category, in CLDR's order. Where CLDR has no rules, i18next and Rails tell 1 from the rest."""
    if forms := known_forms(locale, ordinal=ordinal):
        return forms
    return {"other": Form(WHOLE_NUMBERS, ordinal)} if ordinal else known_forms("en")


@cache
def known_forms(locale: str, *, ordinal: bool = False) -> Mapping[str, Form]:
    """As `plural_forms`, but empty for a locale whose rules CLDR does not know."""
    from babel import Locale

    data = Locale.parse(code) if (code := rules_code(locale)) else None
    # A language such as Occitan has data, but only inherits the rule of the root, which has one form.
    if not data or data.plural_form is Locale("root").plural_form:
        return {}
    rule = data.ordinal_form if ordinal else data.plural_form
    numbers = sort_numbers(rule)
    for fraction in () if ordinal else _FRACTIONS:
        numbers.setdefault(rule(fraction), (fraction,))
    return {category: Form(numbers[category], ordinal) for category in CATEGORIES if category in numbers}


@cache
def rules_code(locale: str) -> str | None:
    """The code under which CLDR keeps a locale's plural rules: its language's, but for European Portuguese."""
    # Not `from babel.core import`: that can deadlock with another thread's first import of the package.
    from babel import core, localedata

    code = language(locale)
    if not localedata.exists(code):
        code = language(core.get_global("language_aliases").get(code, code))
    if code == "pt" and normalise(locale) not in ("pt", "pt_BR") and localedata.exists(normalise(locale)):
        return "pt_PT"
    return code if localedata.exists(code) else None


def choose_source(category: str, form: Form, source_forms: Mapping[str, Form], counts: Mapping[str, bool]) -> str:
    """The source's category from which to translate a form. `counts` tells which of them show the count.

    It is the one that the source language uses for the form's first example. But "One apple" cannot stand for 21,
    so a form for many numbers comes from `other` unless that one shows the count.
    """
    example = form.numbers[0]
    if example == 0 and form.is_single and "zero" in counts:
        return "zero"
    twin = next((name for name, found in source_forms.items() if example in found.numbers), category)
    if category == "other" or twin not in counts:
        return "other"
    return twin if form.is_single or counts[twin] or (form.is_small and not counts["other"]) else "other"
