"""Where the strings of a TOML document stand. `tomllib` checks the document and decodes them, but knows no spans."""

import json
import re
import tomllib
from collections.abc import Iterator

from dragoman.formats.model import MAX_NESTING
from dragoman.formats.source import malformed, too_deep

_LINE_STRING = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_KEY_PART = rf"[\w-]++|{_LINE_STRING}"
_KEY = rf"(?:{_KEY_PART})(?:[ \t]*+\.[ \t]*+(?:{_KEY_PART}))*+"
_TOKEN = re.compile(
    rf"""\#[^\n]*+ | (?P<block>"{{3}}(?:[^"\\]|\\.|"(?!""))*+"{{3,5}} | '{{3}}(?:[^']|'(?!''))*+'{{3,5}})
       | (?P<word>{_KEY})(?P<equals>[ \t]*+=)? | (?P<open>[\[{{]) | (?P<close>[\]}}]) | (?P<newline>\n)""",
    re.S | re.X,
)
_ERROR_LINE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")

Keys = tuple[str, ...]


def strings(text: str) -> list[tuple[Keys, int, int, str]]:
    """The keys, span and value of each string."""
    found = list(_string_spans(text))
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = _ERROR_LINE.search(str(error))
        cause = f"The front matter is not valid TOML: {_ERROR_LINE.sub('', str(error))}."
        raise malformed(cause, int(place[1]) if place and place[1] else None) from None
    return [(keys, start, end, tomllib.loads(f"v = {text[start:end]}")["v"]) for keys, start, end in found]


def _string_spans(text: str) -> Iterator[tuple[Keys, int, int]]:
    table: Keys = ()
    keys: Keys = ()  # Empty where a table's header may stand.
    brackets: list[Keys] = []
    for token in _TOKEN.finditer(text):
        if token["equals"]:
            keys = (*(brackets[-1] if brackets else table), *_keys(token["word"]))
        elif token["word"] and not keys:
            table = _keys(token["word"])
        elif token[0][0] in "\"'":
            yield keys, *token.span()
        elif token["open"]:
            brackets.append(keys)
        elif token["close"] and brackets:
            keys = brackets.pop()
        elif token["newline"] and not brackets:
            keys = ()
        if max(len(brackets), len(keys), len(table)) > MAX_NESTING:
            raise too_deep(text.count("\n", 0, token.start()) + 1)


def _keys(dotted: str) -> Keys:
    return tuple(part.strip("\"'") for part in re.findall(_KEY_PART, dotted))


def write_string(old: str, value: str) -> str:
    """A string that reads as `value`, in the quotes of `old` if they can hold it."""
    if old.startswith("'") and not old.startswith("'''") and "'" not in value and value.isprintable():
        return f"'{value}'"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
