"""The order of a page's next translation: blocks that follow the source, and people's work that is carried over."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from dragoman.config.model import Item
from dragoman.engine.lockfile import Origin
from dragoman.engine.pages.blocks import Block
from dragoman.engine.pages.precedent import Precedent
from dragoman.engine.pages.reconcile import Standing, line_up, together
from dragoman.engine.pages.rows import Row, SourceMark
from dragoman.engine.pages.succession import predecessors
from dragoman.engine.plan import conflict
from dragoman.formats.model import Tag

Settled = Callable[[Collection[str], Collection[str]], bool]
"""Whether a person made these pieces of the translation for these pieces of the new source."""


@dataclass(slots=True)
class Fill:
    """Where the text of one slot comes from."""

    origin: Origin
    precedent: Precedent | None = None
    reworded: bool = True
    """The precedent's words give way to new ones."""
    in_place: bool = False
    """The precedent stands in this very frame, so its bytes fit."""
    stale_tags: Sequence[int] = ()
    """The tags whose markup changed, by their place in the source."""
    localised: dict[int, Tag] = field(default_factory=dict)
    """A person's markup for the source's tags."""


@dataclass(slots=True)
class Follow:
    """A block that follows the source block at `place`."""

    place: int
    standing: Standing | None
    fills: list[Fill] = field(default_factory=list)


@dataclass(slots=True)
class Carry:
    """A person's note, deletion or rearrangement, which stands for the source blocks at `places`."""

    places: Sequence[int]
    standing: Standing
    retagged: dict[str, Tag] = field(default_factory=dict)
    """The source's new markup, by the hash of the old."""


Step = Follow | Carry


class Order:
    """Works out the steps, and which standings have no place any more."""

    def __init__(
        self, item: Item, blocks: Sequence[Block], marks: Sequence[SourceMark], settled: Settled, *, adopt: bool
    ) -> None:
        self._item, self._blocks, self._marks, self._settled, self._adopt = item, blocks, marks, settled, adopt

    def arrange(self, standings: list[Standing]) -> tuple[list[Step], list[Standing]]:
        owners = self._owners(standings)
        taken_up = list(self._take_up_joint_edits(standings, owners))
        if taken_up != standings:
            standings, owners = taken_up, self._owners(taken_up)
        places = _places(owners)
        notes: defaultdict[Standing | None, list[Standing]] = defaultdict(list)
        anchor = None
        for standing in standings:
            if standing in places:
                anchor = standing
            elif not standing.row.sources:
                notes[anchor].append(standing)
        steps: list[Step] = []
        waiting, place = notes[None], 0
        while place < len(owners):
            owner = owners[place]
            step = self._step(place, owner, places[owner] if owner else [])
            if not self._continues(step, waiting):
                steps += (Carry((), note) for note in waiting)
                waiting = []
            steps.append(step)
            waiting += notes.pop(owner, []) if owner else []
            place = step.places[-1] + 1 if isinstance(step, Carry) else place + 1
        steps += (Carry((), note) for note in waiting)
        return steps, [standing for standing in standings if standing.row.sources and standing not in places]

    def _owners(self, standings: Sequence[Standing]) -> list[Standing | None]:
        holders = [standing for standing in standings for _ in standing.row.sources]
        found = predecessors([mark for standing in standings for mark in standing.row.sources], self._marks)
        return [holders[found[place]] if place in found else None for place in range(len(self._marks))]

    def _continues(self, step: Step, notes: Sequence[Standing]) -> bool:
        """Whether a new block belongs to the list, table or front matter before a note, and so goes first."""
        if not notes or not isinstance(step, Follow) or step.standing:
            return False
        block = self._blocks[step.place]
        return not block.gap and (step.place > 0 or not block.slots)

    def _step(self, place: int, owner: Standing | None, places: Sequence[int]) -> Step:
        if owner is None or owner.row.one_to_one:
            return Follow(place, owner)
        if not owner.blocks:
            unchanged = owner.row.sources[0].key == self._marks[place].key
            return Carry([place], owner) if unchanged else Follow(place, None)
        span = range(places[0], places[-1] + 1)
        if len(span) == len(places) and (retagged := self._retagged(owner, span)) is not None:
            return Carry(span, owner, retagged)
        if self._adopt or (owner.edited and self._made_together(span, [owner])):
            return Carry(span, owner)
        cause = "A person split, joined or rearranged this passage, and its source has changed since."
        raise conflict(self._item, cause, owner.blocks[0].line)

    def _retagged(self, standing: Standing, span: range) -> dict[str, Tag] | None:
        """The markup that changed in a rearranged passage's source, or `None` if more than that did."""
        old, new = standing.row.sources, self._marks[span.start : span.stop]
        if [(mark.key, mark.shape) for mark in old] != [(mark.key, mark.shape) for mark in new]:
            return None
        was = [tag for mark in old for slot in mark.slots for tag in slot.tags]
        now = [tag for mark in new for slot in mark.slots for tag in slot.tags]
        tags = [tag for place in span for slot in self._blocks[place].slots for tag in slot.passage.tags]
        changes = [(before, after, tag) for before, after, tag in zip(was, now, tags, strict=True) if before != after]
        identities = [tag.identity for tag in was]
        if any(before.nested or after.nested or identities.count(before.identity) > 1 for before, after, _ in changes):
            return None
        return {before.identity: tag for before, _, tag in changes}

    def _made_together(self, places: Sequence[int], standings: Sequence[Standing]) -> bool:
        sources = {piece for place in places for piece in self._blocks[place].prints}
        outputs = {piece for standing in standings for block in standing.blocks for piece in block.prints}
        return self._settled(sources, outputs)

    def _take_up_joint_edits(
        self, standings: Sequence[Standing], owners: Sequence[Standing | None]
    ) -> Iterator[Standing]:
        """Where a person added blocks to the source and the translation at once, pair those up."""
        places = _places(owners)
        after = 0
        for edited, group in groupby(standings, key=lambda standing: standing.edited):
            run = list(group)
            if edited and any(standing.blocks and not standing.row.one_to_one for standing in run):
                span = _stretch(run, owners, after)
                if any(owners[place] is None for place in span) and self._made_together(span, run):
                    yield from self._pair_up(run, span)
                    continue
            after = next((places[standing][-1] + 1 for standing in reversed(run) if standing in places), after)
            yield from run

    def _pair_up(self, run: Sequence[Standing], span: Sequence[int]) -> Iterator[Standing]:
        blocks = [block for standing in run for block in standing.blocks]
        marks = [self._marks[place] for place in span]
        paired = list(line_up([Row((mark,), ()) for mark in marks], blocks))
        untranslated = [standing for standing in paired if not standing.blocks]
        unexplained = [standing.blocks[0] for standing in paired if not standing.row.sources]
        shapes = {standing.row.sources[0].shape for standing in untranslated}
        if not any(block.shape in shapes for block in unexplained):
            yield from (standing for standing in paired if standing.blocks)
        elif self._adopt:
            yield together(marks, blocks)
        else:
            cause = "A person changed this passage together with its source, and the two do not line up."
            raise conflict(self._item, cause, blocks[0].line)


def _places(owners: Sequence[Standing | None]) -> dict[Standing, list[int]]:
    places: dict[Standing, list[int]] = {}
    for place, owner in enumerate(owners):
        if owner:
            places.setdefault(owner, []).append(place)
    return places


def _stretch(run: Sequence[Standing], owners: Sequence[Standing | None], start: int) -> range:
    """The source blocks from `start` on that are new, or stand for one of the run's."""
    members, stop = {None, *run}, start
    while stop < len(owners) and owners[stop] in members:
        stop += 1
    return range(start, stop)
