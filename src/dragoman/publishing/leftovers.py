"""Taking over the translations of a pull request that was closed, so that they are not paid for again.

Checkpoints do not suffice for that: they expire, and a CI job starts without any.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from dragoman.config.paths import STATE_FOLDER, lock_path
from dragoman.engine.lockfile import decode_header
from dragoman.engine.options import Options
from dragoman.engine.scan import Scan, Task, maker_of, scan
from dragoman.publishing.access import Access
from dragoman.publishing.batches import BATCH_FILES
from dragoman.publishing.branch import with_source
from dragoman.publishing.clone import Clone, Commit, in_thread
from dragoman.publishing.model import PublicationFailure
from dragoman.publishing.retries import READING, retry
from dragoman.publishing.workspace import Workspace

Files = dict[str, bytes | None]

_MESSAGE = "Take over translations from a closed pull request\n"
_ATTRIBUTES = f"{STATE_FOLDER}/.gitattributes"


async def with_leftovers(clone: Clone, access: Access, workspace: Workspace, model: str | None) -> Workspace:
    if not (access.forge and workspace.position.afresh):
        return workspace
    work = await in_thread(scan, workspace.project, Options(model=model))
    try:
        head = await retry(lambda: _closed_head(clone, access), READING, access.clock) if work.tasks else None
    except PublicationFailure:  # A forge may have dropped the commits of a deleted branch.
        head = None
    if not head or not (items := await in_thread(list, _reusable(clone, workspace.parent, head, work))):
        return workspace
    parent = await in_thread(_check_out, clone, workspace.parent, head, items, access.clock.now())
    note = f"Translations that were taken over from the closed pull request: {len(items):,}."
    return replace(workspace, parent=parent, is_worth_a_push=True, notes=[note])


async def _closed_head(clone: Clone, access: Access) -> str | None:
    ended = await access.forge.newest(is_open=False) if access.forge else None
    if not ended or ended.is_merged or not ended.head:
        return None
    if not await in_thread(clone.merge_base, ended.head, ended.head):
        await access.transport.fetch_commit(clone.git, ended.head)
    return ended.head


def _reusable(clone: Clone, default: str, head: str, work: Scan) -> Iterator[Files]:
    """Each translation with its lockfile, where the default branch has changed neither since."""
    base = clone.merge_base(default, head)
    if not base:
        return
    written, overtaken = set(clone.differences(base, head)), set(clone.differences(base, default))
    reviewed = clone.changed_by_people(default, head)
    for task in work.tasks:
        lock = lock_path(task.item.target)
        paths = clone.real_path(task.item.target), lock
        if lock in written and overtaken.isdisjoint(paths):
            commit = head if reviewed.isdisjoint(paths) else _before_review(clone, default, head, paths)
            files = {path: clone.read(commit, path) for path in paths}
            if _would_be_made_today(files[lock], task, work.options):
                yield files


def _before_review(clone: Clone, default: str, head: str, paths: Sequence[str]) -> str | None:
    """A review may be why the pull request was closed."""
    is_ours = clone.log(default, head, *paths)
    return [None, *takewhile(is_ours.get, is_ours)][-1]


def _would_be_made_today(lockfile: bytes | None, task: Task, options: Options) -> bool:
    """By this model with this guidance, and accepted by this validation command."""
    lock = decode_header(lockfile or b"")
    if not lock or lock.drafters or maker_of(task.item, options) not in lock.makers:
        return False
    return not task.item.settings.validation or bool(lock.seal and lock.seal.settings == task.settings_digest)


def _check_out(clone: Clone, default: str, head: str, items: Sequence[Files], now: float) -> str:
    batches = [items[start : start + BATCH_FILES] for start in range(0, len(items), BATCH_FILES)]
    changes = [{path: data for files in batch for path, data in files.items()} for batch in batches]
    changes[0][_ATTRIBUTES] = clone.read(default, _ATTRIBUTES) or clone.read(head, _ATTRIBUTES)
    commit = clone.commit(default, [Commit(with_source(_MESSAGE, default), now, each) for each in changes])
    clone.check_out(commit)
    return commit
