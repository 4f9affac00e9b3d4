import re

import pytest
from fastapi.testclient import TestClient

from dragoman.store.database import Database
from dragoman.store.vault import Vault
from dragoman.web.app import create_app
from dragoman.web.context import Services
from tests.web.records import Records
from tests.web.server import Servers


class Visitor(TestClient):
    """A browser with no scripts."""

    def submit(self, path, **fields):
        token = re.search(r'name="form_token" value="(\w+)"', self.get("/account").text)[1]
        return self.post(path, data={"form_token": token, **fields})


class Site(Records):
    """The web application in this process, with no dispatcher: nothing that it queues is run or connected to."""

    def __init__(self, app, database):
        super().__init__(database, Vault("a key for tests, long enough to pass"))
        self.app = app
        self.wakes = []
        self.configure()

    def configure(self, public_url=None):
        self.app.state.services = Services(self.database, self.vault, lambda: self.wakes.append(1), public_url)

    def stranger(self, **options):
        return Visitor(self.app, follow_redirects=False, **options)

    def browser_of(self, account):
        return self.stranger(cookies={"dragoman": self.key(account, "login")[1]})

    def program_of(self, account):
        return self.stranger(headers={"Authorization": f"Bearer {self.key(account, 'token')[1]}"})


@pytest.fixture(scope="session")
def app():
    return create_app(None)


@pytest.fixture
def site(app):
    database = Database()
    yield Site(app, database)
    database.close()


@pytest.fixture
def site_on_each_database(app, database):
    return Site(app, database)


@pytest.fixture
def ana(site):
    return site.account("ana")


@pytest.fixture
def servers(tmp_path):
    started = Servers(tmp_path)
    yield started
    started.close()
