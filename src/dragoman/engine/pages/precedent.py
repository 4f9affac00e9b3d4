"""A unit's translation, read back from the output file."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from dragoman.engine.lockfile import Origin
from dragoman.engine.pages.alignment import in_turn
from dragoman.engine.pages.blocks import Block, Slot
from dragoman.engine.pages.reconcile import Standing
from dragoman.engine.pages.rows import SlotMark, tag_digest
from dragoman.engine.plan import Wording
from dragoman.formats.model import Tag
from dragoman.formats.tags import TAG


@dataclass(frozen=True, eq=False)
class Precedent:
    block: Block
    slot: Slot
    source: SlotMark
    """What it was translated from."""
    origin: Origin
    replaced: tuple[str, ...] | None
    """If a person edited it since the lockfile was written, the digest of what it said then, as far as known."""

    @cached_property
    def _identities(self) -> list[str]:
        return [tag_digest(tag) for tag in self.slot.passage.tags]

    @cached_property
    def tags(self) -> dict[int, int]:
        """From the place of a source's tag to its place here: by identity, or else by kind."""
        ours, theirs = [tag.identity for tag in self.source.tags], self._identities
        found = dict(in_turn(ours, theirs, range(len(ours)), range(len(theirs))))
        lost = [place for place in range(len(ours)) if place not in found]
        strange = sorted(set(range(len(theirs))) - set(found.values()))
        return found | dict(in_turn([tag[:2] for tag in ours], [tag[:2] for tag in theirs], lost, strange))

    @cached_property
    def localised(self) -> dict[int, Tag]:
        """What a person put for the source's tags, such as a link to a page in their language."""
        if self.origin is not Origin.PERSON:
            return {}
        return {
            place: self.slot.passage.tags[ours]
            for place, ours in self.tags.items()
            if self._identities[ours] != self.source.tags[place].identity
        }

    @cached_property
    def wording(self) -> str | None:
        """As a model would have answered, or `None` if a person added or dropped a tag."""
        if not len(self.tags) == len(self.source.tags) == len(self.slot.passage.tags):
            return None
        numbers = {str(ours + 1): str(place + 1) for place, ours in self.tags.items()}

        def renumbered(tag: re.Match[str]) -> str:
            number = tag[0].strip("</g>")
            return tag[0].replace(number, numbers.get(number, number))

        return TAG.sub(renumbered, self.slot.passage.text)

    def nested(self) -> Iterator[tuple[str, str]]:
        """The translations in its tags, such as an image's text, each after its source's hash."""
        for place, ours in self.tags.items() if any(self.slot.nested) else ():
            hashes, children = self.source.tags[place].nested, self.slot.nested[ours]
            if len(hashes) == len(children):
                yield from zip(hashes, (self.block.page.units[child].text for child in children), strict=True)


class Memory:
    """All the translations that a page can draw on, and what became of them."""

    def __init__(self, standings: Iterable[Standing], moved: Mapping[str, Wording]) -> None:
        """Of several translations of one text, the last is reused elsewhere. `moved` comes from other pages."""
        self.own = {standing: precedents(standing) for standing in standings}
        every = [precedent for own in self.own.values() for precedent in own]
        self.by_source = {precedent.source.text: precedent for precedent in every}
        self.nested = {
            key: Wording(text, precedent.origin, "") for precedent in every for key, text in precedent.nested()
        }
        self.moved = moved
        self.peoples = [precedent for precedent in every if precedent.origin is Origin.PERSON]
        self.used: set[Precedent] = set()
        self.referenced: set[Precedent] = set()
        """Those that only go to the model."""


def precedents(standing: Standing) -> list[Precedent]:
    if not standing.row.one_to_one:
        return []
    (source,), (output,), (block,) = standing.row.sources, standing.row.outputs, standing.blocks
    recorded = [mark for row in standing.recorded or () if row.one_to_one for mark in row.outputs]
    found = []
    for place, (slot, mark, (origin, _)) in enumerate(zip(block.slots, source.slots, output.slots, strict=True)):
        before = tuple(was.slots[place][1] for was in recorded)
        edited = standing.edited and origin is Origin.PERSON and slot.digest not in before
        found.append(Precedent(block, slot, mark, origin, before if edited else None))
    return found
