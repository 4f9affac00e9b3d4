"""Translations that are paid for and not yet in a file."""

from sqlalchemy import JSON, Column, Double, String, Table

from dragoman.store.schema import metadata

checkpoints = Table(
    "checkpoints",
    metadata,
    Column("scope", String, primary_key=True),
    Column("unit", String, primary_key=True),
    # JSON holds any string. PostgreSQL's text refuses a NUL.
    Column("translation", JSON, nullable=False),
    Column("expires_at", Double, nullable=False, index=True),
)
