"""How fast each credential and model may be asked. Only one that was throttled has a row."""

from sqlalchemy import Column, Double, Integer, String, Table

from dragoman.store.schema import metadata

pacing = Table(
    "pacing",
    metadata,
    Column("identity", String, primary_key=True),
    Column("spacing", Double, nullable=False),
    Column("cooldown_until", Double, nullable=False),
    Column("next_slot", Double, nullable=False),
    Column("narrow_after", Double, nullable=False),
    Column("counted_since", Double, nullable=False),
    Column("granted", Integer, nullable=False),
    Column("strikes", Integer, nullable=False),
    Column("expires_at", Double, nullable=False),
)
