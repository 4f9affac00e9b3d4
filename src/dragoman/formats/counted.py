"""A message whose plural forms stand side by side, as gettext, i18next and Rails have them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from dragoman.formats.phrases import Phrase, find_problem, make_note, make_phrase
from dragoman.formats.plurals import Form, choose_source
from dragoman.formats.variables import Family, Syntax, Variable, has_prose, split_variables

_COUNT_NAME = re.compile(r"n|num|number|counter|\w*count", re.IGNORECASE)


class CountedText:
    def __init__(
        self,
        texts: Mapping[str, str],
        source_forms: Mapping[str, Form],
        syntax: Syntax,
        can_omit: Callable[[Variable], bool] = lambda variable: True,
    ) -> None:
        """`texts` are the source's, by category. `can_omit` tells whether the program copes without a variable."""
        self._texts = texts
        self._source_forms = source_forms
        self._syntax = syntax
        self._variables = {category: _variables(text, syntax) for category, text in texts.items()}
        self._count = _find_count(texts["other"], self._variables["other"], self._variables.get("one"))
        self._optional = tuple(it for it in self._count if can_omit(it) and self._leaves_no_gap(it))
        self.has_prose = any(map(has_prose, texts.values()))

    def phrase(self, category: str, form: Form, context: str, line: int) -> Phrase:
        """The unit for one of the target's forms."""
        counts = {name: any(it in found for it in self._count) for name, found in self._variables.items()}
        source = choose_source(category, form, self._source_forms, counts)
        return self._phrase(source, self._optional if form.is_single else (), make_note(context, form.describe()), line)

    def singular_fits_plural(self) -> bool:
        """Whether the singular passes as a form of the plural, which is how `msgfmt` judges it."""
        return find_problem(self._phrase("other", self._optional, "", 0), self._texts["one"]) is None

    def problem(self, category: str, form: Form, translation: str) -> str | None:
        """Why a person's form would not work. Up to one it may leave out the count, as French translators do."""
        phrase = self.phrase(category, form, "", 0)
        if (problem := find_problem(phrase, translation)) is None:
            return None
        optional = self._optional if form.is_single or form.is_small else ()
        known = tuple(it for found in self._variables.values() for it in found if not it.is_unnumbered)
        plural = self._phrase("other", optional, "", 0)
        unshared = tuple(it for it in known if it not in self._variables["other"])
        return problem and find_problem(replace(plural, may_add=unshared), translation)

    def _phrase(self, source: str, optional: tuple[Variable, ...], note: str, line: int) -> Phrase:
        own, plural = self._variables[source], self._variables["other"]
        may_add = tuple(
            it for it in optional if own.count(it) < plural.count(it) and (it.is_unnumbered or it not in own)
        )
        may_omit = tuple(it for it in optional if it not in may_add)
        return make_phrase(self._texts[source], note, line, self._syntax, may_omit=may_omit, may_add=may_add)

    def _leaves_no_gap(self, count: Variable) -> bool:
        """printf cannot skip an argument, so of its unnamed variables only the last can go."""
        plural = self._variables["other"]
        if count.is_unnumbered:
            return [it for it in plural if it.is_unnumbered][-1] == count
        if count.family is Family.PRINTF and count.name.isdecimal():
            return all(int(it.name) <= int(count.name) for it in plural if it.name.isdecimal())
        return True


def _variables(text: str, syntax: Syntax) -> list[Variable]:
    found, _ = split_variables(text, make_phrase(text, "", 0, syntax).syntax)
    return [variable for variable in found if variable.family is not Family.PERCENT]


def _find_count(text: str, plural: list[Variable], singular: list[Variable] | None) -> list[Variable]:
    """The variables that show the number. Nothing marks them, so the surest sign decides."""
    numeric = [it for it in plural if it.family is Family.PRINTF and it.text[-1] in "diu"]
    if named := [it for it in plural if it.name == "count"] or [it for it in plural if _COUNT_NAME.fullmatch(it.name)]:
        return named
    if singular is not None and (unshared := [it for it in plural if singular.count(it) < plural.count(it)]):
        return list(dict.fromkeys(unshared))
    if len(numeric) == 1:
        return numeric
    return plural if len(plural) == 1 and re.search(re.escape(plural[0].text) + r"\s\w", text) else []
