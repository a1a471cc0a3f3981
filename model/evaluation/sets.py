"""A reader's labelled sets, of fields, forms or tables: a zip, a folder, or strokes as JSON Lines.

Fields: labels.csv has `file` and `label`, and optionally `kind`, `compare`, `box` and `options`.
Forms: labels.csv has `file`, `region` and `label`, beside template.ink, or template.json with
a picture of the same name. Tables: each page has a CSV of the same name, with a block of its cells.
"""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from model.data import labelled
from model.data.labelled import SetFiles
from model.detection.strokes import parse_strokes
from model.errors import BadInput, naming
from model.evaluation.scoring import UNSCORED, Comparison, Label
from model.files.archives import is_litter, natural_order
from model.files.documents import decode_page
from model.files.label_table import LabelRow, bad_row, read_label_table
from model.limits import PAGE_SIDE
from model.pages.layouts import Layout, Regions, Tables, WholePicture
from model.pages.sums import Sum
from model.pages.templates.template import Template
from model.schema import Constraints, Region, Strokes

M = TypeVar("M", bound=BaseModel)

_SET_ENDINGS = (".zip", ".jsonl", ".jsonl.gz")


@dataclass(frozen=True)
class Sample:
    """One file of a set, with the way to read it and its labels."""

    file: str
    source: bytes | Strokes  # an image file, or a drawing
    layout: Layout
    labels: list[Label]


class _Options(Constraints):
    regions: dict[str, Region] = Field({}, max_length=1)


class _Row(BaseModel):
    region: str = ""
    kind: str = ""
    compare: Comparison | None = None


class _Form(BaseModel, extra="forbid"):
    regions: dict[str, Region]
    sums: list[Sum] = []


class _Drawing(BaseModel):
    strokes: Any


def find_sets(path: Path) -> list[Path]:
    """The path itself, unless it is a folder with no CSV file of its own but with sets in it."""
    if not path.is_dir():
        return [path]
    entries = sorted(each for each in path.iterdir() if not is_litter(each.name))
    if any(each.suffix.lower() == ".csv" for each in entries):
        return [path]
    inner = (each for each in entries if each.is_dir() or each.name.lower().endswith(_SET_ENDINGS))
    return [found for each in inner for found in find_sets(each)] or [path]


def read_set(path: Path, compare: Comparison | None = None) -> list[Sample]:
    """The set's samples. `compare` is for labels of fields and forms that name no comparison."""
    with labelled.archive_errors():
        files = labelled.open_set(path)
        if isinstance(files, bytes):
            samples = list(_drawings(files, compare or "text"))
        elif files.table is None:
            samples = list(_tables(files))
        elif template := _template(files, files.table.parent):
            samples = list(_forms(files, _rows(files, "region"), template, compare or "cell"))
        else:
            samples = list(_fields(files, _rows(files), compare or "text"))
    if not samples:
        raise BadInput("The set has no labels. It needs labels.csv, or a CSV file for each page.")
    return samples


def _drawings(data: bytes, compare: Comparison) -> Iterator[Sample]:
    for each in labelled.read_labelled(data):
        if each.label != UNSCORED:
            label = Label(each.name, each.label, compare=compare)
            yield Sample(each.name, each.strokes or [], WholePicture(), [label])


def _rows(files: SetFiles, *required: str) -> list[LabelRow]:
    assert files.table
    rows = read_label_table(files.read(files.table), ("file", *required))
    texts = labelled.without_zero_fractions([row.label for row in rows])
    rows = [row._replace(label=text) for row, text in zip(rows, texts, strict=True)]
    return [row for row in rows if row.label != UNSCORED]


def _label(place: str, row: LabelRow, compare: Comparison) -> Label:
    given = {name: cell for name, cell in row.cells.items() if cell}
    cells = _parse(_Row, given, f"labels.csv, line {row.line}")
    return Label(place, row.label, cells.kind, cells.compare or compare, cells.region)


def _fields(files: SetFiles, rows: Sequence[LabelRow], compare: Comparison) -> Iterator[Sample]:
    uses = Counter(row.file for row in rows)
    for row in rows:
        if row.cells.get("region"):
            raise bad_row(row.line, "a region needs template.json or template.ink")
        where = f"labels.csv, line {row.line}, options"
        options = _parse(_Options, (row.cells.get("options") or "{}").encode(), where)
        known = options.model_dump(exclude={"regions"}, exclude_none=True)
        if options.regions and (known or row.box):
            raise BadInput(f"{where}: give the box and the constraints inside the region.")
        [region] = options.regions.values() or [Region(box=row.box, **known) if row.box else None]
        layout = Regions({"box": region}) if region else WholePicture(Constraints(**known))
        data, is_drawing = files.named_by(row), row.file.lower().endswith(".json")
        if is_drawing and region:
            raise bad_row(row.line, "a box is for an image, not for strokes")
        source = _strokes(data, row.file) if is_drawing else data
        place = row.file if uses[row.file] == 1 else f"{row.file}, line {row.line}"
        label = replace(_label(place, row, compare), region="box" if region else "")
        yield Sample(row.file, source, layout, [label])


def _strokes(data: bytes, name: str) -> Strokes:
    drawing = _parse(_Drawing, data, name)
    with naming(name):
        return parse_strokes(drawing.strokes)


def _template(files: SetFiles, folder: PurePosixPath) -> Template | None:
    if exported := files.find(folder / "template.ink"):
        return Template.from_bytes(files.read(exported))
    if not (described := files.find(folder / "template.json")):
        return None
    form = _parse(_Form, files.read(described), described.name)
    sheet = decode_page(files.read(_picture_beside(files, described)), longest=PAGE_SIDE)
    return Template.of(sheet, form.regions, form.sums)


def _forms(
    files: SetFiles, rows: Sequence[LabelRow], template: Template, compare: Comparison
) -> Iterator[Sample]:
    pages = defaultdict(list)
    for row in rows:
        if (region := row.cells["region"]) not in template.regions:
            raise bad_row(row.line, f"the template has no region {region!r}")
        pages[row.file].append(row)
    for file, page in pages.items():
        labels = [_label(f"{file} {row.cells['region']}", row, compare) for row in page]
        yield Sample(file, files.named_by(page[0]), template, labels)


def _tables(files: SetFiles) -> Iterator[Sample]:
    for path in sorted(files.paths, key=lambda path: natural_order(str(path))):
        if path.suffix.lower() == ".csv" and not any(map(is_litter, path.parts)):
            page = _picture_beside(files, path)
            labels = [
                Label(f"{page} row {row} column {column}", text.strip(), position=(row, column))
                for row, cells in enumerate(_grid(files.read(path), path.name), start=1)
                for column, text in enumerate(cells, start=1)
                if text.strip() != UNSCORED
            ]
            yield Sample(str(page), files.read(page), Tables(), labels)


def _grid(data: bytes, name: str) -> list[list[str]]:
    """A block's cells. Unlike in a list of numbers, an empty row counts, and 7,5 is two cells."""
    try:
        text = data.decode("utf-8-sig")
        separator = next((each for each in ";\t" if each in text), ",")
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
    except (UnicodeDecodeError, csv.Error) as error:
        raise BadInput(f"{name} is not valid CSV in UTF-8. Save it as that.") from error


def _picture_beside(files: SetFiles, path: PurePosixPath) -> PurePosixPath:
    others = (each for each in files.paths if each != path)
    found = [each for each in others if (each.parent, each.stem) == (path.parent, path.stem)]
    if len(found) != 1:
        raise BadInput(f"{path} needs one picture of the same name, such as {path.stem}.jpg.")
    return found[0]


def _parse(shape: type[M], given: bytes | dict[str, str], where: str) -> M:
    try:
        if isinstance(given, bytes):
            return shape.model_validate_json(given.removeprefix(b"\xef\xbb\xbf"))
        return shape.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        place = ", ".join([where, *map(str, first["loc"])])
        raise BadInput(f"{place}: {first['msg']}.") from error
