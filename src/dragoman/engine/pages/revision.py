"""A page's present source, and how the standings of its translation relate to it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from dragoman.config.model import Item
from dragoman.engine.pages.blocks import Block
from dragoman.engine.pages.reconcile import Standing
from dragoman.engine.pages.rows import SourceMark
from dragoman.engine.pages.succession import predecessors
from dragoman.engine.plan import Evidence, Policy

Owners = Sequence[Standing | None]
"""For each block of the source, the standing that was made from it or from its predecessor."""


@dataclass(frozen=True)
class Revision:
    item: Item
    blocks: Sequence[Block]
    marks: Sequence[SourceMark]
    policy: Policy
    evidence: Evidence | None
    """`None` if there is no translation yet."""

    def owners(self, standings: Sequence[Standing]) -> Owners:
        holders = [standing for standing in standings for _ in standing.row.sources]
        found = predecessors([mark for standing in standings for mark in standing.row.sources], self.marks)
        return [holders[found[place]] if place in found else None for place in range(len(self.marks))]

    def settled(self, sources: Collection[str], outputs: Collection[str]) -> bool:
        """Whether a person made these pieces of the translation for these pieces of the source."""
        return self.policy.adopt or not self._committed_with(outputs).isdisjoint(sources)

    def made_together(self, places: Sequence[int], standings: Sequence[Standing]) -> bool:
        return self.settled({piece for place in places for piece in self.blocks[place].prints}, _prints(standings))

    def made_for_lost_text(self, standings: Sequence[Standing]) -> bool:
        """Whether these came with new text in the source, all of which has been changed again since."""
        pieces = self._committed_with(_prints(standings))
        return bool(pieces) and pieces.isdisjoint(self._said)

    @cached_property
    def _said(self) -> set[str]:
        return {slot.digest for block in self.blocks for slot in block.slots}

    def _committed_with(self, outputs: Collection[str]) -> set[str]:
        return self.evidence.committed_with(outputs) if self.evidence else set()


def _prints(standings: Sequence[Standing]) -> set[str]:
    return {piece for standing in standings for block in standing.blocks for piece in block.prints}


def places_of(owners: Owners) -> dict[Standing, list[int]]:
    places: dict[Standing, list[int]] = {}
    for place, owner in enumerate(owners):
        if owner:
            places.setdefault(owner, []).append(place)
    return places
