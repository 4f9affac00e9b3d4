"""Checkpoints and pacing."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "checkpoints",
        sa.Column("scope", sa.String, primary_key=True),
        sa.Column("unit", sa.String, primary_key=True),
        sa.Column("translation", sa.JSON, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False, index=True),
    )
    op.create_table(
        "pacing",
        sa.Column("identity", sa.String, primary_key=True),
        sa.Column("spacing", sa.Double, nullable=False),
        sa.Column("cooldown_until", sa.Double, nullable=False),
        sa.Column("next_slot", sa.Double, nullable=False),
        sa.Column("narrow_after", sa.Double, nullable=False),
        sa.Column("counted_since", sa.Double, nullable=False),
        sa.Column("granted", sa.Integer, nullable=False),
        sa.Column("strikes", sa.Integer, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False),
    )
