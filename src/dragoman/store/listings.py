"""Reading for the server's lists and metrics. No query here reads an account's whole history."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, Text, cast, func, or_, select

from dragoman.store.accounts import Account, on_server
from dragoman.store.projects import StoredProject, project_from
from dragoman.store.rows import record
from dragoman.store.sessions import ACTIVE, Session, SessionState, find_sessions, latest_first, latest_sessions
from dragoman.store.tables.projects import accounts, projects
from dragoman.store.tables.sessions import sessions


def list_projects(
    connection: Connection, account_id: int, *, search: str, before: int | None, limit: int
) -> list[StoredProject]:
    """Newest first."""
    found = select(projects).where(projects.c.account_id == account_id, *_project_filters(search, before))
    return [project_from(row) for row in connection.execute(found.order_by(projects.c.id.desc()).limit(limit))]


def everyones_projects(
    connection: Connection, *, search: str, before: int | None, waiting: bool, limit: int
) -> Iterator[tuple[StoredProject, Account]]:
    """Newest first, each with its account. `waiting` keeps those with a command that is not allowed yet."""
    found = select(projects).where(on_server(projects.c.account_id)).order_by(projects.c.id.desc()).limit(limit)
    if waiting:
        requested, allowed = cast(projects.c.requested_commands, Text), cast(projects.c.allowed_commands, Text)
        found = found.where(requested != "[]", requested != allowed)
    while rows := connection.execute(found.where(*_project_filters(search, before))).all():
        owning = select(accounts).where(accounts.c.id.in_([row.account_id for row in rows]))
        owners = {row.id: record(Account, row) for row in connection.execute(owning)}
        for project in map(project_from, rows):
            if not waiting or waiting_commands(project):
                yield project, owners[project.account_id]
        before = rows[-1].id


def waiting_commands(project: StoredProject) -> list[tuple[str, ...]]:
    return [command for command in project.requested_commands if command not in project.allowed_commands]


def has_webhook_secret(connection: Connection, project_id: int) -> bool:
    return bool(connection.scalar(select(projects.c.sealed_webhook_secret).where(projects.c.id == project_id)))


def newest_sessions(connection: Connection, project_ids: Sequence[int]) -> dict[int, Session]:
    """By project."""
    newest = latest_first(connection, select(sessions.c.id), {"project_id": projects.c.id}).limit(1).scalar_subquery()
    ids = connection.scalars(select(newest).select_from(projects).where(projects.c.id.in_(project_ids))).all()
    return {session.project_id: session for session in find_sessions(connection, sessions.c.id.in_(ids))}


def list_sessions(
    connection: Connection,
    account_id: int,
    *,
    project_id: int | None,
    state: SessionState | None,
    before: int | None,
    limit: int,
) -> list[Session]:
    """Newest first. The project must be known to be the account's: naming both could pick the larger index."""
    if project_id:
        conditions = [sessions.c.state == state] if state else []
        return latest_sessions(connection, {"project_id": project_id}, *conditions, before=before, limit=limit)
    key = {"account_id": account_id, **({"state": state} if state else {})}
    return latest_sessions(connection, key, before=before, limit=limit)


@dataclass(frozen=True)
class Activity:
    projects: int
    sessions: Counter[str]
    """By state: the active ones, and those that ended lately."""
    input_tokens: int
    output_tokens: int
    """Of those same sessions."""
    due_since: datetime | None
    """The earliest time at which a queued session may start."""


def activity(connection: Connection, account_id: int | None, since: datetime) -> Activity:
    """For one account, or with `None` for the whole server."""

    def owned(column: ColumnElement[int]) -> ColumnElement[bool]:
        # The sum keeps the planner from the account's index, which would read the account's whole history.
        return column + 0 == account_id if account_id else on_server(column)

    totals = select(
        sessions.c.state,
        func.count().label("number"),
        func.sum(sessions.c.input_tokens).label("input_tokens"),
        func.sum(sessions.c.output_tokens).label("output_tokens"),
        func.min(sessions.c.not_before).label("not_before"),
    )
    totals = totals.where(owned(sessions.c.account_id)).group_by(sessions.c.state)
    ended = [state for state in SessionState if state not in ACTIVE]
    rows = [
        *connection.execute(totals.where(sessions.c.state.in_(ACTIVE), sessions.c.finished_at.is_(None))),
        *connection.execute(totals.where(sessions.c.state.in_(ended), sessions.c.finished_at >= since)),
    ]
    return Activity(
        projects=connection.execute(select(func.count()).where(owned(projects.c.account_id))).scalar_one(),
        sessions=Counter({row.state: row.number for row in rows}),
        input_tokens=sum(int(row.input_tokens) for row in rows),
        output_tokens=sum(int(row.output_tokens) for row in rows),
        due_since=next((row.not_before for row in rows if row.state == SessionState.QUEUED), None),
    )


def _project_filters(search: str, before: int | None) -> Iterator[ColumnElement[bool]]:
    if search:
        yield or_(*(column.icontains(search, autoescape=True) for column in (projects.c.name, projects.c.url)))
    if before:
        yield projects.c.id < before
