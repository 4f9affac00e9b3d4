"""Holds requests to the pace that every process on a credential shares through the database.

While nothing is throttled, a request goes at once, by a copy of the pace that is refreshed in the background.
Otherwise requests queue here, and each takes its slot in a transaction.
"""

import asyncio
import heapq
import itertools
import math
import random
from contextlib import suppress
from functools import partial

from dragoman.clock import Clock
from dragoman.providers import pacing
from dragoman.providers.client import OnWait
from dragoman.providers.pacing import Ticket
from dragoman.providers.shared_pace import SharedPace
from dragoman.store.database import Database
from dragoman.store.head_start import HeadStart

_OPENING_REQUESTS = 32
_OPENING_SECONDS = 0.4
_REFRESH_SECONDS = 0.15
_WORTH_TELLING_SECONDS = 0.4


class Pacer:
    def __init__(self, database: Database, identity: str, on_wait: OnWait, clock: Clock) -> None:
        self._shared = SharedPace(database, identity, clock.now)
        self._is_read = False
        self._head_start = HeadStart(database)
        self._on_wait = on_wait
        self._clock = clock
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
        now, jitter = self._shared.now(), random.random()
        self._shared.change(partial(pacing.after_refusal, now=now, ticket=ticket, hint=hint, jitter=jitter))
        self._news.set()
        self._announce_wait()

    def succeeded(self) -> None:
        self._opened.set()
        self._shared.change(partial(pacing.after_success, now=self._shared.now()))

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
        self._news.set()
        if self._keeper:
            if not self._shared.unwritten:
                self._keeper.cancel()
            await asyncio.wait([self._keeper])
        self._head_start.end()

    async def _ticket(self, failures: int, arrival: int) -> Ticket:
        """The request that failed most often goes first: the slot after a cooldown is the likeliest to be accepted."""
        self._raise_if_stopped()
        if not self._keeper:
            self._is_read = self._head_start.take()
            self._keeper = asyncio.create_task(self._keep())
        if self._is_read and not self._shared.pace.spacing and not self._queue:
            return Ticket(self._shared.now())
        waiter: asyncio.Future[Ticket] = asyncio.get_running_loop().create_future()
        if not self._queue:
            self._news.set()
        heapq.heappush(self._queue, (-failures, arrival, waiter))
        return await waiter

    def _raise_if_stopped(self) -> None:
        if self._error:
            raise self._error

    async def _keep(self) -> None:
        try:
            if not self._is_read:
                await self._head_start.wait_for_others()
            while self._shared.unwritten or not self._stopped.is_set():
                await self._rest()
                await self._admit()
        except Exception as error:
            self.stop(error)

    async def _rest(self) -> None:
        if self._shared.unwritten or not self._is_read:
            return
        self._news.clear()
        if not self._queue:
            with suppress(TimeoutError):
                async with asyncio.timeout(_REFRESH_SECONDS):
                    await self._news.wait()
        elif (seconds := self._announce_wait()) > 0:
            # Chance decides which process gets the slot, so that the nearest to the database does not get them all.
            await self._sleep(seconds + random.random() * self._shared.pace.spacing / 4, unless=self._news)

    def _announce_wait(self) -> float:
        seconds = self._shared.pace.due - self._shared.now()
        if seconds >= _WORTH_TELLING_SECONDS:
            self._on_wait("The provider's rate limit was reached.", seconds)
        return seconds

    async def _admit(self) -> None:
        shared = self._shared
        ticket = await shared.synchronise(take_slot=bool(self._queue and shared.pace.spacing))
        self._is_read = True
        if shared.pace.spacing or shared.now() >= self._opens_at:
            self._opened.set()
        if self._opened.is_set() and not shared.unwritten:
            self._head_start.end()  # The others now find what became of the opening requests.
        if ticket and (waiter := self._next_waiter()):
            waiter.set_result(ticket)
        while not shared.pace.spacing and (waiter := self._next_waiter()):
            waiter.set_result(Ticket(shared.now()))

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
