"""A batch as sheets: every input once and in order, corrections applied and doubts marked."""

import heapq
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from pydantic import BaseModel

from app.exports.cells import SheetField, sheet_field
from app.exports.copies import Copies, made_out_to
from app.exports.grouping import group_pages, page_places
from app.exports.repeats import NO_EVIDENCE, Written, find_repeats
from app.exports.rosters import Rosters
from model.pages.batch import Batch
from model.pages.context.revising import BatchColumns, revise
from model.pages.context.settling import crossings
from model.pages.context.totals import sums_of
from model.pages.form import Form
from model.pages.sums import SumCheck, check_sums
from model.pages.templates.table import column_heading
from model.schema import DOUBTFUL, Cell, Field, Page

WHOLE_IMAGE = "text"  # the column of entries that are not fields of a form
PAGES_AT_ONCE = 50

Rows = list[list[SheetField | None]]


class Headings(BaseModel, frozen=True):
    """The names in a template's table. A cell's is NAME.ROW.COLUMN."""

    name: str
    rows: list[str]
    columns: list[str]


class TableRow(NamedTuple):
    table: str | int | None
    row: str | int | None
    cells: dict[str, SheetField]  # by their columns' headings
    details: dict[str, str]


class Sheet(BaseModel, frozen=True, use_attribute_docstrings=True):
    id: str
    reference: str | None
    """Its file, and its first page if the file has several."""
    pages: list[Page] = []
    fields: dict[str, SheetField] = {}
    details: dict[str, str] = {}
    """The roster's other columns, and what a printed copy's code says."""
    tables: list[Rows] = []
    """Null stands under a merged cell, and in a skipped column of a table with no template."""
    headings: list[Headings] = []
    """For each of `tables`, if they are a template's."""
    row_details: list[list[dict[str, str]]] = []
    """For each row of each table, the other columns of its ids' rosters; if any has a roster."""
    sums: tuple[SumCheck, ...] = ()
    """Its template's, and those that were found in its tables."""
    problems: list[str] = []
    """What is wrong with it as a whole, in words."""

    def named_fields(self) -> Iterator[tuple[str, SheetField]]:
        """Its fields, and then its tables' cells."""
        yield from self.fields.items()
        for table, rows in enumerate(self.tables):
            for row, fields in enumerate(rows):
                for column, field in enumerate(fields):
                    if field:
                        yield self._cell_name(table, row, column), field

    def table_rows(self) -> Iterator[TableRow]:
        """Tables and rows that have no names have their numbers."""
        for table, rows in enumerate(self.tables):
            named = self.headings[table] if self.headings else None
            columns = named.columns if named else [*map(column_heading, range(1, len(rows[0]) + 1))]
            for row, fields in enumerate(rows):
                yield TableRow(
                    named.name if named else table + 1,
                    _as_number(named.rows[row]) if named else row + 1,
                    {column: field for column, field in zip(columns, fields, strict=True) if field},
                    self.row_details[table][row] if self.row_details else {},
                )

    def _cell_name(self, table: int, row: int, column: int) -> str:
        if not self.headings:
            return Cell(table + 1, row + 1, column + 1).name
        named = self.headings[table]
        return f"{named.name}.{named.rows[row]}.{named.columns[column]}"


class BatchSheets:
    """The pages and their fields' texts are held in memory. The fields come a sheet at a time."""

    def __init__(self, batch: Batch, only: str | None = None) -> None:
        """`only` is a page's id, and leaves out every sheet but that page's."""
        self.source, self.name, self.pages, self._only = batch, batch.name, batch.pages, only
        self._first_use = {page.form: page.id for page in reversed(self.pages)}
        self._forms = {digest: batch.forms[digest] for digest in self._first_use}
        self._places = page_places(self.pages)
        self._copies = Counter((page.digest, page.number or 1) for page in self.pages)
        self._groups = group_pages(self.pages, self._forms, self._places)
        self._lacking = _lacking_fields(self._forms.values())
        self.fields = self._field_names()
        self._column_names = self._table_column_names()
        self.cell_columns = set(self._column_names.values())
        self._rosters = Rosters(list(self._forms.values()), [*self.fields, *self.cell_columns])
        self._across = BatchColumns(self.pages, self._forms)
        written, ids = self._texts()
        self.size = max(sum(map(len, written.values())), batch.entry_count)  # in fields
        self._repeats = find_repeats(written)
        self.roll_calls = {
            key: self._rosters.roll_call(key, ids[key], of_column=key not in self.fields)
            for key in ids
        }
        self._twice = {field: set(call.twice) for field, call in self.roll_calls.items()}
        self._printed = Copies(self._groups, self._field_columns())
        self.roll_calls |= self._printed.roll_calls

    @property
    def columns(self) -> list[str]:
        return [*self._printed.columns, *self._field_columns()]

    @property
    def table_columns(self) -> list[str]:
        """The columns of all the tables, each followed by its roster's. Those of a name are one."""
        added = self._rosters.columns
        names = (
            each
            for key, name in self._column_names.items()
            for each in (name, *added.get(key, {}).values())
        )
        return list(dict.fromkeys(names))

    @property
    def has_named_tables(self) -> bool:
        return any(part.tables for form in self._forms.values() for part in form.parts)

    def _table_column_names(self) -> dict[str, str]:
        """By the key that a column's roster would have."""
        widths = Counter[str]()
        for page in self.pages:
            widths[page.form] = max([widths[page.form], *(table.columns for table in page.tables)])
        forms = sorted(self._forms, key=self._first_use.__getitem__)
        return {
            key: name
            for digest in forms
            for key, name in self._forms[digest].column_names(widths[digest]).items()
        }

    def _field_columns(self) -> list[str]:
        """The fields, each followed by its roster's columns."""
        added = self._rosters.columns
        return [name for field in self.fields for name in (field, *added.get(field, {}).values())]

    def __iter__(self) -> Iterator[Sheet]:
        stored = (
            self._sheet(*each)
            for each in self._groups
            if self._only in (None, *(page.id for page in each.pages))
        )
        loose = () if self._only else map(_loose_sheet, self.source.loose_pages())
        return heapq.merge(stored, loose, key=lambda sheet: sheet.id)

    def _field_names(self) -> list[str]:
        loose = {} if self._only else self.source.loose_names
        groups = {id: [name or WHOLE_IMAGE] for id, name in loose.items()}
        for digest, form in self._forms.items():
            groups[self._first_use[digest]] = list(form.fields)
        return list(dict.fromkeys(name for id in sorted(groups) for name in groups[id]))

    def _texts(self) -> tuple[dict[str, dict[str, Written]], dict[str, list[str]]]:
        """What is written on each sheet, and the ids in each field or column that has a roster."""
        written: dict[str, dict[str, Written]] = {}
        ids: dict[str, list[str]] = {field: [] for field in self._rosters.columns}
        sheet_of: dict[str, tuple[dict[str, Written], Form]] = {}
        for pages, form, _ in self._groups:
            written[pages[0].id] = {}
            sheet_of |= {page.id: (written[pages[0].id], form) for page in pages}
        shared = cache(Written)  # most texts come many times
        for start in range(0, len(self.pages), PAGES_AT_ONCE):
            some = self.pages[start : start + PAGES_AT_ONCE]
            for each in self.source.texts(some):
                self._across.add(each)
                page, name, text, label, verdict, printed = each
                (fields, form), field = sheet_of[page], shared(text, label, verdict in DOUBTFUL)
                fields[sys.intern(name)] = NO_EVIDENCE if printed or name in form.totals else field
                if ids and (key := form.roster_key(name)) in ids:
                    ids[key].append(field.final)
        for pages, form, _ in self._groups:
            for name, id in made_out_to(pages[0], form).items():
                if name in ids and name not in written[pages[0].id]:
                    ids[name].append(id)
        return written, ids

    def _sheet(self, pages: list[Page], form: Form, problems: list[str]) -> Sheet:
        read = self.source.with_fields(pages)
        all_sums = sums_of(read, form.sums)
        by_name = revise(read, all_sums, self._across.of_form(pages[0].form))
        shown = {
            field.name: sheet_field(by_name[field.name], page.id, form)
            for page in read
            for field in page.fields
        }
        sums = check_sums(all_sums, by_name.values())
        explained = {c for c, name in crossings(sums, by_name).items() if shown[name].doubt}
        for each in sums:
            if each.holds is False and not (each in explained or _is_insisted_on(each, by_name)):
                total = shown[each.total]
                shown[each.total] = total.model_copy(update={"doubt": total.doubt or "sum_fails"})
        fields = {name: shown[name] for name, field in by_name.items() if not field.cell}
        ids = {name: cell.text for name, cell in fields.items() if name in self._rosters.columns}
        lost = {name: id for name, id in made_out_to(pages[0], form).items() if name not in fields}
        ids |= {name: id for name, id in lost.items() if name in self._rosters.columns}
        grids = [grid for page in read for grid in page.grids()]
        if form.parts and shown and all(map(_is_blank, shown.values())):
            problems = [*problems, "every field is blank"]
        return Sheet(
            id=pages[0].id,
            reference=self._places[pages[0].id],
            pages=pages,
            fields=fields,
            details=self._printed.details(pages[0])
            | lost
            | self._rosters.details(ids, form.rosters),
            tables=[[[f and shown[f.name] for f in row] for row in grid] for grid in grids],
            headings=[
                Headings(name=name, rows=table.row_names, columns=table.column_names)
                for page in read
                if page.part is not None
                for name, table in form.parts[page.part].tables.items()
            ],
            row_details=[[self._row_details(row, form) for row in grid] for grid in grids]
            if form.rosters.keys() & self._column_names
            else [],
            sums=sums,
            problems=[*problems, *self._field_problems(fields, form), *self._doubling(pages)],
        )

    def _row_details(self, row: Iterable[Field | None], form: Form) -> dict[str, str]:
        texts = {form.roster_key(cell.name): cell.text for cell in row if cell}
        ids = {key: text for key, text in texts.items() if key in self._rosters.columns}
        return self._rosters.details(ids, form.rosters)

    def _field_problems(self, fields: Mapping[str, SheetField], form: Form) -> Iterator[str]:
        if fields and (lacking := self._lacking[tuple(form.fields)]):
            yield f"it was read without {', '.join(lacking)}, which other sheets have"
        for name in (name for name in self.roll_calls if name in fields):
            cell = fields[name]
            if self._rosters.whole_ids(name, cell.text) & self._twice[name]:
                yield f"{name} {cell.text} is on another sheet too"
            elif not cell.text and not cell.doubt:
                yield f"{name} is empty"
            elif (
                name in form.trimmed_rosters
                and cell.text
                and not self._rosters.has(name, cell.text)
            ):
                yield f"{name} {cell.text} cannot be looked up: its roster was deleted"

    def _doubling(self, pages: list[Page]) -> Iterator[str]:
        if any(self._copies[page.digest, page.number or 1] > 1 for page in pages):
            yield "its file is in the batch more than once"
        elif other := self._repeats.get(pages[0].id):
            yield f"it has the same writing as {self._places[other] or 'another sheet'}"


def _loose_sheet(page: Page) -> Sheet:
    fields = {
        f.name or WHOLE_IMAGE: sheet_field(f, None if f.id == page.id else page.id, Form())
        for f in page.fields
    }
    return Sheet(id=page.id, reference=page.reference, fields=fields)


def _as_number(name: str) -> str | int:
    return int(name) if re.fullmatch(r"[1-9][0-9]{0,8}", name) else name


def _is_blank(field: SheetField) -> bool:
    return field.verdict == "blank" and not field.reviewed


def _is_insisted_on(check: SumCheck, fields: Mapping[str, Field]) -> bool:
    """Only the latest label counts: a slip may have been made since."""
    labels = [fields[name].label for name in (*check.parts, check.total)]
    dated = [(label.at, label.waives_sums) for label in labels if label and label.at]
    return bool(dated) and max(dated)[1]


def _lacking_fields(forms: Iterable[Form]) -> dict[tuple[str, ...], list[str]]:
    """By a form's fields: those that only other versions have. Versions share some field."""
    versions = {tuple(form.fields): set(form.fields) for form in forms}
    lacking = {}
    for names, own in versions.items():
        related = (name for other in versions if not own.isdisjoint(other) for name in other)
        lacking[names] = [name for name in dict.fromkeys(related) if name not in own]
    return lacking
