"""Sign-in links, logins and API tokens."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    identifier = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "access_keys",
        sa.Column("id", identifier, primary_key=True),
        sa.Column("account_id", identifier, sa.ForeignKey("accounts.id", ondelete="CASCADE"), nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        sa.Column("name", sa.Text),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("used_at", sa.DateTime(timezone=True)),
        sa.Column("expires_at", sa.DateTime(timezone=True)),
        sqlite_autoincrement=True,
    )
    op.create_index("access_keys_by_account", "access_keys", ["account_id", "kind", "id"])
    op.create_index("access_keys_by_expiry", "access_keys", ["expires_at"])
