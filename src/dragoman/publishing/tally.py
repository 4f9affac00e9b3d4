"""Making the events of several rounds read as those of one run."""

from dataclasses import replace

from dragoman.engine.events import Event, Finished, Listener, Report, Result, Spent, Waiting
from dragoman.errors import DragomanError


class Tally:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._is_first_round = True
        self._report = Report()

    def __call__(self, event: Event) -> None:
        if self._is_first_round or isinstance(event, Finished | Spent | Waiting):
            self._report(event)
            self._listener(event)

    def next_round(self) -> None:
        """What failed is tried again, and a reviewer may have mended it."""
        self._is_first_round = False
        self._report.outcomes = [outcome for outcome in self._report.outcomes if outcome.result is not Result.FAILED]

    def report(self, stopped_by: DragomanError | None) -> Report:
        latest = {outcome.target: outcome for outcome in self._report.outcomes}
        return replace(self._report, outcomes=list(latest.values()), stopped_by=stopped_by)
