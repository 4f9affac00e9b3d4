"""A worker's hold on its session: heartbeats that carry its progress, and the fence before each push."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import TypeVar

from sqlalchemy import Connection

from dragoman.clock import Clock
from dragoman.sessions import lifecycle
from dragoman.sessions.clock import now
from dragoman.sessions.policy import HEARTBEAT_TIMEOUT
from dragoman.sessions.recorder import Batch, Recorder
from dragoman.store.database import Database, DatabaseFault
from dragoman.store.projects import lock_project
from dragoman.store.sessions import Session, SessionState, project_session

T = TypeVar("T")

BEAT_SECONDS = 1.0


class Fenced(Exception):
    """The session was cancelled, deleted or taken from this worker."""


class Lease:
    def __init__(self, database: Database, session: Session, recorder: Recorder, clock: Clock) -> None:
        self._database = database
        self._session = session
        self._recorder = recorder
        self._clock = clock
        self._answered_at = now(clock)
        # One thread of its own: writes stay in order, and no long git call can delay a heartbeat.
        self._writer = ThreadPoolExecutor(1, "session")

    async def keep(self, on_newer_session: Callable[[], None]) -> None:
        """Beat until cancelled. Raises as `fence` does."""
        while True:
            await self._clock.sleep(BEAT_SECONDS)
            if await self.write(self._beat):
                on_newer_session()

    async def fence(self) -> None:
        """Raises `Fenced`, or `DatabaseFault` once the database has been out of reach for too long to be sure."""
        await self.write(self._beat)

    async def write(self, work: Callable[[Connection, datetime], T]) -> T:
        """Do `work` in the transaction that stores the latest progress, riding out a short database outage."""
        while True:
            batch = self._recorder.batch()
            try:
                result = await asyncio.wrap_future(self._writer.submit(self._transact, batch, work))
            except DatabaseFault:
                if now(self._clock) - self._answered_at > HEARTBEAT_TIMEOUT:
                    raise
                await self._clock.sleep(BEAT_SECONDS)
            else:
                self._answered_at = now(self._clock)
                self._recorder.written(batch)
                return result

    def renew(self, connection: Connection, moment: datetime) -> None:
        if not lifecycle.heartbeat(connection, self._session, moment):
            raise Fenced

    def close(self) -> None:
        self._writer.shutdown()

    def _beat(self, connection: Connection, moment: datetime) -> bool:
        """Whether a newer session waits for this one."""
        self.renew(connection, moment)
        return project_session(connection, self._session.project_id, SessionState.QUEUED) is not None

    def _transact(self, batch: Batch, work: Callable[[Connection, datetime], T]) -> T:
        cost = batch.cost()
        with self._database.transaction() as connection:
            # First, as everywhere: two transactions that took these locks in different orders could deadlock.
            lock_project(connection, self._session.project_id)
            batch.write(connection, now(self._clock), cost)
            return work(connection, now(self._clock))
