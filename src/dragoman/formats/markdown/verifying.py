"""Compare a page that was written with the passages that were meant to be in it."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence

from dragoman.formats.markdown.passages import Prose
from dragoman.formats.markdown.wire import end_of, pieces_of, tag_of
from dragoman.formats.model import Span
from dragoman.formats.source import Edit


class Comparison:
    """`edits` turned the page of `old` into that of `new`, and were to put `translations` in."""

    def __init__(
        self, old: Sequence[Prose], new: Sequence[Prose], translations: Mapping[int, str], edits: Sequence[Edit]
    ) -> None:
        self.aligned: list[Prose] = []
        """The new passages in the order of the old ones."""
        self.misfits: list[int] = []
        """The old passages that did not come back as they were meant."""
        self._old, self._new, self._translations = old, new, translations
        self._starts = [passage.start for passage in new]
        self._parents, self._new_parents = ({passage.parent for passage in side} for side in (old, new))
        self._edit_ends = [edit.end for edit in edits]
        self._growth = [0]
        for edit in edits:
            self._growth.append(self._growth[-1] + len(edit.text) - (edit.end - edit.start))
        for index, passage in enumerate(old):
            if passage.parent is None:
                self._compare_family(index)

    def _moved(self, position: int) -> int:
        return position + self._growth[bisect_left(self._edit_ends, position + 1)]

    def _compare_family(self, index: int) -> None:
        """A passage, and those nested in its tags."""
        found = bisect_left(self._starts, self._moved(self._old[index].start))
        if index not in self._parents and found not in self._new_parents and self._fits(index, found):
            self.aligned.append(self._new[found])
            return
        children = self._in_written_order(index, list(_children(self._old, index)))
        counterparts = list(_children(self._new, found))
        if not self._fits(index, found) or len(children) != len(counterparts):
            self.misfits += index, *children
            return
        self.aligned.append(self._new[found])
        for child, counterpart in sorted(zip(children, counterparts, strict=True)):
            self.aligned.append(self._new[counterpart])
            if not self._fits(child, counterpart):
                self.misfits.append(child)

    def _in_written_order(self, index: int, children: list[int]) -> list[int]:
        if len(children) < 2 or index not in self._translations:
            return children
        tokens = pieces_of(self._translations[index])[1::2]
        spans: list[Span] = [tag_of(self._old[index], token).spans[end_of(token)] for token in tokens]
        starts = [self._old[child].start for child in children]
        return [
            child for span in spans for child in children[bisect_left(starts, span[0]) : bisect_left(starts, span[1])]
        ]

    def _fits(self, index: int, found: int) -> bool:
        if found >= len(self._new):
            return False
        old, new = self._old[index], self._new[found]
        if (old.role, old.level, old.syntax, len(old.tags)) != (new.role, new.level, new.syntax, len(new.tags)):
            return False
        meant = self._translations.get(index, old.text)
        if meant == new.text and [tag.identity for tag in old.tags] == [tag.identity for tag in new.tags]:
            return True
        return _meaning(old, meant) == _meaning(new, new.text)


def _children(passages: Sequence[Prose], index: int) -> Iterator[int]:
    child = index + 1
    while child < len(passages) and passages[child].parent == index:
        yield child
        child += 1


def _meaning(passage: Prose, text: str) -> list[str]:
    """A text with each tag's identity for its number."""
    pieces = pieces_of(text)
    pieces[1::2] = [f"{token[1]}{token[-2] == '/'} {tag_of(passage, token).identity}" for token in pieces[1::2]]
    return pieces
