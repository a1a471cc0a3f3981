"""Read labelled sets with a reader, and report its figures and every field's reading."""

import os
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel

from model.detection.detector import shipped_detector
from model.errors import BadInput
from model.evaluation.scoring import (
    Answer,
    Comparison,
    Figures,
    Position,
    Scored,
    score,
    score_block,
)
from model.evaluation.sets import LabelledField, LabelledForm, LabelledTable, Sample, read_set
from model.files.documents import decode_page
from model.limits import FIELD_SIDE, PAGE_SIDE
from model.nets.weights import Weights
from model.pages.layouts import Layout, Regions, Tables, WholePicture
from model.pages.reader import PageReader
from model.pages.templates.template import Template
from model.progress import Work, Working
from model.reading.recogniser import Recogniser
from model.schema import BLANK, Method, Page, Reading, Region, Strokes


class SetReport(BaseModel):
    error: str | None = None  # why the set could not be read
    warnings: list[str] = []  # why a file or its print could not be read
    seconds: float = 0  # of processor time, which other work on the computer hardly changes
    figures: Figures = Figures.of([])
    kinds: dict[str, Figures] = {}
    fields: list[Scored] = []


class ReaderReport(BaseModel):
    model: str
    method: Method
    sets: dict[str, SetReport]


class SampleReader:
    """Every call that the evaluation makes into the reading code."""

    def __init__(self, weights: Weights, method: Method) -> None:
        self._reader = PageReader(shipped_detector(), Recogniser(weights), method)
        # A page stands in a set once for each of its labelled blocks.
        self.tables = lru_cache(maxsize=1)(self._tables)

    def field(self, sample: LabelledField) -> Answer:
        source, known = sample.source, sample.constraints
        if isinstance(known, Region):
            [field] = self._read(source, Regions({"box": known})).fields
        else:
            [field] = self._read(source, WholePicture(known), FIELD_SIDE).fields
        return _answer(field.reading)

    def form(self, image: bytes, template: Template) -> dict[str, Answer]:
        return {field.name: _answer(field.reading) for field in self._read(image, template).fields}

    def _tables(self, image: bytes) -> tuple[list[dict[Position, Answer]], str | None]:
        """Each table's cells by row and column from 1, and what could not be read."""
        page = self._read(image, Tables())
        tables = [
            {
                (row, column): _answer(field.reading if field else BLANK)
                for row, fields in enumerate(grid, start=1)
                for column, field in enumerate(fields, start=1)
            }
            for grid in page.grids()
        ]
        return tables, page.error

    def _read(self, source: bytes | Strokes, layout: Layout, side: int = PAGE_SIDE) -> Page:
        picture = decode_page(source, longest=side) if isinstance(source, bytes) else source
        if (page := self._reader.read(picture, [layout])).failure:
            raise page.failure
        return page


def _answer(read: Reading) -> Answer:
    return Answer(
        read.text, read.verdict, read.reason, read.confidence, read.printed, read.original
    )


def measure(reader: SampleReader, path: Path, compare: Comparison | None = None) -> Work[SetReport]:
    """A set that cannot be read gives a report with an `error`."""
    started = _processor_seconds()
    try:
        samples = read_set(path, compare)
    except BadInput as error:
        return SetReport(error=str(error))
    fields: list[Scored] = []
    warnings: list[str] = []
    for done, sample in enumerate(samples):
        yield Working(path.name, done, len(samples))
        try:
            scored, warning = _scored(reader, sample)
        except BadInput as error:
            scored, warning = _failed(sample, error), str(error)
        fields += scored
        if warning:
            warnings.append(f"{sample.file}: {warning}")
    kinds = sorted({each.kind for each in fields} - {""})
    return SetReport(
        warnings=warnings,
        seconds=round(_processor_seconds() - started, 1),
        figures=Figures.of(fields),
        kinds={kind: Figures.of([each for each in fields if each.kind == kind]) for kind in kinds},
        fields=fields,
    )


def _scored(reader: SampleReader, sample: Sample) -> tuple[list[Scored], str | None]:
    """The sample's fields, and a warning if part of it could not be read."""
    match sample:
        case LabelledField():
            return [score(sample.label, reader.field(sample))], None
        case LabelledForm():
            answers = reader.form(sample.image, sample.template)
            return [score(label, answers[region]) for region, label in sample.labels], None
        case LabelledTable():
            tables, missing = reader.tables(sample.image)
            return score_block(sample.labels, tables), missing


def _failed(sample: Sample, error: BadInput) -> list[Scored]:
    """A file that cannot be opened, or a page that matches no template, is wrong in each field."""
    match sample:
        case LabelledField():
            labels = [sample.label]
        case LabelledForm():
            labels = [label for _, label in sample.labels]
        case LabelledTable():
            labels = list(sample.labels.values())
    return [score(label, Answer(verdict="failed", reason=error.code)) for label in labels]


def _processor_seconds() -> float:
    """With those of finished child processes, such as Tesseract."""
    return sum(os.times()[:4])
