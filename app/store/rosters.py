"""A roster is stored with its pages, so that sheets keep their names when its template is deleted.

From then on it keeps only the rows that those sheets use.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import sqlalchemy as sa

from app.store.database import Condition, Database
from app.store.tables import forms, pages, predictions, templates
from model.pages.form import Form

log = predictions.c


def trim_rosters(database: Database, which: Condition | None = None) -> None:
    """Delete the unused rows of deleted templates' rosters, from these forms or from all."""
    with_rosters = sa.select(forms.c.digest).where(forms.c.description.contains('"rosters":'))
    for [digest] in database.rows(with_rosters if which is None else with_rosters.where(which)):
        with database.read() as connection:  # most need nothing, and so take no write lock
            if not _trimmed(connection, digest):
                continue
        with database.write() as connection:
            database.lock(connection, "forms")
            if form := _trimmed(connection, digest):
                # Under a new digest, so that no cache serves the old one.
                row = {"digest": form.digest, "description": form.description}
                connection.execute(database.upsert(forms).on_conflict_do_nothing(), row)
                theirs = pages.update().where(pages.c.form == digest)
                connection.execute(theirs.values(form=form.digest))
                connection.execute(forms.delete().where(forms.c.digest == digest))


def _trimmed(connection: sa.Connection, digest: str) -> Form | None:
    """The stored form without its unused rows, or None if it is to stay as it is."""
    text = connection.scalar(sa.select(forms.c.description).where(forms.c.digest == digest))
    if text is None:
        return None
    form = stored = Form.model_validate_json(text)
    for part in stored.parts:
        same = (templates.c.name == part.template) & (templates.c.digest == part.digest)
        if not connection.scalar(sa.select(sa.exists().where(same, ~templates.c.deleted))):
            fields = defaultdict[str, list[str]](list)  # by their roster's key
            for name in (*part.fields, *(cell.name for cell in part.cells)):
                fields[stored.roster_key(name)].append(name)
            for key in sorted(fields.keys() & stored.rosters.keys()):
                form = _with_only(form, key, _texts_in(connection, digest, fields[key]))
    return None if form.digest == stored.digest else form


def _texts_in(connection: sa.Connection, form: str, fields: Collection[str]) -> set[str]:
    """Also on other pages of the form's batches, which may take their names from its roster."""
    batches = sa.select(pages.c.batch).where(pages.c.form == form).correlate(None)
    sheets = sa.select(pages.c.id).where((pages.c.form == form) | pages.c.batch.in_(batches))
    texts = sa.select(sa.func.coalesce(log.label, log.text))
    return set(connection.scalars(texts.where(log.sheet.in_(sheets), log.region.in_(fields))))


def _with_only(form: Form, field: str, texts: Collection[str]) -> Form:
    whole = form.rosters[field]
    _, absent = whole.roll_call(texts)
    used, column = set(whole.ids).difference(absent), whole.columns.index(whole.id_column)
    roster = replace(whole, rows=tuple(row for row in whole.rows if row[column] in used))
    if roster == whole:
        return form
    description = form.model_dump()
    description["rosters"][field] = roster
    description["trimmed_rosters"] = sorted({*form.trimmed_rosters, field})

    def used_among(choices: Sequence[str] | None) -> list[str] | None:
        return [id for id in choices or () if id in texts] or None

    for part, described in zip(form.parts, description["parts"], strict=True):
        if rules := described["fields"].get(field):
            rules["choices"] = used_among(rules["choices"])
        for name, table in part.tables.items():
            if number := table.column_keys(name).get(field):
                choices = used_among(table.read_columns[number].choices)
                described["tables"][name] = table.with_choices(number, choices)
    return Form.model_validate(description)
