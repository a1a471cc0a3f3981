"""Keys that are made at run time, and the feed of changes."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

ID = sa.String(32).with_variant(sa.String(32, collation="C"), "postgresql")
MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "keys",
        sa.Column("id", ID),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("name", "role", "digest")),
        sa.Column("origins", sa.JSON(), nullable=False),
        sa.Column("rate_limit", sa.Integer()),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("expires_at", MOMENT),
        sa.Column("revoked_at", MOMENT),
        sa.Column("window_ends", sa.Double(), nullable=False),
        sa.Column("window_requests", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_keys"),
    )

    op.add_column("predictions", sa.Column("position", sa.BigInteger()))
    op.create_table(
        "deletions",
        sa.Column("id", ID),
        sa.Column("owner", sa.Text()),
        sa.Column("at", MOMENT, nullable=False),
        sa.Column("position", sa.BigInteger()),
        sa.PrimaryKeyConstraint("id", name="pk_deletions"),
    )
    op.create_index("ix_deletions_at", "deletions", ["at"])
    for table in ("predictions", "deletions"):
        op.create_index(f"ix_{table}_position", table, ["position", "id"])
    op.create_table(
        "feed",
        sa.Column("last_position", sa.BigInteger(), autoincrement=False),
        sa.PrimaryKeyConstraint("last_position", name="pk_feed"),
    )
