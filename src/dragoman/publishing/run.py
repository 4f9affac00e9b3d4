"""One run of the engine on a remote's default branch, published as it goes."""

import asyncio
from collections.abc import Awaitable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from dragoman.clock import REAL_CLOCK, Clock
from dragoman.engine.events import Event, Finished, Listener, Planned, Report
from dragoman.engine.options import Options, Surroundings
from dragoman.engine.scan import check_models, scan
from dragoman.engine.status import coverage, survey
from dragoman.errors import DragomanError
from dragoman.git import GitError
from dragoman.publishing.access import Access, connect
from dragoman.publishing.advice import about_missing_pull_request, about_project, require_publishable
from dragoman.publishing.batches import Batch, Batches
from dragoman.publishing.branch import locate
from dragoman.publishing.clone import Clone, clone_folder, in_thread, reserve
from dragoman.publishing.description import Summary
from dragoman.publishing.leftovers import with_leftovers
from dragoman.publishing.model import (
    BRANCH,
    Approval,
    Fence,
    Publication,
    PublicationFailure,
    Remote,
    Start,
    unfenced,
)
from dragoman.publishing.pull_request import PullRequestKeeper
from dragoman.publishing.pusher import Pusher
from dragoman.publishing.retries import READING, WRITING, retry
from dragoman.publishing.tally import Tally
from dragoman.publishing.workspace import Workspace, prepare

T = TypeVar("T")

MAX_ROUNDS = 5


class Stopped(DragomanError):
    def __init__(self) -> None:
        super().__init__("The run was stopped before it began to translate.", "Run it again.")


async def publish(
    remote: Remote,
    options: Options,
    surroundings: Surroundings,
    listener: Listener,
    *,
    approve: Approval | None = None,
    fence: Fence = unfenced,
    stop: asyncio.Event | None = None,
    allow_drafts: bool = False,
    folder: Path | None = None,
    clock: Clock = REAL_CLOCK,
) -> Publication:
    """Set `stop` to end early and still push the finished files. Cancel the task to push nothing further.

    If the branch moves meanwhile, the engine runs another round on its new tip. `approve` is then awaited again, and a
    target's later `Finished` event replaces its earlier one.
    """
    stop = stop or asyncio.Event()
    folder = folder or clone_folder(surroundings.account, surroundings.project)
    async with AsyncExitStack() as stack:
        access = await stack.enter_async_context(connect(remote, surroundings.address_guard, fence, clock))
        clone = await _unless(stop, stack.enter_async_context(reserve(folder)))
        run = _Run(clone, access, surroundings, Tally(listener), approve, stop, allow_drafts)
        publication = await run.rounds(replace(options, keep_checkpoints=True))
    if publication.pushed and not access.forge:
        return replace(publication, notes=[*publication.notes, *about_missing_pull_request(remote)])
    return publication


@dataclass
class _Run:
    clone: Clone
    access: Access
    surroundings: Surroundings
    tally: Tally
    approve: Approval | None
    stop: asyncio.Event
    allow_drafts: bool
    notes: list[str] = field(default_factory=list)
    pushed: str | None = None

    def __post_init__(self) -> None:
        self._keeper = PullRequestKeeper(self.access.forge) if self.access.forge else None

    async def rounds(self, options: Options) -> Publication:
        publication, pusher = await self._round(options)
        # What a reviewer has just pushed is not what the user asked to have redone.
        options = replace(options, force=False, refresh=False, adopt=False)
        for _ in range(MAX_ROUNDS - 1):
            if not pusher.moved or publication.interrupted or publication.report.stopped_by:
                break
            self.tally.next_round()
            try:
                publication, pusher = await self._round(options)
            except Stopped:
                publication = replace(publication, interrupted=True)
        if pusher.moved and pusher.withheld:
            cause = f"{BRANCH} changed during the run, so {len(pusher.withheld)} finished files were not pushed."
            if not (publication.interrupted or publication.report.stopped_by):
                raise PublicationFailure(cause, "Run again.", transient=True)
            self.notes.append(f"{cause} The next run publishes them.")
        return replace(publication, notes=[*self.notes, *publication.notes])

    async def _round(self, options: Options) -> tuple[Publication, Pusher]:
        workspace = await _unless(self.stop, self._prepare(options))
        self.notes += workspace.notes
        pusher = Pusher(self.clone, self.access, workspace, self.notes)
        stopped_by, interrupted = await self._translate_and_push(workspace, options, pusher)
        # A clean merge waits for a batch to travel with, unless this run has already pushed without it.
        if workspace.is_worth_a_push or (self.pushed and not pusher.pushed):
            await pusher.push([])
        self.pushed = pusher.pushed or self.pushed
        covered = coverage(await in_thread(survey, workspace.project, Options(model=options.model)))
        summary = Summary(self.tally.report(stopped_by), covered, interrupted, self.notes)
        await retry(lambda: self._update_pull_request(pusher, summary), WRITING, self.access.clock)
        url = pusher.position.pull.url if pusher.position.pull else None
        advice = list(about_project(workspace.project, summary.report))
        default = workspace.position.default
        return Publication(default, summary.report, covered, self.pushed, url, interrupted, advice), pusher

    async def _prepare(self, options: Options) -> Workspace:
        workspace = await retry(self._check_out, READING, self.access.clock)
        if self.approve:
            await self.approve(Start(workspace.position.default, workspace.project))
        require_publishable(workspace.project, options, allow_drafts=self.allow_drafts)
        return await with_leftovers(self.clone, self.access, workspace, options.model)

    async def _check_out(self) -> Workspace:
        try:
            position = await locate(self.clone, self.access)
            return await in_thread(prepare, self.clone, position, self.access.clock.now())
        except (GitError, PublicationFailure) as error:
            if not await in_thread(self.clone.discard_if_damaged):
                raise
            raise PublicationFailure(error.cause, error.next_step, transient=True) from error

    async def _translate_and_push(
        self, workspace: Workspace, options: Options, pusher: Pusher
    ) -> tuple[DragomanError | None, bool]:
        """Returns what stopped the engine, and whether we did. If a push fails for good, nothing more is spent."""
        batches = Batches(self.access.clock)

        async def push(ready: Sequence[Batch]) -> None:
            await pusher.push(ready)
            if not batches.closed:
                await self._open_early(pusher)

        engine = asyncio.create_task(_unless(self.stop, self._translate(workspace, options, batches)))
        engine.add_done_callback(lambda _: batches.close())
        try:
            await batches.deliver(push)
        finally:
            await _end(engine)
        try:
            return engine.result().stopped_by, False
        except Stopped:
            return None, True
        except Exception:
            await self._open_early(pusher)
            raise

    async def _translate(self, workspace: Workspace, options: Options, batches: Batches) -> Report:
        def listen(event: Event) -> None:
            batches(event)
            if isinstance(event, Planned):
                self.tally(replace(event, items=event.items + len(workspace.blocked)))
                for outcome in workspace.blocked:
                    self.tally(Finished(outcome))
            else:
                self.tally(event)

        blocked = {outcome.target for outcome in workspace.blocked}
        project = replace(
            workspace.project, items=[item for item in workspace.project.items if item.target not in blocked]
        )
        check_models(project, options)
        work = await in_thread(scan, project, options)
        if work.idle:
            listen(Planned(0, len(work.sealed)))
            return Report()
        from dragoman.engine.run import carry_out

        return await carry_out(work, self.surroundings, listen)

    async def _open_early(self, pusher: Pusher) -> None:
        """Show reviewers what is pushed so far. If this fails, the end of a run tries again and reports it."""
        if not pusher.position.pull:
            with suppress(PublicationFailure):
                await self._update_pull_request(pusher, None)

    async def _update_pull_request(self, pusher: Pusher, summary: Summary | None) -> None:
        if self._keeper and not pusher.position.afresh:
            pull = await self._keeper.update(pusher.position, summary)
            pusher.position = replace(pusher.position, pull=pull)
            pusher.moved |= pull is None


async def _unless(stop: asyncio.Event, work: Awaitable[T]) -> T:
    """Await `work`, or cancel it and raise `Stopped` once `stop` is set."""
    task, stopping = asyncio.ensure_future(work), asyncio.create_task(stop.wait())
    try:
        await asyncio.wait([task, stopping], return_when=asyncio.FIRST_COMPLETED)
    finally:
        stopping.cancel()
        await _end(task)
    if task.cancelled():
        raise Stopped
    return task.result()


async def _end(task: asyncio.Future[T]) -> None:
    """Cancel a task, and wait while it saves its work."""
    task.cancel()
    await asyncio.gather(asyncio.shield(task), return_exceptions=True)
