"""The last steps of an item: its validation command, and writing it beside its lockfile."""

import asyncio

from dragoman.engine import files
from dragoman.engine.inspection import Inspection
from dragoman.engine.lockfile import Lock
from dragoman.engine.options import CommandRunner
from dragoman.engine.provenance import unverified
from dragoman.engine.validation import command_for
from dragoman.engine.worktree import Changes, Worktree
from dragoman.errors import Failure, FailureKind
from dragoman.formats.model import Rejected


class Invalid(Rejected):
    """The validation command rejected a document. The message is the command's."""


class Delivery:
    def __init__(self, worktree: Worktree, run_command: CommandRunner) -> None:
        self._worktree, self._run_command = worktree, run_command
        # A command may look at every file, so it must meet no candidate but its own.
        self._turn = asyncio.Lock()

    async def deliver(self, found: Inspection, output: bytes, lock: Lock) -> Changes:
        item = found.task.item
        async with self._turn:
            if item.settings.validation is None:
                return self._install(found, found.output, output, lock)
            with self._worktree.trial(item.target, found.output, output):
                message = await self._run_command(command_for(self._worktree.root, item, item.settings.validation))
                self._require_untouched(found, output, lock if message is None else unverified(item))
                if message is not None:
                    raise Invalid(message)
                return self._install(found, output, output, lock)

    async def record(self, target: str, lock: bytes) -> Changes:
        """Write a lockfile alone."""
        async with self._turn:
            return self._worktree.record(target, lock)

    def _require_untouched(self, found: Inspection, candidate: bytes, lock: Lock) -> None:
        target = found.task.item.target
        standing = files.read(self._worktree.root, target, limit=None)
        if standing == candidate:
            return
        if not standing:
            cause = "The file was deleted or emptied while the validation command ran, and is as it was before."
            raise Failure(FailureKind.VALIDATION_COMMAND, cause, "Make the command leave it alone.", path=target)
        # A person may have made the change, so it stays. The lockfile must say what it was made to.
        cause = "The file was changed while the validation command ran, and the change stays."
        if candidate != found.output:
            self._worktree.record(target, lock.encode())
        if found.output:
            cause += f" What it held before is saved as {self._worktree.set_aside(target, found.output)}."
        raise Failure(FailureKind.CONFLICT, cause, "Check the file, and make the command leave it alone.", path=target)

    def _install(self, found: Inspection, before: bytes | None, output: bytes, lock: Lock) -> Changes:
        changes = self._worktree.install(found.task.item.target, before, output, lock.encode())
        if orphan := found.renamed_from:
            try:
                changes |= self._worktree.remove(orphan.item.target, found.orphan_output)
            except Failure:
                return changes  # It was changed meanwhile, and the next run reports it.
        return changes
