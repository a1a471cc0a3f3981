from dataclasses import replace

import pytest

from model.arrays import corners_of
from model.pages.correspondence import corresponding
from model.schema import BLANK, POORLY_ALIGNED, Cell, Field


def field(name, row, reading=BLANK):
    return Field(name, corners_of((10, 50 * row, 100, 50)), reading=reading)


def cell(number, row):
    return replace(field(Cell(1, number, 1).name, row), cell=Cell(1, number, 1))


MISPLACED = BLANK.doubted(POORLY_ALIGNED)


@pytest.mark.parametrize(
    ("old", "new", "pairs"),
    [
        ([field("a", 0)], [field("new", 1), field("renamed", 0.1)], {1: 0}),
        ([field("a", 0)], [field("a", 5)], {0: 0}),
        ([field("a", 0), field("b", 1)], [field("a", 1), field("b", 0)], {0: 1, 1: 0}),
        ([field("a", 1, MISPLACED)], [field("a", 0), field("b", 1)], {0: 0}),
        ([Field("a")], [field("b", 0), field("a", 1)], {1: 0}),
        ([cell(1, 1), cell(2, 2)], [cell(1, 0), cell(2, 1), cell(3, 2)], {1: 0, 2: 1}),
        ([cell(1, 0)], [cell(1, 1)], {}),
    ],
    ids=["renamed", "moved", "swapped", "misplaced", "typed", "a row more", "another cell"],
)
def test_a_field_is_known_by_its_place_and_then_by_its_name(old, new, pairs):
    assert corresponding(old, new) == pairs
