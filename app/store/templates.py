"""Templates, as the files that they export to. Each key has names of its own."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from pydantic import Field, computed_field

from app.errors import Conflict, NotFound
from app.names import parse_reference
from app.store.database import Condition, Repository
from app.store.ids import new_id
from app.store.record import Record, Scope
from app.store.rosters import trim_rosters
from app.store.tables import forms, templates
from model.digests import digest_of
from model.errors import BadInput
from model.pages.files import printable_name
from model.pages.sums import Sum
from model.pages.templates.printing import Printing
from model.pages.templates.template import Template
from model.schema import Region


class RosterSummary(Record):
    columns: tuple[str, ...]
    id_column: str


class Summary(Record):
    size: tuple[int, int]
    """The width and height of the picture that the boxes are on."""
    regions: dict[str, Region]
    sums: tuple[Sum, ...]
    rosters: dict[str, RosterSummary]
    """By region. A roster's ids, without any prefix, are its region's `choices`."""
    pages_per_sheet: int = 1
    printing: Printing | None = None
    """Of a form that inkdigit laid out, whose `regions` are those of all its pages."""


class TemplateVersion(Summary):
    id: str
    """It may stand for NAME:VERSION."""
    name: str
    version: int
    digest: str
    """The SHA-256 of the file that was stored."""
    created_at: datetime
    owner: str | None = Field(exclude=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def fields(self) -> list[str]:
        """The regions' names in order, which JavaScript loses where a name is a number."""
        return list(self.regions)


_VERSIONS = sa.select(*(column for column in templates.c if column.name != "data"))


class Templates(Repository):
    def add(self, name: str, owner: str | None, template: Template, file: bytes) -> TemplateVersion:
        if not all(printable_name(region) == region for region in template.regions):
            raise BadInput("A region's name may hold no control character.", code="bad_template")
        summary = Summary.model_validate(template).model_dump(mode="json", exclude_none=True)
        last = sa.select(sa.func.max(templates.c.version)).where(_named(name, owner))
        with self._database.write() as connection:
            self._database.require_room(connection)
            self._database.lock(connection, f"template {name}")
            row = {
                "id": new_id(),
                "owner": owner,
                "name": name,
                "version": (connection.scalar(last) or 0) + 1,
                "digest": digest_of(file),
                "created_at": datetime.now(UTC),
            }
            connection.execute(templates.insert().values(**row, summary=summary, data=file))
        return TemplateVersion.model_validate(row | summary)

    def all(self, scope: Scope) -> list[TemplateVersion]:
        return self._versions(_VERSIONS.where(scope.over(templates)))

    def find(self, reference: str, scope: Scope) -> TemplateVersion:
        """The newest version, unless it names one. An admin's own name comes before others'."""
        name, number = parse_reference(reference, "template")
        this = (templates.c.name == name) | (templates.c.id == name)
        if number is not None:
            this &= templates.c.version == number
        owners = sa.select(templates.c.owner).where(this, scope.over(templates)).distinct()
        found = {row.owner for row in self._database.rows(owners)}
        if len(found) > 1 and scope.owner not in found:
            raise Conflict(f"Several keys have a template {name!r}. Give its id instead.")
        owner = scope.owner if scope.owner in found or not found else found.pop()
        for version in self._versions(_VERSIONS.where(this, Scope(owner).over(templates)).limit(1)):
            return version
        raise NotFound(
            f"There is no template {reference!r}. GET /api/v1/templates lists yours.",
            code="unknown_template",
        )

    def load(self, id: str) -> Template:
        query = sa.select(templates.c.data, templates.c.name).where(templates.c.id == id)
        for row in self._database.rows(query):
            return Template.from_bytes(row.data, row.name)
        raise NotFound("The template has been deleted.", code="unknown_template")

    def existing(self, ids: Collection[str]) -> set[str]:
        query = sa.select(templates.c.id).where(templates.c.id.in_(ids))
        return {row.id for row in self._database.rows(query)}

    def delete(self, reference: str, scope: Scope) -> None:
        """A bare name stands for all its versions."""
        found = self.find(reference, scope)
        self._database.make_room()
        whole = reference == found.name
        which = _named(found.name, found.owner) if whole else templates.c.id == found.id
        with self._database.write() as connection:
            deleting = templates.delete().where(which).returning(templates.c.digest)
            digests = set(connection.scalars(deleting))
        for digest in digests:
            trim_rosters(self._database, forms.c.description.contains(digest))
        self._database.scrub()

    def _versions(self, query: sa.Select[Any]) -> list[TemplateVersion]:
        rows = self._database.rows(query.order_by(templates.c.name, templates.c.version.desc()))
        return [TemplateVersion.model_validate(row._asdict() | row.summary) for row in rows]


def _named(name: str, owner: str | None) -> Condition:
    return (templates.c.name == name) & Scope(owner).over(templates)
