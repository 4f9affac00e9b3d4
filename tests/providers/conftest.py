import asyncio
import json
import time

import pytest

from dragoman.providers.endpoint import locate
from dragoman.providers.model import Credential, Request
from dragoman.providers.remote import RemoteClient
from dragoman.store.database import Database
from tests.support.provider import KEY


class LeapingClock:
    """Real time, but for sleeps, which it skips."""

    def __init__(self):
        self.skipped = 0

    def now(self):
        return time.time() + self.skipped

    async def sleep(self, seconds):
        until = self.now() + seconds
        await asyncio.sleep(0.001)
        self.skipped += max(until - self.now(), 0)


@pytest.fixture
def clock():
    return LeapingClock()


@pytest.fixture
def waits():
    return []


@pytest.fixture
def asking():
    """Makes the `build` argument of `complete`."""

    def make(*units, locale="de", **more):
        units = units or ("Hello",)
        return lambda: Request("Translate.", f"Units:\n{json.dumps(units)}", units, "en", locale, **more)

    return make


@pytest.fixture
async def make_client(provider, clock, waits):
    """Each has a connection to the database of its own, as a process has."""
    made = []

    def make(model="openai/simulated", *, key=KEY, url=provider.url, database_url=None, guard=None):
        database = Database(database_url)
        endpoint = locate(model, Credential(key, url))
        client = RemoteClient(endpoint, database, lambda *wait: waits.append(wait), guard, clock)
        made.append((client, database))
        return client

    yield make
    for client, database in made:
        await client.close()
        database.close()
