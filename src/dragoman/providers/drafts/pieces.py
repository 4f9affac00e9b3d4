"""A unit as a draft model sees it: prose to translate, between pieces that it must not touch."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from dragoman.formats.variables import protected_spans
from dragoman.providers.model import Reply, Usage

_EMOJI_CODE = r"(?<!\w):[a-z0-9_+-]++:"


class Role(Enum):
    PROSE = auto()
    SYNTAX = auto()
    """A tag, a variable, an entity or an address."""
    FIXED = auto()
    """Words that stand in the translation as they are here."""


class Piece(NamedTuple):
    text: str
    role: Role


class Cutter:
    def __init__(self, terms: Mapping[str, str]) -> None:
        ordered = sorted(filter(None, terms), key=len, reverse=True)
        self._translations = [terms[term] for term in ordered]
        patterns = (_term_pattern(term, terms[term]) for term in ordered)
        self._fixed = re.compile("|".join((*patterns, _EMOJI_CODE)))

    def cut(self, unit: str) -> list[Piece]:
        """A term comes out as its translation."""
        pieces: list[Piece] = []
        position = 0
        for start, end in protected_spans(unit):
            pieces += [*self._cut_prose(unit[position:start]), Piece(unit[start:end], Role.SYNTAX)]
            position = end
        return [piece for piece in (*pieces, *self._cut_prose(unit[position:])) if piece.text]

    def _cut_prose(self, text: str) -> Iterator[Piece]:
        position = 0
        for found in self._fixed.finditer(text):
            yield Piece(text[position : found.start()], Role.PROSE)
            yield Piece((found.lastindex and self._translations[found.lastindex - 1]) or found[0], Role.FIXED)
            position = found.end()
        yield Piece(text[position:], Role.PROSE)


def _term_pattern(term: str, translation: str) -> str:
    """A name that is preserved counts only in its own case: "Go" is not "go"."""
    words = r"\s+".join(map(re.escape, term.split(" ")))
    return rf"(?<![A-Za-z0-9])((?{'' if term == translation else 'i'}:{words}))(?![A-Za-z0-9])"


def with_outer_spaces(source: str, translation: str) -> str:
    return source.replace(source.strip(), translation, 1)


def as_reply(translations: Sequence[str]) -> Reply:
    return Reply(json.dumps({"translations": translations}, ensure_ascii=False), Usage(requests=1))
