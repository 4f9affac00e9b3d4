"""A unit's translation, read back from the output file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from dragoman.engine.lockfile import Origin
from dragoman.engine.pages.alignment import in_turn
from dragoman.engine.pages.blocks import Block, Slot
from dragoman.engine.pages.reconcile import Standing
from dragoman.engine.pages.rows import SlotMark, tag_digest
from dragoman.formats.tags import TAG


@dataclass(frozen=True, eq=False)
class Precedent:
    block: Block
    slot: Slot
    source: SlotMark
    """What it was translated from."""
    origin: Origin
    edited: bool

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
    def localised(self) -> dict[int, str]:
        """The source's tags that a person replaced, such as a link to a page in their language, with their identity."""
        if self.origin is not Origin.PERSON:
            return {}
        here = {place: self._identities[ours] for place, ours in self.tags.items()}
        return {place: identity for place, identity in here.items() if identity != self.source.tags[place].identity}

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
        for place, ours in self.tags.items():
            hashes, children = self.source.tags[place].nested, self.slot.nested[ours]
            if len(hashes) == len(children):
                yield from zip(hashes, (self.block.page.units[child].text for child in children), strict=True)


def precedents(standing: Standing) -> list[Precedent]:
    if not standing.row.one_to_one:
        return []
    (source,), (output,), (block,) = standing.row.sources, standing.row.outputs, standing.blocks
    return [
        Precedent(block, slot, mark, origin, standing.edited and origin is Origin.PERSON)
        for slot, mark, (origin, _) in zip(block.slots, source.slots, output.slots, strict=True)
    ]
