"""The states of a session, and the races between those who change them, on both databases."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import insert, select, update
from sqlalchemy.exc import IntegrityError

from dragoman.errors import FailureKind
from dragoman.sessions import lifecycle
from dragoman.sessions.policy import Ending
from dragoman.store.database import DatabaseFault
from dragoman.store.projects import delete_project, lock_project
from dragoman.store.sessions import Problem, Trigger, find_sessions, newest_session
from dragoman.store.tables.sessions import sessions
from tests.support.history import History
from tests.support.sessions import on_postgres

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)
THROTTLED = Problem(FailureKind.PROVIDER, "It failed eight times.", "Wait.")
ROUNDS = 8


def after(seconds):
    return NOON + timedelta(seconds=seconds)


class Project(History):
    def running(self, session=None, at=NOON, engine=None):
        claimed = self.do(lifecycle.claim, session or self.queue(at), at, engine)
        return self.do(lifecycle.start, claimed.id, claimed.token, at)

    def throttle(self, session, at=NOON):
        return self.do(lifecycle.finish, session, Ending.PROVIDER_STOP, THROTTLED, at)

    def newest(self):
        return self.do(newest_session, self.project.id)

    def states(self, session):
        return [member.state for member in self.lineage(session)]

    def active(self):
        return [session for session in self.do(find_sessions) if session.active]


@pytest.fixture
def project(database):
    return Project(database)


def race(*rivals):
    """Each in a thread and a transaction of its own, let go together."""
    gate = threading.Barrier(len(rivals))

    def run(rival):
        gate.wait()
        return rival()

    with ThreadPoolExecutor(len(rivals)) as pool:
        return list(pool.map(run, rivals))


def test_a_lineage_waits_longer_each_time_and_ends_after_six(project):
    session, moment, delays = project.queue(NOON), NOON, []
    while session.active:
        project.throttle(project.running(session, moment, "engine-a"), moment)
        parent, session = session, project.newest()
        if session.active:
            assert (session.parent_id, session.engine, session.tried_engines) == (parent.id, None, ["engine-a"])
            assert not project.do(lifecycle.claim, session, session.not_before - timedelta(seconds=1))
            delays.append((session.not_before - moment).total_seconds())
            moment = session.not_before
    assert delays == [60, 120, 240, 300, 300, 300]
    assert project.states(session) == ["failed"] * 7
    assert session.failure == THROTTLED and not session.ran_to_end


def test_failed_items_alone_schedule_nothing(project):
    failed = project.fail(project.queue(), None)
    assert project.states(failed) == ["failed"] and failed.ran_to_end


def test_failing_and_scheduling_are_one_transaction(project, monkeypatch):
    session = project.running()
    monkeypatch.setattr(lifecycle, "_insert", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        project.throttle(session)
    assert project.states(session) == ["running"]


def test_two_workers_fail_one_session_and_one_continuation_results(project):
    for _ in range(ROUNDS):
        session = project.running()
        results = race(
            lambda session=session: project.throttle(session),
            lambda session=session: project.throttle(session),
            lambda session=session: project.do(lifecycle.lose_if_silent, session, after(61)),
        )
        assert sum(map(bool, results)) == 1
        assert project.states(session) == ["failed", "queued"]


def test_a_cancel_meets_a_continuation_and_nothing_is_left_to_run(project):
    for _ in range(ROUNDS):
        session = project.running()
        race(
            lambda session=session: project.throttle(session),
            lambda session=session: project.do(lifecycle.cancel, session, NOON),
        )
        assert project.states(session) in (["cancelled"], ["failed", "cancelled"])


def test_a_newer_session_meets_a_continuation_being_scheduled(project):
    for _ in range(ROUNDS):
        session = project.running()
        _, newer = race(lambda session=session: project.throttle(session), lambda: project.queue(NOON))
        assert project.states(session) in (["failed"], ["failed", "superseded"])
        assert project.active() == [newer]


def test_a_newer_session_meets_a_delayed_one_as_it_falls_due(project):
    for _ in range(ROUNDS):
        project.throttle(project.running())
        delayed = project.newest()
        claimed, newer = race(
            lambda delayed=delayed: project.do(lifecycle.claim, delayed, after(60)), lambda: project.queue(after(60))
        )
        assert project.read(delayed).state == "superseded" and project.active() == [newer]
        assert not (claimed and project.do(lifecycle.start, delayed.id, claimed.token, after(60)))


def test_one_replica_claims_a_session_and_one_worker_starts_it(project):
    session = project.queue(NOON)
    [claimed] = filter(None, race(*[lambda: project.do(lifecycle.claim, session, NOON)] * 4))
    assert not project.do(lifecycle.start, session.id, "another token", NOON)
    assert sum(map(bool, race(*[lambda: project.do(lifecycle.start, session.id, claimed.token, NOON)] * 4))) == 1


def test_a_newer_session_waits_for_the_running_one_to_end(project):
    older, newer = project.running(), project.queue(NOON)
    assert not project.do(lifecycle.claim, newer, NOON)
    project.do(lifecycle.finish, older, Ending.GAVE_WAY, None, NOON)
    assert project.read(older).state == "superseded" and project.do(lifecycle.claim, newer, NOON)


def test_a_cancelled_session_is_never_revived(project):
    project.do(lifecycle.enqueue_commit, project.project, "abc", NOON)
    session = project.running(project.newest())
    project.do(lifecycle.cancel, session, NOON)
    assert not project.do(lifecycle.heartbeat, session, NOON)
    assert not project.throttle(session)
    assert not project.do(lifecycle.lose_if_silent, session, after(999))
    assert not project.do(lifecycle.schedule_continuation, session, Trigger.RELEASE, NOON)
    assert not project.do(lifecycle.enqueue_commit, project.project, "abc", NOON)
    assert project.states(session) == ["cancelled"] and not project.active()


def test_a_poll_neither_restarts_nor_displaces_a_retry_that_has_not_fetched_yet(project):
    project.fail(project.do(lifecycle.enqueue_commit, project.project, "abc", NOON), None, NOON)
    retry = project.running(project.do(lifecycle.request, project.project, NOON, Trigger.RETRY))
    assert not project.do(lifecycle.enqueue_commit, project.project, "abc", NOON)
    project.do(lifecycle.cancel, retry, NOON)
    assert not project.do(lifecycle.enqueue_commit, project.project, "abc", NOON)
    assert project.do(lifecycle.enqueue_commit, project.project, "def", NOON)


@on_postgres
def test_a_worker_that_freezes_within_a_heartbeat_still_loses_its_session(project, monkeypatch):
    session = project.running()
    with pytest.raises(DatabaseFault), project.database.transaction() as frozen, monkeypatch.context() as patch:
        patch.setattr("dragoman.store.projects.LONGEST_PAUSE", "200ms")
        lock_project(frozen, session.project_id)
        patch.undo()
        with project.database.transaction() as connection:
            connection.exec_driver_sql("SET LOCAL lock_timeout = '20s'")
            lifecycle.lose_if_silent(connection, session, after(61))
    assert project.states(session) == ["failed", "queued"]


def test_a_session_is_lost_only_after_a_minute_of_silence(project):
    session = project.running()
    assert project.do(lifecycle.heartbeat, session, after(30))
    assert not project.do(lifecycle.lose_if_silent, session, after(90))
    assert project.do(lifecycle.lose_if_silent, session, after(91))
    assert not project.do(lifecycle.heartbeat, session, after(92))
    assert not project.do(lifecycle.finish, session, Ending.COMPLETED, None, after(92))
    assert (project.newest().trigger, project.newest().provider_continuations) == ("lost_worker", 1)


def test_repeated_pushes_and_clicks_make_one_session(project):
    pushes = race(*[lambda: project.do(lifecycle.enqueue_commit, project.project, "abc", NOON)] * 4)
    [session] = filter(None, pushes)
    assert project.do(lifecycle.enqueue_commit, project.project, "def", NOON).id == session.id
    assert project.running(session).commit == "def"
    assert project.do(lifecycle.request, project.project, NOON).id == session.id


def test_a_retry_does_not_wait_for_a_delayed_continuation(project):
    project.throttle(session := project.running())
    first, second = race(*[lambda: project.do(lifecycle.request, project.project, NOON, Trigger.RETRY)] * 2)
    assert first == second and (first.lineage_id, first.provider_continuations) == (first.id, 0)
    assert project.states(session) == ["failed", "superseded"]


def test_the_database_itself_refuses_a_second_continuation_or_running_session(project):
    project.throttle(project.running())
    continuation = project.running(project.newest(), after(60))
    queued = project.queue(after(60))
    with project.database.transaction() as connection:
        row = connection.execute(select(sessions).where(sessions.c.id == continuation.id)).one()._asdict()
    second_continuation = insert(sessions).values(row | {"id": 99, "state": "failed"})
    second_running = update(sessions).where(sessions.c.id == queued.id).values(state="running")
    for statement in second_continuation, second_running:
        with pytest.raises(IntegrityError), project.database.transaction() as connection:
            connection.execute(statement)


def test_deleting_a_project_takes_its_sessions_from_their_workers(project):
    project.fail(project.queue(), None, ending=Ending.PROVIDER_STOP)
    session = project.running()
    project.do(delete_project, project.project.id)
    assert not project.do(lifecycle.heartbeat, session, NOON) and not project.do(find_sessions)
