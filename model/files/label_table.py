"""labels.csv, the table of a labelled set."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import ValidationError

from model.arrays import Box
from model.errors import BadInput
from model.files.user_tables import Row, read_rows
from model.schema import Region

_HEADER_WITHIN = 20  # the header may follow so many rows of titles and notes


class LabelRow(NamedTuple):
    line: int
    file: str
    label: str
    writer: str
    box: Box | None
    cells: dict[str, str]  # the whole row, by heading in lower case


def read_label_table(data: bytes, required: Sequence[str] = ("file", "label")) -> list[LabelRow]:
    """The rows under the header. Each has to fill in the `required` columns."""
    rows = read_rows(data, "labels.csv")
    start, columns = _find_header(rows)
    labels = []
    for line, cells in rows[start:]:
        if [cell.lower() for cell in cells] == columns:
            continue
        if any(cells[len(columns) :]):
            raise bad_row(
                line, "there are more cells than columns; quote any that holds a separator"
            )
        record = dict(zip(columns, cells, strict=False))
        for column in required:
            if not record.get(column):
                raise bad_row(line, f"the {column} is missing; fill it in or delete the row")
        box = _box(line, record["box"]) if record.get("box") else None
        label, writer = record.get("label", ""), record.get("writer", "")
        labels.append(LabelRow(line, record["file"], label, writer, box, record))
    return labels


def _box(line: int, cell: str) -> Box:
    try:
        return Region.model_validate({"box": re.split(r"[\s,;]+", cell.strip("[]() "))}).box
    except ValidationError:
        raise bad_row(line, f"the box {cell!r} is not the four numbers x y width height") from None


def _find_header(rows: list[Row]) -> tuple[int, list[str]]:
    for index, (line, cells) in enumerate(rows[:_HEADER_WITHIN]):
        columns = [cell.lower() for cell in cells]
        if {"file", "label"} <= set(columns):
            if columns.count("file") + columns.count("label") > 2:
                raise bad_row(line, "file or label is named twice; keep one of each")
            return index, columns
    raise BadInput(
        "labels.csv needs a header row with the columns file and label (and optionally writer).",
        code="bad_labels",
    )


def bad_row(line: int, problem: str) -> BadInput:
    return BadInput(f"labels.csv, line {line}: {problem}.", code="bad_labels")
