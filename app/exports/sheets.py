"""A batch as sheets: every input once and in order, corrections applied and doubts marked."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from app.errors import NotFound
from app.exports.cells import DELETED, Cell, cell_of, sums_of
from app.exports.collation import Faults, collate
from app.store import Store
from app.store.entries import Entry
from app.store.forms import Form, cell_name
from app.store.pages import UNREAD, Grid, StoredPage
from app.store.record import Reach, Record
from model.reading.sums import SumCheck

WHOLE_IMAGE = "text"  # the column of entries that are not fields of a form
AT_ONCE = 500  # entries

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


class RollCall(Record):
    twice: list[str]
    never: list[str]


class BatchSheets:
    """Only the list of pages is held in memory. Entries are fetched a sheet at a time."""

    def __init__(self, store: Store, name: str, reach: Reach, only: str | None = None) -> None:
        """`only` is a page's id, and leaves out every sheet but that page's."""
        self._store, self.name, self._only = store, name, only
        self.pages = store.pages.of_batch(name, reach)
        self._loose = store.predictions.loose_regions(name) if reach.everyones and not only else {}
        if not self.pages and not self._loose:
            raise NotFound("The log has no such batch. GET /api/v1/batches lists them.")
        self._first_use = {page.form: page.id for page in reversed(self.pages)}
        self._forms = {digest: store.pages.form(digest) for digest in self._first_use}
        self._names = _file_names(self.pages)
        self.fields = self._field_names()
        self.details: dict[str, dict[str, str]] = defaultdict(dict)  # field: heading: its column
        self.roll_calls: dict[str, RollCall] = {}
        for form in self._forms.values():
            self._join_rosters(form)

    @property
    def columns(self) -> list[str]:
        """The fields, each followed by its roster's columns."""
        return [n for field in self.fields for n in (field, *self.details.get(field, {}).values())]

    def __iter__(self) -> Iterator[Sheet]:
        return heapq.merge(self._stored(), self._loose_sheets(), key=lambda sheet: sheet.id)

    def _field_names(self) -> list[str]:
        groups = {id: [region or WHOLE_IMAGE] for id, region in self._loose.items()}
        for digest, form in self._forms.items():
            groups[self._first_use[digest]] = list(form.fields)
        return list(dict.fromkeys(name for id in sorted(groups) for name in groups[id]))

    def _join_rosters(self, form: Form) -> None:
        for field, roster in form.rosters.items():
            texts = self._store.predictions.final_texts(self.name, field)
            twice, never = roster.roll_call(texts.get(page.id, "") for page in self.pages)
            self.roll_calls[field] = RollCall(twice=twice, never=never)
            taken = {"reference", "needs_review", *self.fields}
            taken.update(name for names in self.details.values() for name in names.values())
            for heading in roster.details(""):
                column = f"{field} {heading}" if heading in taken else heading
                self.details[field].setdefault(heading, column)

    def _stored(self) -> Iterator[Sheet]:
        piles: dict[str, list[StoredPage]] = defaultdict(list)
        for page in self.pages:
            piles[page.form].append(page)
        sheets = []
        for digest, pile in piles.items():
            form = self._forms[digest]
            cuts = collate([page.part for page in pile], len(form.parts), form.pages, _joints(pile))
            sheets += [(pile[cut], form, faults) for cut, faults in cuts]
        for pages, form, faults in sorted(sheets, key=lambda sheet: sheet[0][0].id):
            if self._only in (None, *(page.id for page in pages)):
                yield self._sheet(pages, form, faults)

    def _sheet(self, pages: list[StoredPage], form: Form, faults: Faults) -> Sheet:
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
        problems, details = list(self._problems(pages, form, faults)), dict[str, str]()
        if fields and all(c.verdict == "blank" and not c.reviewed for c in fields.values()):
            problems.append("every field is blank")
        for field in (field for field in form.rosters if field in fields):
            id, columns = fields[field].text, self.details[field]
            details |= {columns[h]: text for h, text in form.rosters[field].details(id).items()}
            if id in self.roll_calls[field].twice:
                problems.append(f"{field} {id} is on another sheet too")
            elif not id and not fields[field].doubt:
                problems.append(f"{field} is empty")
        return Sheet(
            id=pages[0].id,
            reference=self._place(pages[0]),
            pages=pages,
            fields=fields,
            details=details,
            tables=[_table(n, grid, cells) for n, grid in enumerate(pages[0].grids, start=1)],
            sums=sums,
            problems=problems,
        )

    def _problems(self, pages: list[StoredPage], form: Form, faults: Faults) -> Iterator[str]:
        if form.pages == 1:
            yield from filter(None, [_trouble(pages[0])])
            return
        if not any(page.state in UNREAD for page in pages):
            yield from (f"the page {form.parts[p].template!r} is missing" for p in faults.missing)
            if len(pages) != form.pages:
                yield f"it has {len(pages)} of {form.pages} pages"
            if faults.swapped:
                yield "its pages are out of order"
            if faults.across_files:
                yield "its pages come from different files"
            if faults.hemmed_in:
                yield "it lies between two sheets that lack pages, and may be made of theirs"
        for page in pages:
            is_expected = page.state in ("blank", "unmatched") and not faults.surplus
            if (trouble := _trouble(page)) and not is_expected:
                yield f"{self._place(page)}: {trouble}"

    def _place(self, page: StoredPage) -> str | None:
        name = self._names[page.reference, page.digest]
        return f"{name or ''}, page {page.number}".removeprefix(", ") if page.number else name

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


def _joints(pile: Sequence[StoredPage]) -> set[int]:
    return {
        place
        for place, (before, after) in enumerate(pairwise(pile), start=1)
        if before.digest != after.digest and (before.number or after.number)
    }


def _file_names(pages: Sequence[StoredPage]) -> dict[tuple[str | None, str], str | None]:
    """Different files of one name are told apart: scan.jpg, then scan.jpg (2)."""
    names, uses = {}, Counter[str | None]()
    for name, digest in dict.fromkeys((page.reference, page.digest) for page in pages):
        uses[name] += 1
        names[name, digest] = f"{name} ({uses[name]})" if name and uses[name] > 1 else name
    return names


def _trouble(page: StoredPage) -> str | None:
    if page.state in UNREAD:
        return "not read yet"
    return page.error or {"blank": "the page is blank", "failed": "not read"}.get(page.state)


def _table(number: int, grid: Grid, cells: dict[str, Cell]) -> Table:
    covered = set(grid.covered)
    return [
        [
            None if (row, column) in covered else cells.get(cell_name(number, row, column), DELETED)
            for column in range(1, grid.columns + 1)
        ]
        for row in range(1, grid.rows + 1)
    ]
