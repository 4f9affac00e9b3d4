"""A session and its continuations, told as one run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dragoman.engine.events import Report
from dragoman.errors import DragomanError
from dragoman.providers.model import Usage
from dragoman.publishing.model import Publication
from dragoman.sessions.attempt import Ended
from dragoman.store.sessions import Problem, Session, SessionState

INTERRUPTED = Problem(None, "It was interrupted.", "Run `dragoman publish` again: finished work is kept.")


@dataclass(frozen=True)
class Story:
    attempts: Sequence[Ended]
    last: Session
    """The last attempt's session, or one that this run did not get to start."""

    @property
    def interrupted(self) -> bool:
        return self.last.failure == INTERRUPTED or self.last.state is SessionState.CANCELLED

    @property
    def gave_way(self) -> bool:
        """To a newer session, or to another run that took up its continuation."""
        ran_last = bool(self.attempts) and self.attempts[-1].session.id == self.last.id
        return self.last.state is SessionState.SUPERSEDED or not (ran_last or self.interrupted)

    @property
    def error(self) -> DragomanError | None:
        """What ended the last session, unless the report tells it."""
        if self.gave_way or self.interrupted or self.last.state is not SessionState.FAILED:
            return None
        last, failure = self.attempts[-1], self.last.failure
        if last.error or last.publication or not failure:
            return last.error
        return DragomanError(failure.cause, failure.next_step)

    @property
    def pushed(self) -> str | None:
        return next((done.pushed for done in reversed(self._publications) if done.pushed), None)

    @property
    def pull_request_url(self) -> str | None:
        return self._publications[-1].pull_request_url if self._publications else None

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for done in self._publications for note in done.notes))

    @property
    def _publications(self) -> list[Publication]:
        return [attempt.publication for attempt in self.attempts if attempt.publication]

    @property
    def report(self) -> Report:
        """The attempts as one run: all their tokens, and the latest outcome of each item."""
        reports = [attempt.report for attempt in self.attempts] or [Report()]
        usage: dict[str, Usage] = {}
        for report in reports:
            for model, used in report.usage.items():
                usage[model] = usage.get(model, Usage()) + used
        kept = [outcome for report in reports[:-1] for outcome in report.outcomes if not outcome.failure]
        outcomes = {outcome.target: outcome for outcome in [*kept, *reports[-1].outcomes]}
        return replace(reports[0], outcomes=list(outcomes.values()), usage=usage, stopped_by=reports[-1].stopped_by)
