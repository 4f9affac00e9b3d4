"""Collects a run's events in memory, so that they are written in batches and never hold up a request."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from dragoman.clock import Clock
from dragoman.engine.events import Advanced, Event, Finished, Outcome, Report, Result, Waiting
from dragoman.providers.model import Usage
from dragoman.sessions import lifecycle
from dragoman.sessions.clock import now
from dragoman.store.outcomes import Pairs, StoredOutcome, add_outcomes, add_samples, forget_outcomes
from dragoman.store.sessions import Problem, Session

PAIRS_FOR_AN_ITEM = 100
LONGEST_TEXT = 2000
SAMPLE_ALLOWANCE = 2_000_000
"""Characters of pairs for a session. Failed items, which people look at first, may use as many again."""


@dataclass(frozen=True)
class Batch:
    """What is not yet stored. Writing it twice is the same as writing it once."""

    session: Session
    columns: Mapping[str, object]
    usage: dict[str, Usage]
    ended: Mapping[int, tuple[StoredOutcome, Pairs]]

    def write(self, connection: Connection, moment: datetime, cost: str | None) -> None:
        if not lifecycle.annotate(connection, self.session, **self.columns, cost=cost):
            return
        forget_outcomes(connection, self.session.id, list(self.ended))
        add_outcomes(connection, [outcome for outcome, _ in self.ended.values()])
        samples = {position: pairs for position, (_, pairs) in self.ended.items() if pairs}
        add_samples(connection, self.session.id, samples, moment)

    def cost(self) -> str | None:
        """The first call loads the price table, so make it before the transaction."""
        cost = Report(usage=self.usage).cost if self.usage else 0
        return None if cost is None else str(cost)


class Recorder:
    """A `Listener`. An item that ends a second time replaces its earlier outcome."""

    def __init__(self, session: Session, clock: Clock, *, sample: bool = True) -> None:
        self.report = Report()
        self.source_languages: Mapping[str, str] = {}
        """By target."""
        self._session = session
        self._clock = clock
        self._positions: dict[str, int] = {}
        self._unwritten: dict[int, tuple[StoredOutcome, Pairs]] = {}
        self._allowance = SAMPLE_ALLOWANCE if sample else 0
        self._sampled = 0
        self._progress = 0.0
        self._wait: tuple[str, datetime | None] | None = None
        """Why, and until when. With no time, it lasts until the next reply."""

    def __call__(self, event: Event) -> None:
        if isinstance(event, Finished):
            self._finished(event)
        elif isinstance(event, Advanced):
            self._progress = event.share
        elif isinstance(event, Waiting):
            self._wait = event.reason, now(self._clock) + timedelta(seconds=event.seconds) if event.seconds else None
        else:
            if self._wait and not self._wait[1]:
                self._wait = None
            self.report(event)

    def batch(self) -> Batch:
        usage = self.report.total_usage
        reason, until = self._wait or (None, None)
        if until and until <= now(self._clock):
            reason = until = None
        columns = {
            "progress": self._progress,
            "wait_reason": reason,
            "wait_until": until,
            "items_planned": self.report.planned,
            "items_current": self.report.current,
            "items_finished": len(self.report.outcomes),
            "items_failed": len(self.report.failed),
            "input_tokens": usage.input_tokens,
            "output_tokens": usage.output_tokens,
            "cached_tokens": usage.cached_tokens,
            "requests": usage.requests,
        }
        return Batch(self._session, columns, dict(self.report.usage), dict(self._unwritten))

    def written(self, batch: Batch) -> None:
        for position, entry in batch.ended.items():
            if self._unwritten.get(position) is entry:
                del self._unwritten[position]

    def close(self, *, whole: bool) -> None:
        self._wait = None
        if whole:
            self._progress = 1.0

    def _finished(self, event: Finished) -> None:
        outcome = event.outcome
        position = self._positions.setdefault(outcome.target, len(self._positions))
        self.report.outcomes[position : position + 1] = [outcome]
        self._unwritten[position] = self._stored(position, outcome), self._sample(event)

    def _stored(self, position: int, outcome: Outcome) -> StoredOutcome:
        return StoredOutcome(
            self._session.id,
            position,
            outcome.source,
            outcome.target,
            outcome.locale,
            outcome.result,
            Problem.of(outcome.failure) if outcome.failure else None,
            list(outcome.notes),
            outcome.units_translated,
            outcome.units_reused,
            self.source_languages.get(outcome.target),
        )

    def _sample(self, event: Finished) -> Pairs:
        if self._sampled >= self._allowance * (2 if event.outcome.result is Result.FAILED else 1):
            return ()
        pairs = [(_shortened(source), _shortened(reply)) for source, reply in event.pairs[:PAIRS_FOR_AN_ITEM]]
        self._sampled += sum(len(source) + len(reply) for source, reply in pairs)
        return pairs


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…"
