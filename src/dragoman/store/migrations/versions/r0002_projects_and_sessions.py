"""Accounts, credentials, projects and sessions."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("operator", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "credentials",
        sa.Column("id", _ID, nullable=False),
        sa.Column("account_id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("provider", sa.Text()),
        sa.Column("base_url", sa.Text()),
        sa.Column("app_id", sa.Text()),
        sa.Column("sealed_secret", sa.LargeBinary(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("credentials_by_account", "credentials", ["account_id", "id"])
    op.create_table(
        "projects",
        sa.Column("id", _ID, nullable=False),
        sa.Column("account_id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("forge", sa.Text()),
        sa.Column("forge_api_url", sa.Text()),
        sa.Column("forge_credential_id", _ID),
        sa.Column("provider_credential_id", _ID),
        sa.Column("model", sa.Text()),
        sa.Column("allow_drafts", sa.Boolean(), nullable=False),
        sa.Column("poll_seconds", sa.Integer()),
        sa.Column("sealed_webhook_secret", sa.LargeBinary()),
        sa.Column("allow_private", sa.Boolean(), nullable=False),
        sa.Column("allowed_commands", sa.JSON(), nullable=False),
        sa.Column("poll_at", sa.DateTime(timezone=True)),
        sa.Column("poll_error", sa.Text()),
        sa.Column("default_branch", sa.Text()),
        sa.Column("requested_commands", sa.JSON(), nullable=False),
        sa.Column("coverage", sa.JSON(), nullable=False),
        sa.Column("pull_request_url", sa.Text()),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["forge_credential_id"], ["credentials.id"], ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["provider_credential_id"], ["credentials.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("account_id", "url", name="one_project_for_a_repository"),
        sqlite_autoincrement=True,
    )
    op.create_index("projects_by_account", "projects", ["account_id", "id"])
    op.create_index("projects_by_poll_time", "projects", ["poll_at"])
    op.create_table(
        "sessions",
        sa.Column("id", _ID, nullable=False),
        sa.Column("account_id", _ID, nullable=False),
        sa.Column("project_id", _ID, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("trigger", sa.Text(), nullable=False),
        sa.Column("commit", sa.Text()),
        sa.Column("engine", sa.Text()),
        sa.Column("parent_id", _ID),
        sa.Column("lineage_id", _ID, nullable=False),
        sa.Column("provider_continuations", sa.Integer(), nullable=False),
        sa.Column("release_continuations", sa.Integer(), nullable=False),
        sa.Column("tried_engines", sa.JSON(), nullable=False),
        sa.Column("continuation_verdict", sa.Text()),
        sa.Column("release_verdict", sa.Text()),
        sa.Column("queued_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("not_before", sa.DateTime(timezone=True), nullable=False),
        sa.Column("launched_at", sa.DateTime(timezone=True)),
        sa.Column("started_at", sa.DateTime(timezone=True)),
        sa.Column("finished_at", sa.DateTime(timezone=True)),
        sa.Column("token", sa.Text()),
        sa.Column("heartbeat_at", sa.DateTime(timezone=True)),
        sa.Column("stop_requested_at", sa.DateTime(timezone=True)),
        sa.Column("progress", sa.Float(), server_default="0", nullable=False),
        sa.Column("wait_reason", sa.Text()),
        sa.Column("wait_until", sa.DateTime(timezone=True)),
        sa.Column("items_planned", sa.Integer(), server_default="0", nullable=False),
        sa.Column("items_current", sa.Integer(), server_default="0", nullable=False),
        sa.Column("items_finished", sa.Integer(), server_default="0", nullable=False),
        sa.Column("items_failed", sa.Integer(), server_default="0", nullable=False),
        sa.Column("input_tokens", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("cached_tokens", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("requests", sa.Integer(), server_default="0", nullable=False),
        sa.Column("cost", sa.Text()),
        sa.Column("pull_request_url", sa.Text()),
        sa.Column("ran_to_end", sa.Boolean(), nullable=False),
        sa.Column("failure", sa.JSON(none_as_null=True)),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["parent_id"], ["sessions.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("parent_id", name="one_continuation_for_a_session"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "one_queued_and_one_running_session_for_a_project",
        "sessions",
        ["project_id", "state"],
        unique=True,
        sqlite_where=sa.text("state IN ('queued', 'running')"),
        postgresql_where=sa.text("state IN ('queued', 'running')"),
    )
    op.create_index("sessions_by_account", "sessions", ["account_id", "id"])
    op.create_index("sessions_by_account_and_state", "sessions", ["account_id", "state", "id"])
    op.create_index("sessions_by_lineage", "sessions", ["lineage_id", "id"])
    op.create_index("sessions_by_project", "sessions", ["project_id", "id"])
    op.create_index("sessions_by_state", "sessions", ["state", "finished_at"])
    op.create_index("sessions_by_stop_request", "sessions", ["stop_requested_at"])
    op.create_table(
        "outcomes",
        sa.Column("session_id", _ID, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("locale", sa.Text(), nullable=False),
        sa.Column("result", sa.Text(), nullable=False),
        sa.Column("failure", sa.JSON(none_as_null=True)),
        sa.Column("notes", sa.JSON(), nullable=False),
        sa.Column("units_translated", sa.Integer(), nullable=False),
        sa.Column("units_reused", sa.Integer(), nullable=False),
        sa.Column("source_language", sa.Text()),
        sa.ForeignKeyConstraint(["session_id"], ["sessions.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("session_id", "position"),
    )
    op.create_index("outcomes_by_result", "outcomes", ["session_id", "result", "position"])
    op.create_table(
        "samples",
        sa.Column("session_id", _ID, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("pairs", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["session_id"], ["sessions.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("session_id", "position"),
    )
    op.create_index("samples_by_age", "samples", ["created_at"])
