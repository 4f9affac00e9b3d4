"""An ICU message as whole sentences, one for each case that a locale tells apart.

`You have {n, plural, one {# file} other {# files}}.` travels as `You have # file.` and `You have # files.`,
and is written back as `{n, plural, one {…} other {…}}`, so that all of the sentence can agree with the number.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from math import prod
from typing import TypeGuard

from dragoman.formats.icu.dialect import Dialect
from dragoman.formats.icu.syntax import Argument, Choice, Parts, Quoting, escape, joined, walk, write_choice
from dragoman.formats.phrases import Phrase, is_prose, make_note, make_phrase
from dragoman.formats.plurals import Form, choose_source, known_forms, plural_forms
from dragoman.formats.source import malformed
from dragoman.formats.variables import Family, Syntax, Variable, split_variables

MAX_COMBINATIONS = 36
"""Choices that stand side by side multiply. Past this, each is translated apart and stands in as a variable."""
MAX_SENTENCES = 1000


@dataclass(frozen=True, slots=True)
class _Case:
    """A branch of the translation, and the source's branch that it comes from."""

    choice: Choice
    label: str
    source: str
    form: Form | None = None

    def describe(self, named: bool) -> str:
        if not self.form:
            return f"{self.choice.name} = {self.label}"
        if self.label.startswith("="):
            return self.form.describe(self.choice.name if named or self.choice.offset else "")
        if self.choice.offset:
            return self.form.describe(f"# ({self.choice.name} less {self.choice.offset})")
        return self.form.describe(self.choice.name if named else "", _exact_numbers(self.choice))


@dataclass(frozen=True, slots=True)
class _Fork:
    choice: Choice
    branches: list[tuple[str, "_Fork | _Sentence"]]


@dataclass(frozen=True, slots=True)
class _Sentence:
    phrase: Phrase
    index: int | None
    """Among the units, or None if it holds no prose."""
    variables: Mapping[str, Argument | _Fork]
    in_plural: bool


class IcuPlan:
    """The units of one message in one locale, and the syntax to write around their translations."""

    def __init__(self, parts: Parts, dialect: Dialect, locale: str, context: str, line: int) -> None:
        self.units: list[Phrase] = []
        self._dialect = dialect
        self._locale = locale
        self._context = context
        self._line = line
        self._sentences = 0
        self._keeps_branches = True
        self._is_compound = sum(isinstance(part, Choice) for part in walk(parts)) > 1
        self._root = self._plan(parts, (), "")

    def is_unchanged_by(self, translations: Sequence[str]) -> bool:
        return self._keeps_branches and [unit.text for unit in self.units] == list(translations)

    def write(self, translations: Sequence[str], tags: frozenset[str]) -> str:
        """A `<` stays markup only if it starts one of `tags`."""
        return self._write(self._root, translations, tags)

    def _write(self, node: _Fork | _Sentence, translations: Sequence[str], tags: frozenset[str]) -> str:
        if isinstance(node, _Fork):
            return write_choice(
                node.choice, ((label, self._write(it, translations, tags)) for label, it in node.branches)
            )
        text = node.phrase.restore(node.phrase.text if node.index is None else translations[node.index])
        pieces = re.split(f"({'|'.join(map(re.escape, node.variables))})", text) if node.variables else [text]
        for position, piece in enumerate(pieces):
            if position % 2 == 0:
                pieces[position] = escape(piece, self._dialect.quoting, in_plural=node.in_plural, tags=tags)
            elif isinstance(variable := node.variables[piece], _Fork):
                pieces[position] = self._write(variable, translations, tags)
            else:
                pieces[position] = variable.raw
        return "".join(pieces)

    def _plan(self, parts: Parts, cases: tuple[_Case, ...], within: str) -> _Fork | _Sentence:
        parts = _settle(parts, cases[-1]) if cases else parts
        choices = [part for part in parts if isinstance(part, Choice)]
        if not choices or not self._can_spread(parts, choices, cases):
            return self._sentence(parts, cases, within)
        # Inside another choice, `#` would be that choice's number.
        parts = tuple(Argument(it.name, f"{{{it.name}, number}}") if _is_pound(it) else it for it in parts)
        position = parts.index(choices[0])
        return self._fork(choices[0], parts[:position], parts[position + 1 :], cases, within)

    def _can_spread(self, parts: Parts, choices: list[Choice], cases: tuple[_Case, ...]) -> bool:
        if any(map(_is_pound, parts)) and (cases[-1].choice.offset or self._dialect.is_arb):
            return False
        return len(choices) == 1 or self._combinations(parts) <= MAX_COMBINATIONS

    def _combinations(self, parts: Parts) -> int:
        def size(choice: Choice) -> int:
            sizes = {label: self._combinations(branch) for label, branch in choice.branches.items()}
            return min(sum(sizes[case.source] for case in self._cases(choice)), MAX_COMBINATIONS + 1)

        return prod(size(part) for part in parts if isinstance(part, Choice))

    def _fork(self, choice: Choice, before: Parts, after: Parts, cases: tuple[_Case, ...], within: str) -> _Fork:
        own = self._cases(choice)
        self._keeps_branches &= {(case.label, case.source) for case in own} == {(it, it) for it in choice.branches}
        return _Fork(
            choice,
            [
                (case.label, self._plan(joined(before + choice.branches[case.source] + after), (*cases, case), within))
                for case in own
            ],
        )

    def _cases(self, choice: Choice) -> list[_Case]:
        if not choice.is_plural:
            return [_Case(choice, label, label) for label in choice.branches]
        ordinal, exact = choice.kind == "selectordinal", _exact_numbers(choice)
        cases = [_Case(choice, label, label, Form((number,), ordinal)) for number, label in exact.items()]
        counts = {label: bool(_counts(choice, label)) for label in choice.branches}
        source_forms = known_forms(self._dialect.source_language, ordinal=ordinal)
        for category, form in plural_forms(self._locale, ordinal=ordinal).items():
            twin = exact.get(form.numbers[0]) if form.is_single and not choice.offset else None
            if not twin or category in choice.branches:
                cases.append(_Case(choice, category, choose_source(category, form, source_forms, counts), form))
            elif not self._dialect.is_arb:  # Flutter takes `=1` and `one` for one branch, and warns of the second.
                cases.append(_Case(choice, category, twin, form))
        return cases

    def _sentence(self, parts: Parts, cases: tuple[_Case, ...], within: str) -> _Sentence:
        self._sentences += 1
        if self._sentences > MAX_SENTENCES:
            cause = f"An ICU message needs more than {MAX_SENTENCES} branches in {self._locale}."
            raise malformed(cause, self._line, "Split it into several messages.")
        optional = _optional_counts(cases)
        names = _wire_names((*parts, *optional))
        text = "".join(part if isinstance(part, str) else names[part] for part in parts)
        extra, forbidden = r"\#" if "#" in names.values() else "", "{}" if self._dialect.quoting is Quoting.NONE else ""
        free = tuple(Variable(names[it], Family.EXTRA if names[it] == "#" else Family.BRACE) for it in optional)
        note = make_note(self._context, within, *(case.describe(self._is_compound) for case in cases))
        phrase = make_phrase(
            text, note, self._line, Syntax(braces=True, extra=extra, forbidden=forbidden), may_omit=free
        )
        index = len(self.units) if is_prose(text) else None
        if index is not None:
            self.units.append(phrase)
        variables = {
            name: self._fork(part, (), (), cases, f'{name} in "{phrase.text[:200]}"')
            if isinstance(part, Choice)
            else part
            for part, name in names.items()
        }
        return _Sentence(phrase, index, variables, in_plural=bool(cases) and cases[-1].choice.is_plural)


def _is_pound(part: object) -> TypeGuard[Argument]:
    return isinstance(part, Argument) and part.raw == "#"


def _exact_numbers(choice: Choice) -> dict[float, str]:
    labels = (label for label in choice.branches if label.startswith("="))
    return {float(label[1:]) if "." in label else int(label[1:]): label for label in labels}


def _counts(choice: Choice, label: str) -> list[Argument]:
    return [part for part in choice.branches[label] if isinstance(part, Argument) and part.name == choice.name]


def _optional_counts(cases: tuple[_Case, ...]) -> list[Argument]:
    return [
        argument
        for case in cases
        if case.form and case.form.is_single
        for argument in (*_counts(case.choice, case.source), *_counts(case.choice, "other"))
        if case is cases[-1] or not _is_pound(argument)
    ]


def _settle(parts: Parts, case: _Case) -> Parts:
    """Replace each repeat of the enclosing choice by the branch that was taken."""

    def shape(choice: Choice) -> object:
        return choice.name, choice.kind, choice.offset, set(choice.branches)

    return joined(
        inner
        for part in parts
        for inner in (
            part.branches[case.source] if isinstance(part, Choice) and shape(part) == shape(case.choice) else (part,)
        )
    )


def _wire_names(parts: Parts) -> dict[Argument | Choice, str]:
    """How each variable travels: as it is written, unless the text around it holds the same characters."""
    text = "\0".join(part for part in parts if isinstance(part, str))
    names: dict[Argument | Choice, str] = {}
    taken = {part.raw for part in parts if isinstance(part, Argument)}
    for part in parts:
        if isinstance(part, str) or part in names:
            continue
        if isinstance(part, Argument) and part.raw not in text and (_is_pound(part) or _is_variable(part.raw)):
            names[part] = part.raw
            continue
        stem = re.sub(r"\W", "_", part.name)
        candidates = (f"{{{stem}_{number}}}" for number in count(len(names) + 1))
        names[part] = next(name for name in candidates if name not in taken and name not in text)
        taken.add(names[part])
    return names


def _is_variable(raw: str) -> bool:
    return split_variables(raw, Syntax(braces=True))[0] == [Variable(raw, Family.BRACE)]
