import asyncio

import pytest

from dragoman.errors import DragomanError
from dragoman.runners.dispatcher import Dispatcher
from dragoman.runners.model import Alive, Gone, NotYet
from dragoman.runners.polling import Poller
from dragoman.sessions import lifecycle
from dragoman.store.accounts import COMMAND_LINE, ensure_account
from dragoman.store.projects import ensure_project
from tests.support.provider import Provider
from tests.support.sessions import Backstage, on_sqlite


class ScriptedRunner:
    engine = "image@sha256:a"

    def __init__(self):
        self.launched, self.stopped = [], []
        self.room, self.refusal, self.found = 10, None, Alive()

    def vacancies(self):
        return self.room

    async def launch(self, session, assignment):
        if self.refusal:
            raise self.refusal
        self.launched.append(session.id)

    async def find(self, session):
        if isinstance(self.found, Exception):
            raise self.found
        return self.found

    async def stop(self, session):
        self.stopped.append(session.id)


@pytest.fixture
def server(database):
    return Backstage(database, Provider(), "https://forge.example/docs.git", runner=ScriptedRunner())


async def test_replicas_launch_a_session_once_and_record_the_engine(server):
    session = server.enqueue()
    replicas = [Dispatcher(server.database, server.vault, server.runner, server.clock) for _ in range(4)]
    await asyncio.gather(*(replica.launch_due() for replica in replicas))
    assert server.runner.launched == [session.id] and server.read(session).engine == "image@sha256:a"


@on_sqlite
async def test_a_full_runner_is_given_nothing(server):
    server.runner.room = 0
    assert not server.read(await server.start()).token


async def test_the_command_lines_sessions_are_left_alone(server):
    account = server.do(ensure_account, COMMAND_LINE, server.now)
    session = server.do(lifecycle.enqueue, server.do(ensure_project, account.id, "/docs.git", server.now), server.now)
    await server.dispatcher.launch_due()
    assert not server.runner.launched and not server.read(session).token


async def test_a_deferred_launch_shows_its_reason_and_is_tried_again(server):
    server.runner.refusal = NotYet("A rollout is under way.")
    session = server.read(await server.start())
    assert (session.state, session.engine, session.wait_reason) == ("queued", None, "A rollout is under way.")
    server.runner.refusal = None
    server.clock.skip(5)
    await server.dispatcher.launch_due()
    assert server.runner.launched == [session.id]


@on_sqlite
async def test_a_refused_launch_fails_the_session_for_good(server):
    server.runner.refusal = DragomanError("The API said no.", "Mend the Role.")
    await server.start()
    [session] = server.sessions()
    assert (session.state, session.failure.cause) == ("failed", "The API said no.")


@pytest.mark.parametrize("found", [Alive("The API is slow."), DragomanError("The API is down.", "Wait.")])
async def test_a_worker_may_wait_long_for_a_machine_but_not_fall_silent_once_started(server, found):
    server.runner.found = found
    session = server.read(await server.start())
    server.clock.skip(3600)
    await server.dispatcher.watch()
    assert "The API is" in server.read(session).wait_reason
    assert not server.do(lifecycle.start, session.id, session.token, server.now).wait_reason
    server.clock.skip(61)
    await server.dispatcher.watch()
    await server.dispatcher.stop_ended()
    assert "heartbeat stopped" in server.read(session).failure.cause and server.runner.stopped == [session.id]


@on_sqlite
async def test_a_session_whose_replica_died_before_the_launch_is_continued(server):
    server.do(lifecycle.claim, server.enqueue(), server.now)
    server.clock.skip(61)
    await server.dispatcher.watch()
    assert [session.state for session in server.sessions()] == ["failed", "queued"]


@on_sqlite
async def test_a_session_that_always_kills_its_worker_ends(server):
    server.runner.found = Gone("It ran out of memory.")
    server.enqueue()
    for _ in range(10):
        await server.dispatcher.launch_due()
        await server.dispatcher.watch()
        server.clock.skip(300)
    assert [session.failure.cause for session in server.sessions()] == ["It ran out of memory."] * 7


async def test_cancelled_and_superseded_launches_are_stopped_once(server):
    superseded, cancelled = await server.start(), await server.start()
    server.do(lifecycle.cancel, cancelled, server.now)
    await server.dispatcher.stop_ended()
    await server.dispatcher.stop_ended()
    assert sorted(server.runner.stopped) == [superseded.id, cancelled.id]


@on_sqlite
async def test_a_cancel_during_the_launch_still_stops_the_worker(server):
    async def launch(session, assignment):
        server.do(lifecycle.cancel, session, server.now)
        await server.dispatcher.stop_ended()
        server.runner.stopped.clear()

    server.runner.launch = launch
    session = await server.start()
    await server.dispatcher.stop_ended()
    assert server.runner.stopped == [session.id]


async def test_polls_start_one_session_for_each_new_tip(database, docs):
    server = Backstage(database, Provider(), docs.url, poll_seconds=300)
    poller = Poller(database, server.vault, server.clock)
    assert sorted(await asyncio.gather(poller.poll_next(), poller.poll_next())) == [False, True]
    server.do(lifecycle.cancel, server.sessions()[0], server.now)
    server.change_project(poll_at=server.now)  # A webhook, delivered again.
    assert await poller.poll_next() and len(server.sessions()) == 1
    commit = docs.push()
    assert not await poller.poll_next()
    server.clock.skip(300)
    assert await poller.poll_next()
    assert [(session.trigger, session.commit) for session in server.sessions()][1:] == [("push", commit)]
    assert server.stored_project().default_branch == "main"


@on_sqlite
async def test_a_poll_reaches_the_servers_files_only_once_the_operator_allows_it(database, docs):
    server = Backstage(database, Provider(), docs.url, operator=False)
    server.change_project(poll_at=server.now)
    poller = Poller(database, server.vault, server.clock)
    await poller.poll_next()
    assert server.stored_project().poll_error and not server.sessions()
    server.change_project(allow_private=True)
    server.clock.skip(60)
    await poller.poll_next()
    project = server.stored_project()
    assert len(server.sessions()) == 1 and (project.poll_error, project.poll_at) == (None, None)
