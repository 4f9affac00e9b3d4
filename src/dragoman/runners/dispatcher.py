"""Starts due sessions on a runner, and takes them back from workers that are gone. Every replica may run one."""

import logging
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import TypeVar

from dragoman.clock import REAL_CLOCK, Clock
from dragoman.errors import DragomanError
from dragoman.runners.assigning import assign
from dragoman.runners.model import Alive, Gone, NotYet, Presence, Runner
from dragoman.sessions import lifecycle
from dragoman.sessions.clock import now
from dragoman.sessions.policy import HEARTBEAT_TIMEOUT, Ending
from dragoman.store.database import Database, DatabaseFault
from dragoman.store.queue import due_sessions, held_sessions, sessions_to_stop
from dragoman.store.sessions import Problem, Session, SessionState
from dragoman.store.vault import Vault

T = TypeVar("T")

log = logging.getLogger(__name__)

DEFERRAL = timedelta(seconds=5)


class Dispatcher:
    def __init__(self, database: Database, vault: Vault, runner: Runner, clock: Clock = REAL_CLOCK) -> None:
        self._database = database
        self._vault = vault
        self._runner = runner
        self._clock = clock

    async def launch_due(self) -> None:
        due = partial(due_sessions, now=now(self._clock), limit=max(0, self._runner.vacancies()))
        for session in await self._database.run(due, read_only=True):
            if claimed := await self._change(partial(lifecycle.claim, session=session, engine=self._runner.engine)):
                await self._launch(claimed)

    async def watch(self) -> None:
        for session in await self._database.run(held_sessions, read_only=True):
            try:
                found = await self._runner.find(session) if session.launched_at else None
            except DragomanError as error:
                log.warning("Cannot look for the worker of session %d: %s", session.id, error)
                # Until its worker starts, only the runner can vouch for a session. Keep it while that is out of reach.
                found = Alive(f"Its worker cannot be looked for. {error}")
            if lost := await self._judge(session, found):
                log.warning("Session %d lost its worker: %s", session.id, lost.failure and lost.failure.cause)

    async def stop_ended(self) -> None:
        for session in await self._database.run(sessions_to_stop, read_only=True):
            try:
                await self._runner.stop(session)
            except DragomanError as error:
                log.warning("Cannot stop the worker of session %d: %s", session.id, error)
            else:
                await self._database.run(partial(lifecycle.stopped, session=session))

    async def _launch(self, session: Session) -> None:
        try:
            assignment = await self._database.run(partial(assign, vault=self._vault, session=session), read_only=True)
            await self._runner.launch(session, assignment.dump())
        except NotYet as reason:
            until = now(self._clock) + DEFERRAL
            await self._database.run(partial(lifecycle.defer, session=session, reason=str(reason), until=until))
        except DatabaseFault:
            raise
        except DragomanError as error:
            log.warning("Cannot launch session %d: %s", session.id, error)
            problem = Problem.of(error)
            await self._change(
                partial(lifecycle.finish, session=session, ending=Ending.ERROR, problem=problem, stop=True)
            )
        else:
            await self._change(partial(lifecycle.launched, session=session))

    async def _judge(self, session: Session, found: Presence) -> Session | None:
        """The session, if this took it from its worker."""
        if isinstance(found, Gone):
            return await self._change(partial(lifecycle.lose, session=session, cause=found.reason))
        if isinstance(found, Alive) and session.state is SessionState.QUEUED:
            await self._change(partial(lifecycle.vouch, session=session, held_up_by=found.held_up_by))
        elif session.heartbeat_at and now(self._clock) - session.heartbeat_at > HEARTBEAT_TIMEOUT:
            return await self._change(partial(lifecycle.lose_if_silent, session=session))
        return None

    async def _change(self, change: Callable[..., T]) -> T:
        return await self._database.run(lambda connection: change(connection, now=now(self._clock)))
