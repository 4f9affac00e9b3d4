"""How a session ends, and whether it is continued. Pure: no database and no clock."""

from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto

from dragoman.store.sessions import SessionState, Trigger

DELAYS = (60, 120, 240, 300, 300, 300)
"""The seconds before each continuation of a lineage."""

HEARTBEAT_TIMEOUT = timedelta(seconds=60)


class Ending(Enum):
    COMPLETED = auto()
    ITEMS_FAILED = auto()
    """Every item was tried, and the finished ones were pushed."""
    PROVIDER_STOP = auto()
    WORKER_LOST = auto()
    """It died, fell silent, lost the database, or was told to leave its machine."""
    GAVE_WAY = auto()
    ERROR = auto()
    """What waiting will not mend: configuration, credit, credentials, publication, or Ctrl-C."""


@dataclass(frozen=True)
class Decision:
    state: SessionState
    reason: str | None = None
    continuation: Trigger | None = None
    delay: timedelta = timedelta()


def decide(ending: Ending, *, continuations: int, newer_session: bool) -> Decision:
    """`continuations` is how many the lineage has had for the provider and for lost workers."""
    if ending is Ending.COMPLETED:
        return Decision(SessionState.COMPLETED)
    if ending is Ending.GAVE_WAY:
        return Decision(SessionState.SUPERSEDED, "It gave way to a newer session.")
    if refusal := _refusal(ending, continuations, newer_session):
        return Decision(SessionState.FAILED, f"Not continued: {refusal}")
    lost = ending is Ending.WORKER_LOST
    # One lost worker is most often a restart, which no waiting improves.
    seconds = 0 if lost and not continuations else DELAYS[continuations]
    when = f"after {seconds} seconds" if seconds else "at once"
    return Decision(
        SessionState.FAILED,
        f"Continuation {continuations + 1} of {len(DELAYS)} follows {when}.",
        Trigger.LOST_WORKER if lost else Trigger.PROVIDER,
        timedelta(seconds=seconds),
    )


def _refusal(ending: Ending, continuations: int, newer_session: bool) -> str | None:
    if ending is Ending.ITEMS_FAILED:
        return "every item was tried, and waiting will not mend those that failed."
    if ending is Ending.ERROR:
        return "waiting will not mend this."
    if newer_session:
        return "a newer session takes over the work."
    if continuations >= len(DELAYS):
        return f"its lineage has had all {len(DELAYS)} continuations."
    return None
