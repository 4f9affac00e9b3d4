"""Gathering finished files into commits. Each push starts the repository's checks, so there should be few."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from dragoman.clock import Clock
from dragoman.engine.events import Event, Finished

BATCH_FILES = 25
BATCH_SECONDS = 15 * 60


@dataclass(frozen=True)
class Batch:
    files: Sequence[Finished]
    time: float


class Batches:
    """Listens to a run, and cuts a batch at 25 files, 15 minutes after the last one, and when it is closed."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._waiting: list[Finished] = []
        self._ready: list[Batch] = []
        self._wake = asyncio.Event()
        self.closed = False

    def __call__(self, event: Event) -> None:
        if isinstance(event, Finished) and event.changes:
            self._waiting.append(Finished(event.outcome, event.changes))
            if len(self._waiting) == BATCH_FILES:
                self._cut()

    def close(self) -> None:
        self.closed = True
        self._cut()

    async def deliver(self, receive: Callable[[Sequence[Batch]], Awaitable[None]]) -> None:
        """Until it is closed. Batches that were cut while `receive` was busy are handed over together."""
        while self._ready or not self.closed:
            if not self._ready:
                await self._next_cut()
            ready, self._ready = self._ready, []
            if ready:
                await receive(ready)

    async def _next_cut(self) -> None:
        self._wake.clear()
        timer = asyncio.create_task(self._cut_when_due())
        try:
            await self._wake.wait()
        finally:
            timer.cancel()

    async def _cut_when_due(self) -> None:
        await self._clock.sleep(BATCH_SECONDS)
        self._cut()

    def _cut(self) -> None:
        if self._waiting:
            self._ready.append(Batch(self._waiting, self._clock.now()))
            self._waiting = []
        self._wake.set()
