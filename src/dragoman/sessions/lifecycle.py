"""Every change of a session's state.

Each function runs within its caller's transaction and first locks the project, so that the sessions of one project
change one at a time. The constraints on the table would refuse a second continuation or running session regardless.
"""

import secrets
from dataclasses import asdict
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, insert, update

from dragoman.errors import DragomanError
from dragoman.sessions.policy import HEARTBEAT_TIMEOUT, Ending, decide
from dragoman.store.projects import StoredProject, lock_project
from dragoman.store.sessions import (
    Problem,
    Session,
    SessionState,
    Trigger,
    get_session,
    newest_session,
    only_session,
    project_session,
    session_from,
)
from dragoman.store.tables.sessions import IS_ACTIVE, sessions

SILENT = "Its worker's heartbeat stopped."
LOST_NEXT_STEP = "Pushed files and checkpoints are kept. If no continuation follows, retry the session."


def enqueue(
    connection: Connection,
    project: StoredProject,
    now: datetime,
    trigger: Trigger = Trigger.MANUAL,
    commit: str | None = None,
) -> Session:
    """Start a lineage. It supersedes a queued session at once, and a running one when its worker has pushed."""
    _lock(connection, project)
    if queued := project_session(connection, project.id, SessionState.QUEUED):
        _end(connection, queued, SessionState.SUPERSEDED, now, stop=True)
    session = _insert(
        connection,
        now,
        account_id=project.account_id,
        project_id=project.id,
        trigger=trigger,
        commit=commit,
        lineage_id=0,
        provider_continuations=0,
        release_continuations=0,
        tried_engines=[],
        not_before=now,
    )
    return _change(connection, session, lineage_id=session.id)


def request(
    connection: Connection, project: StoredProject, now: datetime, trigger: Trigger = Trigger.MANUAL
) -> Session:
    """For a person's "run" or "retry". A session at work serves, so a second click does no harm."""
    _lock(connection, project)
    newest = newest_session(connection, project.id)
    delayed = newest and newest.state is SessionState.QUEUED and newest.parent_id
    return newest if newest and newest.active and not delayed else enqueue(connection, project, now, trigger)


def enqueue_commit(connection: Connection, project: StoredProject, commit: str, now: datetime) -> Session | None:
    """For the tip of the default branch. Nothing starts for the commit that was tried last, however that ended."""
    _lock(connection, project)
    # A session that a person asked for has no commit until it has fetched one, and may have been cancelled by then.
    tried = newest_session(connection, project.id, sessions.c.commit.is_not(None))
    if tried and tried.commit == commit:
        return None
    queued = project_session(connection, project.id, SessionState.QUEUED)
    if queued and not queued.parent_id:
        return _change(connection, queued, commit=commit)
    return enqueue(connection, project, now, Trigger.PUSH, commit)


def cancel(connection: Connection, session: Session, now: datetime) -> Session | None:
    """Cancel whichever session of its lineage is active: it may have been continued since the person looked."""
    lock_project(connection, session.project_id)
    active = only_session(connection, sessions.c.lineage_id == session.lineage_id, IS_ACTIVE)
    return active and _end(connection, active, SessionState.CANCELLED, now, stop=True)


def claim(connection: Connection, session: Session, now: datetime, engine: str | None = None) -> Session | None:
    """Take the fencing token of a due session whose project is idle. It stays queued until its worker starts."""
    lock_project(connection, session.project_id)
    if project_session(connection, session.project_id, SessionState.RUNNING):
        return None
    return _change_if(
        connection,
        session,
        [sessions.c.state == SessionState.QUEUED, sessions.c.token.is_(None), sessions.c.not_before <= now],
        token=secrets.token_hex(16),
        heartbeat_at=now,
        engine=session.engine or engine,
    )


def launched(connection: Connection, session: Session, now: datetime) -> None:
    """A runner has taken the claimed session. If it has ended meanwhile, that runner has something to stop."""
    if not _change_if(connection, session, [_held(session), IS_ACTIVE], launched_at=now):
        _change_if(connection, session, [_held(session), sessions.c.started_at.is_(None)], stop_requested_at=now)


def stopped(connection: Connection, session: Session) -> None:
    """Its runner has removed the worker. A request that was renewed meanwhile stands."""
    _change_if(connection, session, [sessions.c.stop_requested_at == session.stop_requested_at], stop_requested_at=None)


def defer(connection: Connection, session: Session, reason: str, until: datetime) -> None:
    """Give a claimed session back, for any replica to try later."""
    _change_if(
        connection,
        session,
        [_held(session), sessions.c.state == SessionState.QUEUED],
        token=None,
        heartbeat_at=None,
        engine=session.engine if session.trigger is Trigger.RELEASE else None,
        not_before=until,
        wait_reason=reason,
    )


def vouch(connection: Connection, session: Session, held_up_by: str | None, now: datetime) -> None:
    """A runner's heartbeat for a worker that has yet to start."""
    queued = [_held(session), sessions.c.state == SessionState.QUEUED]
    _change_if(connection, session, queued, heartbeat_at=now, wait_reason=held_up_by)


def start(connection: Connection, session_id: int, token: str, now: datetime) -> Session | None:
    """The worker's first act. Only one worker succeeds, even if two were given the token."""
    if not (session := get_session(connection, session_id)):
        return None
    lock_project(connection, session.project_id)
    return _change_if(
        connection,
        session,
        [sessions.c.token == token, sessions.c.state == SessionState.QUEUED],
        state=SessionState.RUNNING,
        started_at=now,
        heartbeat_at=now,
        wait_reason=None,
    )


def heartbeat(connection: Connection, session: Session, now: datetime) -> bool:
    """False once the session is no longer this holder's: from then on, it must publish nothing."""
    return bool(_change_if(connection, session, [_held(session), IS_ACTIVE], heartbeat_at=now))


def finish(
    connection: Connection,
    session: Session,
    ending: Ending,
    problem: Problem | None,
    now: datetime,
    *,
    stop: bool = False,
) -> Session | None:
    """End a held session and schedule its continuation, if it earns one. `None` if it had ended already."""
    lock_project(connection, session.project_id)
    if not (current := only_session(connection, sessions.c.id == session.id, _held(session), IS_ACTIVE)):
        return None
    newest = newest_session(connection, current.project_id)
    newer_session = newest is not None and newest.id != current.id
    decision = decide(ending, continuations=current.provider_continuations, newer_session=newer_session)
    ended = _end(
        connection,
        current,
        decision.state,
        now,
        stop=stop,
        ran_to_end=ending in (Ending.COMPLETED, Ending.ITEMS_FAILED),
        failure=problem and asdict(problem),
        continuation_verdict=decision.reason,
    )
    if decision.continuation:
        schedule_continuation(connection, ended, decision.continuation, now, delay=decision.delay)
    return ended


def lose(connection: Connection, session: Session, cause: str, now: datetime) -> Session | None:
    """Take a session from a worker that is known to be gone."""
    return finish(connection, session, Ending.WORKER_LOST, Problem(None, cause, LOST_NEXT_STEP), now, stop=True)


def lose_if_silent(connection: Connection, session: Session, now: datetime) -> Session | None:
    lock_project(connection, session.project_id)
    # An update, not a read: it waits for a heartbeat that is being written, and then sees it.
    silent = [_held(session), IS_ACTIVE, sessions.c.heartbeat_at < now - HEARTBEAT_TIMEOUT]
    if not _change_if(connection, session, silent, wait_reason=None):
        return None
    return lose(connection, session, SILENT, now)


def schedule_continuation(
    connection: Connection,
    parent: Session,
    trigger: Trigger,
    now: datetime,
    *,
    delay: timedelta = timedelta(),
    engine: str | None = None,
) -> Session | None:
    """`None` unless the parent failed and is still its project's newest session, which rules out a second one."""
    lock_project(connection, parent.project_id)
    newest = newest_session(connection, parent.project_id)
    if not newest or newest.id != parent.id or newest.state is not SessionState.FAILED:
        return None
    after_release = trigger is Trigger.RELEASE
    return _insert(
        connection,
        now,
        account_id=newest.account_id,
        project_id=newest.project_id,
        trigger=trigger,
        commit=newest.commit,
        engine=engine,
        parent_id=newest.id,
        lineage_id=newest.lineage_id,
        provider_continuations=newest.provider_continuations + (not after_release),
        release_continuations=newest.release_continuations + after_release,
        tried_engines=list(dict.fromkeys(filter(None, [*newest.tried_engines, newest.engine, engine]))),
        not_before=now + delay,
    )


def annotate(connection: Connection, session: Session, **columns: object) -> bool:
    """Set columns that are no part of the state, such as progress or a verdict. False if the session was deleted."""
    return bool(connection.execute(update(sessions).where(sessions.c.id == session.id).values(**columns)).rowcount)


def _lock(connection: Connection, project: StoredProject) -> None:
    if not lock_project(connection, project.id):
        raise DragomanError(f"The project {project.settings.name} was deleted.", "Add it again to translate it.")


def _held(session: Session) -> ColumnElement[bool]:
    return sessions.c.token == session.token


def _insert(connection: Connection, now: datetime, **columns: object) -> Session:
    added = insert(sessions).values(state=SessionState.QUEUED, queued_at=now, ran_to_end=False, **columns)
    return session_from(connection.execute(added.returning(sessions)).one())


def _end(
    connection: Connection, session: Session, state: SessionState, now: datetime, *, stop: bool, **columns: object
) -> Session:
    """`stop` asks the dispatcher to have the runner remove its worker."""
    return _change(
        connection,
        session,
        state=state,
        finished_at=now,
        wait_reason=None,
        wait_until=None,
        stop_requested_at=now if stop and session.token else None,
        **columns,
    )


def _change(connection: Connection, session: Session, **columns: object) -> Session:
    changed = update(sessions).where(sessions.c.id == session.id).values(**columns)
    return session_from(connection.execute(changed.returning(sessions)).one())


def _change_if(
    connection: Connection, session: Session, conditions: list[ColumnElement[bool]], **columns: object
) -> Session | None:
    changed = update(sessions).where(sessions.c.id == session.id, *conditions).values(**columns)
    row = connection.execute(changed.returning(sessions)).first()
    return session_from(row) if row else None
