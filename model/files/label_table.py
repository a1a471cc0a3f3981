"""labels.csv, the table of a labelled set."""

import re
from typing import NamedTuple

from pydantic import ValidationError

from model.arrays import Box
from model.errors import BadInput
from model.files.user_tables import Row, read_rows
from model.reading.constraints import Region

_HEADER_WITHIN = 20  # rows: a title or a note may come first


class Label(NamedTuple):
    line: int
    file: str
    label: str
    writer: str
    box: Box | None


def read_label_table(data: bytes) -> list[Label]:
    rows = read_rows(data, "labels.csv")
    start, columns = _find_header(rows)
    labels = []
    for line, cells in rows[start:]:
        if _column_names(cells) == columns:
            continue
        if any(cells[len(columns) :]):
            raise _bad(line, "there are more cells than columns; quote any that holds a separator")
        record = dict(zip(columns, cells, strict=False))
        for column in ("file", "label"):
            if not record.get(column):
                raise _bad(line, f"the {column} is missing; fill it in or delete the row")
        box = _box(line, record["box"]) if record.get("box") else None
        labels.append(Label(line, record["file"], record["label"], record.get("writer", ""), box))
    return labels


def _box(line: int, cell: str) -> Box:
    try:
        return Region.model_validate({"box": re.split(r"[\s,;]+", cell.strip("[]() "))}).box
    except ValidationError:
        raise _bad(line, f"the box {cell!r} is not the four numbers x y width height") from None


def _find_header(rows: list[Row]) -> tuple[int, list[str]]:
    for index, (line, cells) in enumerate(rows[:_HEADER_WITHIN]):
        columns = _column_names(cells)
        if {"file", "label"} <= set(columns):
            if columns.count("file") + columns.count("label") > 2:
                raise _bad(line, "file or label is named twice; keep one of each")
            return index, columns
    raise BadInput(
        "labels.csv needs a header row with the columns file and label (and optionally writer).",
        code="bad_labels",
    )


def _column_names(cells: list[str]) -> list[str]:
    return [cell.lower() for cell in cells]


def _bad(line: int, problem: str) -> BadInput:
    return BadInput(f"labels.csv, line {line}: {problem}.", code="bad_labels")
