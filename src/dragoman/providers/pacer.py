"""Holds requests to the pace that every process on a credential shares through the database.

While nothing is throttled, a request goes at once, by a copy of the pace that is refreshed in the background.
Otherwise requests queue here, and each takes its slot in a transaction.
"""

import asyncio
import heapq
import itertools
import math
import random
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

from dragoman.providers import pacing
from dragoman.providers.client import OnWait
from dragoman.providers.pacing import Pace, Ticket
from dragoman.store.database import Database
from dragoman.store.head_start import HeadStart

if TYPE_CHECKING:
    from sqlalchemy import Connection

_OPENING_REQUESTS = 32
_OPENING_SECONDS = 0.4
_REFRESH_SECONDS = 0.15
_WORTH_TELLING_SECONDS = 0.4

_Change = Callable[[Pace], Pace]


class Clock:
    def now(self) -> float:
        return time.time()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


class Pacer:
    def __init__(self, database: Database, identity: str, on_wait: OnWait, clock: Clock) -> None:
        self._database = database
        self._identity = identity
        self._on_wait = on_wait
        self._clock = clock
        self._pace = Pace()
        self._skew: float | None = None
        self._is_read = False
        self._head_start = HeadStart(database)
        self._unshared: list[_Change] = []
        self._queue: list[tuple[int, int, asyncio.Future[Ticket]]] = []
        self._arrivals = itertools.count()
        self._opens_at = math.inf
        self._opened = asyncio.Event()
        self._news = asyncio.Event()
        self._stopped = asyncio.Event()
        self._error: Exception | None = None
        self._keeper: asyncio.Task[None] | None = None

    async def turn(self, failures: int) -> Ticket:
        """Wait for leave to send. The provider gets a moment to refuse the opening requests before the rest follow."""
        arrival = next(self._arrivals)
        if arrival >= _OPENING_REQUESTS:
            await self._opened.wait()
        ticket = await self._ticket(failures, arrival)
        self._opens_at = min(self._opens_at, ticket.sent_at + _OPENING_SECONDS)
        return ticket

    async def pause(self, seconds: float) -> None:
        """Hold back one request, unless all are stopped meanwhile."""
        await self._sleep(seconds, unless=self._stopped)
        self._raise_if_stopped()

    def refused(self, ticket: Ticket, hint: float) -> None:
        self._change(partial(pacing.after_refusal, now=self._now(), ticket=ticket, hint=hint, jitter=random.random()))

    def succeeded(self) -> None:
        self._opened.set()
        self._change(partial(pacing.after_success, now=self._now()))

    def stop(self, error: Exception) -> None:
        """Every request that waits, or comes later, raises `error`."""
        self._error = self._error or error
        self._stopped.set()
        self._opened.set()
        while waiter := self._next_waiter():
            waiter.set_exception(self._error)

    async def close(self) -> None:
        """Waits only if the other processes have yet to hear of a change."""
        self._stopped.set()
        if self._keeper:
            if not self._unshared:
                self._keeper.cancel()
            await asyncio.wait([self._keeper])
        self._head_start.end()

    async def _ticket(self, failures: int, arrival: int) -> Ticket:
        """The request that failed most often goes first, so that it soon ends one way or the other."""
        self._raise_if_stopped()
        if not self._keeper:
            self._is_read = self._head_start.take()
            self._keeper = asyncio.create_task(self._keep())
        if self._is_read and not self._pace.spacing and not self._queue:
            return Ticket(self._now())
        waiter: asyncio.Future[Ticket] = asyncio.get_running_loop().create_future()
        if not self._queue:
            self._news.set()
        heapq.heappush(self._queue, (-failures, arrival, waiter))
        return await waiter

    def _now(self) -> float:
        return self._clock.now() + (self._skew or 0)

    def _raise_if_stopped(self) -> None:
        if self._error:
            raise self._error

    def _change(self, change: _Change) -> None:
        """It holds for this process at once, and for the others as soon as it is written."""
        if (changed := change(self._pace)) != self._pace:
            self._pace = changed
            self._unshared.append(change)
            self._news.set()

    async def _keep(self) -> None:
        try:
            if not self._is_read:
                await self._head_start.wait_for_others()
            while self._unshared or not self._stopped.is_set():
                await self._rest()
                await self._synchronise()
                if not self._unshared:
                    self._head_start.end()
        except Exception as error:
            self.stop(error)

    async def _rest(self) -> None:
        if self._unshared or not self._is_read:
            return
        self._news.clear()
        if not self._queue:
            with suppress(TimeoutError):
                async with asyncio.timeout(_REFRESH_SECONDS):
                    await self._news.wait()
        elif (seconds := self._pace.due - self._now()) > 0:
            if seconds >= _WORTH_TELLING_SECONDS:
                self._on_wait("The provider's rate limit was reached.", seconds)
            # Chance decides which process gets the slot, so that the nearest to the database does not get them all.
            await self._sleep(seconds + random.random() * self._pace.spacing / 4, unless=self._news)

    async def _synchronise(self) -> None:
        changes = self._unshared.copy()
        wants_slot = bool(self._queue and self._pace.spacing)
        work = partial(self._exchange, changes, wants_slot)
        shared, ticket = await self._database.run_patiently(work, read_only=not (changes or wants_slot))
        del self._unshared[: len(changes)]
        self._pace, self._is_read = _applied(self._unshared, shared), True
        if self._pace.spacing or self._now() >= self._opens_at:
            self._opened.set()
        if ticket and self._now() >= self._pace.cooldown_until and (waiter := self._next_waiter()):
            waiter.set_result(ticket)
        while not self._pace.spacing and (waiter := self._next_waiter()):
            waiter.set_result(Ticket(self._now()))

    def _exchange(
        self, changes: Sequence[_Change], wants_slot: bool, connection: "Connection"
    ) -> tuple[Pace, Ticket | None]:
        from dragoman.store import pacing as records

        if self._skew is None:
            self._skew = records.clock_skew(connection)
        if changes or wants_slot:
            records.lock(connection, self._identity)
        stored = Pace(**records.read(connection, self._identity, self._now()))
        pace = _applied(changes, stored)
        pace, ticket = pacing.grant(pace, self._now()) if wants_slot else (pace, None)
        if pace != stored:
            records.write(connection, self._identity, asdict(pace))
        return pace, ticket

    def _next_waiter(self) -> "asyncio.Future[Ticket] | None":
        while self._queue:
            waiter = heapq.heappop(self._queue)[-1]
            if not waiter.cancelled():
                return waiter
        return None

    async def _sleep(self, seconds: float, *, unless: asyncio.Event) -> None:
        tasks = [asyncio.create_task(self._clock.sleep(seconds)), asyncio.create_task(unless.wait())]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()


def _applied(changes: Sequence[_Change], pace: Pace) -> Pace:
    for change in changes:
        pace = change(pace)
    return pace
