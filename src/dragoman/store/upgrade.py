"""Brings a database to this release's schema.

Revisions are numbered, and each only adds: tables, indexes, and columns that are nullable or have a server default.
A database at a higher number than this release knows is therefore used as it is, so that a session outlives a rollout.
"""

import pkgutil
import re

from sqlalchemy import Column, Connection, Engine, MetaData, String, Table, func, inspect, select

from dragoman.store.migrations import versions
from dragoman.store.schema import whole_schema

_UPGRADE_LOCK = 0x647261676F6D616E  # "dragoman"

_stamp = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def latest_revision() -> str:
    """Read from the modules' names, because Alembic takes longer to import than a short run lasts."""
    names = (module.name for module in pkgutil.iter_modules(versions.__path__))
    return max(number[0] for name in names if (number := re.search(r"\d{4}", name)))


def stored_revision(connection: Connection) -> str | None:
    return connection.scalar(select(_stamp)) if inspect(connection).has_table(_stamp.name) else None


def upgrade(engine: Engine) -> None:
    """In one transaction, which other processes wait for. SQLite's own write lock does that there."""
    latest = latest_revision()
    with engine.begin() as connection:
        if connection.dialect.name == "postgresql":
            connection.execute(select(func.pg_advisory_xact_lock(_UPGRADE_LOCK)))
        stored = stored_revision(connection)
        if stored is None:
            whole_schema().create_all(connection, checkfirst=False)
            _stamp.create(connection, checkfirst=True)
            connection.execute(_stamp.insert().values(version_num=latest))
        elif stored < latest:
            migrate(connection, latest)


def migrate(connection: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "dragoman.store:migrations")
    command.upgrade(config, revision)
