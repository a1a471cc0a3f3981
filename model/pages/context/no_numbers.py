"""Cells with no number that their column explains: names, ticks and print, and dashes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from model.pages.context.columns import holds_number
from model.schema import COLUMN_OF_TEXT, UNCONSTRAINED, Field, Reading
from model.verdict import NEAR_CALL

_FEWEST = 4  # cells of a kind, to make it the column's habit
_FEW = 0.2  # of a column's written cells


def judge_by_kind(
    column: Sequence[Field], summed: Collection[str], threshold: float
) -> dict[str, Reading]:
    """The new readings of some of a column's cells, by their names."""
    written = [cell for cell in column if cell.reading.verdict != "blank" and not cell.doubt]
    changed = {cell.name: cell.reading.doubted("unusual") for cell in _marks_as_digits(written)}
    for cell in _clear_dashes(written, threshold):
        changed[cell.name] = replace(cell.reading, text="-", verdict="accepted", reason=None)
    # The first doubt stays, so that a person sees what the column holds.
    for cell in [cell for cell in _texts(written) if cell.needs_review][1:]:
        if cell.constraints == UNCONSTRAINED and cell.name not in summed:
            changed[cell.name] = replace(cell.reading, reason=COLUMN_OF_TEXT)
    return changed


def _texts(written: Sequence[Field]) -> Iterator[Field]:
    """The words and marks of a column that has hardly anything else."""
    is_print = sum(_is_print(c) and not c.needs_review for c in written) >= _FEWEST
    texts = [c for c in written if _has_no_digits(c) or (is_print and _is_print(c))]
    numbers = sum(holds_number(c) and (c.reading.confidence or 0) >= NEAR_CALL for c in written)
    if len(texts) >= max(_FEWEST, len(written) / 2) and numbers <= _FEW * len(written):
        yield from texts


def _marks_as_digits(written: Sequence[Field]) -> Iterator[Field]:
    """The few sure digits of a column of marks: a tick passes for a 7, and a query for a 2."""
    cells = [cell for cell in written[1:] if cell.reading.reason != "dash"]  # below any heading
    sure = [cell for cell in cells if cell.reading.verdict == "accepted"]
    marks = sum(cell.reading.reason == "no_digits" for cell in cells)
    if len(sure) <= min(marks, _FEW * len(cells)):
        yield from (cell for cell in sure if len(cell.text) == 1)


def _clear_dashes(written: Sequence[Field], threshold: float) -> Iterator[Field]:
    """Among numbers, a dash in row after row is the writer's way to say that there is none."""
    dashes = [cell for cell in written if cell.reading.reason == "dash"]
    if min(len(dashes), sum(map(holds_number, written))) >= _FEWEST:
        yield from (cell for cell in dashes if (cell.reading.confidence or 0) > threshold)


def _has_no_digits(cell: Field) -> bool:
    reading = cell.reading
    is_seen = reading.reason in ("words", "no_digits", "struck_out") and not reading.lines
    return is_seen and not any(map(str.isdigit, reading.text))


def _is_print(cell: Field) -> bool:
    """Whether Tesseract read words. An id with a prefix of letters is a number."""
    letters = sum(map(str.isalpha, cell.text))
    return cell.reading.printed and letters > max(sum(map(str.isdigit, cell.text)), 2)
