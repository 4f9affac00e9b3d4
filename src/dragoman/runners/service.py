"""The server's background work: dispatching, polling and the scheduled recovery worker."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from functools import partial

from sqlalchemy import Connection

from dragoman.clock import REAL_CLOCK, Clock
from dragoman.errors import ConfigError, DragomanError
from dragoman.runners.dispatcher import Dispatcher
from dragoman.runners.local import open_local_runner
from dragoman.runners.model import Runner
from dragoman.runners.polling import POLLS_AT_ONCE, Poller
from dragoman.sessions.clock import now
from dragoman.store.database import Database
from dragoman.store.outcomes import sweep_samples
from dragoman.store.sweep import sweep
from dragoman.store.vault import Vault

log = logging.getLogger(__name__)

DISPATCH_SECONDS = 1
WATCH_SECONDS = 5
RECOVERY_SECONDS = 300

Chore = Callable[[], Awaitable[object]]


class Service:
    def __init__(self, database: Database, vault: Vault, runner: Runner, clock: Clock) -> None:
        self._database = database
        self._runner = runner
        self._clock = clock
        self._dispatcher = Dispatcher(database, vault, runner, clock)
        self._poller = Poller(database, vault, clock)
        self._loop = asyncio.get_running_loop()
        self._alarms: list[asyncio.Event] = []
        self._tasks = asyncio.TaskGroup()
        self._polls = 0

    def wake(self) -> None:
        """Look for work now. Any thread may call this."""
        for alarm in self._alarms:
            self._loop.call_soon_threadsafe(alarm.set)

    async def run(self) -> None:
        async with self._tasks as tasks:
            for chore in self._dispatcher.launch_due, self._dispatcher.stop_ended, self._start_poll:
                self._alarms.append(alarm := asyncio.Event())
                tasks.create_task(self._repeat(chore, DISPATCH_SECONDS, alarm))
            tasks.create_task(self._repeat(self._dispatcher.watch, WATCH_SECONDS, asyncio.Event()))
            for chore in self._runner.recover, partial(self._database.run, self._sweep):
                tasks.create_task(self._repeat(chore, RECOVERY_SECONDS, asyncio.Event()))

    async def _repeat(self, chore: Chore, seconds: float, alarm: asyncio.Event) -> None:
        while True:
            alarm.clear()
            await _survive(chore)
            waits = [asyncio.ensure_future(wait) for wait in (alarm.wait(), self._clock.sleep(seconds))]
            try:
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for wait in waits:
                    wait.cancel()

    async def _start_poll(self) -> None:
        """Beside those under way, so that a slow remote holds up no other."""
        if self._polls < POLLS_AT_ONCE:
            self._polls += 1
            self._tasks.create_task(_survive(self._poll_while_due))

    async def _poll_while_due(self) -> None:
        try:
            while await self._poller.poll_next():
                self.wake()
        finally:
            self._polls -= 1

    def _sweep(self, connection: Connection) -> None:
        sweep(connection, self._clock.now())
        sweep_samples(connection, now(self._clock))


@asynccontextmanager
async def run_sessions(
    database: Database, vault: Vault, runner: Runner | None = None, clock: Clock = REAL_CLOCK
) -> AsyncIterator[Service]:
    async with nullcontext(runner) if runner else _open_runner(database) as opened:
        service = Service(database, vault, opened, clock)
        running = asyncio.create_task(service.run())
        try:
            yield service
        finally:
            running.cancel()
            await asyncio.wait([running])


def _open_runner(database: Database) -> AbstractAsyncContextManager[Runner]:
    name = os.environ.get("DRAGOMAN_RUNNER", "").strip() or "local"
    if name == "local":
        return open_local_runner(database)
    if name != "kubernetes":
        raise ConfigError(f"DRAGOMAN_RUNNER is {name!r}.", "Set it to local or kubernetes.")
    try:
        from dragoman.runners.kubernetes.runner import open_runner
    except ModuleNotFoundError as error:
        raise ConfigError(f"The Kubernetes runner needs {error.name}.", "Install dragoman[kubernetes].") from error
    return open_runner(database)


async def _survive(chore: Chore) -> None:
    """A chore that fails is tried again at its next turn."""
    try:
        await chore()
    except DragomanError as error:
        log.error("%s", error)
    except Exception:
        log.exception("Unexpected error in the server's background work.")
