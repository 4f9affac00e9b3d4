"""A file as text: decoding it, naming its faults and splicing into it."""

import re
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from dragoman.errors import Failure, FailureKind
from dragoman.formats.model import MAX_NESTING

BOM = "\ufeff"
NEWLINE = re.compile(r"\r\n?|\n")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def decode(data: bytes, encoding: str = "UTF-8") -> str:
    """The text of a file, with its BOM and line ends."""
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise Failure(
            FailureKind.SOURCE_READ,
            f"The byte 0x{data[error.start]:02X} is not valid {encoding}.",
            f"Save the file as {encoding}.",
            line=data.count(b"\n", 0, error.start) + 1,
        ) from None


def malformed(cause: str, line: int | None, next_step: str = "Correct the file and run again.") -> Failure:
    return Failure(FailureKind.SOURCE_READ, cause, next_step, line=line)


def too_deep(line: int | None) -> Failure:
    return malformed(f"The nesting is deeper than {MAX_NESTING} levels.", line, "Flatten it, or exclude the file.")


def unspliceable(cause: str, line: int | None = None) -> Failure:
    return Failure(
        FailureKind.CATALOG,
        f"The translated catalog could not be written safely. {cause}",
        "Write that part of the source, or of its translation, in a plainer way.",
        line=line,
    )


def newline_of(text: str) -> str:
    """The line end that a file uses."""
    found = NEWLINE.search(text)
    return found[0] if found else "\n"


def line_end(text: str, position: int) -> int:
    found = NEWLINE.search(text, position)
    return found.start() if found else len(text)


def line_start(text: str, position: int) -> int:
    """Where the line begins, after the BOM if it is the first."""
    while position and text[position - 1] not in "\r\n\ufeff":
        position -= 1
    return position


def splice(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` with edits that do not overlap. Insertions at one place keep their order."""
    pieces: list[str] = []
    for edit in sorted(edits, key=attrgetter("start", "end")):
        pieces += (text[start : edit.start], edit.text)
        start = edit.end
    return "".join((*pieces, text[start:end]))
