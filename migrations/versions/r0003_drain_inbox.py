"""Move what is left in the inbox to the log, count it, and drop the inbox."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

# Nothing in the inbox has a label, so the four counters of reviews gain nothing.
COUNTERS = "total, accepted, doubts, reviewed, wrong, accepted_reviewed, accepted_wrong"
COUNTS = """
    count(*),
    count(*) FILTER (WHERE verdict = 'accepted'),
    count(*) FILTER (WHERE verdict IN ('unsure', 'not_a_digit')),
    0, 0, 0, 0"""


def upgrade() -> None:
    columns = ", ".join(c["name"] for c in sa.inspect(op.get_bind()).get_columns("predictions"))
    op.execute("DELETE FROM inbox WHERE id IN (SELECT id FROM predictions)")
    op.execute(f"INSERT INTO predictions ({columns}) SELECT {columns} FROM inbox")
    op.execute(
        "INSERT INTO inks (id, media_type, data) SELECT id, ink_type, ink FROM inbox WHERE has_ink"
    )
    _count("version_tallies", "version_id, shard", by="version_id", new={"shard": "0"})
    first = {"first_id": "min(id)", "created_at": "min(created_at)"}
    _count("batches", "name", by="batch", new=first)
    op.drop_table("inbox")


def _count(table: str, key: str, *, by: str, new: dict[str, str]) -> None:
    """Add to the row whose first column is the entries' `by`; `new` fills one that is missing."""
    sums = (f"{c} = {table}.{c} + excluded.{c}" for c in ("total", "accepted", "doubts"))
    op.execute(
        f"""
        INSERT INTO {table} ({key.split(",")[0]}, {", ".join(new)}, {COUNTERS})
        SELECT {by}, {", ".join(new.values())}, {COUNTS}
        FROM inbox WHERE {by} IS NOT NULL GROUP BY {by}
        ON CONFLICT ({key}) DO UPDATE SET {", ".join(sums)}
        """
    )
