"""The last steps of an item: its validation command, and writing it beside its lockfile."""

import asyncio

from dragoman.engine.inspection import Inspection
from dragoman.engine.lockfile import Lock
from dragoman.engine.options import CommandRunner
from dragoman.engine.provenance import unverified
from dragoman.engine.validation import command_for
from dragoman.engine.worktree import Changes, Worktree
from dragoman.errors import Failure
from dragoman.formats.model import Rejected


class Invalid(Rejected):
    """The validation command rejected a document. The message is the command's."""


class Delivery:
    def __init__(self, worktree: Worktree, run_command: CommandRunner) -> None:
        self._worktree, self._run_command = worktree, run_command
        # A command may look at every file, so it must meet no candidate but its own.
        self.turn = asyncio.Lock()

    async def deliver(self, found: Inspection, output: bytes, lock: Lock) -> Changes:
        """The caller holds the `turn`."""
        item, worktree = found.task.item, self._worktree
        if item.settings.validation is None:
            return self._install(found, found.output, output, lock)
        with worktree.trial(item.target, found.output, output):
            message = await self._run_command(command_for(worktree.root, item, item.settings.validation))
            try:
                worktree.require_unchanged(item.target, output)
            except Failure:
                # The change was made to the candidate, which therefore stays. The lockfile must say what it is.
                if output != found.output:
                    worktree.record(item.target, (lock if message is None else unverified(item)).encode())
                raise
            if message is not None:
                raise Invalid(message)
            return self._install(found, output, output, lock)

    def _install(self, found: Inspection, before: bytes | None, output: bytes, lock: Lock) -> Changes:
        changes = self._worktree.install(found.task.item.target, before, output, lock.encode())
        if orphan := found.renamed_from:
            try:
                changes |= self._worktree.remove(orphan.item.target, found.orphan_output)
            except Failure:
                return changes  # It was changed meanwhile, and the next run reports it.
        return changes
