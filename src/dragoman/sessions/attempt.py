"""Running one started session to its recorded end. The command line, a local worker and a Job all come here."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection

from dragoman.clock import REAL_CLOCK, Clock
from dragoman.engine.events import Event, Listener, Report
from dragoman.engine.options import Options, Surroundings
from dragoman.errors import DragomanError, FailureKind, unexpected
from dragoman.publishing.model import Publication, Remote, Start
from dragoman.publishing.run import Stopped, publish
from dragoman.sessions import lifecycle
from dragoman.sessions.lease import Fenced, Lease
from dragoman.sessions.policy import Ending
from dragoman.sessions.recorder import Recorder
from dragoman.store.database import DatabaseFault
from dragoman.store.projects import Arguments, update_project
from dragoman.store.sessions import Problem, Session, continuation_of, get_session

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Work:
    remote: Remote
    options: Options
    surroundings: Surroundings
    allow_drafts: bool = False
    folder: Path | None = None
    """The clone."""
    approve_commands: Callable[[Sequence[Arguments]], Awaitable[None]] | None = None
    """Given the repository's validation commands, if it has any, before the first request. Raises to refuse."""
    sample: bool = False
    """Store units beside their translations, for the session's page."""


@dataclass(frozen=True)
class Ended:
    session: Session
    """As it is stored, which is not what the worker saw if the session was cancelled or lost meanwhile."""
    continuation: Session | None
    report: Report
    publication: Publication | None
    error: DragomanError | None
    """What was raised in place of a publication."""


class Attempt:
    def __init__(
        self, session: Session, work: Work, listener: Listener | None = None, clock: Clock = REAL_CLOCK
    ) -> None:
        self._session = session
        self._work = work
        self._listener = listener
        self._clock = clock
        self._recorder = Recorder(session, clock, sample=work.sample)
        self._lease = Lease(work.surroundings.database, session, self._recorder, clock)
        self._stop = asyncio.Event()
        self._interruption: tuple[Ending, Problem | None] = Ending.GAVE_WAY, None
        self._task: asyncio.Task[Publication] | None = None

    def interrupt(self, ending: Ending, problem: Problem | None = None) -> None:
        """Stop early and push the finished files. The first reason stands."""
        if not self._stop.is_set():
            self._interruption = ending, problem
            self._stop.set()

    def abandon(self) -> None:
        """After `interrupt`: do not wait for the push."""
        if self._task:
            self._task.cancel()

    async def run(self) -> Ended:
        try:
            publication, error = await self._publish_while_held()
            ending, problem = self._ending(publication, error)
            self._recorder.close(whole=ending in (Ending.COMPLETED, Ending.ITEMS_FAILED))
            session, continuation = await self._lease.write(
                lambda connection, moment: self._finish(connection, moment, publication, ending, problem)
            )
        finally:
            self._lease.close()
        return Ended(
            session, continuation, publication.report if publication else self._recorder.report, publication, error
        )

    async def _publish_while_held(self) -> tuple[Publication | None, DragomanError | None]:
        self._task = publishing = asyncio.create_task(self._publish())
        beating = asyncio.create_task(self._lease.keep(lambda: self.interrupt(Ending.GAVE_WAY)))
        try:
            await asyncio.wait([publishing, beating], return_when=asyncio.FIRST_COMPLETED)
        finally:
            publishing.cancel()
            beating.cancel()
            results = await asyncio.gather(publishing, beating, return_exceptions=True)
        if isinstance(results[0], Publication):
            return results[0], None
        raised = next((result for result in results if isinstance(result, Exception)), None)
        return None, None if raised is None or isinstance(raised, Fenced | Stopped) else _explained(raised)

    async def _publish(self) -> Publication:
        work = self._work
        return await publish(
            work.remote,
            work.options,
            work.surroundings,
            self._listen,
            approve=self._approve,
            fence=self._lease.fence,
            stop=self._stop,
            allow_drafts=work.allow_drafts,
            folder=work.folder,
            clock=self._clock,
        )

    def _listen(self, event: Event) -> None:
        self._recorder(event)
        if self._listener:
            self._listener(event)

    async def _approve(self, start: Start) -> None:
        self._recorder.source_languages = {item.target: item.settings.source_language for item in start.project.items}
        commands = sorted(
            {item.settings.validation.command for item in start.project.items if item.settings.validation}
        )

        def record(connection: Connection, moment: datetime) -> None:
            self._lease.renew(connection, moment)
            lifecycle.annotate(connection, self._session, commit=start.default.commit)
            update_project(
                connection, self._session.project_id, default_branch=start.default.branch, requested_commands=commands
            )

        await self._lease.write(record)
        if commands and self._work.approve_commands:
            await self._work.approve_commands(commands)

    def _ending(self, publication: Publication | None, error: DragomanError | None) -> tuple[Ending, Problem | None]:
        if error:
            return _stopped_by(error)
        if not publication or publication.interrupted:
            return self._interruption
        return _ending_of(publication.report)

    def _finish(
        self,
        connection: Connection,
        moment: datetime,
        publication: Publication | None,
        ending: Ending,
        problem: Problem | None,
    ) -> tuple[Session, Session | None]:
        session = self._session
        if publication:
            lifecycle.annotate(connection, session, pull_request_url=publication.pull_request_url)
        finished = lifecycle.finish(connection, session, ending, problem, moment)
        if finished and publication:
            update_project(
                connection,
                session.project_id,
                coverage=publication.coverage,
                pull_request_url=publication.pull_request_url,
            )
        return get_session(connection, session.id) or session, continuation_of(connection, session.id)


def _ending_of(report: Report) -> tuple[Ending, Problem | None]:
    if report.stopped_by:
        return _stopped_by(report.stopped_by)
    if failed := len(report.failed):
        cause = "One item failed." if failed == 1 else f"{failed} items failed."
        return Ending.ITEMS_FAILED, Problem(None, cause, "Each has its own reason and next step.")
    return Ending.COMPLETED, None


def _stopped_by(error: DragomanError) -> tuple[Ending, Problem]:
    problem = Problem.of(error)
    if isinstance(error, DatabaseFault):
        return Ending.WORKER_LOST, problem
    return Ending.PROVIDER_STOP if problem.kind is FailureKind.PROVIDER else Ending.ERROR, problem


def _explained(error: Exception) -> DragomanError:
    if isinstance(error, DragomanError):
        return error
    log.info("A session met an unexpected error.", exc_info=error)
    return unexpected(error)
