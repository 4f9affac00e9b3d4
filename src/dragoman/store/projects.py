"""Projects: a repository in an account, how to reach it, and what its sessions last saw."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Row, Select, delete, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from dragoman.errors import ConfigError
from dragoman.store.rows import record
from dragoman.store.tables.projects import credentials, projects

if TYPE_CHECKING:
    from dragoman.store.vault import Vault

LONGEST_PAUSE = "30s"
"""Within a transaction that holds locks which others need."""

Arguments = tuple[str, ...]
"""A validation command, as L10N.md gives it."""


@dataclass(frozen=True)
class ProjectSettings:
    """What an account may choose."""

    name: str
    url: str
    forge: str | None = None
    forge_api_url: str | None = None
    forge_credential_id: int | None = None
    provider_credential_id: int | None = None
    """Preferred for its provider. Otherwise the account's newest key for a provider is used."""
    model: str | None = None
    """Replaces the model of L10N.md."""
    allow_drafts: bool = False
    poll_seconds: int | None = None


@dataclass(frozen=True)
class StoredProject:
    id: int
    account_id: int
    settings: ProjectSettings
    allow_private: bool
    """The operator lets it reach private addresses and the server's files."""
    allowed_commands: Sequence[Arguments]
    requested_commands: Sequence[Arguments]
    """Every validation command that the latest session found, allowed or not."""
    poll_at: datetime | None
    poll_error: str | None
    default_branch: str | None
    coverage: Mapping[str, Mapping[str, int]]
    pull_request_url: str | None
    created_at: datetime


def add_project(connection: Connection, account_id: int, settings: ProjectSettings, now: datetime) -> StoredProject:
    _require_own_credentials(connection, account_id, settings)
    added = insert(projects).values(
        **asdict(settings),
        account_id=account_id,
        allow_private=False,
        allowed_commands=[],
        requested_commands=[],
        coverage={},
        poll_at=now if settings.poll_seconds else None,
        created_at=now,
    )
    try:
        with connection.begin_nested():
            return project_from(connection.execute(added.returning(projects)).one())
    except IntegrityError as error:
        raise ConfigError(f"This account has a project for {settings.url} already.", "Open that one.") from error


def ensure_project(connection: Connection, account_id: int, url: str, now: datetime) -> StoredProject:
    """Find the project or add it with no settings, even while another process does the same."""
    with suppress(ConfigError):
        return find_project(connection, account_id, url) or add_project(
            connection, account_id, ProjectSettings(url, url), now
        )
    return project_from(connection.execute(_by_url(account_id, url)).one())


def change_settings(connection: Connection, project: StoredProject, settings: ProjectSettings, now: datetime) -> None:
    """The URL stays: the history and the operator's permissions belong to that repository."""
    if settings.url != project.settings.url:
        raise ConfigError("A project's repository cannot be changed.", "Add a project for the other repository.")
    _require_own_credentials(connection, project.account_id, settings)
    poll_at = now if settings.poll_seconds else project.poll_at
    update_project(connection, project.id, **asdict(settings), poll_at=poll_at)


def update_project(connection: Connection, project_id: int, **columns: object) -> None:
    connection.execute(update(projects).where(projects.c.id == project_id).values(**columns))


def lock_project(connection: Connection, project_id: int) -> bool:
    """Hold back other changes to the project's sessions until the transaction ends. False if it was deleted."""
    if connection.dialect.name == "postgresql":
        # Or a holder whose machine froze or vanished would keep everyone from taking its session away.
        connection.execute(select(func.set_config("idle_in_transaction_session_timeout", LONGEST_PAUSE, True)))
    locked = select(projects.c.id).where(projects.c.id == project_id).with_for_update(key_share=True)
    return connection.scalar(locked) is not None


def get_project(connection: Connection, project_id: int) -> StoredProject | None:
    row = connection.execute(select(projects).where(projects.c.id == project_id)).first()
    return project_from(row) if row else None


def find_project(connection: Connection, account_id: int, url: str) -> StoredProject | None:
    row = connection.execute(_by_url(account_id, url)).first()
    return project_from(row) if row else None


def project_names(connection: Connection, project_ids: Collection[int]) -> dict[int, str]:
    rows = connection.execute(select(projects.c.id, projects.c.name).where(projects.c.id.in_(project_ids)))
    return {row.id: row.name for row in rows}


def delete_project(connection: Connection, project_id: int) -> None:
    """Its sessions go with it. A worker that still runs finds its session gone, and stops without pushing."""
    connection.execute(delete(projects).where(projects.c.id == project_id))


def renew_webhook_secret(connection: Connection, vault: "Vault", project_id: int) -> str:
    secret = secrets.token_urlsafe(32)
    update_project(connection, project_id, sealed_webhook_secret=vault.seal(secret, f"webhook {project_id}"))
    return secret


def webhook_secret(connection: Connection, vault: "Vault", project_id: int) -> str | None:
    sealed = connection.scalar(select(projects.c.sealed_webhook_secret).where(projects.c.id == project_id))
    return vault.open(sealed, f"webhook {project_id}") if sealed else None


def project_from(row: Row[Any]) -> StoredProject:
    return record(
        StoredProject,
        row,
        settings=record(ProjectSettings, row),
        allowed_commands=[tuple(command) for command in row.allowed_commands],
        requested_commands=[tuple(command) for command in row.requested_commands],
    )


def _by_url(account_id: int, url: str) -> Select[Any]:
    return select(projects).where(projects.c.account_id == account_id, projects.c.url == url)


def _require_own_credentials(connection: Connection, account_id: int, settings: ProjectSettings) -> None:
    owned = select(credentials.c.id).where(credentials.c.account_id == account_id)
    for_provider = credentials.c.provider.is_not(None)
    for chosen, fits in (settings.provider_credential_id, for_provider), (settings.forge_credential_id, ~for_provider):
        if chosen is not None and chosen not in connection.scalars(owned.where(fits)).all():
            raise ConfigError("This account has no such credential.", "Choose one of its credentials, or add one.")
