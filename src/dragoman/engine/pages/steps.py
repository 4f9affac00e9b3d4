"""The order of a page's next translation: blocks that follow the source, and people's work that is carried over."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from dragoman.engine.lockfile import Origin
from dragoman.engine.pages.joint import take_up_joint_edits
from dragoman.engine.pages.precedent import Precedent
from dragoman.engine.pages.reconcile import Standing
from dragoman.engine.pages.revision import Owners, Revision, places_of
from dragoman.engine.pages.rows import tag_digest
from dragoman.engine.plan import conflict
from dragoman.formats.model import Tag


@dataclass(slots=True)
class Fill:
    """Where the text of one slot comes from."""

    origin: Origin
    precedent: Precedent | None = None
    """The translation that stays, if one of this page's does."""
    in_place: bool = False
    """The precedent stands in this very frame, so its bytes fit."""
    stale_tags: Sequence[int] = ()
    """The tags whose markup changed, by their place in the source."""
    localised: dict[int, Tag] = field(default_factory=dict)
    """A person's markup for the source's tags."""


@dataclass(slots=True, eq=False)
class Follow:
    """A block that follows the source block at `place`."""

    place: int
    standing: Standing | None
    fills: list[Fill] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Carry:
    """A person's note, deletion or rearrangement, which stands for the source blocks at `places`."""

    places: Sequence[int]
    standing: Standing
    retagged: dict[str, Tag] = field(default_factory=dict)
    """The source's new markup, by the hash of the old."""


Step = Follow | Carry


def arrange(revision: Revision, standings: Sequence[Standing]) -> tuple[list[Step], list[Standing]]:
    """The steps, and the standings whose source is gone."""
    owners = revision.owners(standings)
    taken_up = list(take_up_joint_edits(revision, standings, owners))
    if taken_up != standings:
        standings, owners = taken_up, revision.owners(taken_up)
    places = places_of(owners)
    extras = _extras(standings, places)
    followers = dict(pairwise(standing for standing in standings if standing.blocks))
    steps: list[Step] = []
    waiting = extras.pop(None, [])
    for step, owner in _in_source_order(revision, owners, places):
        if waiting and not _continues(revision, step, waiting[-1], followers):
            steps += waiting
            waiting = []
        steps.append(step)
        waiting += extras.pop(owner, [])
    return steps + waiting, [standing for standing in standings if standing.row.sources and standing not in places]


def _extras(standings: Sequence[Standing], places: Mapping[Standing, list[int]]) -> dict[Standing | None, list[Step]]:
    """What has no place in the source's order, such as a note, by the standing that it follows."""
    extras: defaultdict[Standing | None, list[Step]] = defaultdict(list)
    anchor = None
    for standing in standings:
        if not standing.row.sources:
            extras[anchor].append(Carry((), standing))
        elif standing in places and standing.adrift:
            extras[anchor].append(Follow(places[standing][0], standing))
        elif standing in places:
            anchor = standing
    return extras


def _in_source_order(
    revision: Revision, owners: Owners, places: Mapping[Standing, list[int]]
) -> Iterator[tuple[Step, Standing | None]]:
    covered = 0
    for place, owner in enumerate(owners):
        if place < covered or (owner and owner.adrift):
            continue
        if owner is None or owner.row.one_to_one:
            yield Follow(place, owner), owner
        elif owner.blocks:
            covered = places[owner][-1] + 1
            yield _carried(revision, owner, places[owner]), owner
        else:
            # A deletion holds until what was deleted changes.
            unchanged = owner.row.sources[0].key == revision.marks[place].key
            yield Carry([place], owner) if unchanged else Follow(place, None), owner


def _continues(revision: Revision, step: Step, extra: Step, followers: Mapping[Standing, Standing]) -> bool:
    """Whether a block belongs to the list, table or front matter before a note, and so goes first."""
    if not isinstance(step, Follow) or not extra.standing:
        return False
    block, note = revision.blocks[step.place], extra.standing.blocks[0]
    if block.gap or (step.place == 0 and block.slots):
        return False
    stands_apart = bool(note.gap and (note.slots or note.is_definition))
    return not step.standing or (stands_apart and followers.get(extra.standing) is not step.standing)


def _carried(revision: Revision, standing: Standing, places: Sequence[int]) -> Carry:
    span = range(places[0], places[-1] + 1)
    if len(span) == len(places) and (retagged := _retagged(revision, standing, span)) is not None:
        return Carry(span, standing, retagged)
    if revision.policy.adopt or (standing.edited and revision.made_together(span, [standing])):
        return Carry(span, standing)
    cause = "A person split, joined or rearranged this passage, and its source has changed since."
    raise conflict(revision.item, cause, standing.blocks[0].line)


def _retagged(revision: Revision, standing: Standing, span: range) -> dict[str, Tag] | None:
    """The markup that changed in a rearranged passage's source, or `None` if more than that did."""
    old, new = standing.row.sources, revision.marks[span.start : span.stop]
    if [(mark.key, mark.shape) for mark in old] != [(mark.key, mark.shape) for mark in new]:
        return None
    was, now = ([tag for mark in marks for tag in mark.tags] for marks in (old, new))
    tags = [tag for place in span for slot in revision.blocks[place].slots for tag in slot.passage.tags]
    changes = [(before, after, tag) for before, after, tag in zip(was, now, tags, strict=True) if before != after]
    uses = Counter(tag.identity for tag in was)
    if any(before.nested or after.nested or uses[before.identity] > 1 for before, after, _ in changes):
        return None
    present = {tag_digest(tag) for block in standing.blocks for slot in block.slots for tag in slot.passage.tags}
    return {
        before.identity: tag
        for before, after, tag in changes
        if before.identity in present or after.identity not in present
    }
