"""The rows of a page's lockfile: which blocks of the translation stand for which blocks of the source."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import nsmallest
from typing import NamedTuple
from zlib import crc32

from dragoman.engine.digests import digest
from dragoman.engine.lockfile import Origin
from dragoman.engine.pages.blocks import Block, Slot
from dragoman.engine.terms import Terms
from dragoman.formats.model import Passage, Tag
from dragoman.formats.tags import without_tags

_LINES_IN_A_ROW = 8
_WORDS_IN_A_SKETCH = 4
_CHARACTERS_IN_AN_END = 16


class TagMark(NamedTuple):
    identity: str
    """Its first two digits stand for the kind of markup."""
    nested: tuple[str, ...]
    """The `text_digest` of each passage in the tag."""


class SlotMark(NamedTuple):
    text: str
    terms: str
    tags: tuple[TagMark, ...]


class SourceMark(NamedTuple):
    shape: str
    layout: str
    gap: int
    sketch: str = ""
    """A few of its words, hashed, by which a reworded block is known again."""
    slots: tuple[SlotMark, ...] = ()

    @property
    def key(self) -> str:
        return "".join([slot.text for slot in self.slots]) or self.shape

    @property
    def tags(self) -> list[TagMark]:
        return [tag for slot in self.slots for tag in slot.tags]

    def outdated(self) -> "SourceMark":
        """This block with words that are not known any more."""
        return self._replace(slots=tuple(slot._replace(text="0") for slot in self.slots))


class Ends(NamedTuple):
    """Hashes of how a block's prose begins and ends, by which it is known again after a person's edit."""

    first: str = ""
    last: str = ""


class OutputMark(NamedTuple):
    shape: str
    reframed: bool = False
    """A person wrote or changed its frame."""
    slots: tuple[tuple[Origin, str], ...] = ()
    ends: Ends = Ends()

    @property
    def key(self) -> str:
        return "".join([said for _, said in self.slots]) or self.shape

    @property
    def by_person(self) -> bool:
        return self.reframed or any(origin is Origin.PERSON for origin, _ in self.slots)


class Row(NamedTuple):
    """Mostly one block for one. A person's note has no source, a deletion no output, and a split has several."""

    sources: tuple[SourceMark, ...]
    outputs: tuple[OutputMark, ...]

    @property
    def one_to_one(self) -> bool:
        return len(self.sources) == len(self.outputs) == 1 and len(self.sources[0].slots) == len(self.outputs[0].slots)

    @property
    def by_person(self) -> bool:
        return not self.one_to_one or self.outputs[0].by_person


def text_digest(passage: Passage) -> str:
    return digest(passage.text) if passage.translatable else digest(passage.text, "as it is")


def tag_digest(tag: Tag) -> str:
    return digest(tag.identity.partition(":")[0], length=2) + digest(tag.identity, length=8)


def mark_source(block: Block, terms: Terms) -> SourceMark:
    gap = block.gap.count("\n")
    if not block.slots:
        return SourceMark(block.shape, block.layout, gap)
    words = {word for slot in block.slots for word in slot.passage.text.encode().split()}
    sketch = "".join([f"{word & 0xFFF:03x}" for word in nsmallest(_WORDS_IN_A_SKETCH, map(crc32, words))])
    slots = tuple(_mark_slot(block, slot, terms) for slot in block.slots)
    return SourceMark(block.shape, block.layout, gap, sketch, slots)


def _mark_slot(block: Block, slot: Slot, terms: Terms) -> SlotMark:
    units = block.page.units
    tags = tuple(
        TagMark(tag_digest(tag), tuple(text_digest(units[child]) for child in children))
        for tag, children in zip(slot.passage.tags, slot.nested, strict=True)
    )
    texts = [slot.passage.text, *(units[child].text for children in slot.nested for child in children)]
    return SlotMark(text_digest(slot.passage), terms.digest(texts), tags)


def mark_output(block: Block, origins: Iterable[Origin], *, reframed: bool) -> OutputMark:
    slots = tuple((origin, slot.digest) for origin, slot in zip(origins, block.slots, strict=True))
    return OutputMark(block.shape, reframed, slots, ends_of(block))


def ends_of(block: Block) -> Ends:
    prose = without_tags(" ".join([slot.passage.text for slot in block.slots]))
    if len(prose) < _CHARACTERS_IN_AN_END:
        return Ends()
    first, last = prose[:_CHARACTERS_IN_AN_END], prose[-_CHARACTERS_IN_AN_END:]
    return Ends(f"{crc32(first.encode()):08x}", f"{crc32(last.encode()):08x}")


def mark_as_persons(block: Block) -> OutputMark:
    return mark_output(block, [Origin.PERSON] * len(block.slots), reframed=True)


def encode(rows: Iterable[Row]) -> list[str]:
    """Lines that are the same in source and translation, such as code, share a row."""
    lines: list[str] = []
    packed = _LINES_IN_A_ROW
    for row in rows:
        if row.by_person or row.sources[0].slots or row.sources[0].shape != row.outputs[0].shape:
            lines.append(" ".join([*map(_encode_source, row.sources), ">", *map(_encode_output, row.outputs)]))
            packed = _LINES_IN_A_ROW
            continue
        if packed == _LINES_IN_A_ROW or row.sources[0].gap:
            lines.append("=")
            packed = 0
        lines[-1] += f" {_encode_source(row.sources[0])}"
        packed += 1
    return lines


def _encode_source(mark: SourceMark) -> str:
    head = f"{mark.shape}{mark.layout}{mark.gap or ''}"
    if not mark.slots:
        return head
    slots = (
        f"{slot.text}:{slot.terms}:{','.join('+'.join([tag.identity, *tag.nested]) for tag in slot.tags)}"
        for slot in mark.slots
    )
    return "|".join([f"{head}~{mark.sketch}", *slots])


def _encode_output(mark: OutputMark) -> str:
    head = f"{mark.shape}{'p' * mark.reframed}"
    if mark.ends.first:
        head += f"~{mark.ends.first}{mark.ends.last}"
    return "|".join([head, *(f"{origin}:{said}" for origin, said in mark.slots)])


def decode(lines: Sequence[str]) -> list[Row]:
    return [row for line in lines for row in _decode_line(line.split())]


def _decode_line(words: list[str]) -> Iterator[Row]:
    if words[:1] == ["="]:
        for mark in map(_decode_source, words[1:]):
            yield Row((mark,), (OutputMark(mark.shape),))
    else:
        arrow = words.index(">")
        if len(words) == 1:
            raise ValueError("empty row")
        yield Row(tuple(map(_decode_source, words[:arrow])), tuple(map(_decode_output, words[arrow + 1 :])))


def _decode_source(word: str) -> SourceMark:
    head, *slots = word.split("|")
    head, _, sketch = head.partition("~")
    return SourceMark(head[:8], head[8:14], int(head[14:] or 0), sketch, tuple(map(_decode_slot, slots)))


def _decode_slot(word: str) -> SlotMark:
    text, terms, tags = word.split(":")
    parts = (tag.split("+") for tag in tags.split(",") if tag)
    return SlotMark(text, terms, tuple(TagMark(identity, tuple(nested)) for identity, *nested in parts))


def _decode_output(word: str) -> OutputMark:
    head, *slots = word.split("|")
    head, _, ends = head.partition("~")
    origins = tuple((Origin(slot[:1]), slot[2:]) for slot in slots)
    return OutputMark(head[:8], head[8:] == "p", origins, Ends(ends[:8], ends[8:]))
