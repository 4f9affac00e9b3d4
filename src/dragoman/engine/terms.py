"""Glossary and `preserve` terms: finding them in a unit, and holding its translation to them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from dragoman.config.model import Settings
from dragoman.engine.digests import digest
from dragoman.formats.model import Rejected
from dragoman.formats.variables import protected_spans

# Scripts from the first CJK block on are written without spaces, so their letters end a word as a space would.
_LETTER = r"[^\W\u2e80-\U0003ffff]"


class BrokenTerm(Rejected):
    pass


class Terms:
    def __init__(self, settings: Settings) -> None:
        self._glossary = {term.lower(): (term, wanted) for term, wanted in settings.glossary.items()}
        self._glossary_pattern = _any_of(self._glossary, re.IGNORECASE)
        self._preserve_pattern = _any_of(settings.preserve, re.NOFLAG)

    def preserved(self, text: str) -> list[str]:
        return sorted(_find(self._preserve_pattern, text))

    def glossary(self, text: str) -> dict[str, str]:
        """A term inside a preserved name, as "server" is in "SQL Server", does not count."""
        if self._glossary_pattern and self._preserve_pattern:
            text = self._preserve_pattern.sub(" ", text)
        found = {word.lower() for word in _find(self._glossary_pattern, text)}
        return dict(self._glossary[word] for word in sorted(found) if word in self._glossary)

    def digest(self, texts: Iterable[str]) -> str:
        """Changes when the rules for these texts do. Empty if they hold no term."""
        if not (self._glossary_pattern or self._preserve_pattern):
            return ""
        text = "\n".join(texts)
        rules = [*self.preserved(text), *(f"{term}={wanted}" for term, wanted in self.glossary(text).items())]
        return digest(*rules, length=8) if rules else ""

    def check(self, source: str, translation: str) -> None:
        for word in self.preserved(source):
            if word not in translation:
                raise BrokenTerm(f'"{word}" must stay as it is.')
        for term, wanted in self.glossary(source).items():
            if not all(_stem(word) in translation.casefold() for word in wanted.casefold().split()):
                raise BrokenTerm(f'"{term}" must be translated as "{wanted}".')


@lru_cache(maxsize=256)
def terms_of(settings: Settings) -> Terms:
    return Terms(settings)


def _any_of(words: Iterable[str], flags: re.RegexFlag) -> re.Pattern[str] | None:
    choices = "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True)))
    starts, ends = f"(?:(?<!{_LETTER})|(?!{_LETTER}))", f"(?:(?!{_LETTER})|(?<!{_LETTER}))"
    return re.compile(f"{starts}(?:{choices}){ends}", flags) if choices else None


def _find(pattern: re.Pattern[str] | None, text: str) -> set[str]:
    """The words that occur as prose, not as part of a variable or an address."""
    if not pattern or not (matches := list(pattern.finditer(text))):
        return set()
    protected = {place for start, end in protected_spans(text) for place in range(start, end)}
    return {match[0] for match in matches if match.start() not in protected}


def _stem(word: str) -> str:
    """Most languages inflect a word's end, so the last letters of a longer one are free."""
    if word[-1] >= "\u2e80":
        return word
    return word[: -2 if len(word) >= 7 else -1] if len(word) >= 5 else word
