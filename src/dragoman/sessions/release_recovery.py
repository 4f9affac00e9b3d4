"""Applies the release policy to the sessions that failed lately, and records each verdict."""

from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import Connection

from dragoman.errors import FailureKind
from dragoman.sessions import lifecycle
from dragoman.sessions.release import Action, Attempt, Release, judge
from dragoman.store.database import Database
from dragoman.store.outcomes import list_outcomes
from dragoman.store.projects import lock_project
from dragoman.store.sessions import Session, SessionState, Trigger, continuation_of, find_sessions, newest_session
from dragoman.store.tables.sessions import sessions

# Longer than the policy's window, so that a session which missed the window says so.
LOOK_BACK = timedelta(hours=12)


async def recover_from_release(database: Database, release: Release, now: datetime) -> None:
    """Any number of replicas may do this at once."""
    lately = (sessions.c.state == SessionState.FAILED, sessions.c.finished_at > now - LOOK_BACK)
    for session in await database.run(lambda connection: find_sessions(connection, *lately), read_only=True):
        await database.run(partial(_consider, session=session, release=release, now=now))


def _consider(connection: Connection, session: Session, release: Release, now: datetime) -> None:
    if not lock_project(connection, session.project_id):
        return
    attempt = _attempt(connection, session)
    if attempt.continued:
        return  # Its page says why it was continued.
    verdict = judge(attempt, release, now)
    if verdict.action is Action.PROCEED:
        lifecycle.schedule_continuation(connection, session, Trigger.RELEASE, now, engine=release.image)
    if verdict.reason != session.release_verdict:
        lifecycle.annotate(connection, session, release_verdict=verdict.reason)


def _attempt(connection: Connection, session: Session) -> Attempt:
    newest = newest_session(connection, session.project_id)
    failed = list_outcomes(connection, session.id, result="failed")
    return Attempt(
        session,
        newest=newest is not None and newest.id == session.id,
        continued=continuation_of(connection, session.id) is not None,
        failure_kinds={(outcome.failure and outcome.failure.kind) or FailureKind.UNKNOWN for outcome in failed},
    )
