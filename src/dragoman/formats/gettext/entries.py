"""The syntax of a .po file: entries that remember their lines, so that they can be written back as they stand."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from dragoman.errors import Failure
from dragoman.formats.source import BOM, NEWLINE, decode, malformed, newline_of

WIDTH = 79

_HEADER = re.compile(rb'^msgid ""\s*+msgstr((?:\s*+"[^\r\n]*+)++)', re.MULTILINE)
_STRING_BREAK = re.compile(rb'"[ \t]*+[\r\n]\s*+"')
_CHARSET = re.compile(rb"charset=([\w.:-]+)", re.IGNORECASE)
_KEYWORD = r"(msgctxt|msgid_plural|msgid|msgstr(?:\[\s*(\d{1,3})\s*\])?)"
# Several strings on one line are taken as one, with their inner quotes.
_LINE = re.compile(_KEYWORD + r'?\s*+(?:"((?:[^"\\]++|\\.|"\s*+")*+)")?', re.ASCII)
_ESCAPE = re.compile(r"((?:\\[0-7]{1,3}|\\x[0-9A-Fa-f]{1,2})+)|\\(.)|\"\s*+\"")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v", '"': '"', "\\": "\\"}
_ESCAPED = str.maketrans({character: f"\\{letter}" for letter, character in _ESCAPES.items()})
_FOLLOWERS = {
    "": ("msgid", "msgctxt"),
    "msgctxt": ("msgid", ""),
    "msgid": ("msgstr", "msgid_plural", ""),
    "msgid_plural": ("msgstr[0]", ""),
    "msgstr": ("msgid", "msgctxt", ""),
}
_PIECE = re.compile(r"[^\n]*\n|[^\n]+")
_WRAPPED = re.compile(rf".{{1,{WIDTH - 2}}}\Z|.{{1,{WIDTH - 3}}} |[^ ]+ ?| ")


@dataclass(slots=True)
class PoEntry:
    line: int
    comments: list[str]
    """Its comment lines of every kind."""
    is_obsolete: bool
    translator_comments: list[str]
    flags: str
    """With commas between them."""
    id_lines: list[str]
    text_lines: list[str]
    """Both without `#~`."""
    texts: list[str]
    key: str = ""
    context: str | None = None
    id: str = ""
    plural: str | None = None

    @property
    def is_translated(self) -> bool:
        return "fuzzy" not in self.flags and any(self.texts)


@dataclass(frozen=True, slots=True)
class PoFile:
    header: PoEntry | None
    entries: dict[str, PoEntry]
    obsolete: list[PoEntry]
    last_comments: list[str]
    newline: str

    def translator_comments(self) -> Iterator[str]:
        for entry in (self.header, *self.entries.values()):
            yield from entry.translator_comments if entry else ()
        yield from self.last_comments


def parse_po(data: bytes) -> PoFile:
    charset = _charset(data)
    text = decode(data, charset).removeprefix(BOM)
    parser = _Parser(charset)
    entries: dict[str, PoEntry] = {}
    obsolete = []
    for entry in parser.entries(NEWLINE.split(text)):
        if entry.is_obsolete:
            obsolete.append(entry)
        elif (first := entries.setdefault(entry.key, entry)) is not entry:
            cause = f"The message {entry.id[:60]!r} stands twice, on lines {first.line} and {entry.line}."
            raise malformed(cause, entry.line, "Merge them with msguniq, or give one a msgctxt.")
    return PoFile(entries.pop("", None), entries, obsolete, parser.comments, newline_of(text))


def parse_header(data: bytes) -> PoEntry | None:
    """The header alone, whatever faults the rest of the file has."""
    found = _HEADER.search(data.removeprefix(codecs.BOM_UTF8))
    return parse_po(found[0]).header if found else None


def quote(value: str) -> str:
    is_plain = value.isprintable() and '"' not in value and "\\" not in value
    return f'"{value if is_plain else value.translate(_ESCAPED)}"'


def write_string(keyword: str, value: str) -> list[str]:
    """Wrapped as gettext's tools do it: after each line break, and at spaces."""
    if "\n" not in value[:-1] and len(line := f"{keyword} {quote(value)}") <= WIDTH:
        return [line]
    pieces = (quote(piece)[1:-1] for piece in _PIECE.findall(value))
    return [f'{keyword} ""', *(f'"{part}"' for piece in pieces for part in _WRAPPED.findall(piece))]


def write_texts(texts: Sequence[str], *, is_plural: bool) -> list[str]:
    if not is_plural:
        return write_string("msgstr", texts[0])
    return [line for index, text in enumerate(texts) for line in write_string(f"msgstr[{index}]", text)]


def _charset(data: bytes) -> str:
    header = None if data.startswith(codecs.BOM_UTF8) else _HEADER.search(data)
    declared = header and _CHARSET.search(_STRING_BREAK.sub(b"", header[1]))
    if not header or not declared or (name := declared[1].decode().upper()) in ("CHARSET", "ASCII", "US-ASCII", "UTF8"):
        return "UTF-8"
    try:
        if b"msgid".decode(name, "replace") == "msgid":
            return name
    except (LookupError, UnicodeError):
        pass
    line = data.count(b"\n", 0, header.start(1)) + 1
    raise malformed(
        f"The charset {name} is not one that gettext can read.", line, "Save the file as UTF-8, and declare that."
    )


class _Parser:
    def __init__(self, charset: str) -> None:
        self.comments: list[str] = []
        """Those that wait for the next entry."""
        self._charset = charset

    def entries(self, lines: list[str]) -> Iterator[PoEntry]:
        entry: PoEntry | None = None
        strings: dict[str, list[str]] = {}
        last = ""
        for number, keyword, string, line, is_obsolete in self._statements(lines):
            if keyword not in _followers(last):
                expected = " or ".join(filter(None, _followers(last)))
                raise malformed(f"Here stands {keyword or 'a string'}, where {expected} must.", number)
            if not entry or (keyword in _FOLLOWERS[""] and last != "msgctxt"):
                if entry:
                    yield _completed(entry, strings)
                entry, strings = self._begin(number, is_obsolete=is_obsolete), {}
            last = keyword or last
            strings.setdefault(last, []).append(string)
            (entry.text_lines if last.startswith("msgstr") else entry.id_lines).append(line)
        if entry and not entry.text_lines:
            raise malformed(f"The file ends before this entry's {_followers(last)[0]}.", entry.line)
        if entry:
            yield _completed(entry, strings)

    def _begin(self, number: int, *, is_obsolete: bool) -> PoEntry:
        comments, self.comments = self.comments, []
        by_translator, flags = [], ""
        for line in comments:
            if line.startswith("#,"):
                flags += line[1:]
            elif not line.startswith(("#.", "#:", "#|", "#~")):
                by_translator.append(line)
        return PoEntry(number, comments, is_obsolete, by_translator, flags, [], [], [])

    def _statements(self, lines: list[str]) -> Iterator[tuple[int, str, str, str, bool]]:
        """For each line but comments: its number, its keyword if any, its string, itself and whether it is obsolete."""
        for number, raw in enumerate(lines, 1):
            line = raw.strip()
            if is_obsolete := line.startswith("#~") and not line.startswith("#~|"):
                line = line[2:].lstrip()
            if not line:
                continue
            if line[0] == "#":
                self.comments.append(line)
                continue
            if not (found := _LINE.fullmatch(line)):
                raise _not_a_statement(line, number)
            keyword, index, string = found.groups("")
            if index:
                keyword = f"msgstr[{int(index)}]"
            if "\\" in string or '"' in string:
                string = _ESCAPE.sub(partial(self._unescape, number), string)
                if self._charset != "UTF-8":  # Its escapes may be bytes of a charset that the output does not have.
                    line = f"{keyword} {quote(string)}".lstrip()
            yield number, keyword, string, line, is_obsolete

    def _unescape(self, number: int, escape: re.Match[str]) -> str:
        try:
            if not escape[1]:
                return _ESCAPES[escape[2]] if escape[2] else ""
            codes = escape[1].split("\\")[1:]
            return bytes(int(code[1:], 16) if code[0] == "x" else int(code, 8) for code in codes).decode(self._charset)
        except (KeyError, ValueError):
            cause = f"The escape {escape[0][:20]} is not valid."
            raise malformed(cause, number, "Write a backslash as \\\\.") from None


def _followers(keyword: str) -> tuple[str, ...]:
    """The keywords that may come next. The empty one stands for a further string."""
    return _FOLLOWERS.get(keyword) or (f"msgstr[{int(keyword[7:-1]) + 1}]", "msgid", "msgctxt", "")


def _completed(entry: PoEntry, strings: dict[str, list[str]]) -> PoEntry:
    entry.key = entry.id = "".join(strings.pop("msgid"))
    if context := strings.pop("msgctxt", None):
        entry.context = "".join(context)
        entry.key = f"{entry.context}\x04{entry.id}"
    if plural := strings.pop("msgid_plural", None):
        entry.plural = "".join(plural)
    entry.texts += map("".join, strings.values())
    return entry


def _not_a_statement(line: str, number: int) -> Failure:
    is_string = line.startswith(("msg", '"'))
    cause = "lacks a quote, or goes on after its closing quote" if is_string else "is not gettext"
    return malformed(f"The line {line[:40]!r} {cause}.", number)
