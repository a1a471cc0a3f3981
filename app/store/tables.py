"""The schema. Alembic owns it: a change here needs a revision in migrations/, or a test fails."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Column, ForeignKey, Index, Table


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets the zone, and PostgreSQL answers in its own."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Any) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


Id = sa.String(32).with_variant(sa.String(32, collation="C"), "postgresql")

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    }
)


def _table(name: str, *parts: sa.schema.SchemaItem) -> Table:
    return Table(name, metadata, *parts)


def _partial_index(name: str, *columns: str, where: str) -> Index:
    return Index(name, *columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))


def _part_of(table: str) -> Column[str]:
    """The key of a row that is deleted with the row of `table` that it belongs to."""
    return Column("id", Id, ForeignKey(f"{table}.id", ondelete="CASCADE"), primary_key=True)


def _counters() -> list[Column[int]]:
    return [Column(name, sa.BigInteger, nullable=False) for name in COUNTERS]


COUNTERS = (
    "total",
    "accepted",
    "doubts",
    "reviewed",
    "wrong",
    "accepted_reviewed",
    "accepted_wrong",
)

models = _table(
    "models",
    Column("name", sa.Text, primary_key=True),
    Column("task", sa.Text, nullable=False),
    Column("live_version", sa.Integer),
    Column("previous_version", sa.Integer),
    Column("promoted", sa.Boolean, nullable=False),
    Column("is_default", sa.Boolean),
    Column("batch", sa.Text),  # set if it has learnt that batch's hand, and reads no other
)

versions = _table(
    "versions",
    Column("id", sa.Integer, primary_key=True),
    Column("name", sa.Text, ForeignKey("models.name"), nullable=False),
    Column("version", sa.Integer, nullable=False),
    Column("digest", sa.Text, ForeignKey("weights.digest"), nullable=False),
    Column("origin", sa.Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("got_worse", sa.Boolean, nullable=False),
    Column("card", sa.JSON, nullable=False),
    sa.UniqueConstraint("name", "version"),
    sa.UniqueConstraint("name", "digest"),
)

weights = _table(
    "weights",
    Column("digest", sa.Text, primary_key=True),
    Column("data", sa.LargeBinary, nullable=False),  # empty once a batch's hand has been erased
)

# `version_id` has no foreign key: PostgreSQL would lock the version's row for every answer,
# and a version that an entry names is never deleted.
predictions = _table(
    "predictions",
    Column("id", Id, primary_key=True),
    Column("created_at", Moment, nullable=False),
    Column("version_id", sa.Integer, nullable=False),
    Column("input", sa.Text, nullable=False),
    Column("text", sa.Text, nullable=False),
    Column("verdict", sa.Text, nullable=False),
    Column("reason", sa.Text),
    Column("confidence", sa.Double),
    Column("review_rank", sa.Double),  # the place in the review queue; null once reviewed
    Column("label", sa.Text),
    Column("labelled_at", Moment),
    Column("batch", sa.Text),
    Column("reference", sa.Text),
    Column("sheet", Id),
    Column("region", sa.Text),
    Column("owner", sa.Text),
    Column("request_id", sa.Text, nullable=False),
    Column("latency_ms", sa.Double, nullable=False),
    Column("has_ink", sa.Boolean, nullable=False),
    Column("details", sa.Text, nullable=False),  # JSON: the distances, or the lines
    Column("frame_width", sa.Integer),
    Column("frame", sa.LargeBinary),  # grey bytes, row by row
    Column("revision", sa.Integer, nullable=False, server_default="0"),  # changes of its label
    Column("insisted", sa.Boolean, nullable=False, server_default=sa.false()),
    Column("insisted_on", sa.Text),  # "constraints", or null for those and its sums
    Column("position", sa.BigInteger),  # in the feed of changes; null until that is next read
    Index("ix_predictions_position", "position", "id"),
    Index("ix_predictions_version", "version_id", "id"),
    Index("ix_predictions_verdict", "verdict", "id"),
    Index("ix_predictions_input", "input", "id"),
    Index("ix_predictions_text", "text", "id"),
    _partial_index("ix_predictions_batch", "batch", "id", where="batch IS NOT NULL"),
    _partial_index("ix_predictions_reference", "reference", "id", where="reference IS NOT NULL"),
    _partial_index("ix_predictions_sheet", "sheet", "id", where="sheet IS NOT NULL"),
    _partial_index("ix_predictions_reviewed", "id", where="label IS NOT NULL"),
    _partial_index("ix_predictions_queue", "review_rank", "id", where="review_rank IS NOT NULL"),
    _partial_index(
        "ix_predictions_batch_queue",
        *("batch", "review_rank", "id"),
        where="batch IS NOT NULL AND review_rank IS NOT NULL",
    ),
)

inks = _table(
    "inks",
    _part_of("predictions"),
    Column("media_type", sa.Text, nullable=False),
    Column("data", sa.LargeBinary, nullable=False),
)

label_changes = _table(
    "label_changes",
    _part_of("predictions"),
    Column("revision", sa.Integer, primary_key=True),
    Column("label", sa.Text),
    Column("insisted", sa.Boolean, nullable=False),
    Column("at", Moment, nullable=False),
    Column("key", sa.Text),
    Column("reviewer", sa.Text),
    Column("insisted_on", sa.Text),
    Column("undoes", sa.Integer),  # the revision that it took back; its label is what that left
)

# The entries that were drawn for each batch's latest spot check.
spot_checks = _table(
    "spot_checks",
    _part_of("predictions"),
    Column("batch", sa.Text, nullable=False),
    Column("draw", Id, nullable=False),  # an id that was made as they were drawn
    Column("text", sa.Text, nullable=False),  # as the download had it then
    Index("ix_spot_checks_batch", "batch"),
)

claims = _table(
    "claims",
    _part_of("predictions"),
    Column("reviewer", sa.Text, nullable=False),
    Column("expires", sa.Double, nullable=False),
)

receipts = _table(
    "receipts",
    _part_of("predictions"),  # the request's first entry
    Column("key", sa.Text, nullable=False, unique=True),
    Column("request", sa.Text, nullable=False),
)

deletions = _table(
    "deletions",
    Column("id", Id, primary_key=True),  # the entry's
    Column("owner", sa.Text),
    Column("at", Moment, nullable=False),
    Column("position", sa.BigInteger),
    Index("ix_deletions_at", "at"),
    Index("ix_deletions_position", "position", "id"),
)

feed = Table(
    "feed", metadata, Column("last_position", sa.BigInteger, primary_key=True, autoincrement=False)
)

keys = _table(
    "keys",
    Column("id", Id, primary_key=True),  # the `owner` of what it stores
    Column("name", sa.Text, nullable=False),
    Column("role", sa.Text, nullable=False),
    Column("digest", sa.Text, nullable=False),
    Column("origins", sa.JSON, nullable=False),
    Column("rate_limit", sa.Integer),
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment),
    Column("revoked_at", Moment),
    Column("window_ends", sa.Double, nullable=False),
    Column("window_requests", sa.Integer, nullable=False),
    # True of keys from before revision 0009: while one exists, callers with no key may do nothing.
    Column("locks_service", sa.Boolean, nullable=False, server_default=sa.true()),
)

version_tallies = _table(
    "version_tallies",
    Column("version_id", sa.Integer, primary_key=True),
    Column("shard", sa.Integer, primary_key=True),
    *_counters(),
)

batches = _table(
    "batches",
    Column("name", sa.Text, primary_key=True),
    Column("first_id", Id, nullable=False),
    Column("created_at", Moment, nullable=False),
    *_counters(),
    Index("ix_batches_first_id", "first_id"),
)

datasets = _table(
    "datasets",
    Column("id", Id, primary_key=True),
    Column("name", sa.Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("size", sa.Integer, nullable=False),
    Column("examples", sa.Integer, nullable=False),
    Column("writers", sa.Integer, nullable=False),
    Column("data", sa.LargeBinary, nullable=False),
    Column("findings", sa.JSON),
)

jobs = _table(
    "jobs",
    Column("id", Id, primary_key=True),
    Column("kind", sa.Text, nullable=False),
    Column("state", sa.Text, nullable=False),
    Column("attempt", sa.Integer, nullable=False),
    Column("lives", sa.Integer, nullable=False),  # one more than the retries that it has left
    Column("worker", sa.Text),
    Column("lease_expires", sa.Double),
    Column("stage", sa.Text),
    Column("done", sa.BigInteger),
    Column("total", sa.BigInteger),
    Column("error", sa.Text),
    Column("created_at", Moment, nullable=False),
    Column("started_at", Moment),
    Column("finished_at", Moment),
    Column("owner", sa.Text, nullable=False, server_default=""),
    Column("batch", sa.Text, nullable=False, server_default=""),
    Index("ix_jobs_queue", "kind", "state", "owner", "batch", "id"),
)

trainings = _table(
    "trainings",
    Column("job_id", Id, ForeignKey("jobs.id"), primary_key=True),
    Column("recipe", sa.Text, nullable=False),
    Column("overrides", sa.JSON, nullable=False),
    Column("options", sa.JSON, nullable=False),
    Column("dataset", Id),
    Column("start_id", sa.Integer, ForeignKey("versions.id")),
    Column("result_id", sa.Integer, ForeignKey("versions.id")),
)

passes = _table(
    "passes",
    Column("job_id", Id, ForeignKey("jobs.id"), primary_key=True),
    Column("number", sa.Integer, primary_key=True),
    Column("loss", sa.Double),
    Column("training_error", sa.Double),
    Column("validation_error", sa.Double),
    Column("seconds", sa.Double, nullable=False),
)

checkpoints = _table(
    "checkpoints",
    Column("job_id", Id, ForeignKey("jobs.id"), primary_key=True),
    Column("data", sa.LargeBinary, nullable=False),
)

templates = _table(
    "templates",
    Column("id", Id, primary_key=True),
    Column("owner", sa.Text),
    Column("name", sa.Text, nullable=False),
    Column("version", sa.Integer, nullable=False),
    Column("digest", sa.Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("summary", sa.JSON, nullable=False),
    Column("data", sa.LargeBinary, nullable=False),
    # It is kept, without its rosters, while some batch has pages that it read.
    Column("deleted", sa.Boolean, nullable=False, server_default=sa.false()),
    Index("ix_templates_name", "name", "version"),
)

forms = _table(
    "forms",
    Column("digest", sa.Text, primary_key=True),
    Column("description", sa.Text, nullable=False),
)

documents = _table(
    "documents",
    Column("id", Id, primary_key=True),
    Column("batch", sa.Text, nullable=False),
    Column("owner", sa.Text),
    Column("created_at", Moment, nullable=False),
    Column("options", sa.JSON, nullable=False),
)

# An uploaded file, kept only until its pages are read.
files = _table(
    "files",
    Column("id", Id, primary_key=True),
    Column("data", sa.LargeBinary, nullable=False),
)

# A page's id is also its job's, and the `sheet` of its entries.
pages = _table(
    "pages",
    Column("id", Id, primary_key=True),
    Column("batch", sa.Text),
    Column("owner", sa.Text),
    Column("reference", sa.Text),
    Column("number", sa.Integer),
    Column("digest", sa.Text, nullable=False),  # of its file
    Column("identity", sa.Text, unique=True),  # null where it may be logged twice
    Column("form", sa.Text, ForeignKey("forms.digest"), nullable=False),
    Column("document", Id, ForeignKey("documents.id")),
    Column("file", Id),
    Column("state", sa.Text, nullable=False),
    Column("error", sa.Text),
    Column("part", sa.Integer),
    Column("size", sa.JSON),
    Column("grids", sa.JSON, nullable=False),
    Column("details", sa.JSON),  # the attributes of a `Page` that have no column
    Column("options", sa.JSON),  # how it is read, where that is not as its upload says
    Column("reread", Id),  # the latest that took it in
    *(
        Index(f"ix_pages_{name}", name, "id")
        for name in ("batch", "form", "document", "file", "reread")
    ),
)

# The names under which a page's file was sent again.
repeats = _table("repeats", _part_of("pages"), Column("reference", sa.Text, primary_key=True))

rereads = _table(
    "rereads",
    Column("id", Id, primary_key=True),
    Column("batch", sa.Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("options", sa.JSON, nullable=False),
    Column("learning", sa.JSON),
    *(
        Column(name, sa.Integer, nullable=False, server_default="0")
        for name in ("doubts_before", "doubts_after", "labels_without_field")
    ),
)

pictures = Table(
    "pictures", metadata, _part_of("pages"), Column("data", sa.LargeBinary, nullable=False)
)
