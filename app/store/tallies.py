"""Running counts per model version and per batch, as `counting` keeps them."""

from datetime import datetime

import sqlalchemy as sa
from pydantic import computed_field

from app.store.database import Repository, newest_first
from app.store.filtering import contains
from app.store.pages import COUNT_PAGES, STATE
from app.store.record import Record
from app.store.tables import COUNTERS, batches, pages, version_tallies, versions
from model.schema import UNREAD


class Counts(Record):
    total: int
    accepted: int
    doubts: int
    """Entries that are `unsure` or `not_a_digit`, and that nobody has reviewed."""
    reviewed: int
    wrong: int
    """Reviewed entries whose label differs from the answer."""
    accepted_reviewed: int
    accepted_wrong: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def accepted_share(self) -> float | None:
        return self.accepted / self.total if self.total else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def reviewed_error(self) -> float | None:
        return self.wrong / self.reviewed if self.reviewed else None


class VersionCounts(Counts):
    name: str
    version: int


class Batch(Counts):
    name: str
    created_at: datetime
    first_id: str
    pages: int
    """Pages of forms and tables."""
    pages_unread: int
    """Those that a worker has yet to read."""


class Tallies(Repository):
    def by_version(self) -> list[VersionCounts]:
        sums = [sa.func.sum(version_tallies.c[name]).label(name) for name in COUNTERS]
        query = (
            sa.select(versions.c.name, versions.c.version, *sums)
            .join_from(versions, version_tallies, versions.c.id == version_tallies.c.version_id)
            .group_by(versions.c.name, versions.c.version)
            .order_by(versions.c.name, versions.c.version.desc())
        )
        return [VersionCounts.model_validate(r) for r in self._database.rows(query) if r.total]

    def by_batch(
        self, limit: int, cursor: str | None = None, search: str | None = None
    ) -> list[Batch]:
        own = COUNT_PAGES.where(pages.c.batch == batches.c.name)
        progress = own.label("pages"), own.where(STATE.in_(UNREAD)).label("pages_unread")
        query = newest_first(sa.select(batches, *progress), batches.c.first_id, limit, cursor)
        if search:
            query = query.where(contains(batches.c.name, search))
        return [Batch.model_validate(row) for row in self._database.rows(query)]
