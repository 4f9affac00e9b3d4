"""Turn runs of inline content into passages: text with numbered tags."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from dragoman.formats.markdown import splitting
from dragoman.formats.markdown.marks import Mark, Syntax, Value
from dragoman.formats.markdown.masking import marks_in_attribute
from dragoman.formats.markdown.parsing import Run, with_inline_markdown
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.scanner import after_markers
from dragoman.formats.markdown.spelling import SPELLINGS, character_of, decoded, single_spaced, unwrapped
from dragoman.formats.markdown.splitting import Stretch
from dragoman.formats.model import Passage, Span, Tag
from dragoman.formats.source import Edit, splice
from dragoman.formats.tags import TAG

_MARKUP_IN_HTML = regex(r"(?P<target>\]\([^\s()\]]*+\))|(?P<html></?\w[^<>]*+>)")
_MAY_BE_MARKDOWN = regex(r"[`*_\[]|~~")
_LETTER = regex(r"[^\W\d_]")
_FILE_NAME = regex(r"(?!.*\.{3})[\w@~/-]*+(?:\.[\w@/-]*+)++(?<=[a-z0-9])|(?:[\w.@~-]*+/)++", re.A)
_NEWLINE = regex("\n")
_IN_HTML = ("html", "attribute")
_FOLDS = ("link:", "image:", "html:", "element:", "shortcode:", "statement:")


@dataclass(frozen=True, slots=True, kw_only=True)
class Prose(Passage):
    """A passage, with what it takes to write another in its place."""

    syntax: Syntax
    quote: str = ""
    beside: tuple[str, ...] = ()
    """The identities of a heading's explicit anchors, its attribute lists and, in HTML, its tag."""


def is_prose(words: str) -> bool:
    """Whether a model has anything to do with these words."""
    return _LETTER.search(words) is not None and (" " in words or not _FILE_NAME.fullmatch(words))


def without_quote_markers(text: str, runs: Sequence[Run]) -> str:
    """The text with spaces for the `>` of each line that goes on with a run."""
    edits, done = [], 0
    for run in runs:
        for newline in _NEWLINE.finditer(text, max(run.start, done), run.end - 1) if run.quotes else ():
            done = after_markers(text, newline.end(), run.quotes)
            edits.append(Edit(newline.end(), done, " " * (done - newline.end())))
    return splice(text, edits) if edits else text


class PassageReader:
    def __init__(self, source: str, text: str, protected: Sequence[Span], passages: list[Prose]) -> None:
        """`text` is `source` with the same offsets, but without quote markers and lone carriage returns."""
        self.passages = passages
        self.between: list[str] = []
        """The identities of the marks outside all passages."""
        self.destinations: list[Value] = []
        self._source, self._text, self._protected = source, text, protected
        self._line, self._counted = 1, 0

    def read(self, run: Run) -> None:
        for mark in run.marks:
            self.destinations += mark.destinations
        for part in splitting.split(self._text, run):
            if isinstance(part, Mark):
                self.between.append(part.identity)
                if part.prose:
                    self._values(part.prose, None)
            else:
                self._passage(part, run.syntax)

    def _values(self, values: Sequence[Value], parent: int | None) -> None:
        for value in values:
            source = self._text[value.start : value.end]
            start = value.end - len(source.lstrip(" \t\r\n"))
            end = value.start + len(source.rstrip(" \t\r\n"))
            if start < end:
                marks = marks_in_attribute(self._text, start, end) if value.syntax == "attribute" else []
                self._passage(Stretch(start, end, marks, "attribute"), value.syntax, quote=value.quote, parent=parent)

    def _passage(self, stretch: Stretch, syntax: Syntax, *, quote: str = "", parent: int | None = None) -> None:
        if syntax in _IN_HTML and _MAY_BE_MARKDOWN.search(self._text, stretch.start, stretch.end):
            known = set(stretch.marks)
            stretch.marks = with_inline_markdown(self._text, stretch.start, stretch.end, stretch.marks)
            self.destinations += (value for mark in stretch.marks if mark not in known for value in mark.destinations)
        wire = _Wire(self._source, self._text, syntax)
        wire.read(stretch)
        self._line += self._text.count("\n", self._counted, stretch.start)
        self._counted = stretch.start
        passage = Prose(
            text=unwrapped("".join(wire.pieces)),
            line=self._line,
            start=stretch.start,
            end=stretch.end,
            role=stretch.role,
            level=stretch.level,
            tags=tuple(wire.tags),
            parent=parent,
            translatable=is_prose("".join(wire.words))
            and not stretch.is_protected
            and not self._is_protected(stretch.start),
            syntax=syntax,
            quote=quote,
            beside=stretch.beside,
        )
        self.passages.append(passage)
        if wire.values:
            self._values(wire.values, len(self.passages) - 1)

    def _is_protected(self, position: int) -> bool:
        before = bisect_right(self._protected, (position + 1, 0)) if self._protected else 0
        return before > 0 and position < self._protected[before - 1][1]


class _Wire:
    """The text and tags of one passage."""

    def __init__(self, source: str, text: str, syntax: Syntax) -> None:
        self.pieces: list[str] = []
        self.words: list[str] = []
        self.tags: list[Tag] = []
        self.values: list[Value] = []
        self._source, self._text, self._syntax = source, text, syntax

    def read(self, stretch: Stretch) -> None:
        read_words = self._words_in_html if self._syntax in _IN_HTML else self._words
        position = stretch.start
        numbers: list[int] = []
        for mark in self._tags_of(stretch.marks) if stretch.marks else ():
            read_words(position, mark.start)
            position = mark.end
            self.values += mark.prose
            if mark.identity == "space:":
                self.pieces.append(" ")
            elif mark.side == "lone":
                self._lone(mark.identity, mark.start, mark.end)
            elif mark.side == "close":
                self.pieces.append(f"</g{numbers.pop()}>")
            elif closer := mark.partner:
                markup = self._source[mark.start : mark.end], closer.markup or self._source[closer.start : closer.end]
                self.tags.append(Tag(mark.identity, markup, ((mark.start, mark.end), (closer.start, closer.end))))
                numbers.append(len(self.tags))
                self.pieces.append(f"<g{len(self.tags)}>")
        read_words(position, stretch.end)

    def _tags_of(self, marks: list[Mark]) -> list[Mark]:
        """One mark for each tag. An attribute list joins the markup that it styles; a pair without words is lone."""
        tags: list[Mark] = []
        starts: list[int] = []
        for index, mark in enumerate(marks, 1):
            if tags and _styles(mark, tags[-1]):
                self._attach(tags[-1], mark)
                continue
            tags.append(mark)
            if mark.side == "open":
                starts.append(len(tags) - 1)
            elif mark.side == "close":
                first = starts.pop()
                if index < len(marks) and marks[index].protects and _styles(marks[index], mark):
                    tags[first].protects = True
                if self._is_wordless(tags, first):
                    tags[first:] = [self._folded(tags[first:])]
        return tags

    def _attach(self, mark: Mark, attributes: Mark) -> None:
        owner = mark.partner if mark.side == "close" and mark.partner else mark
        owner.identity += f" {attributes.identity}"
        mark.markup = mark.markup and mark.markup + self._source[attributes.start : attributes.end]
        mark.end, mark.prose = attributes.end, mark.prose + attributes.prose

    def _is_wordless(self, marks: list[Mark], first: int) -> bool:
        if marks[first].protects:
            return True
        if not marks[first].identity.startswith(_FOLDS):
            return False
        for index in range(first, len(marks) - 1):
            if any(map(str.isalnum, decoded(self._text[marks[index].end : marks[index + 1].start], self._syntax))):
                return False
        return True

    def _folded(self, marks: list[Mark]) -> Mark:
        opener, closer = marks[0], marks[-1]
        content = [opener.identity]
        for previous, mark in pairwise(marks):
            content += self._text[previous.end : mark.start].split()
            content += [mark.identity] if mark.side != "close" else []
        prose = opener.prose if opener.protects else tuple(value for mark in marks for value in mark.prose)
        return Mark(opener.start, closer.end, " ".join(content), prose=prose)

    def _lone(self, identity: str, start: int, end: int) -> None:
        self.tags.append(Tag(identity, (self._source[start:end],), ((start, end),)))
        self.pieces.append(f"<g{len(self.tags)}/>")

    def _words_in_html(self, start: int, end: int) -> None:
        """Markup that is out of place here, such as an element in a caption, must still come back."""
        for markup in _MARKUP_IN_HTML.finditer(self._text, start, end):
            self._words(start, markup.start())
            self._lone(f"{markup.lastgroup}:{single_spaced(markup[0])}", *markup.span())
            start = markup.end()
        self._words(start, end)

    def _words(self, start: int, end: int) -> None:
        words = self._text[start:end]
        if "&" in words or "\\" in words or "<" in words:
            words = decoded(words, self._syntax)
            if TAG.search(words):
                self._words_with_literal_tags(words, start, end)
                return
        self.pieces.append(words)
        self.words.append(words)

    def _words_with_literal_tags(self, words: str, start: int, end: int) -> None:
        """Text that reads as one of our tags becomes one, so that it comes back as it is."""
        offsets, done = [*self._offsets(start, end), end], 0
        for literal in TAG.finditer(words):
            self.pieces.append(words[done : literal.start()])
            self._lone(f"literal:{literal[0]}", offsets[literal.start()], offsets[literal.end()])
            done = literal.end()
        self.pieces.append(words[done:])
        self.words.append(TAG.sub("", words))

    def _offsets(self, start: int, end: int) -> Iterator[int]:
        """Where each decoded character starts."""
        for spelling in SPELLINGS[self._syntax].finditer(self._text, start, end):
            yield from range(start, spelling.start())
            yield from [spelling.start()] * len(character_of(spelling))
            start = spelling.end()
        yield from range(start, end)


def _styles(mark: Mark, previous: Mark) -> bool:
    touches = previous.end == mark.start and previous.side != "open" and previous.identity != "break:"
    return touches and mark.identity.startswith(("attributes:", "variable:"))
