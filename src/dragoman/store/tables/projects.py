"""The tables of accounts, their credentials and their projects."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from dragoman.store.columns import Id, Prose
from dragoman.store.schema import Timestamp, metadata

accounts = Table(
    "accounts",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Prose, nullable=False, unique=True),
    Column("operator", Boolean, nullable=False),
    Column("created_at", Timestamp, nullable=False),
    sqlite_autoincrement=True,
)

credentials = Table(
    "credentials",
    metadata,
    Column("id", Id, primary_key=True),
    Column("account_id", ForeignKey("accounts.id", ondelete="CASCADE"), nullable=False),
    Column("name", Prose, nullable=False),
    Column("kind", Text, nullable=False),
    Column("provider", Text),
    Column("base_url", Prose),
    Column("app_id", Prose),
    Column("sealed_secret", LargeBinary, nullable=False),
    Column("created_at", Timestamp, nullable=False),
    Index("credentials_by_account", "account_id", "id"),
    sqlite_autoincrement=True,
)

projects = Table(
    "projects",
    metadata,
    Column("id", Id, primary_key=True),
    Column("account_id", ForeignKey("accounts.id", ondelete="CASCADE"), nullable=False),
    Column("name", Prose, nullable=False),
    Column("url", Prose, nullable=False),
    Column("forge", Text),
    Column("forge_api_url", Prose),
    Column("forge_credential_id", ForeignKey("credentials.id", ondelete="SET NULL")),
    Column("provider_credential_id", ForeignKey("credentials.id", ondelete="SET NULL")),
    Column("model", Prose),
    Column("allow_drafts", Boolean, nullable=False),
    Column("poll_seconds", Integer),
    Column("sealed_webhook_secret", LargeBinary),
    Column("allow_private", Boolean, nullable=False),
    Column("allowed_commands", JSON, nullable=False),
    Column("poll_at", Timestamp),
    Column("poll_error", Prose),
    Column("default_branch", Prose),
    Column("requested_commands", JSON, nullable=False),
    Column("coverage", JSON, nullable=False),
    Column("pull_request_url", Prose),
    Column("created_at", Timestamp, nullable=False),
    UniqueConstraint("account_id", "url", name="one_project_for_a_repository"),
    Index("projects_by_account", "account_id", "id"),
    Index("projects_by_poll_time", "poll_at"),
    sqlite_autoincrement=True,
)
