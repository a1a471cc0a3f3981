"""Reading a whole page: by boxes, by a template, or as tables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, Self, TypeVar

from app.serving.engines import ReaderEngine
from app.serving.recording import Answer
from app.serving.replies import FormReading, Reading, Table, TablesReading
from app.serving.requests import ReaderOptions, Submission
from app.settings import Settings
from app.store.forms import Form, cell_name
from app.store.pages import Grid, Outcome
from model.files.documents import decode_page
from model.files.images import Picture
from model.pages.settling import read_sheet
from model.pages.tables.layout import Cell, read_tables
from model.pages.templates.template import Template
from model.reading import result
from model.reading.reader import PAGE_SIDE
from model.reading.regions import fields_in
from model.schema import Region

R = TypeVar("R", bound=FormReading | TablesReading, covariant=True)


@dataclass(frozen=True)
class PageReading(Generic[R]):
    reply: R
    answers: list[Answer[Reading]]  # whose replies are those inside `reply`
    outcome: Outcome

    def outcome_under(self, settings: Settings) -> Outcome:
        return replace(self.outcome, picture=None) if settings.store_ink == "none" else self.outcome


@dataclass(frozen=True)
class PageReader:
    engine: ReaderEngine
    picture: Picture
    sent: Submission
    options: ReaderOptions

    @classmethod
    def of_file(cls, engine: ReaderEngine, sent: Submission, options: ReaderOptions) -> Self:
        return cls(engine, decode_page(sent.content, options.page, PAGE_SIDE), sent, options)

    def regions(self, regions: Mapping[str, Region]) -> PageReading[FormReading]:
        """Only the boxes are kept, not the page around them."""
        fields = fields_in(self.picture, regions)
        readings = self.engine.reader.read_fields(
            fields, self.options.method, self.options.min_confidence
        )
        return self._form(regions, readings, Outcome("read", part=0, size=self.picture.size))

    def sheet(self, template: Template, form: Form, part: int = 0) -> PageReading[FormReading]:
        sheet = read_sheet(
            self.engine.reader,
            template,
            self.picture,
            method=self.options.method,
            min_confidence=self.options.min_confidence,
        )
        outcome = replace(self.kept, part=part, error=sheet.missing)
        page = self._form(form.parts[part].fields, sheet.readings.values(), outcome)
        page.reply.sums = list(sheet.sums)
        if sheet.missing:
            page.reply.missing = sheet.missing
        return page

    def tables(self, form: Form) -> PageReading[TablesReading]:
        found = read_tables(
            self.engine.reader,
            self.picture,
            form.cells,
            {number - 1: constraints for number, constraints in form.columns.items()},
            method=self.options.method,
            min_confidence=self.options.min_confidence,
        )
        replies, grids, answers = [], [], []
        for number, table in enumerate(found.tables, start=1):
            rows, covered = list[list[Reading]](), []
            for row, cells in enumerate(table.rows, start=1):
                rows.append([])
                for column, cell in enumerate(cells, start=1):
                    answer = self._cell(cell, cell_name(number, row, column))
                    rows[-1].append(answer.reply)
                    if cell.covered:
                        covered.append((row, column))
                    else:
                        answers.append(answer)
            replies.append(Table(corners=table.corners, rows=rows))
            grids.append(Grid(rows=len(rows), columns=len(rows[0]), covered=tuple(covered)))
        unused = form.columns_beyond(max(grid.columns for grid in grids)) if grids else None
        missing = "; ".join(filter(None, [found.missing, unused])) or None
        outcome = replace(self.kept, grids=grids, error=missing)
        if not grids:
            outcome = replace(outcome, state="unmatched", error="no ruled table was found")
        return PageReading(TablesReading(tables=replies, missing=missing), answers, outcome)

    @cached_property
    def kept(self) -> Outcome:
        return Outcome("read", size=self.picture.size, picture=self.picture.grey)

    def _form(
        self, names: Iterable[str], readings: Iterable[result.Reading], outcome: Outcome
    ) -> PageReading[FormReading]:
        answers = {
            name: self.engine.answer(reading, self.sent, self.options, name)
            for name, reading in zip(names, readings, strict=True)
        }
        reply = FormReading(regions={name: answer.reply for name, answer in answers.items()})
        return PageReading(reply, list(answers.values()), outcome)

    def _cell(self, cell: Cell, name: str) -> Answer[Reading]:
        answer = self.engine.answer(cell.reading, self.sent, self.options, name)
        if cell.covered:
            answer.reply.covered = True
        elif cell.span != (1, 1):
            answer.reply.span = cell.span
        return answer
