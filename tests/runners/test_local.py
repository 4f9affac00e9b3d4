"""The server's background work with real worker processes."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from dragoman.home import home
from dragoman.runners.dispatcher import Dispatcher
from dragoman.runners.local import LocalRunner, worker_environment
from dragoman.runners.service import run_sessions
from dragoman.sessions import lifecycle
from dragoman.store.checkpoints import Checkpoints
from dragoman.store.projects import delete_project
from tests.support.sessions import PAGES, on_postgres, on_slow_page, on_sqlite, until

SERVER = """
import asyncio
from dragoman.runners.service import run_sessions
from dragoman.store.database import Database
from dragoman.store.vault import open_vault

async def serve():
    async with run_sessions(Database(), open_vault()):
        await asyncio.Event().wait()

asyncio.run(serve())
"""


def serving(backstage):
    return run_sessions(backstage.database, backstage.vault, clock=backstage.clock)


def states(backstage):
    return [session.state for session in backstage.sessions()]


async def held_on_the_slow_page(backstage, provider):
    provider.fault = on_slow_page()
    backstage.change_project(poll_at=backstage.now)
    await until(lambda: [session.items_finished for session in backstage.sessions()] == [2])
    provider.fault = lambda exchange: None


def children(pid):
    return [int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()]


def test_a_worker_gets_none_of_the_servers_secrets():
    secrets = ["OPENAI_API_KEY", "OPENAI_BASE_URL", "GITHUB_TOKEN", "DRAGOMAN_SECRET_KEY", "SSH_AUTH_SOCK", "HF_TOKEN"]
    needed = {"PATH": "/bin", "PGSSLMODE": "require", "DRAGOMAN_VALIDATION_ENV": "THEME", "THEME": "dark"}
    assert worker_environment(dict.fromkeys(secrets, "secret") | needed) == needed


@on_postgres
@pytest.mark.skipif(sys.platform != "linux", reason="Finds the worker through /proc.")
async def test_a_server_that_is_killed_with_its_worker_finishes_the_work_when_started_again(backstage, provider, docs):
    environment = os.environ | {"DRAGOMAN_DATABASE_URL": backstage.database.url}
    with subprocess.Popen([sys.executable, "-c", SERVER], env=environment) as server:
        try:
            await held_on_the_slow_page(backstage, provider)
            [worker] = children(server.pid)
            assert b"the-server's-key" not in Path(f"/proc/{worker}/environ").read_bytes()
        finally:
            server.kill()
    os.kill(worker, signal.SIGKILL)
    async with serving(backstage):
        await until(lambda: states(backstage) == ["failed", "completed"])
    assert "process ended" in backstage.sessions()[0].failure.cause and docs.published() == PAGES


@on_sqlite
async def test_a_worker_that_is_killed_as_it_starts_is_missed_at_once_after_a_restart(backstage, monkeypatch):
    monkeypatch.setattr("dragoman.runners.local.WORKER", ("sh", "-c", "exec sleep 600"))
    first, restarted = (LocalRunner(backstage.database, 1) for _ in range(2))
    backstage.enqueue()
    await Dispatcher(backstage.database, backstage.vault, first).launch_due()
    dispatcher = Dispatcher(backstage.database, backstage.vault, restarted)
    await dispatcher.watch()
    starting = states(backstage)
    await first.close()
    await dispatcher.watch()
    assert (starting, states(backstage)) == (["queued"], ["failed", "queued"])


@on_sqlite
async def test_a_server_that_is_stopped_pushes_and_leaves_a_continuation(backstage, provider, docs):
    async with serving(backstage):
        await held_on_the_slow_page(backstage, provider)
    assert states(backstage) == ["failed", "queued"] and docs.published() == PAGES[:2]


@on_sqlite
async def test_a_cancelled_worker_ends_without_pushing(backstage, provider, docs):
    runner = LocalRunner(backstage.database, 1)
    async with run_sessions(backstage.database, backstage.vault, runner, backstage.clock):
        await held_on_the_slow_page(backstage, provider)
        assert not runner.vacancies()
        backstage.do(lifecycle.cancel, backstage.sessions()[0], backstage.now)
        await until(runner.vacancies)
    assert states(backstage) == ["cancelled"] and not docs.published()


@on_sqlite
async def test_a_worker_that_always_dies_is_given_up(backstage, monkeypatch):
    monkeypatch.setattr("dragoman.runners.local.WORKER", ("sh", "-c", "kill -9 $$"))
    backstage.enqueue()

    def over():
        newest = backstage.sessions()[-1]
        if newest.active and not newest.token:
            backstage.do(lifecycle.annotate, newest, not_before=backstage.now)
        return not newest.active

    async with serving(backstage):
        await until(over)
    assert ["signal 9" in session.failure.cause for session in backstage.sessions()] == [True] * 7


async def test_the_recovery_worker_sweeps_every_five_minutes(backstage):
    async with Checkpoints(backstage.database) as checkpoints:
        checkpoints.save("scope", {"unit": "Eins"})
    clone = home() / f"workers/clones/{backstage.project.id}"
    clone.mkdir(parents=True)

    def stored():
        return backstage.do(lambda connection: connection.exec_driver_sql("SELECT count(*) FROM checkpoints").scalar())

    await LocalRunner(backstage.database, 1).recover()
    assert stored() and clone.exists()
    async with serving(backstage):
        backstage.do(delete_project, backstage.project.id)
        await until(lambda: backstage.clock.skip(86400) or not (stored() or clone.exists()))
