"""Jobs get a kind, and what only training jobs have moves to a table of its own."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

ID = sa.String(32).with_variant(sa.String(32, collation="C"), "postgresql")
MOVED = ("recipe", "overrides", "options", "dataset", "start_id", "result_id")


def upgrade() -> None:
    # SQLite alters `jobs` by making it anew, so no row may refer to it meanwhile.
    op.execute(f"CREATE TABLE kept_trainings AS SELECT id, {', '.join(MOVED)} FROM jobs")
    for table in ("passes", "checkpoints"):
        op.execute(f"CREATE TABLE kept_{table} AS SELECT * FROM {table}")
        op.execute(f"DELETE FROM {table}")

    op.add_column("jobs", sa.Column("kind", sa.Text()))
    op.execute("UPDATE jobs SET kind = 'training'")
    with op.batch_alter_table("jobs") as jobs:
        jobs.alter_column("kind", nullable=False)
        jobs.drop_index("ix_jobs_state")
        for column in MOVED:
            jobs.drop_column(column)
    op.create_index("ix_jobs_queue", "jobs", ["kind", "state", "id"])
    op.create_table(
        "trainings",
        sa.Column("job_id", ID, sa.ForeignKey("jobs.id", name="fk_trainings_job_id")),
        sa.Column("recipe", sa.Text(), nullable=False),
        sa.Column("overrides", sa.JSON(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("dataset", ID),
        *(
            sa.Column(name, sa.Integer(), sa.ForeignKey("versions.id", name=f"fk_trainings_{name}"))
            for name in ("start_id", "result_id")
        ),
        sa.PrimaryKeyConstraint("job_id", name="pk_trainings"),
    )

    for table in ("trainings", "passes", "checkpoints"):
        op.execute(f"INSERT INTO {table} SELECT * FROM kept_{table}")
        op.drop_table(f"kept_{table}")
