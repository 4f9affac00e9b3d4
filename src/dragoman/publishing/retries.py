"""Trying a remote again."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

from dragoman.clock import Clock
from dragoman.publishing.model import PublicationFailure

T = TypeVar("T")

LONGEST_WAIT = 300


@dataclass(frozen=True)
class Patience:
    """The seconds to wait after each failure."""

    when_transient: Sequence[float]
    when_refused: Sequence[float]

    def delay(self, failure: PublicationFailure, earlier_failures: int) -> float | None:
        """`None` means giving up."""
        delays = self.when_transient if failure.transient else self.when_refused
        if earlier_failures >= len(delays) or failure.wait > LONGEST_WAIT:
            return None
        return max(delays[earlier_failures], failure.wait)


READING = Patience(when_transient=(0.25, 1, 4), when_refused=())
# More is at stake once work is paid for. A refusal may also mean that somebody else wrote first.
WRITING = Patience(when_transient=(0.25, 1, 4, 15, 45), when_refused=(0.25, 1))


async def retry(attempt: Callable[[], Awaitable[T]], patience: Patience, clock: Clock) -> T:
    failures = count()
    while True:
        try:
            return await attempt()
        except PublicationFailure as failure:
            delay = patience.delay(failure, next(failures))
            if delay is None:
                raise
        await clock.sleep(delay)
