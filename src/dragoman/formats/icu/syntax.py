"""Reading and writing ICU messages."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum

from dragoman.formats.model import MAX_NESTING
from dragoman.formats.plurals import CATEGORIES


class Quoting(Enum):
    NEEDED = "needed"
    """ICU's own rule: an apostrophe quotes only before a character of the syntax."""
    ALWAYS = "always"
    """Flutter with `use-escaping`: every apostrophe quotes."""
    NONE = "none"
    """Flutter's default: an apostrophe is text, and nothing can be quoted."""


@dataclass(frozen=True, slots=True)
class Argument:
    """`{name}`, `{name, number}`, or the `#` of the plural on `name`."""

    name: str
    raw: str


@dataclass(frozen=True, slots=True, eq=False)
class Choice:
    name: str
    kind: str
    """`plural`, `selectordinal` or `select`."""
    offset: int
    branches: dict[str, "Parts"]

    @property
    def is_plural(self) -> bool:
        return self.kind != "select"


Parts = tuple[str | Argument | Choice, ...]

_CHOICE = re.compile(r"\{\s*+([^\s{},]++)\s*+,\s*+(plural|selectordinal|select)\s*+(?:,|(?=\}))")
_OFFSET = re.compile(r"\s*+offset\s*+:\s*+(\d{1,9})")
_LABEL = re.compile(r"\s*+([^\s{}]++)\s*+\{")
_CLOSE = re.compile(r"\s*+\}")
_EXACT = re.compile(r"=-?\d{1,15}(?:\.\d+)?")
_ARGUMENT = re.compile(r"\{\s*+([\w.$-]++)\s*+(?:,(?:[^{}]|\{[^{}]*+\})*+)?\}")
_SYNTAX = re.compile(r"[{}#<']")
_TEXT = re.compile(r"[^{}#']++|.")
_MARKUP = "\ud800"
"""Stands in for the `<` of a tag while the text around it is quoted. No text holds half a character."""
_TAG = re.compile(r"</?(\w+)")
_QUOTED_SYNTAX = re.compile(r"''|'[{}<](?:[^']|'')*+'?")
_QUOTED = re.compile(r"'((?:[^']|'')*+)(?:'|\Z)")


class IcuError(Exception):
    """A message is not valid ICU. Its text is a clause that says why."""


def has_choice(text: str) -> bool:
    """Whether there is a plural or a select. i18next's `{{n, plural}}` is none."""
    return "{" in text and any(not text.endswith("{", 0, found.start()) for found in _CHOICE.finditer(text))


def parse_icu(message: str, quoting: Quoting) -> Parts:
    if not _SYNTAX.search(message):
        return (message,) if message else ()
    return _Parser(message, quoting).parts(None, 0)


class _Parser:
    def __init__(self, message: str, quoting: Quoting) -> None:
        self._message = message
        self._quoting = quoting
        self._position = 0

    def parts(self, plural: str | None, depth: int) -> Parts:
        """Up to the end of the message, or past the brace that closes the branch."""
        if depth > MAX_NESTING:
            raise IcuError(f"it nests deeper than {MAX_NESTING} levels")
        parts: list[str | Argument | Choice] = []
        while self._position < len(self._message):
            character = self._message[self._position]
            if character == "{":
                parts.append(self._argument(depth))
            elif character == "'" and (quoted := self._quoted(plural)) is not None:
                parts.append(quoted)
            elif found := self._take(_TEXT):
                if character == "}" and depth:
                    return joined(parts)
                parts.append(Argument(plural, "#") if character == "#" and plural else found[0])
        if depth:
            raise IcuError("a { is never closed")
        return joined(parts)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._message, self._position):
            self._position = found.end()
        return found

    def _quoted(self, plural: str | None) -> str | None:
        following = self._message[self._position + 1 : self._position + 2]
        if self._quoting is Quoting.NONE:
            return None
        if following == "'":
            self._position += 2
            return "'"
        if self._quoting is Quoting.ALWAYS or following in ("{", "}", "<") or (following == "#" and plural):
            found = self._take(_QUOTED)
            return found[1].replace("''", "'") if found else None
        return None

    def _argument(self, depth: int) -> Argument | Choice:
        if head := self._take(_CHOICE):
            return self._choice(head[1], head[2], depth)
        if found := self._take(_ARGUMENT):
            return Argument(found[1], found[0])
        raise IcuError(f"{self._message[self._position : self._position + 20]!r} does not start an argument")

    def _choice(self, name: str, kind: str, depth: int) -> Choice:
        offset = self._take(_OFFSET)
        choice = Choice(name, kind, int(offset[1]) if offset else 0, {})
        while found := self._take(_LABEL):
            label = found[1]
            if label in choice.branches:
                raise IcuError(f"the branch {label} of {name} stands twice")
            if choice.is_plural and label not in CATEGORIES and not _EXACT.fullmatch(label):
                raise IcuError(f"{label} is not a plural category")
            choice.branches[label] = self.parts(name if choice.is_plural else None, depth + 1)
        if not self._take(_CLOSE):
            raise IcuError(f"the {kind} on {name} lacks a brace")
        if "other" not in choice.branches:
            raise IcuError(f"the {kind} on {name} has no branch other")
        return choice


def walk(parts: Parts) -> Iterator[Argument | Choice]:
    for part in parts:
        if not isinstance(part, str):
            yield part
        if isinstance(part, Choice):
            for branch in part.branches.values():
                yield from walk(branch)


def joined(parts: Iterable[str | Argument | Choice]) -> Parts:
    """The parts with neighbouring texts made one."""
    result: list[str | Argument | Choice] = []
    texts: list[str] = []
    for part in parts:
        if isinstance(part, str):
            texts.append(part)
        else:
            result += ("".join(texts), part)
            texts.clear()
    return tuple(part for part in (*result, "".join(texts)) if part)


def escape(text: str, quoting: Quoting, *, in_plural: bool, tags: frozenset[str] = frozenset()) -> str:
    """`text` as ICU, wherever it stands. A `<` stays markup only if it starts one of `tags`."""
    if quoting is Quoting.NONE or not _SYNTAX.search(text):
        return text

    def quote(found: re.Match[str]) -> str:
        doubled = found[0].replace("'", "''")
        return f"'{doubled}'" if found["syntax"] else doubled

    sign = f"(?:[{{}}{'#' if in_plural else ''}]|<(?=[A-Za-z/]))"
    apostrophes = "'" if quoting is Quoting.ALWAYS else rf"'{{2,}}|'(?=[{{}}#<>|{_MARKUP}]|\Z)"
    masked = _TAG.sub(lambda tag: _MARKUP + tag[0][1:] if tag[1] in tags else tag[0], text)
    return re.sub(f"(?P<syntax>{sign}(?:{sign}|')*+)|{apostrophes}", quote, masked).replace(_MARKUP, "<")


def tag_names(message: str) -> frozenset[str]:
    """The rich-text tags of a message that are not quoted."""
    return frozenset(_TAG.findall(_QUOTED_SYNTAX.sub("", message)))


def quoted_tag_names(message: str) -> frozenset[str]:
    return frozenset(name for quoted in _QUOTED_SYNTAX.findall(message) for name in _TAG.findall(quoted))


def write_choice(choice: Choice, branches: Iterable[tuple[str, str]]) -> str:
    offset = f"offset:{choice.offset} " if choice.offset else ""
    body = " ".join(f"{label} {{{text}}}" for label, text in branches)
    return f"{{{choice.name}, {choice.kind}, {offset}{body}}}"
