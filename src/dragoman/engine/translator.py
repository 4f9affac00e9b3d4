"""Getting translations for a run: the schedulers of its models, and the checkpoints that save their work."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dragoman.engine.digests import digest
from dragoman.engine.events import Listener, Spent, Waiting
from dragoman.engine.jobs import Job
from dragoman.engine.options import Options, Surroundings
from dragoman.engine.scan import model_of
from dragoman.engine.scheduler import Scheduler
from dragoman.errors import ConfigError, DragomanError, Failure, FailureKind

if TYPE_CHECKING:
    from dragoman.store.checkpoints import Checkpoints

_PRICE_DELAY_SECONDS = 0.3


@dataclass(frozen=True)
class Submitted:
    job: Job
    scope: str
    """Of its checkpoints."""
    resumed: bool


class Translator:
    """It connects to a model, and opens the database, only when the first unit needs them."""

    def __init__(self, options: Options, surroundings: Surroundings, listener: Listener, exits: AsyncExitStack) -> None:
        self._options, self._surroundings, self._listener, self._exits = options, surroundings, listener, exits
        self._schedulers: dict[str, Scheduler] = {}
        self._checkpoints: Checkpoints | None = None
        self.stopped_by: DragomanError | None = None

    async def submit(self, job: Job, source_digest: str, upcoming: float, advance: Callable[[int], None]) -> Submitted:
        """`advance` hears how many bytes of source were just translated."""
        scheduler, checkpoints = await self._open(model_of(job.item, self._options))
        scope = self._scope(job, source_digest, scheduler.client.identity)
        if saved := await checkpoints.load(scope):
            for number in job.wanted:
                job.reuse(number, saved.get(job.key(number)))
        resumed = bool(job.done)
        advance(sum(map(job.size, job.done)))

        def on_translated(numbers: Sequence[int]) -> None:
            advance(sum(map(job.size, numbers)))
            try:
                checkpoints.save(scope, {job.key(number): job.done[number] for number in numbers})
            except DragomanError as error:
                self.stop(error)

        job.on_translated = on_translated
        if self.stopped_by and len(job.done) < len(job.wanted):
            raise self.stopped_by
        scheduler.submit(job, upcoming)
        return Submitted(job, scope, resumed)

    def discard(self, attempts: Sequence[Submitted]) -> None:
        """Forget their checkpoints."""
        if self._checkpoints:
            for attempt in attempts:
                self._checkpoints.discard(attempt.scope)

    def stop(self, error: DragomanError) -> None:
        """Start no new files. After an outage those under way go on; after anything else no request is sent."""
        if self.stopped_by is None or (_is_outage(self.stopped_by) and not _is_outage(error)):
            self.stopped_by = error
        for scheduler in self._schedulers.values():
            scheduler.stop(error, started_too=not _is_outage(error))

    async def room(self) -> None:
        for scheduler in list(self._schedulers.values()):
            await scheduler.room()

    def wind_up(self) -> None:
        for model, scheduler in self._schedulers.items():
            scheduler.wind_up()
            self._exits.callback(_look_up_price_soon(model).cancel)

    async def drain(self) -> None:
        for scheduler in self._schedulers.values():
            await scheduler.drain()

    def _scope(self, job: Job, source_digest: str, identity: str) -> str:
        place, redoing = self._surroundings, self._options.refresh or self._options.force
        document = job.item.source, job.item.target, source_digest
        parts = place.account, place.project, *document, identity, job.context, f"{redoing} {job.repairs}"
        return place.scope_prefix + digest(*parts, length=64)

    async def _open(self, model: str) -> tuple[Scheduler, "Checkpoints"]:
        from dragoman.providers.client import connect
        from dragoman.store.checkpoints import Checkpoints

        surroundings = self._surroundings
        if self._checkpoints is None:
            self._checkpoints = await self._exits.enter_async_context(Checkpoints(surroundings.database))
        if not model:
            raise ConfigError("No model is set.", "Set `model` in L10N.md, or pass `--model`.")
        if model not in self._schedulers:
            client = connect(
                model,
                surroundings.credentials,
                surroundings.database,
                on_wait=lambda reason, seconds: self._listener(Waiting(reason, seconds)),
                address_guard=surroundings.address_guard,
            )
            concurrency = self._options.concurrency or client.default_concurrency
            scheduler = Scheduler(client, concurrency, lambda usage: self._listener(Spent(model, usage)), self.stop)
            self._schedulers[model] = scheduler
            self._exits.push_async_callback(scheduler.close)
        return self._schedulers[model], self._checkpoints


def _look_up_price_soon(model: str) -> asyncio.TimerHandle:
    """The price list is slow to load, so that is done while the last replies are awaited."""
    from dragoman.providers.prices import warm

    loop = asyncio.get_running_loop()
    return loop.call_later(_PRICE_DELAY_SECONDS, loop.run_in_executor, None, warm, model)


def _is_outage(error: DragomanError) -> bool:
    return isinstance(error, Failure) and error.kind is FailureKind.PROVIDER
