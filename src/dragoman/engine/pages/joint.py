"""Edits that someone made to a source and its translation alike: by hand, with `sed` or with a formatter."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from dragoman.engine.pages.alignment import in_turn
from dragoman.engine.pages.blocks import WORDS
from dragoman.engine.pages.reconcile import Standing, line_up, reconcile, together
from dragoman.engine.pages.revision import Owners, Revision, places_of
from dragoman.engine.pages.rows import OutputMark, Row, SourceMark, mark_output, tag_digest
from dragoman.engine.plan import conflict


def take_up_joint_edits(revision: Revision, standings: Sequence[Standing], owners: Owners) -> Iterator[Standing]:
    """The standings, with those that already follow the new source tied to it."""
    places, start = places_of(owners), 0
    for edited, group in groupby(standings, key=lambda standing: standing.edited):
        run = list(group)
        span = _span(run, owners, start) if edited else range(0)
        if span and (paired := _paired(revision, run, span, owners)):
            yield from paired
            start = span.stop
            continue
        for standing in run:
            if standing not in places or standing.adrift:
                yield standing
                continue
            start = places[standing][-1] + 1
            yield _retagged_alike(standing, revision.marks[start - 1]) or standing


def _span(run: Sequence[Standing], owners: Owners, start: int) -> range:
    """The source blocks from `start` on that are new, or belong to the run. Empty unless its blocks are out of step."""
    members, stop = {None, *run}, start
    if any(standing.blocks and not standing.row.one_to_one for standing in run):
        while stop < len(owners) and owners[stop] in members:
            stop += 1
    return range(start, stop)


def _paired(revision: Revision, run: Sequence[Standing], span: range, owners: Owners) -> list[Standing] | None:
    marks = revision.marks[span.start : span.stop]
    if mirrored := _mirrored(run, marks):
        return mirrored
    if all(owners[place] for place in span):
        return None
    if revision.made_together(span, run):
        return _written_together(revision, run, marks)
    if not any(standing.row.sources for standing in run) and revision.made_for_lost_text(run):
        return _written_together(revision, run, [mark.outdated() for mark in marks])
    return None


def _mirrored(run: Sequence[Standing], marks: Sequence[SourceMark]) -> list[Standing] | None:
    """Where the same prose moved, or the same code changed, in both files, the translation speaks for itself."""
    recorded = [row for standing in run for row in standing.recorded or () if row.one_to_one]
    keys = [mark.key for mark in marks], [row.sources[0].key for row in recorded]
    found = dict(in_turn(*keys, range(len(marks)), range(len(recorded))))
    if any(mark.slots and place not in found for place, mark in enumerate(marks)):
        return None
    rows = [
        recorded[found[place]] if place in found else Row((mark,), (OutputMark(mark.shape),))
        for place, mark in enumerate(marks)
    ]
    standings = reconcile(rows, [block for standing in run for block in standing.blocks])
    fits = (
        standing.row.one_to_one and not (standing.edited and standing.row.outputs[0].reframed) for standing in standings
    )
    return standings if all(fits) else None


def _written_together(revision: Revision, run: Sequence[Standing], marks: Sequence[SourceMark]) -> list[Standing]:
    """A person added blocks to the source, and their translations with them."""
    blocks = [block for standing in run for block in standing.blocks]
    rows = [Row((mark,), ()) for mark in marks]
    paired = list(line_up(rows, blocks))
    untranslated = {standing.row.sources[0].shape for standing in paired if not standing.blocks}
    if not any(standing.blocks[0].shape in untranslated for standing in paired if not standing.row.sources):
        return [standing for standing in paired if standing.blocks]
    if revision.policy.adopt:
        return [together(rows, blocks)]
    cause = "A person changed this passage together with its source, and the two do not line up."
    raise conflict(revision.item, cause, blocks[0].line)


def _retagged_alike(standing: Standing, mark: SourceMark) -> Standing | None:
    """A destination or inline code that was replaced in both files makes no translation a person's."""
    if not (standing.recorded and standing.row.one_to_one and standing.recorded[0].one_to_one):
        return None
    (was,), (before,) = standing.recorded[0]
    (output,), (block,) = standing.row.outputs, standing.blocks
    sources, origins = list(was.slots), [origin for origin, _ in output.slots]
    for place, (slot, now) in enumerate(zip(block.slots, mark.slots, strict=True)):
        origin, said = before.slots[place]
        same_words = sources[place].text == now.text and said[WORDS] == slot.digest[WORDS]
        same_nested = [tag.nested for tag in sources[place].tags] == [tag.nested for tag in now.tags]
        same_tags = sorted(map(tag_digest, slot.passage.tags)) == sorted(tag.identity for tag in now.tags)
        if same_words and same_nested and same_tags:
            sources[place], origins[place] = sources[place]._replace(tags=now.tags), origin
    row = Row((was._replace(slots=tuple(sources)),), (mark_output(block, origins, reframed=output.reframed),))
    return None if row == standing.row else Standing(row, standing.blocks, standing.recorded)
