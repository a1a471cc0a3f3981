"""A batch as sheets: every input once and in order, corrections applied and doubts marked."""

import heapq
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import groupby

from app.errors import NotFound
from app.exports.cells import DELETED, Cell, cell_of, sums_of
from app.exports.grouping import group_pages, page_places
from app.exports.repeats import NO_EVIDENCE, Written, find_repeats
from app.exports.rosters import Rosters
from app.store import Store
from app.store.entries import DOUBTFUL, Entry
from app.store.forms import Form, cell_name
from app.store.pages import Grid, StoredPage
from app.store.record import Reach, Record
from model.pages.sums import SumCheck

WHOLE_IMAGE = "text"  # the column of entries that are not fields of a form
AT_ONCE = 500  # entries
PAGES_AT_ONCE = 50

Table = list[list[Cell | None]]


class Sheet(Record):
    id: str
    reference: str | None
    """Its file, and its first page if the file has several."""
    pages: list[StoredPage] = []
    fields: dict[str, Cell] = {}
    details: dict[str, str] = {}
    """The roster's other columns."""
    tables: list[Table] = []
    """Null stands under a merged cell."""
    sums: tuple[SumCheck, ...] = ()
    problems: list[str] = []
    """What is wrong with it as a whole, in words."""


class BatchSheets:
    """The pages and their fields' texts are held in memory. Entries come a sheet at a time."""

    def __init__(self, store: Store, name: str, reach: Reach, only: str | None = None) -> None:
        """`only` is a page's id, and leaves out every sheet but that page's."""
        self._store, self.name, self._only = store, name, only
        self.pages = store.pages.of_batch(name, reach)
        self._loose = store.predictions.loose_regions(name) if reach.everyones and not only else {}
        if not self.pages and not self._loose:
            raise NotFound("The log has no such batch. GET /api/v1/batches lists them.")
        self._first_use = {page.form: page.id for page in reversed(self.pages)}
        self._forms = {digest: store.pages.form(digest) for digest in self._first_use}
        self._places = page_places(self.pages)
        self._copies = Counter((page.digest, page.number or 1) for page in self.pages)
        self._groups = group_pages(self.pages, self._forms, self._places)
        self._lacking = _lacking_fields(self._forms.values())
        self.fields = self._field_names()
        self._rosters = Rosters(list(self._forms.values()), self.fields)
        written, ids = self._texts()
        self._repeats = find_repeats(written)
        self.roll_calls = {field: self._rosters.roll_call(field, ids[field]) for field in ids}
        self._twice = {field: set(call.twice) for field, call in self.roll_calls.items()}

    @property
    def columns(self) -> list[str]:
        """The fields, each followed by its roster's columns."""
        added = self._rosters.columns
        return [name for field in self.fields for name in (field, *added.get(field, {}).values())]

    def __iter__(self) -> Iterator[Sheet]:
        stored = (
            self._sheet(*each)
            for each in self._groups
            if self._only in (None, *(page.id for page in each.pages))
        )
        return heapq.merge(stored, self._loose_sheets(), key=lambda sheet: sheet.id)

    def _field_names(self) -> list[str]:
        groups = {id: [region or WHOLE_IMAGE] for id, region in self._loose.items()}
        for digest, form in self._forms.items():
            groups[self._first_use[digest]] = list(form.fields)
        return list(dict.fromkeys(name for id in sorted(groups) for name in groups[id]))

    def _texts(self) -> tuple[dict[str, dict[str, Written]], dict[str, list[str]]]:
        """What is written on each sheet, and the ids in each field that has a roster."""
        written: dict[str, dict[str, Written]] = {}
        ids: dict[str, list[str]] = {field: [] for field in self._rosters.columns}
        sheet_of: dict[str, tuple[dict[str, Written], set[str]]] = {}  # its fields and its totals
        for pages, form, _ in self._groups:
            written[pages[0].id], totals = {}, {each.total for each in form.sums}
            sheet_of |= {page.id: (written[pages[0].id], totals) for page in pages}
        shared = cache(Written)  # most texts come many times
        for start in range(0, len(self.pages), PAGES_AT_ONCE):
            some = [page.id for page in self.pages[start : start + PAGES_AT_ONCE]]
            for page, name, text, label, verdict, printed in self._store.predictions.texts(some):
                (fields, totals), field = sheet_of[page], shared(text, label, verdict in DOUBTFUL)
                fields[sys.intern(name)] = NO_EVIDENCE if printed or name in totals else field
                if name in ids:
                    ids[name].append(field.final)
        return written, ids

    def _sheet(self, pages: list[StoredPage], form: Form, problems: list[str]) -> Sheet:
        logged = self._store.predictions.of_pages([page.id for page in pages])
        entries = {entry.region or "": entry for entry in logged}
        cells = {name: cell_of(entry, form) for name, entry in entries.items()}
        sums = sums_of(entries, form)
        for each in sums:
            if each.holds is False and not _is_insisted_on(each, entries):
                total = cells[each.total]
                cells[each.total] = total.model_copy(update={"doubt": total.doubt or "sum_fails"})

        parts = (form.parts[page.part] for page in pages if page.part is not None)
        fields = {name: cells.get(name, DELETED) for part in parts for name in part.fields}
        ids = {name: cell.text for name, cell in fields.items() if name in self._rosters.columns}
        return Sheet(
            id=pages[0].id,
            reference=self._places[pages[0].id],
            pages=pages,
            fields=fields,
            details=self._rosters.details(ids, form.rosters),
            tables=[_table(n, grid, cells) for n, grid in enumerate(pages[0].grids, start=1)],
            sums=sums,
            problems=[*problems, *self._field_problems(fields, form), *self._doubling(pages)],
        )

    def _field_problems(self, fields: Mapping[str, Cell], form: Form) -> Iterator[str]:
        if fields and all(c.verdict == "blank" and not c.reviewed for c in fields.values()):
            yield "every field is blank"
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

    def _doubling(self, pages: list[StoredPage]) -> Iterator[str]:
        if any(self._copies[page.digest, page.number or 1] > 1 for page in pages):
            yield "its file is in the batch more than once"
        elif other := self._repeats.get(pages[0].id):
            yield f"it has the same writing as {self._places[other] or 'another sheet'}"

    def _loose_sheets(self) -> Iterator[Sheet]:
        for id, group in groupby(self._loose_entries(), lambda entry: entry.sheet or entry.id):
            entries = list(group)
            fields = {entry.region or WHOLE_IMAGE: cell_of(entry, None) for entry in entries}
            yield Sheet(id=id, reference=entries[0].reference, fields=fields)

    def _loose_entries(self) -> Iterator[Entry]:
        after = ""
        while self._loose and (some := self._store.predictions.loose(self.name, AT_ONCE, after)):
            yield from some
            after = some[-1].id


def _is_insisted_on(check: SumCheck, entries: Mapping[str, Entry]) -> bool:
    """Only the last word counts: a slip may have been made since."""
    named = (entries[name] for name in (*check.parts, check.total))
    labels = [(entry.labelled_at, entry.insisted) for entry in named if entry.labelled_at]
    return bool(labels) and max(labels)[1]


def _lacking_fields(forms: Iterable[Form]) -> dict[tuple[str, ...], list[str]]:
    """By a form's fields: those that only other versions have. Versions share some field."""
    versions = {tuple(form.fields): set(form.fields) for form in forms}
    lacking = {}
    for names, own in versions.items():
        related = (name for other in versions if not own.isdisjoint(other) for name in other)
        lacking[names] = [name for name in dict.fromkeys(related) if name not in own]
    return lacking


def _table(number: int, grid: Grid, cells: dict[str, Cell]) -> Table:
    covered = set(grid.covered)
    return [
        [
            None if (row, column) in covered else cells.get(cell_name(number, row, column), DELETED)
            for column in range(1, grid.columns + 1)
        ]
        for row in range(1, grid.rows + 1)
    ]
