"""Rows for text that was in a translation before any lockfile knew of it."""

from collections.abc import Sequence

from dragoman.config.model import Item
from dragoman.engine.lockfile import Origin
from dragoman.engine.pages.alignment import in_turn
from dragoman.engine.pages.blocks import Block
from dragoman.engine.pages.reconcile import Standing, adrift_first, reconcile
from dragoman.engine.pages.rows import Ends, Row, SourceMark, mark_output
from dragoman.engine.plan import conflict


def adopt(
    item: Item, sources: Sequence[Block], marks: Sequence[SourceMark], blocks: Sequence[Block], *, strict: bool
) -> list[Row] | None:
    """A translation is read as a person's edit of its source. `None` if they changed nothing."""
    untranslated = _prose(blocks) == _prose(sources)
    if untranslated and [block.shape for block in blocks] == [block.shape for block in sources]:
        return None
    rows = list(map(_copy if untranslated else _taken_over, marks, sources))
    standings = reconcile(rows, blocks)
    if strict:
        _require_lined_up(
            item, standings, {id(row.sources[0]): block for row, block in zip(rows, sources, strict=True)}
        )
    # A block that was never translated is missing. Nobody chose to delete it.
    return [each.row for each in adrift_first(standings) if each.blocks or not each.row.sources[0].slots]


def _require_lined_up(item: Item, standings: Sequence[Standing], sources: dict[int, Block]) -> None:
    last = None
    for standing in standings:
        ours = _roles([sources[id(mark)] for mark in standing.row.sources])
        last = standing.blocks[0] if standing.blocks else last
        if ours != _roles(standing.blocks) or (ours and not standing.row.one_to_one):
            cause = "This translation has no lockfile, and here it does not line up with its source."
            raise conflict(item, cause, last.line if last else 1)


def with_new_fields(
    rows: Sequence[Row], sources: Sequence[Block], marks: Sequence[SourceMark], blocks: Sequence[Block]
) -> list[Row]:
    """Lines of the front matter become prose when `frontmatter` changes. What a person put there stays."""
    known = {mark.shape for row in rows for mark in row.sources}
    shapes = [block.shape for block in sources], [block.shape for block in blocks]
    replacements = {}
    for ours, theirs in in_turn(*shapes, _fields(sources), _fields(blocks)):
        if marks[ours].shape not in known:
            preserved, block = sources[ours].verbatim_shape, blocks[theirs]
            replacements[preserved] = (_copy if block.verbatim_shape == preserved else _taken_over)(marks[ours], block)
    return [replacements.pop(row.sources[0].shape, row) if row.one_to_one else row for row in rows]


def _taken_over(mark: SourceMark, block: Block) -> Row:
    return _row(mark, block, Origin.PERSON)


def _copy(mark: SourceMark, block: Block) -> Row:
    """Untranslated prose is like a draft of some other text: anything may replace it."""
    return _row(mark.outdated(), block, Origin.DRAFT)


def _row(mark: SourceMark, block: Block, origin: Origin) -> Row:
    origins = (origin if slot.passage.translatable else Origin.MACHINE for slot in block.slots)
    # How a source's block begins and ends says nothing of its translation.
    return Row((mark,), (mark_output(block, origins, reframed=False)._replace(ends=Ends()),))


def _fields(blocks: Sequence[Block]) -> list[int]:
    return [place for place, block in enumerate(blocks) if block.slots and block.slots[0].passage.role == "frontmatter"]


def _prose(blocks: Sequence[Block]) -> list[str]:
    return [slot.passage.text for block in blocks for slot in block.slots if slot.passage.translatable]


def _roles(blocks: Sequence[Block]) -> list[str]:
    return [slot.passage.role for block in blocks for slot in block.slots]
