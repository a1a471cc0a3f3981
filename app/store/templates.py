"""Templates, as the files that they export to. Each key has names of its own."""

from collections.abc import Collection
from dataclasses import replace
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
from app.store.tables import forms, pages, templates
from model.digests import digest_of
from model.errors import BadInput
from model.pages.files import printable_name
from model.pages.form import Form
from model.pages.sums import Sum
from model.pages.templates.printing import Printing
from model.pages.templates.table import TemplateTable
from model.pages.templates.template import Template
from model.schema import Region


class RosterSummary(Record):
    columns: tuple[str, ...]
    id_column: str


class Summary(Record):
    size: tuple[int, int]
    """The width and height of the picture that the boxes are on."""
    regions: dict[str, Region]
    tables: dict[str, TemplateTable] = {}
    sums: tuple[Sum, ...]
    rosters: dict[str, RosterSummary]
    """By region or TABLE.COLUMN. A roster's ids, without any prefix, are its `choices`."""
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


class UsedTemplate(Record):
    id: str
    name: str
    version: int
    deleted: bool
    """It is kept, without its rosters, only to read the batches that it has read."""
    newest: str | None
    """The id of the newest template of its name, if that is another."""
    parts: int
    """How many of the form's parts it gives: a designed template has one for each page."""


_VERSIONS = sa.select(*(column for column in templates.c if column.name != "data"))
_LISTED = ~templates.c.deleted
_IN_USE = sa.exists().where(
    forms.c.description.contains(templates.c.digest),
    sa.exists().where(pages.c.form == forms.c.digest, pages.c.batch.is_not(None)),
)
DROP_DELETED_TEMPLATES = templates.delete().where(templates.c.deleted, ~_IN_USE)


class Templates(Repository):
    def add(self, name: str, owner: str | None, template: Template, file: bytes) -> TemplateVersion:
        if not all(printable_name(region) == region for region in template.regions):
            raise BadInput("A region's name may hold no control character.", code="bad_template")
        summary = _summary(template)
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
        return self._versions(_VERSIONS.where(_LISTED, scope.over(templates)))

    def find(self, reference: str, scope: Scope, *, even_deleted: bool = False) -> TemplateVersion:
        """The newest version, unless it names one. An admin's own name comes before others'.

        With `even_deleted`, an id also finds one that is kept only for the batches that it read.
        """
        name, number = parse_reference(reference, "template")
        this = (templates.c.name == name) | (templates.c.id == name)
        this &= (_LISTED | (templates.c.id == name)) if even_deleted else _LISTED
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
        query = sa.select(*templates.c["data", "name", "digest"]).where(templates.c.id == id)
        for row in self._database.rows(query):
            return replace(Template.from_bytes(row.data, row.name), digest=row.digest)
        raise NotFound("The template has been deleted.", code="unknown_template")

    def used_by(self, form: Form, owner: str | None) -> list[UsedTemplate]:
        """The templates that the form was made of, in order; or none, if some is not stored."""
        other = templates.alias()
        newest = sa.select(other.c.id).order_by(other.c.version.desc()).limit(1)
        newest = newest.where(~other.c.deleted, other.c.name == templates.c.name)
        newest = newest.where(other.c.owner.is_not_distinct_from(templates.c.owner))
        query = sa.select(
            *templates.c["id", "name", "version", "deleted"],
            sa.func.nullif(newest.scalar_subquery(), templates.c.id).label("newest"),
        )
        used: dict[str, UsedTemplate] = {}
        for part in form.parts:
            # One file may be stored under several names, by several keys, or more than once.
            likeliest = templates.c.name == part.template, Scope(owner).over(templates), _LISTED
            same = query.where(templates.c.digest == part.digest)
            same = same.order_by(*(each.desc() for each in (*likeliest, templates.c.id)))
            if not (rows := self._database.rows(same.limit(1))):
                return []
            parts = used[rows[0].id].parts + 1 if rows[0].id in used else 1
            used[rows[0].id] = UsedTemplate(**rows[0]._asdict(), parts=parts)
        return list(used.values())

    def existing(self, ids: Collection[str]) -> set[str]:
        query = sa.select(templates.c.id).where(templates.c.id.in_(ids), _LISTED)
        return {row.id for row in self._database.rows(query)}

    def delete(self, reference: str, scope: Scope) -> None:
        """A bare name stands for all its versions. Their batches can still be added to."""
        found = self.find(reference, scope)
        self._database.make_room()
        whole = reference == found.name
        which = _named(found.name, found.owner) if whole else templates.c.id == found.id
        in_use = self._database.rows(sa.select(templates.c.id).where(which, _IN_USE))
        kept = {id: _without_rosters(self.load(id)) for [id] in in_use}
        with self._database.write() as connection:
            for id, template in kept.items():
                remains = {"data": template.to_bytes(), "summary": _summary(template)}
                hiding = templates.update().where(templates.c.id == id)
                connection.execute(hiding.values(deleted=True, **remains))
            deleting = templates.delete().where(which, templates.c.id.not_in(kept))
            digests = set(connection.scalars(deleting.returning(templates.c.digest)))
        digests |= {template.digest for template in kept.values()}
        for digest in digests:
            trim_rosters(self._database, forms.c.description.contains(digest))
        self._database.scrub()

    def _versions(self, query: sa.Select[Any]) -> list[TemplateVersion]:
        rows = self._database.rows(query.order_by(templates.c.name, templates.c.version.desc()))
        return [TemplateVersion.model_validate(row._asdict() | row.summary) for row in rows]


def _named(name: str, owner: str | None) -> Condition:
    return (templates.c.name == name) & Scope(owner).over(templates) & _LISTED


def _without_rosters(template: Template) -> Template:
    regions = {
        name: region.model_copy(update={"choices": None}) if name in template.rosters else region
        for name, region in template.regions.items()
    }
    tables = dict(template.tables)
    for name, table in template.tables.items():
        for key, column in table.column_keys(name).items():
            if key in template.rosters:
                tables[name] = tables[name].with_choices(column, None)
    return replace(template, regions=regions, tables=tables, rosters={})


def _summary(template: Template) -> dict[str, Any]:
    return Summary.model_validate(template).model_dump(mode="json", exclude_none=True)
