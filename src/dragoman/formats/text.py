"""Plain text, by paragraph."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise

from dragoman.formats.model import Page, Passage, Rejected, Unit
from dragoman.formats.phrases import accept_phrase, is_prose, outer_space
from dragoman.formats.source import BOM, NEWLINE, Edit, decode, newline_of, splice
from dragoman.formats.variables import has_prose

_PARAGRAPH = re.compile(r"\S[^\r\n]*+(?:(?:\r\n?+|\n)[^\S\r\n]*+\S[^\r\n]*+)*+")
# A line that was wrapped is nearly full. After a shorter one, the writer meant to start a new line.
_WRAPPED_WIDTH = 50
_ITEM = re.compile(r"(?:[-*+•>#]|\d+[.)]|\(\w\))\s|[^\w\s]{3}")
_COLUMNS = re.compile(r"\t|   |\|")
_SENTENCE_END = (".", "!", "?", ":", "…", "。", "！", "？")
_CLOSERS = "\"')”’»"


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
            yield Passage(text=text, line=line, start=counted, end=counted + len(raw), translatable=is_prose(text))


def _lines(paragraph: str) -> list[tuple[str, str]]:
    """The indentation and words of each line that its writer meant, with wrapped lines joined."""
    raw = NEWLINE.split(paragraph)
    ends = [line.rstrip().rstrip(_CLOSERS).endswith(_SENTENCE_END) for line in raw]
    is_sentence_a_line = all(ends)
    lines: list[tuple[str, list[str]]] = []
    for previous, line in pairwise(("", *raw)):
        if lines and not is_sentence_a_line and _is_wrapped(previous, line, is_sentence=ends[-1]):
            lines[-1][1].append(line.strip())
        else:
            lines.append((outer_space(line)[0], [line.strip()]))
    return [(indent, " ".join(words)) for indent, words in lines]


def _is_wrapped(previous: str, line: str, *, is_sentence: bool) -> bool:
    before, words = previous.strip(), line.strip()
    is_displayed = before.endswith(":") and line[0].isspace()
    if is_displayed or _ITEM.match(words) or not has_prose(before) or _COLUMNS.search(f"{before} {words}"):
        return False
    # Short lines in lower case that end in no full stop are a list, or commands.
    return len(before) + len(words.split(maxsplit=1)[0]) >= _WRAPPED_WIDTH or (is_sentence and words[0].islower())
