"""Sign-in links, logins and API tokens: random secrets, of which only a hash is stored."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, and_, delete, insert, or_, select, update

from dragoman.store.accounts import Account
from dragoman.store.rows import record
from dragoman.store.tables.access import access_keys
from dragoman.store.tables.projects import accounts


class KeyKind(StrEnum):
    LINK = "link"
    LOGIN = "login"
    TOKEN = "token"


LIFETIMES = {KeyKind.LINK: timedelta(hours=24), KeyKind.LOGIN: timedelta(days=30)}
"""A login's starts again with each use. A token lasts until it is revoked."""

USE_PRECISION = timedelta(minutes=10)
"""Use is noted no more often than this, so that reading a page seldom writes."""


@dataclass(frozen=True)
class AccessKey:
    id: int
    name: str | None
    created_at: datetime
    used_at: datetime | None


def issue_key(
    connection: Connection, account_id: int, kind: KeyKind, now: datetime, name: str | None = None
) -> tuple[AccessKey, str]:
    """The key and its secret, which cannot be had again."""
    connection.execute(delete(access_keys).where(access_keys.c.expires_at <= now))
    secret = f"dragoman_{secrets.token_hex(24)}"
    added = insert(access_keys).values(
        account_id=account_id,
        kind=kind,
        digest=_digest(secret),
        name=name,
        created_at=now,
        expires_at=_expiry(kind, now),
    )
    return record(AccessKey, connection.execute(added.returning(access_keys)).one()), secret


def find_holder(connection: Connection, kind: KeyKind, secret: str, now: datetime) -> tuple[Account, bool] | None:
    """The account that a secret opens, and whether `note_use` is due."""
    found = select(accounts, access_keys.c.used_at).join_from(access_keys, accounts).where(_valid(kind, secret, now))
    row = connection.execute(found).first()
    return (record(Account, row), not row.used_at or row.used_at < now - USE_PRECISION) if row else None


def note_use(connection: Connection, kind: KeyKind, secret: str, now: datetime) -> None:
    used = update(access_keys).values(used_at=now, expires_at=_expiry(kind, now))
    connection.execute(used.where(_valid(kind, secret, now)))


def spend_key(connection: Connection, kind: KeyKind, secret: str, now: datetime) -> int | None:
    """Delete a key. Of those who try at once, only one gets its account's id."""
    spent = delete(access_keys).where(_valid(kind, secret, now)).returning(access_keys.c.account_id)
    account_id: int | None = connection.scalar(spent)
    return account_id


def list_tokens(connection: Connection, account_id: int, *, before: int | None, limit: int) -> list[AccessKey]:
    found = select(access_keys).where(_tokens_of(account_id)).order_by(access_keys.c.id.desc()).limit(limit)
    rows = connection.execute(found.where(access_keys.c.id < before) if before else found)
    return [record(AccessKey, row) for row in rows]


def revoke_token(connection: Connection, account_id: int, key_id: int) -> bool:
    revoked = delete(access_keys).where(_tokens_of(account_id), access_keys.c.id == key_id)
    return bool(connection.execute(revoked).rowcount)


def revoke_all(connection: Connection, account_id: int) -> None:
    connection.execute(delete(access_keys).where(access_keys.c.account_id == account_id))


def _tokens_of(account_id: int) -> ColumnElement[bool]:
    return and_(access_keys.c.account_id == account_id, access_keys.c.kind == KeyKind.TOKEN)


def _valid(kind: KeyKind, secret: str, now: datetime) -> ColumnElement[bool]:
    unexpired = or_(access_keys.c.expires_at.is_(None), access_keys.c.expires_at > now)
    return and_(access_keys.c.digest == _digest(secret), access_keys.c.kind == kind, unexpired)


def _expiry(kind: KeyKind, now: datetime) -> datetime | None:
    return now + LIFETIMES[kind] if kind in LIFETIMES else None


def _digest(secret: str) -> str:
    # The secrets are long and random, so a slow or salted hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
