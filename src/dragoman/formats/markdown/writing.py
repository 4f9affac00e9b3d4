"""Write a translation as source: its words escaped, and its tags as the markup that they stand for."""

import re
import unicodedata
from collections.abc import Sequence

from dragoman.formats.markdown.escaping import Escaper, entity
from dragoman.formats.markdown.marks import kind_of
from dragoman.formats.markdown.passages import Prose
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.wire import EMPHASIS, end_of, pieces_of, tag_of
from dragoman.formats.model import Tag
from dragoman.formats.source import Edit, splice

_LONGEST_MARKER = 8
_LINE_MARKERS = {"heading": "#", "cell": "|"}
"""Without its marker, as in a table with no outer pipes, such a passage starts its line."""
_LEAVE_NOTHING = ("statement", "branch", "half", "shortcode")
"""Calls after which words may be the first of their line."""
_WRAP = regex(r"(?:\r\n?|\n)[ \t>]*+")


def literally(passage: Prose, translation: str) -> str:
    """The words of a translation that stands in data, where a tag can only be text that looks like one."""
    pieces = pieces_of(translation)
    pieces[1::2] = [tag_of(passage, token).identity.removeprefix("literal:") for token in pieces[1::2]]
    return "".join(pieces)


def write(text: str, passage: Prose, translation: str, nested: Sequence[Edit], *, mdx: bool, strict: bool) -> str:
    """`nested` are the edits to passages within this one's tags."""
    if passage.syntax == "parameter":
        return literally(passage, translation).replace(passage.quote, f"\\{passage.quote}")
    if passage.syntax == "script":
        return re.sub(rf"[\\{passage.quote}]|(?<=\$)\{{", r"\\\g<0>", literally(passage, translation))
    source = _Writer(text, passage, translation, Escaper(text, passage, translation, mdx=mdx, strict=strict))
    written = source.write(nested, strict=strict)
    if passage.syntax != "attribute":
        return written
    if not mdx and (wrap := _WRAP.search(text, passage.start, passage.end)):
        written = _wrapped(written, wrap[0], at_space=not passage.tags)
    return written if passage.quote else f'"{written}"'


def _wrapped(value: str, line_end: str, *, at_space: bool) -> str:
    """A tag that fits on one line may start a block of HTML, so one that did not fit still must not."""
    spaces = (place for place in range(len(value) // 2, len(value) - 1) if value[place] == " " and at_space)
    place = next((place for place in spaces if value[place + 1].islower()), len(value))
    return value[:place] + line_end + value[place + 1 :]


class _Writer:
    def __init__(self, text: str, passage: Prose, translation: str, escaper: Escaper) -> None:
        self._text, self._passage, self._escaper = text, passage, escaper
        self._wire = pieces_of(translation)
        self._pieces = self._wire.copy()
        self._tags = {index: tag_of(passage, self._wire[index]) for index in range(1, len(self._wire), 2)}
        self._pairs: list[tuple[int, int]] = []
        """The places of each pair's ends, inner pairs first."""

    def write(self, nested: Sequence[Edit], *, strict: bool) -> str:
        self._escape_words()
        edits = self._by_span(nested) if nested else {}
        for index, tag in self._tags.items():
            end = end_of(self._wire[index])
            self._pieces[index] = tag.markup[end]
            if edits and tag.spans[end] in edits:
                self._pieces[index] = self._edited(tag.markup[end], tag.spans[end][1], edits[tag.spans[end]])
        for first, last in self._pairs:
            if kind_of(self._tags[first].identity) in EMPHASIS:
                self._choose_delimiter(first, last, strict=strict)
            elif not strict:
                self._keep_shortcut(first, last)
        for index, tag in self._tags.items():
            if tag.markup[0][0] != "`":
                self._guard_neighbours(index, tag)
        return "".join(self._pieces)

    def _escape_words(self) -> None:
        passage, pieces, escaper = self._passage, self._pieces, self._escaper
        unclosed: list[int] = []
        brackets = int(passage.role == "title")
        marker = self._text[max(0, passage.start - _LONGEST_MARKER) : passage.start].rstrip(" \t")
        starts_line = passage.role == "paragraph" or not marker.endswith(_LINE_MARKERS.get(passage.role, ""))
        for index, piece in enumerate(self._wire):
            if index % 2 == 0:
                spelled = piece and escaper.inline(piece, in_brackets=brackets > 0)
                pieces[index] = escaper.at_line_start(spelled) if starts_line else spelled
                starts_line = starts_line and not piece.strip(" ")
                continue
            tag = self._tags[index]
            starts_line = tag.identity == "break:" or (starts_line and kind_of(tag.identity) in _LEAVE_NOTHING)
            is_bracket = tag.markup[0].endswith("[")
            if piece[1] == "/":
                self._pairs.append((unclosed.pop(), index))
                brackets -= is_bracket
            elif piece[-2] != "/":
                unclosed.append(index)
                brackets += is_bracket
        if passage.role == "title":
            pieces[0] = escaper.at_title_start(pieces[0])
        if passage.role == "heading" and passage.syntax == "markdown" and pieces[-1].endswith("#"):
            pieces[-1] = escaper.at_heading_end(pieces[-1])

    def _by_span(self, nested: Sequence[Edit]) -> dict[tuple[int, int], list[Edit]]:
        edits: dict[tuple[int, int], list[Edit]] = {}
        spans = iter(sorted(span for tag in self._passage.tags for span in tag.spans))
        span = (0, 0)
        for edit in nested:
            while span[1] < edit.end:
                span = next(spans)
            edits.setdefault(span, []).append(edit)
        return edits

    def _edited(self, markup: str, end: int, edits: list[Edit]) -> str:
        """Markup and its source may start differently, as a shortcut's do, but they end alike."""
        start = edits[0].start
        return markup[: len(markup) - (end - start)] + splice(self._text, edits, start, end)

    def _keep_shortcut(self, first: int, last: int) -> None:
        """`[GitHub]` needs no label while its text is its label."""
        pieces, (start, end) = self._pieces, self._tags[last].spans[1]
        if last == first + 2 and pieces[last] == f"][{pieces[first + 1]}]" and self._stands_free(first, last):
            pieces[last] = self._text[start:end]

    def _stands_free(self, first: int, last: int) -> bool:
        return self._neighbour(last, 1) not in ("(", "[", ":") and self._neighbour(first, -1) != "]"

    def _neighbour(self, index: int, step: int) -> str:
        """The character before or after a piece, or a space at the ends."""
        index += step
        while 0 <= index < len(self._pieces):
            if self._pieces[index]:
                return self._pieces[index][0 if step > 0 else -1]
            index += step
        return " "

    def _choose_delimiter(self, first: int, last: int, *, strict: bool) -> None:
        """`_` does not work within a word, and two runs of one delimiter that touch become one."""
        old, width = self._pieces[first][0], len(self._pieces[first])
        outer = self._neighbour(first, -1), self._neighbour(last, 1)
        inner = self._neighbour(first, 1), self._neighbour(last, -1)
        follows_pair = first > 1 and not self._wire[first - 1] and self._wire[first - 2][1] == "/"
        new = "*" if old == "_" and not all(map(_is_boundary, outer)) else old
        if old in "*_" and ((follows_pair and outer[0] == new) or (strict and new in inner)):
            new = "_" if new == "*" else "*"
        self._pieces[first] = new * width
        self._pieces[last] = new * width + self._pieces[last][width:]

    def _guard_neighbours(self, index: int, tag: Tag) -> None:
        pieces, markup = self._pieces, self._pieces[index]
        if kind_of(tag.identity) in EMPHASIS:
            self._flank(index, 1 if self._wire[index][1] == "/" else -1)
        if markup[0] == "[" and pieces[index - 1].endswith(("!", "^")) and pieces[index - 1][-2:-1] != "\\":
            self._encode(index - 1, -1)
        if markup[-1] == "]" and pieces[index + 1].startswith(("(", ":") if index == 1 else "("):
            self._encode(index + 1, 0)

    def _flank(self, index: int, outwards: int) -> None:
        """A delimiter between punctuation and a letter is none, as in `**「語」**です`. An entity is punctuation."""
        words = self._pieces[index + outwards]
        if not words or _is_boundary(words[0 if outwards > 0 else -1]):
            return
        if outwards > 0 and self._pieces[index][-1] == "}":
            return
        if self._pieces[index][0] in "_=^" or not self._neighbour(index, -outwards).isalnum():
            self._encode(index + outwards, 0 if outwards > 0 else -1)

    def _encode(self, index: int, place: int) -> None:
        words = self._pieces[index]
        spelled = "\\!" if words[place] == "!" and self._passage.syntax == "markdown" else entity(words[place])
        self._pieces[index] = spelled + words[1:] if place == 0 else words[:-1] + spelled


def _is_boundary(character: str) -> bool:
    """Only newer parsers count the symbols beyond ASCII as punctuation."""
    if character.isascii():
        return not character.isalnum()
    return unicodedata.category(character)[0] in "PZ"
