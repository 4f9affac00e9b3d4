"""Getting batches onto a branch that other people may move at any moment."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from dragoman.config.paths import lock_path
from dragoman.engine.events import Finished, Result
from dragoman.publishing.access import Access
from dragoman.publishing.batches import Batch
from dragoman.publishing.branch import locate, with_source
from dragoman.publishing.clone import Clone, Commit, in_thread
from dragoman.publishing.model import BRANCH, PublicationFailure
from dragoman.publishing.retries import WRITING, retry
from dragoman.publishing.workspace import Workspace


class Pusher:
    """Pushes what the engine made from one working tree.

    When the branch moves, the engine is not disturbed, since its requests are paid for. Its files go on top of the
    new tip, except those that were changed there: they are withheld, for a run on the new tip to redo from checkpoints.
    """

    def __init__(self, clone: Clone, access: Access, workspace: Workspace, notes: list[str]) -> None:
        self._clone = clone
        self._access = access
        self._notes = notes
        self._parent = workspace.parent
        self._off_limits = {clone.real_path(outcome.target) for outcome in workspace.blocked}
        self._in_doubt: list[str] = []
        self.position = workspace.position
        self.pushed: str | None = None
        self.moved = False
        """The working tree no longer shows the branch."""
        self.withheld: set[str] = set()

    async def push(self, batches: Sequence[Batch]) -> None:
        """With no batches, this pushes a merge that is still waiting."""
        await retry(lambda: self._attempt(batches), WRITING, self._access.clock)

    async def _attempt(self, batches: Sequence[Batch]) -> None:
        if (self._in_doubt or await self._pull_request_ended()) and await self._catch_up():
            return
        commit = await in_thread(self._commit, batches)
        if commit == self.position.base:
            return
        self._in_doubt.append(commit)
        if self.position.afresh and self.position.tip:
            await self._make_way(self.position.tip)
        await self._push(commit, f"refs/heads/{BRANCH}", replacing=self.position.tip)
        self._arrive(commit)

    async def _pull_request_ended(self) -> bool:
        if self._access.forge and self.position.pull:
            # An API that is down holds up no push: adding to a branch loses nothing, and the run's end looks again.
            with suppress(PublicationFailure):
                return not (await self._access.forge.get(self.position.pull.number)).is_open
        return False

    async def _catch_up(self) -> bool:
        """Look at the remote again. Returns whether a push that seemed to fail had arrived."""
        found = await locate(self._clone, self._access)
        arrived = await in_thread(self._find_arrived, found.tip)
        if arrived:
            self._arrive(arrived)
        if found.tip != self.position.tip or found.afresh != self.position.afresh:
            self._off_limits.update(await in_thread(self._clone.differences, self._parent, found.base))
            self.position, self._parent, self.moved = found, found.base, True
        else:
            self.position = replace(self.position, pull=found.pull)
        return bool(arrived)

    def _find_arrived(self, tip: str | None) -> str | None:
        return next((commit for commit in self._in_doubt if tip and self._clone.holds(tip, commit)), None)

    def _arrive(self, commit: str) -> None:
        self.position = replace(self.position, tip=commit, afresh=False)
        self._parent = self.pushed = commit
        self._in_doubt.clear()

    def _commit(self, batches: Sequence[Batch]) -> str:
        commits = []
        for batch in batches:
            if files := [file for file in batch.files if self._may_publish(file)]:
                changes = {self._clone.real_path(path): data for file in files for path, data in file.changes.items()}
                message = _commit_message(files)
                if self.position.afresh:
                    message = with_source(message, self.position.default.commit)
                commits.append(Commit(message, batch.time, changes))
        return self._clone.commit(self._parent, commits) if commits else self._parent

    def _may_publish(self, file: Finished) -> bool:
        target = file.outcome.target
        paths = (target, lock_path(target), *file.changes)
        if self._off_limits and not self._off_limits.isdisjoint(map(self._clone.real_path, paths)):
            self.withheld.add(target)
            return False
        return True

    async def _make_way(self, tip: str) -> None:
        """Before the one kind of push that replaces history."""
        if await in_thread(self._clone.holds, self.position.default.commit, tip):
            return
        # A ref that is no branch starts no checks and clutters no list, but some hosts take branches only.
        try:
            await self._save(tip, f"refs/dragoman/saved/{tip[:12]}")
        except PublicationFailure as failure:
            if failure.transient:
                raise
            await self._save(tip, f"refs/heads/dragoman/saved/{tip[:12]}")
        if self._access.forge and await self._access.forge.newest(is_open=True):
            raise PublicationFailure("The pull request was reopened during the run.", "Run again.", transient=True)

    async def _save(self, tip: str, ref: str) -> None:
        await self._push(tip, ref, replacing=None)
        note = f"The branch started afresh. Its earlier commits are saved as {ref}."
        if note not in self._notes:
            self._notes.append(note)

    async def _push(self, commit: str, ref: str, *, replacing: str | None) -> None:
        await self._access.fence()
        await self._access.transport.push(self._clone.git, commit, ref, replacing=replacing)


def _commit_message(files: Sequence[Finished]) -> str:
    """It quotes no path, since forges act on words in commit messages."""
    removed = sum(file.outcome.result is Result.REMOVED for file in files)
    counts = {"update": len(files) - removed, "remove": removed}
    parts = [f"{verb} {count} translation{'s' * (count != 1)}" for verb, count in counts.items() if count]
    return f"{' and '.join(parts).capitalize()}\n"
