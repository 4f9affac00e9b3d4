"""A message whose plural forms stand side by side, as gettext, i18next and Rails have them."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

from dragoman.formats.phrases import Phrase, find_problem, is_prose, make_note, make_phrase
from dragoman.formats.plurals import Form, choose_source
from dragoman.formats.variables import Family, Syntax, Variable, split_variables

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
        found = {category: _variables(text, syntax) for category, text in texts.items()}
        self._variables = {category: Counter(variables) for category, variables in found.items()}
        count = _find_count(texts["other"], self._variables["other"], self._variables.get("one"))
        self._shows_count = {category: any(it in own for it in count) for category, own in self._variables.items()}
        needed = _needed_by_place(found["other"])
        self._optional = tuple(it for it in count if can_omit(it) and it not in needed)
        self.has_prose = any(map(is_prose, texts.values()))

    def phrase(self, category: str, form: Form, context: str, line: int) -> Phrase:
        """The unit for one of the target's forms."""
        source = choose_source(category, form, self._source_forms, self._shows_count)
        return self._phrase(source, self._optional if form.is_single else (), make_note(context, form.describe()), line)

    def singular_fits_plural(self) -> bool:
        """Whether the singular passes as a form of the plural, which is how `msgfmt` judges it."""
        return find_problem(self._phrase("other", self._optional), self._texts["one"]) is None

    def problem(self, category: str, form: Form, translation: str) -> str | None:
        """Why a person's form would not work. Up to one it may leave out the count, as French translators do."""
        if find_problem(self.phrase(category, form, "", 0), translation) is None:
            return None
        plural = self._phrase("other", self._optional if form.is_single or form.is_small else ())
        others = (it for own in self._variables.values() for it in own if it not in self._variables["other"])
        return find_problem(replace(plural, may_add=tuple(it for it in others if not it.is_unnumbered)), translation)

    def _phrase(self, source: str, optional: tuple[Variable, ...], note: str = "", line: int = 0) -> Phrase:
        own, plural = self._variables[source], self._variables["other"]
        lacking = {it for it in optional if own[it] < (plural[it] if it.is_unnumbered else 1)}
        may_omit, may_add = (
            tuple(it for it in optional if it not in lacking),
            tuple(it for it in optional if it in lacking),
        )
        return make_phrase(self._texts[source], note, line, self._syntax, may_omit=may_omit, may_add=may_add)


def _variables(text: str, syntax: Syntax) -> list[Variable]:
    found, _ = split_variables(text, make_phrase(text, "", 0, syntax).syntax)
    return [variable for variable in found if variable.family is not Family.PERCENT]


def _needed_by_place(variables: list[Variable]) -> set[Variable]:
    """printf cannot skip an argument, so of the variables that have no name only the last can go."""
    numbered = (it for it in variables if it.family is Family.PRINTF and it.name.isdecimal())
    by_place = [it for it in variables if it.is_unnumbered] or sorted(numbered, key=lambda it: it.name.zfill(9))
    return set(by_place) - set(by_place[-1:])


def _find_count(text: str, plural: Counter[Variable], singular: Counter[Variable] | None) -> list[Variable]:
    """The variables that show the number. Nothing marks them, so the surest sign decides."""
    if named := [it for it in plural if it.name == "count"] or [it for it in plural if _COUNT_NAME.fullmatch(it.name)]:
        return named
    if singular is not None and (unshared := plural - singular):
        return list(unshared)
    variables = list(plural.elements())
    if len(numeric := [it for it in variables if it.family is Family.PRINTF and it.text[-1] in "diu"]) == 1:
        return numeric
    return variables if len(variables) == 1 and re.search(re.escape(variables[0].text) + r"\s\w", text) else []
