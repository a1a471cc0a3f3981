"""Jobs say whose they are, so that keys and batches can take turns."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    for name in ("owner", "batch"):
        op.add_column("jobs", sa.Column(name, sa.Text(), nullable=False, server_default=""))
        of_page = f"(SELECT pages.{name} FROM pages WHERE pages.id = jobs.id)"
        op.execute(
            f"UPDATE jobs SET {name} = coalesce({of_page}, '') WHERE state IN ('queued', 'running')"
        )
    op.drop_index("ix_jobs_queue", "jobs")
    op.create_index("ix_jobs_queue", "jobs", ["kind", "state", "owner", "batch", "id"])
