"""A project with a real remote, and a server's parts around it that a test drives step by step."""

import asyncio
import time

import pytest

from tests.support.provider import KEY, Hang
from tests.support.repository import Repository

BRANCH = "dragoman/translations"
PAGES = ["first", "second", "slow"]

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
on_postgres = pytest.mark.parametrize("database_url", ["postgres"], indirect=True)


class SkippingClock:
    """Real time that a test can move forward. Short sleeps pass quickly, and long ones wait for `skip`."""

    def __init__(self):
        self._skipped = 0

    def now(self):
        return time.time() + self._skipped

    def skip(self, seconds):
        self._skipped += seconds

    async def sleep(self, seconds):
        until = self.now() + (seconds if seconds > 5 else 0)
        await asyncio.sleep(0.03)
        while self.now() < until:
            await asyncio.sleep(0.03)


class Docs(Repository):
    """Three pages, pushed to a bare `origin`."""

    def __init__(self, folder):
        super().__init__(folder / "docs")
        self.url = str(folder / "origin.git")
        self.git("init", "-q", "--bare", "-b", "main", self.url)
        self.git("remote", "add", "origin", self.url)
        self.configure("de")
        for name in PAGES:
            self.write(f"docs/{name}.md", f"The {name} page.\n")
        self.push()

    def push(self):
        commit = self.commit()
        self.git("push", "-q", "origin", "main")
        return commit

    def published(self):
        """The names of the pages that the translation branch holds."""
        listing = self.git("-C", self.url, "ls-tree", "--name-only", f"{BRANCH}:out/de", check=False)
        return [name.removesuffix(".md") for name in listing.split()]

    def commits(self):
        return self.git("-C", self.url, "rev-list", f"main..{BRANCH}").split()


class TaskRunner:
    """Runs workers in the test's own process, where they obey its clock."""

    engine = None

    def __init__(self, database, clock):
        self.database, self.clock = database, clock
        self.tasks, self.leaving = {}, asyncio.Event()

    def vacancies(self):
        return 10

    async def launch(self, session, assignment):
        from dragoman.runners.assignment import Assignment
        from dragoman.runners.worker import work_on

        work = work_on(Assignment.load(assignment), self.database, self.leaving, clock=self.clock)
        self.tasks[session.id] = asyncio.create_task(work)

    async def find(self, session):
        """Out of sight: only its heartbeat tells."""

    async def stop(self, session):
        """Nothing: a worker must notice by itself."""

    async def recover(self):
        """Nothing is left behind."""


class Backstage:
    """One account with one project and a key for the simulated provider, and a dispatcher."""

    def __init__(self, database, provider, url, *, operator=True, forge_token=None, runner=None, **settings):
        from dragoman.runners.dispatcher import Dispatcher
        from dragoman.store.accounts import add_account
        from dragoman.store.projects import ProjectSettings, add_project
        from dragoman.store.vault import open_vault

        self.database, self.clock, self.vault = database, SkippingClock(), open_vault()
        self.account = self.do(add_account, f"owner of {url}", self.now, operator=operator)
        self.key = self.add_credential("provider", KEY, provider="openai", base_url=provider.url)
        if forge_token:
            settings["forge_credential_id"] = self.add_credential("forge_token", forge_token).id
        self.project = self.do(add_project, self.account.id, ProjectSettings("Docs", url, **settings), self.now)
        self.runner = runner or TaskRunner(database, self.clock)
        self.dispatcher = Dispatcher(database, self.vault, self.runner, self.clock)

    @property
    def now(self):
        from dragoman.sessions.clock import now

        return now(self.clock)

    def do(self, function, *arguments, **options):
        with self.database.transaction() as connection:
            return function(connection, *arguments, **options)

    def add_credential(self, kind, secret, **details):
        from dragoman.store.credentials import add_credential

        return self.do(
            add_credential, self.vault, self.account.id, self.now, name=kind, kind=kind, secret=secret, **details
        )

    def change_project(self, **columns):
        from dragoman.store.projects import update_project

        self.do(update_project, self.project.id, **columns)

    def stored_project(self):
        from dragoman.store.projects import get_project

        return self.do(get_project, self.project.id)

    def enqueue(self):
        from dragoman.sessions import lifecycle

        return self.do(lifecycle.enqueue, self.project, self.now)

    def read(self, session):
        from dragoman.store.sessions import get_session

        return self.do(get_session, session.id)

    def sessions(self):
        """Oldest first."""
        from dragoman.store.sessions import find_sessions

        return [session for session in self.do(find_sessions)[::-1] if session.project_id == self.project.id]

    async def start(self):
        session = self.enqueue()
        await self.dispatcher.launch_due()
        return session

    async def ended(self, session):
        """Wait for its worker in a `TaskRunner`."""
        await self.runner.tasks[session.id]
        return self.read(session)

    async def run(self):
        return await self.ended(await self.start())

    async def run_next(self):
        await self.dispatcher.launch_due()
        return await self.ended(self.sessions()[-1])


def on_slow_page(action=None):
    """A provider's `fault`: by default the slow page gets no reply, which holds a run with two files finished."""
    return lambda exchange: (action or Hang()) if "The slow page." in exchange.units else None


async def until(probe, seconds=60):
    """Like `eventually`, while the event loop runs."""
    async with asyncio.timeout(seconds):
        while not (found := probe()):
            await asyncio.sleep(0.02)
    return found


@pytest.fixture
def docs(tmp_path):
    return Docs(tmp_path)


@pytest.fixture
def backstage(database, provider, docs, monkeypatch):
    # The server's own variables must play no part.
    monkeypatch.setenv("OPENAI_API_KEY", "the-server's-key")
    return Backstage(database, provider, docs.url)


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr("dragoman.providers.retry.FIRST_BACKOFF", 0)
