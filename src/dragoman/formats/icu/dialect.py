"""Which of a catalog's strings are ICU, and how its program reads apostrophes."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from dragoman.formats.icu.syntax import IcuError, Quoting, has_choice, parse_icu, quoted_tag_names, tag_names
from dragoman.formats.phrases import is_prose
from dragoman.formats.source import malformed

if TYPE_CHECKING:
    from dragoman.formats.icu.message import IcuMessage

_ARGUMENT = re.compile(r"\{\s*\w+\s*[,}]")
_OTHER_BRACES = re.compile(r"[{%]\{")
# vue-i18n and Python have arguments in single braces too, but an apostrophe before one is text there.
_NOT_ICU = re.compile(r"[{%]\{|(?<!')'\{\w+\}|\{'|@[.:]\w|\} \| | \| \{|\{\}|\{\w*[:!]")
_FLUTTER_ESCAPE = re.compile(r"\w''\w|'[{}]'")


class Dialect(NamedTuple):
    source_language: str
    quoting: Quoting
    is_icu: bool
    """Whether all strings are ICU. One that has a plural or a select always is."""
    is_arb: bool = False
    is_guess: bool = False
    """Only `{name}` speaks for ICU, so a person's `l'{name}` may well be right."""

    def message(self, text: str, name: str, context: str, line: int) -> "IcuMessage | None":
        """None if the string is not ICU."""
        is_sure = has_choice(text)
        if not is_sure and not (self.is_icu and is_prose(text) and not _OTHER_BRACES.search(text)):
            return None
        try:
            parts = parse_icu(text.strip(), self.quoting)
        except IcuError as error:
            if is_sure:
                raise malformed(f"The message {name[:60]!r} is not valid ICU: {error}.", line) from None
            return None
        if "'<" in text and self.quoting is Quoting.NEEDED and (both := tag_names(text) & quoted_tag_names(text)):
            cause = f"The message {name[:60]!r} has <{min(both)}> both as a tag and as quoted text."
            raise malformed(cause, line, "A model cannot tell them apart, so pass the quoted text in as an argument.")
        from dragoman.formats.icu.message import IcuMessage

        return IcuMessage(text, parts, self, context, line)


def detect_dialect(
    texts: Iterable[str], source_language: str, *, is_arb: bool = False, braces_mean_icu: bool = False
) -> Dialect:
    """No file says whether it holds ICU, so its messages must."""
    texts = list(texts)
    if is_arb:
        quoting = Quoting.ALWAYS if any(map(_FLUTTER_ESCAPE.search, texts)) else Quoting.NONE
        return Dialect(source_language, quoting, is_icu=True, is_arb=True)
    braced = [text for text in texts if "{" in text]
    simple = [text for text in braced if not has_choice(text)]
    if len(simple) < len(braced):
        return Dialect(source_language, Quoting.NEEDED, is_icu=not any(map(_OTHER_BRACES.search, simple)))
    is_icu = braces_mean_icu and any(map(_ARGUMENT.search, simple)) and not any(map(_NOT_ICU.search, texts))
    return Dialect(source_language, Quoting.NEEDED, is_icu, is_guess=True)
