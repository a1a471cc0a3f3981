"""Cells with no number that their column explains: names, ticks and print, and dashes."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from model.pages.context.columns import holds_number
from model.pages.context.ink import CLEAR
from model.schema import COLUMN_OF_TEXT, UNCONSTRAINED, Field, Reading
from model.verdict import NEAR_CALL

_FEWEST = 4  # cells of a kind, to make it the column's habit
# The share of numbers up to which a column's marks need no review, and its digits need one.
_FEW, _SOME = 1 / 5, 1 / 3


def judge_by_kind(
    column: Sequence[Field], summed: Collection[str], failing: Collection[str], threshold: float
) -> dict[str, Reading]:
    """The new readings of some of a column's cells, by their names.

    The fields that are `summed` are in a sum, and those `failing` are the totals of failing ones.
    """
    written = [cell for cell in column if cell.reading.verdict != "blank" and not cell.doubt]
    dashes = [cell for cell in written if cell.reading.reason == "dash"]
    others = [cell for cell in written if cell.reading.reason != "dash"]
    body = others[1:]  # below any heading
    marks = sum(cell.reading.reason == "no_digits" for cell in body)
    numbers = sum(_is_number(cell, threshold) for cell in body)
    changed = {}
    if marks and numbers <= min(marks, _SOME * len(body)):
        for cell in (cell for cell in body if _may_be_a_mark(cell) and not cell.needs_review):
            changed[cell.name] = cell.reading.doubted("unusual")
    # A dash in row after row is the writer's way to say that there is no number.
    if len(dashes) >= _FEWEST and marks < _SOME * len(written):
        for cell in (cell for cell in dashes if (cell.reading.confidence or 0) > threshold):
            if cell.name not in failing:
                dash = replace(cell.reading, text="-", verdict="accepted", reason=None)
                changed[cell.name] = dash
    texts = _texts(others)
    if len(texts) >= max(_FEWEST, len(written) / 2) and numbers <= _FEW * len(body):
        # The first doubt stays, so that a person sees what the column holds.
        for cell in [cell for cell in texts if cell.needs_review][1:]:
            if cell.constraints == UNCONSTRAINED and cell.name not in summed:
                changed[cell.name] = replace(cell.reading, reason=COLUMN_OF_TEXT)
    return changed


def _is_number(cell: Field, threshold: float) -> bool:
    """By its ink alone, which has to be surer of a text that a mark can pass for."""
    least = min(threshold, CLEAR) if _may_be_a_mark(cell) else NEAR_CALL
    return holds_number(cell) and all(line.confidence >= least for line in cell.reading.lines)


def _may_be_a_mark(cell: Field) -> bool:
    """A tick passes for a 7, a question mark for a 2, and a tally for 111."""
    return len(cell.text) == 1 or set(cell.text) == {"1"}


def _texts(cells: Sequence[Field]) -> list[Field]:
    is_print = sum(_is_print(cell) and not cell.needs_review for cell in cells) >= _FEWEST
    return [cell for cell in cells if _has_no_digits(cell) or (is_print and _is_print(cell))]


def _has_no_digits(cell: Field) -> bool:
    reading = cell.reading
    is_seen = reading.reason in ("words", "no_digits", "struck_out") and not reading.lines
    return is_seen and not any(map(str.isdigit, reading.text))


def _is_print(cell: Field) -> bool:
    """Whether Tesseract read words. An id with a prefix of letters is a number."""
    letters = sum(map(str.isalpha, cell.text))
    return cell.reading.printed and letters > max(sum(map(str.isdigit, cell.text)), 2)
