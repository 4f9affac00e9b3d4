"""The tables of sessions and of what became of their items. Their constraints hold every "at most one"."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Connection,
    Float,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    column,
    event,
    literal_column,
)

from dragoman.store.columns import Id, Prose
from dragoman.store.schema import Timestamp, metadata
from dragoman.store.tables.projects import accounts, projects

IS_ACTIVE = column("state").in_([literal_column("'queued'"), literal_column("'running'")])
"""A query uses the partial index below only if it repeats this condition word for word."""

_one_of_each = Index("one_queued_and_one_running_session_for_a_project", "project_id", "state", unique=True)


@event.listens_for(_one_of_each, "before_create")
def _among_active_sessions(index: Index, connection: Connection, **_: object) -> None:
    """As `postgresql_where`, this would load that dialect in every run on SQLite too."""
    index.dialect_options[connection.dialect.name]["where"] = IS_ACTIVE


sessions = Table(
    "sessions",
    metadata,
    Column("id", Id, primary_key=True),
    Column("account_id", ForeignKey(accounts.c.id, ondelete="CASCADE"), nullable=False),
    Column("project_id", ForeignKey(projects.c.id, ondelete="CASCADE"), nullable=False),
    Column("state", Text, nullable=False),
    Column("trigger", Text, nullable=False),
    Column("commit", Text),
    Column("engine", Text),
    Column("parent_id", ForeignKey("sessions.id", ondelete="CASCADE")),
    Column("lineage_id", Id, nullable=False),
    Column("provider_continuations", Integer, nullable=False),
    Column("release_continuations", Integer, nullable=False),
    Column("tried_engines", JSON, nullable=False),
    Column("continuation_verdict", Prose),
    Column("release_verdict", Prose),
    Column("queued_at", Timestamp, nullable=False),
    Column("not_before", Timestamp, nullable=False),
    Column("launched_at", Timestamp),
    Column("started_at", Timestamp),
    Column("finished_at", Timestamp),
    Column("token", Text),
    Column("heartbeat_at", Timestamp),
    Column("stop_requested_at", Timestamp),
    Column("progress", Float, nullable=False, server_default="0"),
    Column("wait_reason", Prose),
    Column("wait_until", Timestamp),
    Column("items_planned", Integer, nullable=False, server_default="0"),
    Column("items_current", Integer, nullable=False, server_default="0"),
    Column("items_finished", Integer, nullable=False, server_default="0"),
    Column("items_failed", Integer, nullable=False, server_default="0"),
    Column("input_tokens", BigInteger, nullable=False, server_default="0"),
    Column("output_tokens", BigInteger, nullable=False, server_default="0"),
    Column("cached_tokens", BigInteger, nullable=False, server_default="0"),
    Column("requests", Integer, nullable=False, server_default="0"),
    Column("cost", Text),
    Column("pull_request_url", Prose),
    Column("ran_to_end", Boolean, nullable=False),
    Column("failure", JSON(none_as_null=True)),
    UniqueConstraint("parent_id", name="one_continuation_for_a_session"),
    _one_of_each,
    Index("sessions_by_account", "account_id", "id"),
    Index("sessions_by_account_and_state", "account_id", "state", "id"),
    Index("sessions_by_project", "project_id", "id"),
    Index("sessions_by_lineage", "lineage_id", "id"),
    Index("sessions_by_state", "state", "finished_at"),
    Index("sessions_by_stop_request", "stop_requested_at"),
    sqlite_autoincrement=True,
)

outcomes = Table(
    "outcomes",
    metadata,
    Column("session_id", ForeignKey(sessions.c.id, ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("source", Prose, nullable=False),
    Column("target", Prose, nullable=False),
    Column("locale", Prose, nullable=False),
    Column("result", Text, nullable=False),
    Column("failure", JSON(none_as_null=True)),
    Column("notes", JSON, nullable=False),
    Column("units_translated", Integer, nullable=False),
    Column("units_reused", Integer, nullable=False),
    Column("source_language", Prose),
    Index("outcomes_by_result", "session_id", "result", "position"),
)

samples = Table(
    "samples",
    metadata,
    Column("session_id", ForeignKey(sessions.c.id, ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("pairs", JSON, nullable=False),
    Column("created_at", Timestamp, nullable=False),
    Index("samples_by_age", "created_at"),
)
