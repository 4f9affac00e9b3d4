"""A source message in ICU: its units in each locale, and the checks of a person's translation."""

from collections.abc import Sequence

from dragoman.formats.html import check_persons_html
from dragoman.formats.icu.dialect import Dialect
from dragoman.formats.icu.sentences import IcuPlan
from dragoman.formats.icu.syntax import Argument, IcuError, Parts, parse_icu, tag_names, walk
from dragoman.formats.model import Rejected
from dragoman.formats.phrases import Phrase, find_problem, make_phrase, outer_space
from dragoman.formats.variables import Syntax


class IcuMessage:
    def __init__(self, source: str, parts: Parts, dialect: Dialect, context: str, line: int) -> None:
        """`parts` are those of `source` without its outer white space."""
        self._source = source
        self._parts = parts
        self._dialect = dialect
        self._context = context
        self._line = line
        self._plans: dict[str, IcuPlan] = {}

    def units(self, locale: str) -> Sequence[Phrase]:
        return self._plan(locale).units

    def write(self, locale: str, translations: Sequence[str]) -> str:
        plan = self._plan(locale)
        if plan.is_unchanged_by(translations):
            return self._source
        before, after = outer_space(self._source)
        return before + plan.write(translations, tag_names(self._source)) + after

    def problem(self, translation: str) -> str | None:
        """Why a person's translation would not work. They may choose their own branches and formats."""
        problem = self._problem_as_icu(translation)
        if problem and self._dialect.is_guess:
            return find_problem(make_phrase(self._source, "", 0, Syntax(braces=True)), translation)
        return problem

    def _problem_as_icu(self, translation: str) -> str | None:
        try:
            parts = parse_icu(translation, self._dialect.quoting)
            check_persons_html(self._source, translation)
        except IcuError as error:
            return f"The translation is not a valid ICU message: {error}."
        except Rejected as reason:
            return str(reason)
        before, after = list(walk(self._parts)), {part.name for part in walk(parts)}
        if lost := {part.name for part in before if isinstance(part, Argument)} - after:
            return f"The translation must keep {{{min(lost)}}}."
        if invented := after - {part.name for part in before}:
            return f"The translation has {{{min(invented)}}}, which its source does not."
        return None

    def _plan(self, locale: str) -> IcuPlan:
        if locale not in self._plans:
            self._plans[locale] = IcuPlan(self._parts, self._dialect, locale, self._context, self._line)
        return self._plans[locale]
