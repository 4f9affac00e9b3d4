"""The attributes of tags, shortcodes and attribute lists: which hold prose, and which a destination."""

import re
from dataclasses import dataclass

from dragoman.formats.markdown.marks import Syntax, Value
from dragoman.formats.markdown.patterns import regex

PROSE = frozenset(
    {"title", "details", "alt", "label", "description", "summary", "placeholder", "aria-label", "caption"}
)

_PARAMETER = regex(
    r"""(?:(?<![\w:@.-])(?P<name>[\w:@.-]++)\s*+=\s*+)?
        (?P<value>(?<!\\)"(?:[^"\\]|\\.)*+"|(?<!\\)'(?:[^'\\]|\\.)*+'|`[^`]*+`|[^\s"'`={}]++)""",
    re.S | re.X,
)


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    text: str = ""
    value: Value | None = None
    """Where its text stands, unless that is code."""
    modules: tuple[Value, ...] = ()
    """The files that its code requires."""

    @property
    def is_prose(self) -> bool:
        return self.value is not None and self.name.lower() in PROSE

    @property
    def signature(self) -> str:
        """The same in a translation, and whatever the quotes and the wrapping."""
        if self.is_prose or not self.text:
            return self.name
        text = " ".join(self.text.split())
        return f"{self.name}={text}" if self.name else text


def literal(name: str, text: str, start: int, end: int, syntax: Syntax) -> Attribute:
    """The attribute whose value, with its quotes if it has any, is `text[start:end]`."""
    quote = text[start] if text[start] in "\"'`" and end - start > 1 and text[end - 1] == text[start] else ""
    start, end = start + len(quote), end - len(quote)
    return Attribute(name, text[start:end], Value(start, end, syntax, quote))


def parameters(text: str, start: int, end: int, syntax: Syntax) -> list[Attribute]:
    """Named and positional parameters. Only a quoted value can be prose: a bare one may be a variable."""
    return [
        literal(match["name"] or "", text, *match.span("value"), syntax)
        if match["value"][0] in "\"'`"
        else Attribute(match["name"] or "", match["value"])
        for match in _PARAMETER.finditer(text, start, end)
    ]


def prose_of(attributes: list[Attribute]) -> tuple[Value, ...]:
    values = tuple(attribute.value for attribute in attributes if attribute.value and attribute.is_prose)
    return () if values and forbid_translation(attributes) else values


def signature_of(attributes: list[Attribute]) -> str:
    return " ".join(attribute.signature for attribute in attributes)


def forbid_translation(attributes: list[Attribute]) -> bool:
    return any(
        (attribute.name.lower() == "translate" and attribute.text.lower() == "no")
        or (attribute.name in ("class", "className") and "notranslate" in attribute.text.split())
        or (not attribute.name and attribute.text == ".notranslate")
        for attribute in attributes
    )
