"""Plain text, by paragraph."""

import re
from collections.abc import Collection, Iterator, Mapping

from dragoman.formats.model import Page, Passage, Rejected, Unit
from dragoman.formats.phrases import accept_phrase
from dragoman.formats.source import BOM, NEWLINE, Edit, decode, newline_of, splice
from dragoman.formats.variables import has_prose

_PARAGRAPH = re.compile(r"\S[^\r\n]*+(?:(?:\r\n?+|\n)[^\S\r\n]*+\S[^\r\n]*+)*+")
# A line that was wrapped is nearly full. After a shorter one, the writer meant to start a new line.
_WRAPPED_WIDTH = 50
_ITEM = re.compile(r"(?:[-*+•>#]|\d+[.)]|\(\w\))\s|[^\w\s]{3}")


class TextPage(Page):
    """Paragraphs are parted by blank lines. Wrapped lines travel as one; lists and addresses keep their lines."""

    def __init__(self, data: bytes) -> None:
        self.text = decode(data)
        self.units = list(self._paragraphs())

    def accept(self, unit: Unit, reply: str) -> str:
        lines = [line.strip() for line in NEWLINE.split(reply.strip())]
        if "\n" not in unit.text:
            return accept_phrase(unit, " ".join(filter(None, lines)))
        if len(lines) > 1 and not all(lines):
            raise Rejected("The translation must not have a blank line.")
        return accept_phrase(unit, "\n".join(lines))

    def render(self, translations: Mapping[int, str], anchors: Collection[str] = ()) -> "TextPage":
        newline = newline_of(self.text)
        edits = []
        for index, translation in translations.items():
            unit = self.units[index]
            if translation != unit.text:
                indents = iter([indent for indent, _ in _lines(self.text[unit.start : unit.end])])
                lines = (next(indents, "") + line for line in translation.split("\n"))
                edits.append(Edit(unit.start, unit.end, newline.join(lines)))
        return TextPage(splice(self.text, edits).encode())

    def _paragraphs(self) -> Iterator[Passage]:
        line, counted = 1, 0
        for found in _PARAGRAPH.finditer(self.text, int(self.text.startswith(BOM))):
            line += len(NEWLINE.findall(self.text, counted, found.start()))
            counted = found.start()
            raw = found[0].rstrip()
            text = "\n".join(words for _, words in _lines(raw))
            yield Passage(text=text, line=line, start=counted, end=counted + len(raw), translatable=has_prose(text))


def _lines(paragraph: str) -> list[tuple[str, str]]:
    """The indentation and words of each line that its writer meant, with wrapped lines joined."""
    lines: list[tuple[str, list[str]]] = []
    previous = ""
    for line in NEWLINE.split(paragraph):
        words = line.strip()
        if lines and _is_wrapped(previous, words):
            lines[-1][1].append(words)
        else:
            lines.append((line[: len(line) - len(line.lstrip())], [words]))
        previous = words
    return [(indent, " ".join(words)) for indent, words in lines]


def _is_wrapped(previous: str, line: str) -> bool:
    if _ITEM.match(line) or not has_prose(previous):
        return False
    return line[0].islower() or len(previous) + len(line.split(maxsplit=1)[0]) >= _WRAPPED_WIDTH
