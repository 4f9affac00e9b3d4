"""Queries on checkpoints. Times are seconds since the epoch."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, bindparam, select

from dragoman.store.schema import upsert
from dragoman.store.tables.checkpoints import checkpoints

LIFE_SECONDS = 7 * 24 * 3600

_LIVE = select(checkpoints.c.unit, checkpoints.c.translation).where(
    checkpoints.c.scope == bindparam("scope"), checkpoints.c.expires_at > bindparam("now")
)


def read(connection: Connection, scope: str, now: float) -> dict[str, str]:
    return {row.unit: row.translation for row in connection.execute(_LIVE, {"scope": scope, "now": now})}


def write(connection: Connection, scopes: Mapping[str, Mapping[str, str]], now: float) -> None:
    rows = [
        {"scope": scope, "unit": unit, "translation": translation, "expires_at": now + LIFE_SECONDS}
        for scope, translations in scopes.items()
        for unit, translation in translations.items()
    ]
    if rows:
        insert = upsert(connection, checkpoints)
        newer = {"translation": insert.excluded.translation, "expires_at": insert.excluded.expires_at}
        connection.execute(insert.on_conflict_do_update(index_elements=["scope", "unit"], set_=newer), rows)


def delete(connection: Connection, scopes: Collection[str]) -> None:
    if scopes:
        statement = checkpoints.delete().where(checkpoints.c.scope == bindparam("gone"))
        connection.execute(statement, [{"gone": scope} for scope in scopes])
