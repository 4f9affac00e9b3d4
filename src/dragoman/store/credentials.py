"""An account's provider keys and forge credentials. A record never holds the secret."""

import json
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from dragoman.store.rows import record
from dragoman.store.tables.projects import credentials
from dragoman.store.vault import Vault


class CredentialKind(StrEnum):
    PROVIDER = "provider"
    FORGE_TOKEN = "forge_token"
    GITHUB_APP = "github_app"


@dataclass(frozen=True)
class StoredCredential:
    id: int
    account_id: int
    name: str
    kind: CredentialKind
    provider: str | None
    """For a provider's key: the model prefix that it serves, such as `openai`."""
    base_url: str | None
    """For a provider's key. `None` is the provider's own."""
    app_id: str | None
    """For a GitHub App, whose secret is its private key."""
    created_at: datetime


def add_credential(
    connection: Connection,
    vault: Vault,
    account_id: int,
    now: datetime,
    *,
    name: str,
    kind: CredentialKind,
    secret: str,
    provider: str | None = None,
    base_url: str | None = None,
    app_id: str | None = None,
) -> StoredCredential:
    added = insert(credentials).values(
        account_id=account_id,
        name=name,
        kind=kind,
        provider=provider,
        base_url=base_url,
        app_id=app_id,
        sealed_secret=vault.seal(secret, _purpose(account_id, kind, provider, base_url)),
        created_at=now,
    )
    return _credential(connection.execute(added.returning(credentials)).one())


def change_credential(
    connection: Connection,
    vault: Vault,
    credential: StoredCredential,
    *,
    name: str,
    secret: str | None,
    base_url: str | None,
    app_id: str | None,
) -> None:
    """With no `secret` the stored one stays, and so does its base URL: it is never sent anywhere new."""
    changed = update(credentials).where(credentials.c.id == credential.id).values(name=name, app_id=app_id)
    if secret is not None:
        purpose = _purpose(credential.account_id, credential.kind, credential.provider, base_url)
        changed = changed.values(base_url=base_url, sealed_secret=vault.seal(secret, purpose))
    connection.execute(changed)


def list_credentials(connection: Connection, account_id: int) -> list[StoredCredential]:
    """Oldest first."""
    owned = select(credentials).where(credentials.c.account_id == account_id).order_by(credentials.c.id)
    return [_credential(row) for row in connection.execute(owned)]


def delete_credential(connection: Connection, credential_id: int) -> None:
    connection.execute(delete(credentials).where(credentials.c.id == credential_id))


def reveal(connection: Connection, vault: Vault, credential: StoredCredential) -> str:
    sealed = connection.scalar(select(credentials.c.sealed_secret).where(credentials.c.id == credential.id))
    purpose = _purpose(credential.account_id, credential.kind, credential.provider, credential.base_url)
    return vault.open(sealed, purpose)


def _purpose(account_id: int, kind: CredentialKind, provider: str | None, base_url: str | None) -> str:
    return json.dumps(["credential", account_id, kind, provider, base_url])


def _credential(row: Row[Any]) -> StoredCredential:
    return record(StoredCredential, row, kind=CredentialKind(row.kind))
