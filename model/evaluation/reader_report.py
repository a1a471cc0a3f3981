"""Read labelled sets with a reader, and report its figures and every field's reading."""

import os
from functools import lru_cache, partial
from pathlib import Path

from pydantic import BaseModel

from model.errors import BadInput
from model.evaluation.scoring import Cells, Comparison, Figures, Scored, score, score_block
from model.evaluation.sets import read_set
from model.files.documents import decode_page
from model.limits import FIELD_SIDE, PAGE_SIDE
from model.pages.layouts import Layout, Tables, WholePicture
from model.pages.reader import PageReader
from model.progress import Work, Working
from model.schema import BLANK, Field, Method, Page, Strokes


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


def measure(reader: PageReader, path: Path, compare: Comparison | None = None) -> Work[SetReport]:
    """Read and score one set. One that cannot be read gives a report with an `error`."""
    started = sum(os.times()[:4])  # with the time of child processes, such as Tesseract
    try:
        samples = read_set(path, compare)
    except BadInput as error:
        return SetReport(error=str(error))
    fields: list[Scored] = []
    warnings: list[str] = []
    # A page of tables stands in a set once for each of its labelled blocks.
    read_tables = lru_cache(maxsize=1)(partial(_read, reader, Tables()))
    for done, sample in enumerate(samples):
        yield Working(path.name, done, len(samples))
        try:
            if isinstance(sample.layout, Tables):
                page = read_tables(sample.source)
                fields += score_block(sample.labels, [_cells(grid) for grid in page.grids()])
                warnings += [f"{sample.file}: {page.error}"] if page.error else []
            else:
                page = _read(reader, sample.layout, sample.source)
                readings = {field.name: field.reading for field in page.fields}
                fields += [score(label, readings[label.region]) for label in sample.labels]
        except BadInput as error:  # the file cannot be opened, or it matches no template
            fields += [score(e, None, verdict="failed", reason=error.code) for e in sample.labels]
            warnings.append(f"{sample.file}: {error}")
    kinds = sorted({each.kind for each in fields} - {""})
    return SetReport(
        warnings=warnings,
        seconds=round(sum(os.times()[:4]) - started, 1),
        figures=Figures.of(fields),
        kinds={kind: Figures.of([each for each in fields if each.kind == kind]) for kind in kinds},
        fields=fields,
    )


def _read(reader: PageReader, layout: Layout, source: bytes | Strokes) -> Page:
    side = FIELD_SIDE if isinstance(layout, WholePicture) else PAGE_SIDE
    picture = decode_page(source, longest=side) if isinstance(source, bytes) else source
    if (page := reader.read(picture, [layout])).failure:
        raise page.failure
    return page


def _cells(grid: list[list[Field | None]]) -> Cells:
    """A table's readings by row and column. A place under a merged cell is blank."""
    return {
        (row, column): field.reading if field else BLANK
        for row, fields in enumerate(grid, start=1)
        for column, field in enumerate(fields, start=1)
    }
