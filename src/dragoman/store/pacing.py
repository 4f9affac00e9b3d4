"""Queries on pacing records. `providers.pacing` gives their fields a meaning."""

import time
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from dragoman.store.schema import upsert
from dragoman.store.tables.pacing import pacing

_FIELDS = [column for column in pacing.columns if not column.primary_key]
_LIVE = select(*_FIELDS).where(pacing.c.identity == bindparam("identity"), pacing.c.expires_at > bindparam("now"))


def clock_skew(connection: Connection) -> float:
    """How far the database's clock is ahead of this machine's. Machines that share it go by its time."""
    if connection.dialect.name == "sqlite":
        return 0
    seconds = connection.execute(select(func.extract("epoch", func.clock_timestamp()))).scalar_one()
    return float(seconds) - time.time()


def lock(connection: Connection, identity: str) -> None:
    """Until the transaction ends, even if there is no row yet. On SQLite a writer has the lock already."""
    if connection.dialect.name == "postgresql":
        # A process that is suspended while it holds the lock must not hold up the others.
        time_limit = func.set_config("idle_in_transaction_session_timeout", "10s", True)
        connection.execute(select(time_limit, func.pg_advisory_xact_lock(func.hashtext(identity))))


def read(connection: Connection, identity: str, now: float) -> Mapping[Any, Any]:
    """Nothing, if there is no record or it has expired."""
    return connection.execute(_LIVE, {"identity": identity, "now": now}).mappings().first() or {}


def write(connection: Connection, identity: str, fields: Mapping[str, float]) -> None:
    insert = upsert(connection, pacing).values(identity=identity, **fields)
    connection.execute(insert.on_conflict_do_update(index_elements=["identity"], set_=dict(fields)))
