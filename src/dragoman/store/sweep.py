"""Deleting what has expired."""

from sqlalchemy import Connection

from dragoman.store.tables.checkpoints import checkpoints
from dragoman.store.tables.pacing import pacing


def sweep(connection: Connection, now: float) -> int:
    """Delete expired checkpoints and idle pacing records, and count them. `now` is in seconds since the epoch."""
    statements = (table.delete().where(table.c.expires_at <= now) for table in (checkpoints, pacing))
    return sum(connection.execute(statement).rowcount for statement in statements)
