"""Getting translations for a run: the schedulers of its models, and the checkpoints that save their work."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dragoman.engine.digests import digest
from dragoman.engine.events import Listener, Spent, Waiting
from dragoman.engine.jobs import Job
from dragoman.engine.options import Options, Surroundings
from dragoman.engine.scan import model_of
from dragoman.engine.scheduler import Scheduler
from dragoman.errors import ConfigError, DragomanError, Failure, FailureKind
from dragoman.formats.model import Rejected

if TYPE_CHECKING:
    from dragoman.store.checkpoints import Checkpoints

_PRICE_DELAY_SECONDS = 0.3


@dataclass(frozen=True)
class Submitted:
    job: Job
    scope: str
    """Of its checkpoints."""
    resumed: bool
    ended: asyncio.Event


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
        options, surroundings = self._options, self._surroundings
        scope = digest(
            *(surroundings.account, surroundings.project, job.item.source, job.item.target, source_digest),
            *(scheduler.client.identity, job.context, f"{options.refresh or options.force} {job.repairs}"),
            length=64,
        )
        saved = await checkpoints.load(scope)
        for number in job.wanted if saved else ():
            with suppress(KeyError, Rejected):
                job.record(number, job.check(number, saved[job.key(number)]))
        resumed = bool(job.done)
        advance(sum(map(job.size, job.done)))

        def on_translated(translations: Mapping[str, str], size: int) -> None:
            advance(size)
            try:
                checkpoints.save(scope, translations)
            except DragomanError as error:
                self.stop(error)

        job.on_translated = on_translated
        if self.stopped_by and len(job.done) < len(job.wanted):
            raise self.stopped_by
        return Submitted(job, scope, resumed, scheduler.submit(job, upcoming))

    def discard(self, scope: str) -> None:
        try:
            if self._checkpoints:
                self._checkpoints.discard(scope)
        except DragomanError as error:
            self.stop(error)

    def stop(self, error: DragomanError) -> None:
        """Start no new files. After an outage those under way may still finish; after anything else none can."""
        if self.stopped_by is None or (is_outage(self.stopped_by) and not is_outage(error)):
            self.stopped_by = error
        for scheduler in self._schedulers.values():
            scheduler.abandon(error, started_too=not is_outage(error))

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


def is_outage(error: DragomanError) -> bool:
    return isinstance(error, Failure) and error.kind is FailureKind.PROVIDER
