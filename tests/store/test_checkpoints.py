import asyncio
import time
from dataclasses import asdict

import pytest
from sqlalchemy import func, select

from dragoman.providers.pacing import Pace
from dragoman.store import pacing
from dragoman.store.checkpoints import Checkpoints
from dragoman.store.database import Database, DatabaseFault
from dragoman.store.sweep import sweep
from dragoman.store.tables.checkpoints import checkpoints as table
from tests.support.database import running_postgres

DAY = 24 * 3600


def days_ago(days):
    return lambda: time.time() - days * DAY


def rows(database):
    with database.transaction() as connection:
        return connection.scalar(select(func.count()).select_from(table))


async def test_any_text_comes_back_in_its_own_scope(database):
    odd = {"a": "日本 🚀 '; --", "b": "nul \0 and half a pair \ud83d", "c": "42", "d": ""}
    async with Checkpoints(database) as first:
        first.save("one", odd)
        first.save("two", {"a": "Anders"})
    async with Checkpoints(database) as second:
        assert [await second.load(scope) for scope in ("one", "two", "three")] == [odd, {"a": "Anders"}, {}]


@pytest.mark.parametrize("flushing", [False, True])
async def test_saves_and_discards_keep_their_order(database, flushing):
    async with Checkpoints(database) as checkpoints:
        for step in ({"a": "1", "b": "1"}, None, {"b": "2", "c": "2"}, {"c": "3"}):
            checkpoints.save("scope", step) if step else checkpoints.discard("scope")
            if flushing:
                await checkpoints.flush()
        assert await checkpoints.load("scope") == {"b": "2", "c": "3"}


async def test_a_save_is_written_unasked(database):
    async with Checkpoints(database) as checkpoints:
        checkpoints.save("scope", {"a": "1"})
        while not await asyncio.to_thread(rows, database):
            await asyncio.sleep(0.01)
        assert await Checkpoints(database).load("scope") == {"a": "1"}


async def test_a_cancelled_run_keeps_its_work(database):
    async def run():
        async with Checkpoints(database) as checkpoints:
            checkpoints.save("scope", {"a": "1"})
            asyncio.current_task().cancel()
            await asyncio.Event().wait()

    with pytest.raises(asyncio.CancelledError):
        await asyncio.create_task(run())
    assert rows(database) == 1


async def test_a_checkpoint_lives_seven_days_and_the_next_run_sweeps_it(database):
    for days in (7.01, 6.99):
        async with Checkpoints(database, clock=days_ago(days)) as earlier:
            earlier.save("scope", {str(days): "x"})
    async with Checkpoints(database) as checkpoints:
        assert await checkpoints.load("scope") == {"6.99": "x"} and rows(database) == 2
    assert rows(database) == 1


def test_the_sweep_takes_idle_pacing_records(database):
    with database.transaction() as connection:
        for identity, expires_at in (("idle", 99), ("busy", 101)):
            pacing.write(connection, identity, asdict(Pace(spacing=1, expires_at=expires_at)))
        assert not pacing.read(connection, "idle", 100)
        assert sweep(connection, 100) == 1 and Pace(**pacing.read(connection, "busy", 100)).spacing == 1
        assert abs(pacing.clock_skew(connection)) < 60


async def test_a_run_that_saves_nothing_creates_no_database():
    database = Database()
    async with Checkpoints(database) as checkpoints:
        assert await checkpoints.load("scope") == {}
        checkpoints.discard("scope")
    assert not database.path.exists()


async def test_a_restart_of_postgres_is_ridden_out_and_its_loss_is_reported():
    with running_postgres() as server:
        database = Database(server.url())
        database.patience = (0.05,) * 1200
        checkpoints = Checkpoints(database)
        await checkpoints.load("scope")
        server.stop()
        checkpoints.save("scope", {"a": "1"})
        await asyncio.sleep(0.1)
        await asyncio.to_thread(server.start)
        assert await checkpoints.load("scope") == {"a": "1"}

        database.patience = (0,)
        server.stop()
        checkpoints.save("scope", {"b": "2"})
        with pytest.raises(DatabaseFault, match="PostgreSQL"):
            await checkpoints.flush()
        with pytest.raises(DatabaseFault):
            checkpoints.save("scope", {"c": "3"})
        database.close()
