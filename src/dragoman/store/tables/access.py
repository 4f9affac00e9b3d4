"""The table of secrets that let someone into an account. It holds their hashes only."""

from sqlalchemy import Column, ForeignKey, Index, Table, Text

from dragoman.store.columns import Id, Prose
from dragoman.store.schema import Timestamp, metadata
from dragoman.store.tables.projects import accounts

access_keys = Table(
    "access_keys",
    metadata,
    Column("id", Id, primary_key=True),
    Column("account_id", ForeignKey(accounts.c.id, ondelete="CASCADE"), nullable=False),
    Column("kind", Text, nullable=False),
    Column("digest", Text, nullable=False, unique=True),
    Column("name", Prose),
    Column("created_at", Timestamp, nullable=False),
    Column("used_at", Timestamp),
    Column("expires_at", Timestamp),
    Index("access_keys_by_account", "account_id", "kind", "id"),
    Index("access_keys_by_expiry", "expires_at"),
    sqlite_autoincrement=True,
)
