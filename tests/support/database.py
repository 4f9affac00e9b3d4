"""A fresh database for each test, on SQLite and on a real PostgreSQL."""

import signal
import subprocess
import uuid
from contextlib import contextmanager

import pytest

from dragoman.store.database import Database
from tests.support.programs import eventually, free_port


class Postgres:
    def __init__(self, owner):
        self.owner = owner
        self.port = free_port()
        self.server = owner.program("postgres")
        owner.run(owner.program("initdb"), "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")

    def start(self):
        settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "max_connections=200"]
        command = [self.server, "-D", "data", "-p", str(self.port), *(f"--{setting}" for setting in settings)]
        log = self.owner.folder / "log"
        with log.open("w") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output, **self.owner.options)
        eventually(lambda: "ready to accept connections" in log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, log.read_text()

    def stop(self):
        """At once, cutting off its clients."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def url(self, name="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    @contextmanager
    def database(self):
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name}")
        yield self.url(name)
        self.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def running_postgres():
    from tests.support.unprivileged import Unprivileged

    with Unprivileged() as owner:
        server = Postgres(owner)
        server.start()
        try:
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    with postgres.database() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path_factory):
    if request.param == "postgres":
        return request.getfixturevalue("postgres_url")
    return f"sqlite:///{tmp_path_factory.mktemp('database') / 'dragoman.db'}"


@pytest.fixture
def database(database_url):
    opened = Database(database_url)
    yield opened
    opened.close()
