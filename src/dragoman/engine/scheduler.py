"""One queue of segments for a model, over all files and locales, which keeps the provider's slots full."""

import asyncio
import heapq
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from math import ceil
from typing import TYPE_CHECKING

from dragoman.engine.jobs import Job
from dragoman.engine.replies import translations_in
from dragoman.engine.segments import segment_size
from dragoman.errors import DragomanError, unexpected
from dragoman.formats.model import Rejected
from dragoman.providers.model import Reply, Request, Usage

if TYPE_CHECKING:
    from dragoman.providers.client import Client

RETRIES_ALONE = 3
_ANSWERS_REMEMBERED = 5000


@dataclass(frozen=True)
class Segment:
    job: Job
    numbers: Sequence[int]
    complaint: str | None = None
    sends: int = 0
    """How often it went before."""
    retries_alone: int = 0


@dataclass(order=True)
class _Queued:
    rank: tuple[float, int]
    segment: Segment = field(compare=False)
    size: float = field(compare=False)


class _Withdrawn(Exception):
    """A segment's job ended while the segment waited for its turn."""


class Scheduler:
    def __init__(
        self,
        client: "Client",
        concurrency: int,
        on_usage: Callable[[Usage], None],
        on_stop: Callable[[DragomanError], None],
    ) -> None:
        self.client, self.concurrency = client, concurrency
        self._on_usage, self._on_stop = on_usage, on_stop
        self._queue: list[_Queued] = []
        self._order = count()
        self._longest_first = False
        # Half the slots wait until there is a choice of segments, or until it is clear that there will be none.
        self._slots = ceil(concurrency / 2)
        self._sending: set[asyncio.Task[None]] = set()
        self._takers: dict[str, list[tuple[Job, int]]] = {}
        """By key, everyone who waits for a unit that is queued or under way. The first one sends it."""
        self._answers: OrderedDict[str, str] = OrderedDict()
        self._work_left = 0
        self._room = asyncio.Event()
        self._stopped_by: DragomanError | None = None
        self._stops_started_jobs = False

    async def room(self) -> None:
        """Wait until the queue is short enough for another file to be opened."""
        while len(self._queue) >= self.concurrency:
            self._room.clear()
            await self._room.wait()

    def submit(self, job: Job, upcoming: float = 0) -> None:
        """`upcoming` guesses the bytes that later jobs will bring."""
        self._enlist(job, [number for number in job.wanted if number not in job.done], upcoming)
        self._pump()

    def wind_up(self) -> None:
        """No more files will come. Until now they went in order, so that they finished steadily."""
        self._longest_first = True
        for queued in self._queue:
            queued.rank = (min(queued.rank[0], -queued.size), queued.rank[1])
        heapq.heapify(self._queue)
        self._slots = self.concurrency
        self._pump()

    def stop(self, error: DragomanError, *, started_too: bool) -> None:
        """A job ends with `error` when it would next send, so one whose last requests are under way still finishes."""
        if not self._stops_started_jobs:
            self._stopped_by, self._stops_started_jobs = error, started_too

    async def drain(self) -> None:
        """Let the requests under way finish: they are paid for."""
        while self._sending:
            await asyncio.wait(self._sending)

    async def close(self) -> None:
        self._queue.clear()
        for task in self._sending:
            task.cancel()
        await self.drain()
        await self.client.close()

    def _enlist(self, job: Job, numbers: Iterable[int], upcoming: float = 0) -> None:
        own, remembered = [], []
        for number in numbers:
            key = job.key(number)
            if job.reuse(number, self._answers.get(key)):
                remembered.append(number)
                continue
            takers = self._takers.setdefault(key, [])
            takers.append((job, number))
            if len(takers) == 1:
                own.append(number)
        job.advance(remembered)
        size = sum(map(job.size, own))
        parts = list(job.cut(own, segment_size(size + upcoming, self._work_left, self.concurrency)))
        self._work_left += size
        for part in parts:
            # A job's segments count as equally long, which keeps them in the document's order.
            self._push(Segment(job, part), size / len(parts))

    def _push(self, segment: Segment, size: float = 0) -> None:
        """A retry goes to the front, since a file that is nearly done waits for it."""
        first = float("-inf") if segment.sends else -size if self._longest_first else 0
        heapq.heappush(self._queue, _Queued((first, next(self._order)), segment, size))

    def _pump(self) -> None:
        if len(self._queue) >= self.concurrency:
            self._slots = self.concurrency
        while self._queue and len(self._sending) < self._slots:
            segment = heapq.heappop(self._queue).segment
            if not self._may_send(segment.job):
                self._hand_over(segment)
                continue
            task = asyncio.create_task(self._send(segment))
            self._sending.add(task)
            task.add_done_callback(self._sent)
        self._room.set()

    def _sent(self, task: asyncio.Task[None]) -> None:
        self._sending.discard(task)
        if not task.cancelled():
            self._pump()

    def _may_send(self, job: Job) -> bool:
        if self._stopped_by and (self._stops_started_jobs or not job.started):
            job.end(self._stopped_by)
        return not job.error

    async def _send(self, segment: Segment) -> None:
        job = segment.job

        def build() -> Request:
            if not self._may_send(job):
                raise _Withdrawn
            job.started = True
            return job.request(segment.numbers, segment.complaint, segment.sends)

        try:
            reply = await self.client.complete(build)
            self._on_usage(reply.usage)
            self._receive(segment, reply)
            return
        except _Withdrawn:
            pass
        except DragomanError as error:
            job.end(error)
            self._on_stop(error)
        except Exception as error:
            job.end(unexpected(error))
        self._hand_over(segment)

    def _receive(self, segment: Segment, reply: Reply) -> None:
        job, numbers = segment.job, segment.numbers
        try:
            replies = translations_in(reply, len(numbers))
        except Rejected as rejection:
            if len(numbers) == 1:
                self._retry_alone(segment, numbers[0], rejection, reply.text)
                return
            half = len(numbers) // 2
            for part in (numbers[:half], numbers[half:]) if segment.sends else (numbers,):
                self._push(replace(segment, numbers=part, complaint=str(rejection), sends=segment.sends + 1))
            return
        accepted = {}
        for number, translation in zip(numbers, replies, strict=True):
            try:
                accepted[number] = job.check(number, translation)
            except Rejected as rejection:
                self._retry_alone(segment, number, rejection, str(translation))
        self._deliver(job, accepted)

    def _retry_alone(self, segment: Segment, number: int, rejection: Rejected, reply: str) -> None:
        job, sends = segment.job, segment.sends + 1
        if segment.retries_alone < RETRIES_ALONE:
            self._push(Segment(job, [number], str(rejection), sends, segment.retries_alone + 1))
            return
        for taker, theirs in self._release(job, number):
            taker.rejected = taker.rejected or (taker.plan.needs[theirs].unit.text, reply)
            taker.end(taker.failure(theirs, rejection, sends))

    def _deliver(self, sender: Job, accepted: dict[int, str]) -> None:
        received: defaultdict[Job, list[int]] = defaultdict(list)
        for number, translation in accepted.items():
            self._answers[sender.key(number)] = translation
            for taker, theirs in self._release(sender, number):
                if (taker, theirs) == (sender, number):
                    taker.record(theirs, translation)
                elif not taker.reuse(theirs, translation):
                    self._enlist(taker, [theirs])
                    continue
                received[taker].append(theirs)
        while len(self._answers) > _ANSWERS_REMEMBERED:
            self._answers.popitem(last=False)
        for taker, numbers in received.items():
            taker.advance(numbers)

    def _release(self, job: Job, number: int) -> list[tuple[Job, int]]:
        takers = self._takers.pop(job.key(number), [])
        self._work_left -= job.size(number) if takers else 0
        return takers

    def _hand_over(self, segment: Segment) -> None:
        """A job that failed sends nothing more, so those that waited for its units send them themselves."""
        waiting: defaultdict[Job, list[int]] = defaultdict(list)
        for number in segment.numbers:
            for taker, theirs in self._release(segment.job, number):
                if not taker.error:
                    waiting[taker].append(theirs)
        for taker, numbers in waiting.items():
            self._enlist(taker, numbers)
