"""The syntax of a .po file: entries that remember their lines, so that they can be written back as they stand."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from dragoman.formats.source import BOM, NEWLINE, decode, malformed, newline_of

WIDTH = 79

_HEADER = re.compile(rb'^msgid ""\s*+msgstr((?:\s*+"[^\r\n]*+)++)', re.MULTILINE)
_STRING_BREAK = re.compile(rb'"[ \t]*+[\r\n]\s*+"')
_CHARSET = re.compile(rb"charset=([\w.:-]+)", re.IGNORECASE)
_LINE = re.compile(r'(msgctxt|msgid_plural|msgid|msgstr(?:\[\s*(\d{1,3})\s*\])?)?\s*+(?:"((?:[^"\\]++|\\.)*+)")?')
_ESCAPE = re.compile(r"((?:\\[0-7]{1,3}|\\x[0-9A-Fa-f]{1,2})+)|\\(.)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v", '"': '"', "\\": "\\"}
_ESCAPED = str.maketrans({character: f"\\{letter}" for letter, character in _ESCAPES.items()})
_FOLLOWERS = {
    "": ("msgid", "msgctxt"),
    "msgctxt": ("msgid",),
    "msgid": ("msgstr", "msgid_plural"),
    "msgid_plural": ("msgstr[0]",),
    "msgstr": ("msgid", "msgctxt"),
}
_PIECE = re.compile(r"[^\n]*\n|[^\n]+")
_WRAPPED = re.compile(rf".{{1,{WIDTH - 2}}}\Z|.{{1,{WIDTH - 3}}} |[^ ]+ ?| ")


@dataclass(slots=True)
class PoEntry:
    line: int
    comments: list[str] = field(default_factory=list)
    """Its comment lines of every kind."""
    context: str | None = None
    id: str = ""
    plural: str | None = None
    texts: list[str] = field(default_factory=list)
    id_lines: list[str] = field(default_factory=list)
    text_lines: list[str] = field(default_factory=list)
    """Both without `#~`."""
    is_obsolete: bool = False

    @property
    def key(self) -> str:
        return self.id if self.context is None else f"{self.context}\x04{self.id}"

    @property
    def flags(self) -> list[str]:
        lines = (line[2:] for line in self.comments if line.startswith("#,"))
        return [flag for line in lines for flag in map(str.strip, line.split(",")) if flag]

    @property
    def translator_comments(self) -> list[str]:
        return [line for line in self.comments if not line.startswith(("#.", "#:", "#,", "#|", "#~"))]

    @property
    def is_translated(self) -> bool:
        return any(self.texts) and not any("fuzzy" in line and line.startswith("#,") for line in self.comments)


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


def quote(value: str) -> str:
    return f'"{value.translate(_ESCAPED)}"'


def write_string(keyword: str, value: str) -> list[str]:
    """Wrapped as gettext's tools do it: after each line break, and at spaces."""
    pieces = [piece.translate(_ESCAPED) for piece in _PIECE.findall(value)]
    if len(pieces) < 2 and len(line := f'{keyword} "{"".join(pieces)}"') <= WIDTH:
        return [line]
    return [f'{keyword} ""', *(f'"{part}"' for piece in pieces for part in _WRAPPED.findall(piece))]


def write_texts(texts: Iterable[str], *, is_plural: bool) -> list[str]:
    strings = (write_string(f"msgstr[{index}]" if is_plural else "msgstr", text) for index, text in enumerate(texts))
    return [line for lines in strings for line in lines]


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
        self._entry: PoEntry | None = None
        self._strings: dict[str, list[str]] = {}
        self._keyword = ""

    def entries(self, lines: list[str]) -> Iterator[PoEntry]:
        for number, raw in enumerate(lines, 1):
            line = raw.strip()
            is_obsolete = line.startswith("#~") and not line.startswith("#~|")
            if is_obsolete:
                line = line[2:].lstrip()
            if line.startswith("#"):
                self.comments.append(line)
            elif line:
                keyword, string = self._split(line, number)
                if keyword in ("msgctxt", "msgid") and (not self._entry or self._keyword.startswith("msgstr")):
                    yield from self._finish()
                    self._entry = PoEntry(number, self.comments, is_obsolete=is_obsolete)
                    self.comments = []
                self._add(keyword, string, line, number)
        yield from self._finish()

    def _split(self, line: str, number: int) -> tuple[str | None, str]:
        found = _LINE.fullmatch(line)
        if not found:
            is_string = line.startswith(("msg", '"'))
            cause = "lacks a quote, or goes on after its closing quote" if is_string else "is not gettext"
            raise malformed(f"The line {line[:40]!r} {cause}.", number)
        string = found[3] or ""
        keyword = f"msgstr[{int(found[2])}]" if found[2] else found[1]
        return keyword, _ESCAPE.sub(lambda escape: self._unescape(escape, number), string) if "\\" in string else string

    def _unescape(self, escape: re.Match[str], number: int) -> str:
        try:
            if not escape[1]:
                return _ESCAPES[escape[2]]
            codes = escape[1].split("\\")[1:]
            return bytes(int(code[1:], 16) if code[0] == "x" else int(code, 8) for code in codes).decode(self._charset)
        except (KeyError, ValueError):
            raise malformed(
                f"The escape {escape[0][:20]} is not valid.", number, "Write a backslash as \\\\."
            ) from None

    def _add(self, keyword: str | None, string: str, line: str, number: int) -> None:
        if not self._entry or (keyword and keyword not in self._expected()):
            raise malformed(f"Here stands {keyword or 'a string'}, where {' or '.join(self._expected())} must.", number)
        if keyword:
            self._keyword, self._strings[keyword] = keyword, []
        self._strings[self._keyword].append(string)
        if self._charset != "UTF-8" and "\\" in line:
            # Its escapes may be bytes of a charset that the output does not have.
            line = f"{keyword} {quote(string)}" if keyword else quote(string)
        (self._entry.text_lines if self._keyword.startswith("msgstr") else self._entry.id_lines).append(line)

    def _expected(self) -> tuple[str, ...]:
        if self._keyword.endswith("]"):
            return f"msgstr[{int(self._keyword[7:-1]) + 1}]", "msgid"
        return _FOLLOWERS[self._keyword]

    def _finish(self) -> Iterator[PoEntry]:
        if not (entry := self._entry):
            return
        if not self._keyword.startswith("msgstr"):
            raise malformed(f"The file ends before this entry's {self._expected()[0]}.", entry.line)
        strings = {keyword: "".join(pieces) for keyword, pieces in self._strings.items()}
        entry.context, entry.id = strings.pop("msgctxt", None), strings.pop("msgid")
        entry.plural = strings.pop("msgid_plural", None)
        entry.texts = list(strings.values())
        self._entry, self._strings, self._keyword = None, {}, ""
        yield entry
