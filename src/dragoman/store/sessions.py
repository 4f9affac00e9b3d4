"""Session records, and reading them. `dragoman.sessions.lifecycle` changes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, select, tuple_

from dragoman.errors import DragomanError, Failure, FailureKind
from dragoman.store.accounts import on_server
from dragoman.store.rows import record
from dragoman.store.tables.sessions import IS_ACTIVE, sessions

LONGEST_CAUSE = 8000
LARGEST_ID = 2**63 - 1


class SessionState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"
    SUPERSEDED = "superseded"


ACTIVE = (SessionState.QUEUED, SessionState.RUNNING)


class Trigger(StrEnum):
    """Why a session was started. The last three are continuations."""

    MANUAL = "manual"
    PUSH = "push"
    RETRY = "retry"
    PROVIDER = "provider"
    LOST_WORKER = "lost_worker"
    RELEASE = "release"


@dataclass(frozen=True)
class Problem:
    """An error as it is stored."""

    kind: FailureKind | None
    """`None` for what is no failure of the pipeline: wrong configuration, an interruption, a lost worker."""
    cause: str
    next_step: str
    path: str | None = None
    line: int | None = None

    @classmethod
    def of(cls, error: DragomanError) -> "Problem":
        kind = error.kind if isinstance(error, Failure) else None
        return cls(kind, error.cause[:LONGEST_CAUSE], error.next_step, error.path, error.line)

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> "Problem":
        kind = stored["kind"] and FailureKind(stored["kind"])
        return cls(kind, stored["cause"], stored["next_step"], stored["path"], stored["line"])

    def __str__(self) -> str:
        return str(DragomanError(self.cause, self.next_step, path=self.path, line=self.line))


@dataclass(frozen=True)
class Session:
    id: int
    account_id: int
    project_id: int
    state: SessionState
    trigger: Trigger
    commit: str | None
    engine: str | None
    """The image that runs it, by digest."""
    parent_id: int | None
    """The session that it continues."""
    lineage_id: int
    """The first session of its lineage."""
    provider_continuations: int
    """How many its lineage has had up to and including it, those for lost workers too."""
    release_continuations: int
    tried_engines: Sequence[str]
    """The engines of its ancestors, and its own if it is a release continuation."""
    continuation_verdict: str | None
    """Why it has a continuation, or has none."""
    release_verdict: str | None
    """Why it was, or was not, continued after an engine release."""
    queued_at: datetime
    not_before: datetime
    launched_at: datetime | None
    started_at: datetime | None
    finished_at: datetime | None
    token: str | None = field(repr=False)
    """The fencing token: only its holder may start, publish and finish the session."""
    heartbeat_at: datetime | None
    stop_requested_at: datetime | None
    """Set while a runner has yet to remove its worker."""
    progress: float
    wait_reason: str | None
    wait_until: datetime | None
    items_planned: int
    items_current: int
    items_finished: int
    """Failed ones too."""
    items_failed: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    requests: int
    cost: Decimal | None
    """In US dollars, or `None` if it is not known."""
    pull_request_url: str | None
    ran_to_end: bool
    """Every item was tried and the result was pushed."""
    failure: Problem | None

    @property
    def active(self) -> bool:
        return self.state in ACTIVE


def get_session(connection: Connection, session_id: int) -> Session | None:
    return only_session(connection, sessions.c.id == session_id)


def newest_session(connection: Connection, project_id: int, *conditions: ColumnElement[bool]) -> Session | None:
    return next(iter(latest_sessions(connection, {"project_id": project_id}, *conditions, limit=1)), None)


def project_session(connection: Connection, project_id: int, state: SessionState) -> Session | None:
    """The project's one queued or one running session."""
    return only_session(connection, sessions.c.project_id == project_id, sessions.c.state == state, IS_ACTIVE)


def running_on_the_command_line(connection: Connection) -> list[Session]:
    return find_sessions(connection, sessions.c.state == SessionState.RUNNING, ~on_server(sessions.c.account_id))


def continuation_of(connection: Connection, session_id: int) -> Session | None:
    return only_session(connection, sessions.c.parent_id == session_id)


def lineage(connection: Connection, session: Session) -> list[Session]:
    """Oldest first."""
    return find_sessions(connection, sessions.c.lineage_id == session.lineage_id)[::-1]


def only_session(connection: Connection, *conditions: ColumnElement[bool]) -> Session | None:
    row = connection.execute(select(sessions).where(*conditions)).first()
    return session_from(row) if row else None


def find_sessions(connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Session]:
    """Newest first."""
    found = select(sessions).where(*conditions).order_by(sessions.c.id.desc()).limit(limit)
    return [session_from(row) for row in connection.execute(found)]


def latest_sessions(
    connection: Connection,
    key: Mapping[str, object],
    *conditions: ColumnElement[bool],
    before: int | None = None,
    limit: int,
) -> list[Session]:
    """Newest first, however long ago that was. An index must hold the columns of `key`, and then the id."""
    found = latest_first(connection, select(sessions).where(*conditions), key, before).limit(limit)
    return [session_from(row) for row in connection.execute(found)]


def latest_first(
    connection: Connection, query: Select[Any], key: Mapping[str, object], before: int | None = None
) -> Select[Any]:
    *leading, (last, value) = ((sessions.c[name], value) for name, value in key.items())
    query, before = query.where(*(column == wanted for column, wanted in leading)), before or LARGEST_ID
    if connection.dialect.name == "sqlite":
        return query.where(last == value, sessions.c.id < before).order_by(sessions.c.id.desc())
    # Given that equality and a limit, PostgreSQL may walk back through everyone's sessions until it meets enough.
    # This range selects the same rows, and its order can come from the key's index alone.
    within = last >= value, tuple_(last, sessions.c.id) < tuple_(value, before)
    return query.where(*within).order_by(last.desc(), sessions.c.id.desc())


def session_from(row: Row[Any]) -> Session:
    return record(
        Session,
        row,
        state=SessionState(row.state),
        trigger=Trigger(row.trigger),
        cost=None if row.cost is None else Decimal(row.cost),
        failure=row.failure and Problem.load(row.failure),
    )
