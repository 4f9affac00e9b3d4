"""`dragoman publish`: a session and its continuations, one after another in this process."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Protocol

from sqlalchemy import Connection

from dragoman.clock import REAL_CLOCK, Clock
from dragoman.config.locales import normalise
from dragoman.engine.events import Listener
from dragoman.sessions import lifecycle
from dragoman.sessions.attempt import Attempt, Ended, Work
from dragoman.sessions.clock import now
from dragoman.sessions.policy import Ending
from dragoman.sessions.presence import lose_if_gone, present
from dragoman.sessions.story import INTERRUPTED, Story
from dragoman.store.accounts import COMMAND_LINE, ensure_account
from dragoman.store.projects import ensure_project
from dragoman.store.sessions import Session, SessionState, get_session, project_session

_LOOK_SECONDS = 1.0


class Display(Protocol):
    def running(self, session: Session) -> AbstractContextManager[Listener]: ...

    def waiting(self, session: Session, earlier: Ended | None) -> AbstractContextManager[Callable[[int], None]]:
        """Gives a function that is told the seconds left, or 0 while another session of the project runs."""


class CommandLineRun:
    def __init__(self, work: Work, display: Display, *, wait: bool = True, clock: Clock = REAL_CLOCK) -> None:
        """Without `wait`, a continuation is left queued for the next run."""
        self._work = work
        self._database = work.surroundings.database
        self._display = display
        self._wait = wait
        self._clock = clock
        self._interrupted = False
        self._token: str | None = None
        self._attempt: Attempt | None = None

    @property
    def at_work(self) -> bool:
        return self._attempt is not None

    def interrupt(self) -> None:
        """Push the finished files and end. A second call ends without waiting for the push."""
        if self._attempt:
            self._attempt.interrupt(Ending.ERROR, INTERRUPTED)
            if self._interrupted:
                self._attempt.abandon()
        self._interrupted = True

    async def run(self) -> Story:
        attempts: list[Ended] = []
        session = await self._database.run(self._enqueue)
        while True:
            session = await self._wait_for_turn(session, attempts[-1] if attempts else None)
            if not (ended := await self._run(session)):
                return Story(attempts, await self._database.run(partial(self._withdraw, session)))
            attempts.append(ended)
            if not (ended.continuation and self._wait):
                return Story(attempts, ended.session)
            session = ended.continuation

    def _enqueue(self, connection: Connection) -> Session:
        moment = now(self._clock)
        account = ensure_account(connection, COMMAND_LINE, moment)
        project = ensure_project(connection, account.id, _identity(self._work), moment)
        self._recover(connection, project.id)
        queued = project_session(connection, project.id, SessionState.QUEUED)
        if queued and queued.parent_id and not queued.token:
            # A person has asked for it now. The provider's cooldown still holds its requests back.
            lifecycle.annotate(connection, queued, not_before=moment)
            return queued
        return lifecycle.enqueue(connection, project, moment)

    def _recover(self, connection: Connection, project_id: int) -> None:
        if running := project_session(connection, project_id, SessionState.RUNNING):
            lose_if_gone(connection, running, now(self._clock))

    def _claim(self, session: Session, connection: Connection) -> Session:
        self._recover(connection, session.project_id)
        if claimed := lifecycle.claim(connection, session, now(self._clock)):
            self._token = claimed.token
        return get_session(connection, session.id) or session

    def _withdraw(self, session: Session, connection: Connection) -> Session:
        if self._interrupted and session.token in (None, self._token):
            lifecycle.cancel(connection, session, now(self._clock))
        return get_session(connection, session.id) or session

    async def _wait_for_turn(self, session: Session, earlier: Ended | None) -> Session:
        """Until this run or another has claimed the session, it has ended, or this run is interrupted."""
        session = await self._database.run(partial(self._claim, session))
        if self._must_wait(session):
            with self._display.waiting(session, earlier) as show:
                while self._must_wait(session):
                    show(max(0, math.ceil((session.not_before - now(self._clock)).total_seconds())))
                    await self._clock.sleep(_LOOK_SECONDS)
                    session = await self._database.run(partial(self._claim, session))
        return session

    def _must_wait(self, session: Session) -> bool:
        return session.active and not session.token and not self._interrupted

    async def _run(self, session: Session) -> Ended | None:
        if not (token := session.token) or token != self._token or self._interrupted:
            return None
        with present(token):
            started = await self._database.run(lambda it: lifecycle.start(it, session.id, token, now(self._clock)))
            if not started:
                return None
            with self._display.running(started) as listener:
                self._attempt = Attempt(started, self._work, listener, self._clock)
                if self._interrupted:
                    self._attempt.interrupt(Ending.ERROR, INTERRUPTED)
                try:
                    return await self._attempt.run()
                finally:
                    self._attempt = None


def _identity(work: Work) -> str:
    """Runs for different locales are different projects: one would not finish the work of another that gave way."""
    locales = ", ".join(sorted(set(map(normalise, work.options.locales))))
    return f"{work.remote.url} ({locales})" if locales else work.remote.url
