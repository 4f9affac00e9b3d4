"""SQLAlchemy engines for the two databases, and what their faults mean to a user."""

import sqlite3
import time
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from dragoman.errors import ConfigError

BUSY_SECONDS = 30

# Without these, a server that vanishes holds a connection for as long as the kernel allows: a quarter of an hour.
_POSTGRES_TIMEOUTS = {"connect_timeout": "5", "keepalives_idle": "10", "tcp_user_timeout": "15000"}


def sqlite_engine(path: Path) -> Engine:
    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        _enter_wal_mode(connection)
        connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
        return connection

    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, creator=connect, hide_parameters=True, max_overflow=-1)
    event.listen(engine, "begin", _begin)
    return engine


def _enter_wal_mode(connection: sqlite3.Connection) -> None:
    """When two processes do this at once, SQLite refuses one of them without waiting."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _begin(connection: Connection) -> None:
    """A writer takes the lock first: one that began by reading would be refused it instead of waiting."""
    connection.exec_driver_sql("BEGIN" if connection.get_execution_options().get("read_only") else "BEGIN IMMEDIATE")


def postgres_engine(address: str) -> Engine:
    try:
        url = make_url(address).set(drivername="postgresql+psycopg")
        if "@" in f"{url.host}{url.database}":
            raise ValueError("The rest of a password would be shown as the host.")
        url = url.set(query=_POSTGRES_TIMEOUTS | dict(url.query))
        # Prepared statements do not survive a pooler such as PgBouncer.
        return create_engine(url, pool_pre_ping=True, hide_parameters=True, connect_args={"prepare_threshold": None})
    except (ArgumentError, ValueError):
        raise ConfigError(
            "DRAGOMAN_DATABASE_URL is not a valid URL.",
            "Write it as postgresql://USER:PASSWORD@HOST:PORT/NAME, with special characters percent-encoded.",
        ) from None
    except ImportError:
        raise ConfigError(
            "DRAGOMAN_DATABASE_URL names PostgreSQL, but its driver is not installed.",
            "Install dragoman[postgres].",
        ) from None


def reason(error: SQLAlchemyError) -> str:
    """The driver's own words, without the statement."""
    lines = str(error.orig if isinstance(error, DBAPIError) else error).strip().splitlines()
    return lines[0].rstrip(".") if lines else type(error).__name__


def is_damage(error: SQLAlchemyError) -> bool:
    name = getattr(error.orig, "sqlite_errorname", "") if isinstance(error, DBAPIError) else ""
    return name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
