"""What became of each item of a session, with a sample of its units beside their translations."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, bindparam, delete, insert, select

from dragoman.store.rows import record
from dragoman.store.sessions import Problem
from dragoman.store.tables.sessions import outcomes, samples

SAMPLE_LIFETIME = timedelta(days=30)

Pairs = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class StoredOutcome:
    session_id: int
    position: int
    """From 0, in the order in which the items ended."""
    source: str
    target: str
    locale: str
    result: str
    failure: Problem | None
    notes: Sequence[str]
    units_translated: int
    units_reused: int
    source_language: str | None = None


def add_outcomes(connection: Connection, ended: Sequence[StoredOutcome]) -> None:
    if ended:
        connection.execute(insert(outcomes), [asdict(outcome) for outcome in ended])


def forget_outcomes(connection: Connection, session_id: int, positions: Sequence[int]) -> None:
    if positions:
        rows = [{"forgotten": position} for position in positions]
        for table in outcomes, samples:
            chosen = table.c.session_id == session_id, table.c.position == bindparam("forgotten")
            connection.execute(delete(table).where(*chosen), rows)


def list_outcomes(
    connection: Connection, session_id: int, *, result: str | None = None, after: int = -1, limit: int | None = None
) -> list[StoredOutcome]:
    """`after` is the position of the last outcome of the previous page."""
    found = select(outcomes).where(outcomes.c.session_id == session_id, outcomes.c.position > after)
    if result:
        found = found.where(outcomes.c.result == result)
    rows = connection.execute(found.order_by(outcomes.c.position).limit(limit))
    return [record(StoredOutcome, row, failure=row.failure and Problem.load(row.failure)) for row in rows]


def add_samples(connection: Connection, session_id: int, by_position: Mapping[int, Pairs], now: datetime) -> None:
    if by_position:
        rows = [{"position": position, "pairs": pairs} for position, pairs in by_position.items()]
        connection.execute(insert(samples).values(session_id=session_id, created_at=now), rows)


def get_sample(connection: Connection, session_id: int, position: int) -> Pairs:
    """Empty once it has expired, or if the session had filled its allowance."""
    found = select(samples.c.pairs).where(samples.c.session_id == session_id, samples.c.position == position)
    return [(source, translation) for source, translation in connection.scalar(found) or ()]


def sweep_samples(connection: Connection, now: datetime) -> None:
    connection.execute(delete(samples).where(samples.c.created_at < now - SAMPLE_LIFETIME))
