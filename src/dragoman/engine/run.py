"""A run: every item that needs it goes through the pipeline, a bounded number at a time."""

import asyncio
import errno
from collections import deque
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace

from filelock import FileLock, Timeout

from dragoman.config.model import Project
from dragoman.engine.delivery import Delivery
from dragoman.engine.events import Advanced, Event, Finished, Listener, Outcome, Planned, Report, Result, Waiting
from dragoman.engine.inspection import Inspector
from dragoman.engine.options import Options, Surroundings
from dragoman.engine.pipeline import Pipeline, Tools
from dragoman.engine.scan import Scan, check_models, scan
from dragoman.engine.translator import Translator
from dragoman.engine.validation import run_command
from dragoman.engine.worktree import Worktree
from dragoman.errors import RUN_WIDE, ConfigError, DragomanError, Failure, FailureKind, unexpected

_MOST_OPEN_ITEMS = 256
_ITEMS_AHEAD = 16
_BYTES_AHEAD = 500_000
_POLL_SECONDS = 0.25


async def translate(project: Project, options: Options, surroundings: Surroundings, listener: Listener) -> Report:
    """Translate what is missing or stale. Cancel it to stop: finished files and checkpoints stay."""
    check_models(project, options)
    return await carry_out(await asyncio.to_thread(scan, project, options), surroundings, listener)


async def carry_out(work: Scan, surroundings: Surroundings, listener: Listener) -> Report:
    report = Report()

    def emit(event: Event) -> None:
        report(event)
        listener(event)

    emit(Planned(len(work.tasks), len(work.sealed)))
    if work.idle:
        return report
    worktree = Worktree(work.project.root)
    async with _exclusively(worktree, emit):
        worktree.recover()
        exits = AsyncExitStack()
        translator = Translator(work.options, surroundings, emit, exits)
        # One thread parses and splices, so that replies and heartbeats never wait for a large file.
        thread = ThreadPoolExecutor(1, "dragoman-parser")
        exits.callback(thread.shutdown, wait=False, cancel_futures=True)
        delivery = Delivery(worktree, surroundings.run_command or run_command)
        tools = Tools(work.options, Inspector(work, worktree), translator, delivery, thread)
        try:
            async with exits:
                await _Run(work, tools, worktree, emit).run()
        except DragomanError as error:
            translator.stop(error)
    if isinstance(translator.stopped_by, ConfigError):
        raise translator.stopped_by
    report.stopped_by = translator.stopped_by
    return report


@asynccontextmanager
async def _exclusively(worktree: Worktree, emit: Listener) -> AsyncIterator[None]:
    """Two runs in one working tree take turns."""
    try:
        worktree.state.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = f"Cannot create {error.filename}: {error.strerror}."
        raise DragomanError(cause, "Set DRAGOMAN_HOME to a folder that can be written.") from error
    lock = FileLock(worktree.state / "running")
    while True:
        try:
            lock.acquire(blocking=False)
            break
        except Timeout:
            emit(Waiting("Another run is working in this folder.", _POLL_SECONDS))
            await asyncio.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()


class _Run:
    def __init__(self, work: Scan, tools: Tools, worktree: Worktree, emit: Listener) -> None:
        self._work, self._tools, self._worktree, self._emit = work, tools, worktree, emit
        self._places = asyncio.Semaphore(_MOST_OPEN_ITEMS)
        self._total, self._done = sum(task.weight for task in work.tasks), 0.0

    async def run(self) -> None:
        translator = self._tools.translator
        opened = wanted = 0
        async with asyncio.TaskGroup() as group:
            for pipeline in self._read_ahead():
                await self._places.acquire()
                await translator.room()
                if translator.stopped_by:
                    break
                opened += pipeline.task.weight
                try:
                    wanted += await pipeline.inspected()
                    await pipeline.begin(upcoming=(self._total - opened) * wanted / opened)
                except Exception as error:
                    self._close(pipeline, self._failed(pipeline, error))
                else:
                    group.create_task(self._finish(pipeline))
            translator.wind_up()
        await translator.drain()
        if not translator.stopped_by:
            self._clear_orphans()

    def _read_ahead(self) -> Iterator[Pipeline]:
        """A pipeline starts to inspect its item when it is made, so the next few are ready when their turn comes."""
        ahead: deque[Pipeline] = deque()
        for task in self._work.tasks:
            ahead.append(Pipeline(task, self._tools, self._advance))
            while len(ahead) > _ITEMS_AHEAD or sum(pipeline.task.size for pipeline in ahead) > _BYTES_AHEAD:
                yield ahead.popleft()
        yield from ahead

    async def _finish(self, pipeline: Pipeline) -> None:
        try:
            finished = await pipeline.finish()
        except Exception as error:
            finished = self._failed(pipeline, error)
        self._close(pipeline, finished)

    def _close(self, pipeline: Pipeline, finished: Finished | None) -> None:
        pipeline.close()
        if finished:
            self._emit(finished)
        self._places.release()

    def _advance(self, size: float) -> None:
        self._done += size
        self._emit(Advanced(min(self._done / self._total, 1)))

    def _failed(self, pipeline: Pipeline, error: Exception) -> Finished | None:
        """Whatever goes wrong with one item costs no other its result. One that never began has not failed."""
        item = pipeline.task.item
        failure = self._failure_of(item.target, error)
        if not failure or (failure.kind in RUN_WIDE and not pipeline.started):
            return None
        return Finished(Outcome(item.source, item.target, item.locale, Result.FAILED, failure), pairs=pipeline.rejected)

    def _failure_of(self, target: str, error: Exception) -> Failure | None:
        """`None` for what is only the whole run's trouble, which stops it."""
        explained = _explained(target, error)
        if not isinstance(explained, Failure) or explained.kind in RUN_WIDE:
            self._tools.translator.stop(explained)
        if not isinstance(explained, Failure):
            return None
        place = explained.path or target
        return Failure(explained.kind, explained.cause, explained.next_step, path=place, line=explained.line)

    def _clear_orphans(self) -> None:
        for outcome, output in self._tools.inspector.deserted():
            try:
                changes = self._worktree.remove(outcome.target, output) if outcome.result is Result.REMOVED else {}
                self._emit(Finished(outcome, changes))
            except (Failure, OSError) as error:
                if failure := self._failure_of(outcome.target, error):
                    self._emit(Finished(replace(outcome, result=Result.FAILED, failure=failure)))


def _explained(target: str, error: Exception) -> DragomanError:
    if not isinstance(error, OSError):
        return error if isinstance(error, DragomanError) else unexpected(error)
    cause = f"Cannot write {target}: {error.strerror}."
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS):
        return DragomanError(cause, "Make room on the disk and run again. Finished work is kept.")
    return Failure(FailureKind.UNKNOWN, cause, "Make it writable and run again.")
