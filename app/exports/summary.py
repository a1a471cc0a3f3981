"""What a batch came to, and what is left to do."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Self

from pydantic import BaseModel

from app.exports.rosters import RollCall
from app.exports.sheets import BatchSheets, Sheet
from model.pages.batch import RepeatedFile
from model.pages.context.totals import describe
from model.pages.spot_check import SpotCheck
from model.schema import UNREAD, PageState


class SheetProblem(BaseModel):
    sheet: str | None
    problem: str


class BatchSummary(BaseModel, use_attribute_docstrings=True):
    batch: str
    pages: dict[PageState, int]
    roll_calls: dict[str, RollCall]
    """For each field or column with a roster, its ids that are on several sheets and on none."""
    sheets: int = 0
    fields: int = 0
    reviewed: int = 0
    doubts: int = 0
    """Fields that a person has still to look at."""
    sums_holding: int = 0
    sums_failing: int = 0
    sums_unchecked: int = 0
    """Those with a field that holds no single number or was not read, or with nothing written."""
    totals_found: dict[str, int] = {}
    """Each sum or mean that was found in a table, in words, and on how many pages."""
    problems: list[SheetProblem] = []
    repeated_files: list[RepeatedFile] = []
    spot_check: SpotCheck | None = None

    @classmethod
    def before(cls, batch: BatchSheets) -> Self:
        """With nothing counted of the sheets: `add` each as it is written."""
        states = Counter(page.state for page in batch.pages)
        return cls(
            batch=batch.name,
            pages=states,
            roll_calls=batch.roll_calls,
            repeated_files=list(batch.source.repeated_files),
            spot_check=batch.source.spot_check,
        )

    def add(self, sheet: Sheet) -> None:
        cells = [field for _, field in sheet.named_fields()]
        failing = [each for each in sheet.sums if each.holds is False]
        self.sheets += 1
        self.fields += len(cells)
        self.reviewed += sum(cell.reviewed for cell in cells)
        self.doubts += sum(cell.doubt is not None for cell in cells)
        self.sums_holding += sum(each.holds is True for each in sheet.sums)
        self.sums_failing += len(failing)
        self.sums_unchecked += sum(each.holds is None for each in sheet.sums)
        for found in _totals_found(sheet):
            self.totals_found[found] = self.totals_found.get(found, 0) + 1
        for problem in (*sheet.problems, *(each.failure for each in failing)):
            self.problems.append(SheetProblem(sheet=sheet.reference, problem=problem))

    def facts(self) -> Iterator[tuple[str, int | list[str]]]:
        """For people to read. A count of nought is left out, unless it is news."""
        yield "Sheets", self.sheets
        counts = {
            "Pages": sum(self.pages.values()) - self.pages.get("expected", 0),
            "Pages not read yet": sum(self.pages.get(state, 0) for state in UNREAD),
            "Files that have not arrived": self.pages.get("expected", 0),
            "Pages that failed": self.pages.get("failed", 0),
            "Pages that match nothing": self.pages.get("unmatched", 0),
            "Blank pages": self.pages.get("blank", 0),
            "Sums that hold": self.sums_holding,
            "Sums that fail": self.sums_failing,
            "Sums that could not be checked": self.sums_unchecked,
            "Fields": self.fields,
            "Fields that a person reviewed": self.reviewed,
        }
        yield from ((fact, count) for fact, count in counts.items() if count)
        yield "Fields left to review", self.doubts
        if self.totals_found:
            yield "Totals found", list(self.totals_found)
        if self.spot_check:
            yield "Spot check", [self.spot_check.statement]
        # A file that was only sent twice is no news: running a command again does that.
        if copies := [each for each in self.repeated_files if each.reference != each.same_as]:
            yield "Files left out as copies", [f"{c.reference} (of {c.same_as})" for c in copies]
        for field, call in self.roll_calls.items():
            several = "in several rows" if call.of_column else "on several sheets"
            for where, ids in ((several, call.twice), ("on no sheet", call.never)):
                if ids:
                    yield f"{field} {where}", ids
            if call.roster_deleted:
                unknown = "not known, since a roster was deleted with its template"
                yield f"{field} absentees", [unknown]


def _totals_found(sheet: Sheet) -> Iterator[str]:
    headings = iter(sheet.headings)
    for page in sheet.pages:
        own = list(islice(headings, len(page.tables)))
        for total in page.totals:
            if own:
                named = own[total.table]
                yield describe(total, named.name, named.rows if total.is_row else named.columns)
            else:
                yield describe(total)
