"""From the way that a file spells its text to the characters that it means."""

import html
import re
from html.entities import html5

from dragoman.formats.markdown.marks import Syntax
from dragoman.formats.markdown.patterns import regex

ENTITY = r"&(?:\#[0-9]{1,7}|\#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"

_ENTITY = regex(ENTITY)
SPELLINGS = {
    "markdown": regex(rf"\\[!-/:-@\[-`{{-~]|{ENTITY}"),
    "html": _ENTITY,
    "attribute": _ENTITY,
    "parameter": regex(r"""\\["']"""),
    "script": regex(r"""\\[\\"'`{]"""),
}
_HAN_OR_KANA = "[\u3000-\u30ff\u3400-\u9fff\uff00-\uff9f]"
_WRAP_WITHOUT_SPACE = regex(rf"(?<={_HAN_OR_KANA})\r?\n[ \t]*+(?={_HAN_OR_KANA})")
_BEYOND_SYMBOLS = re.compile(rb"[\xe3-\xf4]")  # In UTF-8. A class of characters this wide is slow to compile.
_SPACES = regex(r"[ \t\n\r\f\v]+")


def decoded(source: str, syntax: Syntax) -> str:
    return SPELLINGS[syntax].sub(character_of, source) if "&" in source or "\\" in source else source


def character_of(spelling: re.Match[str]) -> str:
    source = spelling[0]
    if source[0] == "\\":
        return source[1]
    return (html.unescape(source) or source) if source[1] == "#" else html5.get(source[1:], source)


def single_spaced(text: str) -> str:
    """On one line, with no outer space. No-break and ideographic spaces are text."""
    text = text.replace("\n", " ")
    if "  " in text or not text.isprintable():
        text = _SPACES.sub(" ", text)
    return text.strip(" ")


def unwrapped(text: str) -> str:
    """Chinese and Japanese wrap between any two characters, so a line end there is no space."""
    if "\n" in text and not text.isascii() and _BEYOND_SYMBOLS.search(text.encode()):
        text = _WRAP_WITHOUT_SPACE.sub("", text)
    return single_spaced(text)
