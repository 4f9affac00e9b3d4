"""What a server has to do next. The command line's sessions are never among it: it has no credentials for them."""

from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, select, update

from dragoman.store.accounts import on_server
from dragoman.store.projects import StoredProject, project_from
from dragoman.store.sessions import ACTIVE, Session, SessionState, session_from
from dragoman.store.tables.projects import projects
from dragoman.store.tables.sessions import sessions


def due_sessions(connection: Connection, now: datetime, limit: int) -> list[Session]:
    """Unclaimed, in projects that are idle, longest due first."""
    other = sessions.alias("other")
    busy = select(other.c.project_id).where(other.c.state == SessionState.RUNNING)
    queued = sessions.c.state == SessionState.QUEUED, sessions.c.token.is_(None), sessions.c.not_before <= now
    return _sessions(connection, *queued, sessions.c.project_id.not_in(busy), limit=limit)


def held_sessions(connection: Connection) -> list[Session]:
    return _sessions(connection, sessions.c.state.in_(ACTIVE), sessions.c.token.is_not(None))


def sessions_to_stop(connection: Connection) -> list[Session]:
    # As a range, so that SQLite uses the index.
    return _sessions(connection, sessions.c.stop_requested_at > datetime.fromtimestamp(0, UTC))


def projects_to_poll(connection: Connection, now: datetime, limit: int) -> list[StoredProject]:
    due = select(projects).where(projects.c.poll_at <= now).order_by(projects.c.poll_at).limit(limit)
    return [project_from(row) for row in connection.execute(due)]


def move_poll(
    connection: Connection, project_id: int, expected: datetime | None, to: datetime | None, **columns: object
) -> bool:
    """False if another replica, or a webhook, has moved it first."""
    moved = update(projects).where(projects.c.id == project_id, projects.c.poll_at == expected)
    return bool(connection.execute(moved.values(poll_at=to, **columns)).rowcount)


def _sessions(connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Session]:
    found = select(sessions).where(*conditions, on_server(sessions.c.account_id))
    return [session_from(row) for row in connection.execute(found.order_by(sessions.c.not_before).limit(limit))]
