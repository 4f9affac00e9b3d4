"""What the dispatcher asks of the place where sessions run."""

from dataclasses import dataclass
from typing import Protocol

from dragoman.store.sessions import Session


class NotYet(Exception):
    """Raised by a launch that may work later, or on another replica. Its text is shown on the session."""


@dataclass(frozen=True)
class Gone:
    reason: str
    """A sentence for the session's page."""


@dataclass(frozen=True)
class Alive:
    """At work, or still to start."""

    held_up_by: str | None = None
    """A sentence for the page of a session that is still queued."""


Presence = Alive | Gone | None
"""`None` is out of the runner's sight, so that only its heartbeat can tell."""


class Runner(Protocol):
    """Any replica may call `find` and `stop`, not only the one that launched. Each may raise `DragomanError`."""

    @property
    def engine(self) -> str | None:
        """The image that its workers run, by digest."""

    def vacancies(self) -> int:
        """How many sessions it will take just now."""

    async def launch(self, session: Session, assignment: str) -> None:
        """Start `dragoman worker` with the assignment, which holds secrets. An error fails the session."""

    async def find(self, session: Session) -> Presence:
        """What became of the worker of a launched session that has not ended."""

    async def stop(self, session: Session) -> None:
        """Remove the worker of a session that ended without it, if there still is one."""

    async def recover(self) -> None:
        """Called every five minutes by the recovery worker."""
