"""Every page that was sent to be read as a form or as tables, whatever became of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple, Self

import sqlalchemy as sa
from pydantic import Field

from app.errors import Conflict, NotFound
from app.store.counting import Counting
from app.store.database import Database
from app.store.encodings import encode_page
from app.store.entries import NewEntry
from app.store.forms import Form
from app.store.ids import digest_of
from app.store.predictions import Predictions
from app.store.record import Reach, Record
from app.store.tables import forms, jobs, pages, pictures
from model.arrays import Pixels
from model.errors import BadInput, PageDoesNotMatch

PageState = Literal["waiting", "reading", "read", "blank", "unmatched", "failed"]
UNREAD: tuple[PageState, ...] = ("waiting", "reading")
NO_MATCH = "it does not match the template"


class Grid(Record):
    rows: int
    columns: int
    covered: tuple[tuple[int, int], ...] = ()
    """The places, from 1, that lie under a merged cell."""


class StoredPage(Record):
    id: str
    """The `sheet` of its entries."""
    reference: str | None
    number: int | None
    """Its place in a file of several pages, from 1."""
    state: PageState
    """`unmatched`: it is no page of the form, or has no table."""
    error: str | None
    """Why it, or some of it, could not be read."""
    part: int | None
    """Which of the form's templates it is, from 0."""
    size: tuple[int, int] | None
    """The width and height that its fields' `corners` are measured in."""
    grids: list[Grid] = Field(exclude=True)
    owner: str | None = Field(exclude=True)
    digest: str = Field(exclude=True)
    form: str = Field(exclude=True)
    document: str | None = Field(exclude=True)
    file: str | None = Field(exclude=True)


@dataclass(frozen=True)
class Outcome:
    state: PageState
    error: str | None = None
    part: int | None = None
    size: tuple[int, int] | None = None
    grids: Sequence[Grid] = ()
    picture: Pixels | None = None

    @classmethod
    def of_error(cls, error: BadInput) -> Self:
        if isinstance(error, PageDoesNotMatch):
            return cls("unmatched", NO_MATCH)
        return cls("failed", str(error).replace("\0", "").encode(errors="replace").decode())

    def row(self) -> dict[str, Any]:
        grids = [grid.model_dump(mode="json") for grid in self.grids]
        return {name: vars(self)[name] for name in ("state", "error", "part", "size")} | {
            "grids": grids
        }


@dataclass(frozen=True)
class NewPage:
    id: str
    batch: str | None
    owner: str | None
    reference: str | None
    number: int | None
    digest: str  # of its file
    form: Form
    document: str | None = None
    file: str | None = None

    @cached_property
    def identity(self) -> str | None:
        """Each key has its own, so that none learns what another has sent."""
        parts = self.batch, self.owner, self.digest, self.number or 1
        return self.batch and digest_of(*parts, True)  # stored identities end in True

    def row(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name in pages.c}
        return own | {"form": self.form.digest, "identity": self.identity}


class Placed(NamedTuple):
    id: str
    is_new: bool


# Until a worker has stored its outcome, a page is in whatever state its job is.
STATE = sa.case(
    (pages.c.state != "waiting", pages.c.state),
    (jobs.c.state == "queued", "waiting"),
    (jobs.c.state == "running", "reading"),
    else_="failed",
)
WITH_JOBS = pages.outerjoin(jobs, jobs.c.id == pages.c.id)
_PAGES = sa.select(
    *(column for column in pages.c if column.name not in ("state", "error")),
    STATE.label("state"),
    sa.func.coalesce(pages.c.error, jobs.c.error).label("error"),
).select_from(WITH_JOBS)


class Pages:
    def __init__(self, database: Database, predictions: Predictions) -> None:
        self._database, self._predictions = database, predictions
        self._counting = Counting(database)
        self.form = lru_cache(maxsize=16)(self._load_form)

    def insert(
        self, connection: sa.Connection, sent: Sequence[tuple[NewPage, Outcome]]
    ) -> list[Placed]:
        """Pages of one batch and one form. A page takes the place of an earlier try that failed."""
        batch, form = sent[0][0].batch, sent[0][0].form
        self._database.lock(connection, "forms", shared=True)
        if batch:
            self._database.lock(connection, f"batch {batch}")
        earlier = _PAGES.where(pages.c.identity.in_([page.identity for page, _ in sent]))
        known = {old.identity: old for old in connection.execute(earlier)}

        placed, rows, replaced, seen = [], [], [], dict[str | None, str]()
        for page, outcome in sent:
            old = known.get(page.identity)
            if page.identity in seen or (old and _stands(old, page, outcome)):
                placed.append(Placed(seen.get(page.identity) or known[page.identity].id, False))
                continue
            id = seen[page.identity] = old.id if old and old.number == page.number else page.id
            replaced += [old.id] if old else []
            placed.append(Placed(id, True))
            rows.append(page.row() | outcome.row() | {"id": id})
        if not rows:
            return placed

        for table in (jobs, pages) if replaced else ():
            connection.execute(table.delete().where(table.c.id.in_(replaced)))
        if not connection.scalar(sa.select(sa.exists().where(forms.c.digest == form.digest))):
            description = {"digest": form.digest, "description": form.description}
            connection.execute(self._database.upsert(forms).on_conflict_do_nothing(), description)
        connection.execute(pages.insert(), rows)
        return placed

    def fill(
        self, connection: sa.Connection, id: str, outcome: Outcome, entries: Sequence[NewEntry]
    ) -> None:
        """Store what was read of a page."""
        connection.execute(pages.update().where(pages.c.id == id).values(outcome.row()))
        if outcome.picture is not None:
            connection.execute(pictures.insert(), {"id": id, "data": encode_page(outcome.picture)})
        if entries:
            self._predictions.insert(connection, [replace(entry, sheet=id) for entry in entries])

    def list_batch(self, connection: sa.Connection, page: NewPage) -> None:
        """After any entries, so that every transaction locks the tallies in one order."""
        if page.batch:
            self._counting.open_batch(connection, page.batch, page.id)

    def get(self, id: str, reach: Reach) -> StoredPage:
        for page in self.matching((pages.c.id == id) & reach.over(pages)):
            return page
        raise NotFound(f"There is no page {id}. It may have been deleted, or have expired.")

    def of_batch(self, batch: str, reach: Reach) -> list[StoredPage]:
        return self.matching((pages.c.batch == batch) & reach.over(pages))

    def matching(self, which: sa.ColumnElement[bool]) -> list[StoredPage]:
        with self._database.read() as connection:
            rows = connection.execute(_PAGES.where(which).order_by(pages.c.id))
            return [StoredPage.model_validate(row) for row in rows]

    def form_of(self, id: str | None) -> Form | None:
        with self._database.read() as connection:
            digest = connection.scalar(sa.select(pages.c.form).where(pages.c.id == id))
        return self.form(digest) if digest else None

    def picture(self, id: str) -> bytes:
        """The page as a grey JPEG, which may be smaller than its `size`."""
        with self._database.read() as connection:
            data: bytes | None = connection.scalar(
                sa.select(pictures.c.data).where(pictures.c.id == id)
            )
        if data is None:
            raise NotFound(f"No picture is stored for page {id}.")
        return data

    def _load_form(self, digest: str) -> Form:
        with self._database.read() as connection:
            text = connection.scalar(sa.select(forms.c.description).where(forms.c.digest == digest))
        if text is None:
            raise NotFound("The pages have just been deleted.")
        return Form.model_validate_json(text)


def file_digest(name: str | None, content: bytes) -> str:
    """A file is known by its content. Empty ones are all alike, and so are known by their names."""
    return digest_of(content or name)


def _stands(old: sa.Row[*tuple[Any, ...]], page: NewPage, outcome: Outcome) -> bool:
    """Whether the batch's own page is left as it is, when the same is sent again."""
    if old.form == page.form.digest:
        return bool(old.state != "failed" or outcome.state == "failed")
    if old.state in ("read", *UNREAD):
        raise Conflict(
            f"The batch {page.batch!r} has {page.reference or 'this file'} already, read with "
            "another template, other regions or other constraints. "
            "Name a new batch, or delete the earlier one.",
            code="already_read",
        )
    return False
