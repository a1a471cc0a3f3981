"""Putting a page's new reading in place of its old one, without changing anything labelled."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import orjson
import sqlalchemy as sa

from app.store.counting import Counting
from app.store.entries import Entry, NewEntry
from app.store.predictions import add_entries, add_inks, delete_entries, lock_entries, log
from app.store.redaction import LATER_AREAS, areas_of
from app.store.tables import inks, predictions
from model.pages.correspondence import corresponding
from model.schema import Field, Page, is_doubt

# A labelled entry whose field is gone stays in the log, so that a later reading can find it again.
REMOVED = " (removed)"
_UNCHANGING = ("id", "created_at", "batch", "owner", "reference", "sheet")

Row = dict[str, Any]


class Merged(NamedTuple):
    doubts_before: int
    doubts_after: int
    labels_without_field: int


def merge_entries(
    connection: sa.Connection,
    counting: Counting,
    page: Page,
    entries: Sequence[NewEntry],
    logged: Sequence[Entry],
    erased: Collection[str],
) -> Merged:
    """`entries` are of the page's new fields, and `logged` of its old ones.

    A field keeps its entry's id, so that a label which is on its way still arrives. The fields
    named in `erased` were deleted from the log, and stay so.
    """
    old = lock_entries(connection, log.sheet == page.id)  # it has labels that `logged` may lack
    logged = sorted(logged, key=lambda entry: str(entry.region).endswith(REMOVED))
    names = [str(entry.region).removesuffix(REMOVED) for entry in logged]
    earlier = [entry.as_field(Field(name)) for entry, name in zip(logged, names, strict=True)]
    pairs = corresponding(earlier, page.fields)

    added, revised, kept = [], [], set()
    for place, (field, entry) in enumerate(zip(page.fields, entries, strict=True)):
        if place not in pairs:
            added += [] if field.name in erased else [replace(entry, sheet=page.id)]
        elif (id := logged[pairs[place]].id) in old and old[id]["label"] is None:
            revised.append(replace(entry, id=id))
        elif id in old:
            kept.add(id)
            _move(connection, logged[pairs[place]], field.name, field.span)
            _note_place(connection, id, entry)

    unlabelled = [row for row in old.values() if row["label"] is None]
    orphans = old.keys() - kept - {row["id"] for row in unlabelled}
    for each, name in zip(logged, names, strict=True):
        if each.id in orphans:
            _move(connection, each, name + REMOVED, each.span)
    rows = add_entries(connection, added) + _revise(connection, revised)
    gone = {row["id"] for row in unlabelled} - {entry.id for entry in revised}
    delete_entries(connection, log.id.in_(gone))
    counting.count(connection, added=rows, removed=unlabelled)
    return Merged(_count_doubts(unlabelled), _count_doubts(rows), len(orphans))


def _revise(connection: sa.Connection, entries: Sequence[NewEntry]) -> list[Row]:
    """Give the entries that have these ids these readings, and return their rows."""
    if rows := [entry.row() for entry in entries]:
        changes = [
            {name: value for name, value in row.items() if name not in _UNCHANGING}
            | {"entry": row["id"], "position": None}
            for row in rows
        ]
        connection.execute(predictions.update().where(log.id == sa.bindparam("entry")), changes)
        connection.execute(inks.delete().where(inks.c.id.in_([entry.id for entry in entries])))
        add_inks(connection, entries)
    return rows


def _move(connection: sa.Connection, entry: Entry, name: str, span: tuple[int, int] | None) -> None:
    """Give a labelled entry its place among the page's new fields."""
    if (entry.region, entry.span) != (name, span):
        _amend(connection, entry.id, {"span": span}, region=name, position=None)


def _note_place(connection: sa.Connection, id: str, later: NewEntry) -> None:
    """A labelled entry keeps its box, but deleting it must erase the writing in a mended one."""
    if areas := areas_of(orjson.loads(later.details)):
        _amend(connection, id, {LATER_AREAS: areas})


def _amend(connection: sa.Connection, id: str, details: Row, **columns: Any) -> None:
    stored = connection.execute(sa.select(log.details).where(log.id == id)).scalar_one()
    columns["details"] = orjson.dumps(orjson.loads(stored) | details).decode()
    connection.execute(predictions.update().where(log.id == id).values(columns))


def _count_doubts(rows: Sequence[Row]) -> int:
    return sum(is_doubt(row["verdict"], row["reason"]) for row in rows)
