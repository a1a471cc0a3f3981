"""Reading a batch again, undoing a label, spot checks, and files that came twice."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

ID = sa.String(32).with_variant(sa.String(32, collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("pages", sa.Column("details", sa.JSON()))
    op.add_column("pages", sa.Column("options", sa.JSON()))
    op.add_column("pages", sa.Column("reread", ID))
    op.create_index("ix_pages_reread", "pages", ["reread", "id"])
    op.add_column("predictions", sa.Column("insisted_on", sa.Text()))
    op.add_column("label_changes", sa.Column("insisted_on", sa.Text()))
    op.add_column("label_changes", sa.Column("undoes", sa.Integer()))
    op.add_column("models", sa.Column("batch", sa.Text()))
    op.add_column(
        "templates", sa.Column("deleted", sa.Boolean(), nullable=False, server_default=sa.false())
    )

    counts = ("doubts_before", "doubts_after", "labels_without_field")
    op.create_table(
        "rereads",
        sa.Column("id", ID),
        sa.Column("batch", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("learning", sa.JSON()),
        *(sa.Column(name, sa.Integer(), nullable=False, server_default="0") for name in counts),
        sa.PrimaryKeyConstraint("id", name="pk_rereads"),
    )
    op.create_table(
        "repeats",
        sa.Column("id", ID),
        sa.Column("reference", sa.Text()),
        sa.PrimaryKeyConstraint("id", "reference", name="pk_repeats"),
        sa.ForeignKeyConstraint(["id"], ["pages.id"], name="fk_repeats_id", ondelete="CASCADE"),
    )
    op.create_table(
        "spot_checks",
        sa.Column("id", ID),
        sa.Column("batch", sa.Text(), nullable=False),
        sa.Column("draw", ID, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_spot_checks"),
        sa.ForeignKeyConstraint(
            ["id"], ["predictions.id"], name="fk_spot_checks_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_spot_checks_batch", "spot_checks", ["batch"])
