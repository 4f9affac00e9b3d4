"""Taking over the translations of a pull request that was closed, so that they are not paid for again.

Checkpoints do not suffice for that: they expire, and a CI job starts without any.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from dragoman.config.model import Item
from dragoman.config.paths import STATE_FOLDER, lock_path
from dragoman.engine.lockfile import decode_header
from dragoman.engine.options import Options
from dragoman.engine.scan import maker_of, scan
from dragoman.publishing.access import Access
from dragoman.publishing.batches import BATCH_FILES
from dragoman.publishing.branch import with_source
from dragoman.publishing.clone import Clone, Commit, in_thread
from dragoman.publishing.model import PublicationFailure
from dragoman.publishing.retries import READING, retry
from dragoman.publishing.workspace import Workspace

_MESSAGE = "Take over translations from a closed pull request\n"
_ATTRIBUTES = f"{STATE_FOLDER}/.gitattributes"


async def with_leftovers(clone: Clone, access: Access, workspace: Workspace, model: str | None) -> Workspace:
    if not (access.forge and workspace.position.afresh):
        return workspace
    options = Options(model=model)
    unfinished = [task.item for task in (await in_thread(scan, workspace.project, options)).tasks]
    head = None
    # A forge may have dropped the commits of a deleted branch.
    with suppress(PublicationFailure):
        head = await retry(lambda: _closed_head(clone, access), READING, access.clock) if unfinished else None
    if not head:
        return workspace
    files = await in_thread(list, _reusable(clone, workspace.parent, head, unfinished, options))
    if not files:
        return workspace
    files[0][_ATTRIBUTES] = clone.read(workspace.parent, _ATTRIBUTES) or clone.read(head, _ATTRIBUTES)
    parent = await in_thread(_check_out, clone, workspace.parent, files, access.clock.now())
    note = f"Translations that were taken over from the closed pull request: {len(files):,}."
    return replace(workspace, parent=parent, is_worth_a_push=True, notes=[note])


async def _closed_head(clone: Clone, access: Access) -> str | None:
    ended = await access.forge.newest(is_open=False) if access.forge else None
    if not ended or ended.is_merged or not ended.head:
        return None
    if not await in_thread(clone.merge_base, ended.head, ended.head):
        await access.transport.fetch_commit(clone.git, ended.head)
    return ended.head


def _reusable(
    clone: Clone, default: str, head: str, items: Sequence[Item], options: Options
) -> Iterator[dict[str, bytes | None]]:
    """What Dragoman wrote with today's model and guidance, where the default branch has not changed since.

    A review may be why the pull request was closed, so a file is taken as it was before any.
    """
    base = clone.merge_base(default, head)
    if not base:
        return
    written, overtaken = set(clone.differences(base, head)), set(clone.differences(base, default))
    reviewed = clone.changed_by_people(default, head)
    for item in items:
        lock = lock_path(item.target)
        paths = clone.real_path(item.target), lock
        if lock not in written or not overtaken.isdisjoint(paths):
            continue
        commit = head if reviewed.isdisjoint(paths) else _before_review(clone.log(default, head, *paths))
        files = {path: clone.read(commit, path) for path in paths}
        header = decode_header(files[lock] or b"")
        if header and not header.drafters and maker_of(item, options) in header.makers:
            yield files


def _before_review(log: Mapping[str, bool]) -> str | None:
    return [None, *takewhile(log.__getitem__, log)][-1]


def _check_out(clone: Clone, default: str, files: Sequence[dict[str, bytes | None]], now: float) -> str:
    batches = (files[start : start + BATCH_FILES] for start in range(0, len(files), BATCH_FILES))
    changes = ({path: data for pair in batch for path, data in pair.items()} for batch in batches)
    commit = clone.commit(default, [Commit(with_source(_MESSAGE, default), now, each) for each in changes])
    clone.check_out(commit)
    return commit
