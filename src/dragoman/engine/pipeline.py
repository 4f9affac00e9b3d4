"""The way of one item: inspect, translate, assemble, validate, repair, write."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

from dragoman.config.model import Item
from dragoman.engine.delivery import Delivery, Invalid
from dragoman.engine.events import Finished, Outcome, Result
from dragoman.engine.inspection import Inspection, Inspector
from dragoman.engine.jobs import Job
from dragoman.engine.lockfile import Lock
from dragoman.engine.options import Options
from dragoman.engine.plan import UNVERIFIED, Plan
from dragoman.engine.provenance import readable, unverified
from dragoman.engine.scan import Task
from dragoman.engine.sources import blaming
from dragoman.engine.translator import Submitted, Translator
from dragoman.engine.worktree import Changes
from dragoman.errors import Failure, FailureKind
from dragoman.formats.model import Rejected, Unspliceable
from dragoman.formats.registry import is_page

MOST_REPAIRS = 2


@dataclass(frozen=True)
class Tools:
    """What the items of a run share."""

    options: Options
    inspector: Inspector
    translator: Translator
    delivery: Delivery
    parser: Executor


class Pipeline:
    _found: Inspection

    def __init__(self, task: Task, tools: Tools, advance: Callable[[float], None]) -> None:
        self.task, self._tools, self._advance = task, tools, advance
        self._attempts: list[Submitted] = []
        self._wanted_bytes = 0
        self._progress_left = float(task.weight)
        self._inspection = tools.parser.submit(tools.inspector.inspect, task)

    @property
    def started(self) -> bool:
        return any(attempt.job.started for attempt in self._attempts)

    @property
    def rejected(self) -> Sequence[tuple[str, str]]:
        return [attempt.job.rejected for attempt in self._attempts if attempt.job.rejected]

    async def inspected(self) -> int:
        """Returns how many bytes of prose the item needs translated."""
        self._found = found = await asyncio.wrap_future(self._inspection)
        if found.plan and found.plan.needs:
            self._tools.inspector.require_translatable(found, found.plan)
            self._wanted_bytes = sum(len(need.unit.text.encode()) for need in found.plan.needs.values())
        return self._wanted_bytes

    async def begin(self, upcoming: float) -> None:
        if (plan := self._found.plan) and plan.needs:
            await self._submit(Job(self.task.item, plan, sorted(plan.needs)), upcoming)

    async def finish(self) -> Finished | None:
        """`None` if the item turns out to be current."""
        plan = self._found.plan
        if plan is None:
            return await self._leave_unverified()
        translations: dict[int, str] = {}
        while True:
            if self._attempts:
                translations |= await self._attempts[-1].job.result()
            try:
                changes = await self._write(plan, translations)
                break
            except Rejected as rejection:
                await self._repair(plan, rejection)
        if not self._tools.options.keep_checkpoints:
            self._tools.translator.discard(self._attempts)
        notes = [*plan.notes, *plan.problems]
        if not (changes or notes):
            return None
        if orphan := self._found.renamed_from:
            notes.append(f"Moved from {orphan.item.target}.")
        result = Result.TRANSLATED if changes else Result.KEPT
        pairs = [(plan.needs[number].unit.text, translations[number]) for number in sorted(translations)]
        return Finished(self._outcome(result, notes, len(translations), plan.reused), changes, pairs)

    def close(self) -> None:
        self._advance(self._progress_left)
        self._progress_left = 0
        # The attempts report back to this pipeline, and that cycle would keep the parsed document in memory.
        self._attempts.clear()

    def _advance_by(self, translated_bytes: int) -> None:
        step = min(self.task.size * translated_bytes / self._wanted_bytes, self._progress_left)
        self._progress_left -= step
        self._advance(step)

    def _outcome(self, result: Result, notes: Sequence[str], translated: int = 0, reused: int = 0) -> Outcome:
        item = self.task.item
        return Outcome(item.source, item.target, item.locale, result, None, notes, translated, reused)

    async def _submit(self, job: Job, upcoming: float = 0) -> None:
        translator = self._tools.translator
        self._attempts.append(await translator.submit(job, self._found.source_digest, upcoming, self._advance_by))

    async def _write(self, plan: Plan, translations: dict[int, str]) -> Changes:
        found, tools = self._found, self._tools
        with blaming(self.task.item.target):
            assembled = await asyncio.wrap_future(tools.parser.submit(plan.assemble, translations))
        lock = tools.inspector.lock_for(found, plan, assembled)
        if assembled.data == found.output and self._only_people_changed(lock):
            return {}
        if assembled.data != found.output and not plan.needs:
            tools.inspector.require_translatable(found, plan)
        return await tools.delivery.deliver(found, assembled.data, lock)

    def _only_people_changed(self, lock: Lock) -> bool:
        """A reviewer's edit alone is no reason to rewrite a lockfile, and so none for a pull request."""
        stored = readable(self._found.lock_data)
        if not (stored and stored.seal and lock.seal and self._found.prior) or self._found.prior.lock != stored:
            return False
        unchanged = (stored.seal.source, stored.seal.settings) == (lock.seal.source, lock.seal.settings)
        return unchanged and (stored == lock or not self._attempts)

    async def _repair(self, plan: Plan, rejection: Rejected) -> None:
        """Ask again for the unit that did not fit or, if the fault is the whole document's, for all."""
        culprit = rejection.index if isinstance(rejection, Unspliceable) else None
        wanted: Collection[int] = sorted(plan.needs) if culprit is None else plan.needs.keys() & {culprit}
        if wanted and len(self._attempts) <= MOST_REPAIRS:
            await self._submit(Job(self.task.item, plan, wanted, str(rejection), repairs=len(self._attempts)))
            return
        # The first attempt gets one more chance, since the fault may have been the validator's.
        replayed = self._attempts and self._attempts[0].resumed
        self._tools.translator.discard(self._attempts if replayed else self._attempts[1:])
        line = plan.needs[culprit].unit.line if culprit is not None and wanted else None
        raise _failure(self.task.item, rejection, line, repaired=bool(wanted))

    async def _leave_unverified(self) -> Finished:
        """The lockfile says so from now on, lest a later commit make the translation look like a person's."""
        item, changes = self.task.item, {}
        lock = unverified(item).encode()
        if self._found.lock_data != lock and self._found.output:
            changes = await self._tools.delivery.record(item.target, lock)
        return Finished(self._outcome(Result.KEPT, [UNVERIFIED]), changes)


def _failure(item: Item, rejection: Rejected, line: int | None, *, repaired: bool) -> Failure:
    after = " after two repair attempts" if repaired else ""
    if isinstance(rejection, Invalid):
        cause = f"The validation command rejected the translation{after}: {rejection}"
        next_step = "Check the command, or add guidance on this fault to L10N.md, and run again."
        return Failure(FailureKind.VALIDATION_COMMAND, cause, next_step, path=item.target)
    cause = f"The translation does not have its source's structure{after}. {rejection}"
    next_step = "Run again, try another model, or simplify the passage."
    kind = FailureKind.MARKDOWN_STRUCTURE if is_page(item) else FailureKind.CATALOG
    return Failure(kind, cause, next_step, path=item.source, line=line)
