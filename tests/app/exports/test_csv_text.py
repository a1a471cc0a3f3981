import csv
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.exports.csv_text import cell, csv_lines

NUMBER = re.compile(r"-[0-9]*[.,]?[0-9]*")


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "-", "-5\n-3", "＝1"]
)
def test_formulas_are_inert(text):
    assert cell(text).startswith("'")


@pytest.mark.parametrize("text", ["-5", "-0.5", "-,5", "007", "1\n-5", "a=b", "Zoë 七.png", "a; b"])
def test_numbers_and_names_are_left_alone(text):
    assert cell(text) == text


def test_a_formula_after_a_semicolon_is_inert_too():
    assert cell("a;=1+1") == "a;'=1+1"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.text("=+-@;,.\"'\t\r\n 15aé"), min_size=2, max_size=4))
def test_no_cell_opens_a_formula_and_only_apostrophes_are_added(row):
    [read] = csv.reader(io.StringIO(csv_lines([row]), newline=""))
    for written, original in zip(read, row, strict=True):
        assert not written.lstrip().startswith(tuple("=+-@")) or NUMBER.fullmatch(written)
        assert written.replace("'", "") == original.replace("'", "")
