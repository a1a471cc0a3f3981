import pytest
from pydantic import ValidationError

from model.pages.templates.table import TemplateTable


def table(rows=4, columns=3, options=None):
    grid = [[(20 * x, 20 * y) for x in range(columns + 1)] for y in range(rows + 1)]
    return TemplateTable(**{"grid": grid} | (options or {}))


def test_names_count_on_through_a_range_and_the_narrower_wins():
    rows = {"1-4": {"name": "day 09", "max": 5}, "3": {"name": "rest"}}
    made = table(options={"rows": rows, "columns": {"2-3": {"name": 7}}})
    assert made.row_names == ["day 09", "day 10", "rest", "day 12"]
    assert made.column_names == ["column 1", "7", "8"]
    assert {cell.constraints.max for cell in made.fields("t", 1)} == {5}
    assert TemplateTable.model_validate_json(made.model_dump_json()) == made


def test_sums_run_both_ways_and_a_total_is_free_of_its_parts_range():
    rows = {"3": {"sum_of": "1-2"}, "4": {"mean_of": "1,2", "within": "1"}}
    columns = {"1-3": {"name": "c1"}, "1-2": {"max": 9, "format": "digits"}, "3": {"sum_of": "1-2"}}
    made = table(options={"rows": rows, "columns": columns})
    sums = [(each.parts, each.mean) for each in made.sums("t") if each.total == "t.3.c3"]
    assert sums == [(("t.1.c3", "t.2.c3"), False), (("t.3.c1", "t.3.c2"), False)]
    assert [each.total for each in made.sums("t") if each.mean] == ["t.4.c1"]
    rules = [cell.constraints for cell in made.fields("t", 1)[::3]]
    assert [(each.max, each.format) for each in rules[1:]] == [
        (9, "digits"),
        (None, "digits"),
        (None, None),
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"grid": []}, "at least two lines"),
        ({"grid": [[(0, 9), (9, 9)], [(0, 0), (9, 0)]]}, "from top to bottom"),
        ({"grid": [[(9 * x, 9 * y) for x in range(72)] for y in range(72)]}, "limit is 5,000"),
        ({"rows": {"5": {}}}, "the grid has 4 rows"),
        ({"rows": {"1-2": {"name": "day"}}}, "2 rows are named 'day'"),
        ({"rows": {"3": {"sum_of": "1-3"}}}, "among its own parts"),
        ({"rows": {"1": {"skip": True}, "3": {"sum_of": "1-2"}}}, "which is skipped"),
        ({"rows": {f"{n}-5000": {} for n in range(1, 9)}}, "ranges may cover"),
        ({"columns": {"1-3": {"skip": True}}}, "is skipped"),
    ],
)
def test_a_senseless_table_is_refused(options, cause):
    with pytest.raises(ValidationError, match=cause):
        table(options=options)
