"""Whether a session that failed on the previous engine is tried again on a new one. Pure: no database and no clock.

A Job outlives a rollout, so it can fail on the very fault that the new release mends. Only that case is continued.
"""

from collections.abc import Set
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto

from dragoman.errors import FailureKind
from dragoman.store.sessions import Session, SessionState

WINDOW = timedelta(hours=6)
MOST_CONTINUATIONS = 3
LONGEST_WAIT = timedelta(minutes=15)
MENDABLE = frozenset({FailureKind.MARKDOWN_STRUCTURE, FailureKind.PRESERVED_CONTENT, FailureKind.MARKDOWN_UNIT})


@dataclass(frozen=True)
class Rollout:
    """The state of the web Deployment."""

    image: str
    completed_at: datetime | None
    """`None` unless every replica runs the image and is available."""


@dataclass(frozen=True)
class Release:
    """What one worker knows of the release."""

    image: str
    """Its own, as the Deployment named it when the worker started."""
    rollout: Rollout | None
    """`None` if it was not told which Deployment it belongs to."""


@dataclass(frozen=True)
class Attempt:
    session: Session
    newest: bool
    """Among its project's sessions, in whatever state they are."""
    continued: bool
    failure_kinds: Set[FailureKind]
    """Those of its failed items."""


class Action(Enum):
    PROCEED = auto()
    WAIT = auto()
    REFUSE = auto()


@dataclass(frozen=True)
class Verdict:
    action: Action
    reason: str


def digest(image: str | None) -> str | None:
    """What identifies an engine, whichever registry holds it. A tag has none."""
    return (image or "").partition("@")[2] or None


def judge(attempt: Attempt, release: Release, now: datetime) -> Verdict:
    """Whether this worker may schedule a release continuation."""
    session = attempt.session
    reason = (
        _unfit_worker(release)
        or _overtaken(attempt)
        or _unmendable(attempt)
        or _spent(session, release)
        or _untimely(session, release, now)
    )
    if reason:
        return Verdict(Action.REFUSE, f"Not continued after a release: {reason}")
    count = f"{session.release_continuations + 1} of {MOST_CONTINUATIONS}"
    return Verdict(
        Action.PROCEED,
        f"It failed on the previous engine after {digest(release.image)} had rolled out. "
        f"Release continuation {count} tries that engine.",
    )


def judge_launch(continuation: Session, release: Release, now: datetime) -> Verdict:
    """Whether this worker may create the Job of a release continuation, which was scheduled for one digest."""
    wanted, rollout = digest(continuation.engine), release.rollout
    if rollout and rollout.completed_at and digest(rollout.image) != wanted:
        return Verdict(Action.REFUSE, f"It was scheduled for {wanted}, but {rollout.image} has rolled out since.")
    if not (obstacle := _unfit_worker(release)):
        return Verdict(Action.PROCEED, f"The release is still {wanted}.")
    if now - continuation.queued_at < LONGEST_WAIT:
        return Verdict(Action.WAIT, f"Waiting for a worker of a healthy release: {obstacle}")
    minutes = LONGEST_WAIT // timedelta(minutes=1)
    return Verdict(Action.REFUSE, f"It waited {minutes} minutes for a worker of a healthy release: {obstacle}")


def _unfit_worker(release: Release) -> str | None:
    if not digest(release.image):
        return "recovery is off, because the image is named by a tag and not by its digest."
    if not release.rollout:
        return "recovery is off, because the worker was not told its Deployment's name."
    if not release.rollout.completed_at:
        return "the Deployment has not fully rolled out."
    if digest(release.rollout.image) != digest(release.image):
        return "the worker that checked belongs to an earlier release."
    return None


def _overtaken(attempt: Attempt) -> str | None:
    if attempt.continued:
        return "it has a continuation already."
    if not attempt.newest:
        return "the project has a newer session."
    return None


def _unmendable(attempt: Attempt) -> str | None:
    session = attempt.session
    if session.state is not SessionState.FAILED:
        return f"it is {session.state}, not failed."
    if not session.ran_to_end:
        return "it ended before every item was tried and pushed."
    if not attempt.failure_kinds:
        return "no item's failure is recorded."
    if others := attempt.failure_kinds - MENDABLE:
        kinds = ", ".join(sorted(kind.replace("_", " ") for kind in others))
        return f"not all of its failures are in Markdown validation ({kinds})."
    return None


def _spent(session: Session, release: Release) -> str | None:
    if not digest(session.engine):
        return "its engine is not recorded."
    if digest(session.engine) == digest(release.image):
        return "it ran on the current engine."
    if digest(release.image) in map(digest, session.tried_engines):
        return "its lineage has tried the current engine already."
    if session.release_continuations >= MOST_CONTINUATIONS:
        return f"its lineage has had all {MOST_CONTINUATIONS} release continuations."
    return None


def _untimely(session: Session, release: Release, now: datetime) -> str | None:
    assert release.rollout and release.rollout.completed_at and session.finished_at
    if session.queued_at >= release.rollout.completed_at:
        return "it was queued after the rollout completed."
    if session.finished_at <= release.rollout.completed_at:
        return "it failed before the rollout completed."
    if now - session.finished_at > WINDOW:
        return f"it failed more than {WINDOW // timedelta(hours=1)} hours ago."
    return None
