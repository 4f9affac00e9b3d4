"""The `Plural-Forms` of a header. Its forms are known by what its expression gives, not by CLDR's names."""

import gettext
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache

from dragoman.formats.plurals import WHOLE_NUMBERS, Form, rules_code, sort_numbers

GETTEXT_DEFAULT = "nplurals=2; plural=(n != 1);"

_HEADER = re.compile(r"\s*nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+);?\s*")
_EVERYDAY = 200


@dataclass(frozen=True)
class PluralRule:
    header: str
    forms: tuple[Form | None, ...]
    """None for a form that no whole number takes, as the fourth of Russian in some files."""

    def index(self, number: float) -> int:
        return next(index for index, form in enumerate(self.forms) if form and number in form.numbers)

    def serves(self, other: "PluralRule") -> bool:
        """Whether it tells apart all everyday numbers that `other` does."""
        pairs = {(self.index(number), other.index(number)) for number in WHOLE_NUMBERS if 0 < number <= _EVERYDAY}
        return len(pairs) == len({own for own, _ in pairs})

    def nearest_forms(self, other: "PluralRule") -> list[int]:
        """For each of its forms, the one of `other` that most of its numbers take."""
        return [other._nearest(form) if form else len(other.forms) - 1 for form in self.forms]

    def _nearest(self, form: Form) -> int:
        votes = Counter(map(self.index, form.numbers))
        # A form for one number may lack the count, so it cannot stand in for several.
        fitting = [index for index, own in enumerate(self.forms) if own and (form.is_single or not own.is_single)]
        return max(fitting, key=lambda index: (votes[index], index))


@lru_cache(maxsize=256)
def parse_rule(header: str) -> PluralRule | None:
    """None for a template's placeholder, or anything else that gettext could not use."""
    if not (found := _HEADER.fullmatch(header)):
        return None
    try:
        numbers = sort_numbers(gettext.c2py(found[2].strip()))
    except (ValueError, ZeroDivisionError, SyntaxError):
        return None
    indexes = range(int(found[1]))
    if not all(index in indexes for index in numbers):
        return None
    return PluralRule(header, tuple(Form(numbers[index]) if index in numbers else None for index in indexes))


@cache
def locale_rule(locale: str) -> PluralRule | None:
    from babel.messages.plurals import PLURALS

    found = PLURALS.get(rules_code(locale) or "")
    return parse_rule(f"nplurals={found[0]}; plural={found[1]};") if found else None
