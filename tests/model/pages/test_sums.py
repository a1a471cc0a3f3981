import math
from itertools import product

import pytest

from model.pages.settling import flag_failing_sums, settle
from model.pages.sums import Sum, check_sums, rescore_by_sums
from model.reading.rescoring import Candidate
from model.schema import BLANK, UNCONSTRAINED, Alternative, Field, Label, Line, Reading
from model.verdict import BROKEN_RULE

A_B = Sum(parts=["a", "b"], total="total")
REGIONS = dict.fromkeys(["a", "b", "c", "total", "grand"], UNCONSTRAINED)
FORM = [A_B]
CHAINED = [A_B, Sum(parts=["total", "c"], total="grand")]


def seen(chances):
    (text, best), *others = ({chances: 0.999} if isinstance(chances, str) else chances).items()
    line = Line(text, (0, 0, 1, 1), best, tuple(Alternative(*other) for other in others), ())
    reading = Reading(text, "accepted", None, best, (line,))
    return reading if best > 0.9 else reading.doubted("low_confidence")


def sheet(**fields):
    return {
        name: Field(name, reading=each if isinstance(each, Reading) else seen(each))
        for name, each in fields.items()
    }


def reasons(readings):
    return {each.name: each.reading.reason for each in flag_failing_sums(FORM, readings)}


@pytest.mark.parametrize(
    ("texts", "holds"),
    [
        (("2", "47", "49"), True),
        (("0,1", "0.2", "0.3"), True),
        (("", "-07-", "7."), True),
        (("-", "-3", "-3"), True),
        (("6½", "2¼", "8.75"), True),
        (("<5", "2", "7"), None),
        (("2", "47", "48"), False),
        (("2", "47", ""), False),
        ((None, "47", "47"), None),
        (("1/2", "47", "47"), None),
        (("", "", ""), None),
    ],
)
def test_whether_a_sum_holds(texts, holds):
    named = zip(A_B.names, texts, strict=True)
    [check] = check_sums([A_B], [Field(n, label=None if t is None else Label(t)) for n, t in named])
    assert check.holds is holds


@pytest.mark.parametrize(
    ("texts", "holds"),
    [
        (("32.9", "19.8", "26.4"), True),
        (("32.9", "19.8", "26.3"), True),
        (("32.9", "19.8", "26"), True),
        (("32.9", "19.9", "26.3"), False),
        (("32.9", "19.7", "26.4"), False),
        (("-3", "-4.4", "-3"), True),
        (("", "8", "8"), True),
        (("-", "8", "4"), False),
        (("2", "8", "-"), None),
    ],
)
def test_a_mean_is_rounded_or_cut_off_and_leaves_out_what_is_empty(texts, holds):
    mean = Sum(parts=["a", "b"], total="total", mean=True)
    fields = [Field(name, label=Label(text)) for name, text in zip(mean.names, texts, strict=True)]
    assert check_sums([mean], fields)[0].holds is holds


def test_a_sum_that_is_no_mean_is_stored_as_it_always_was():
    assert A_B.model_dump() == {"parts": ("a", "b"), "total": "total"}


def test_the_chances_are_those_of_trying_every_combination():
    chances = {
        "a": {"1": 0.6, "7": 0.4},
        "b": {"3": 0.5, "9": 0.5},
        "total": {"10": 0.7, "16": 0.3},
    }
    weights = {
        (a, b, total): math.prod((p, q, r)) * (1 if int(a) + int(b) == int(total) else BROKEN_RULE)
        for (a, p), (b, q), (total, r) in product(*(each.items() for each in chances.values()))
    }
    expected = sum(w for texts, w in weights.items() if texts[0] == "7") / sum(weights.values())
    listed = {name: [Candidate(*each) for each in chances[name].items()] for name in chances}
    assert dict(rescore_by_sums([A_B], listed, REGIONS)["a"])["7"] == pytest.approx(expected)


def test_a_sum_settles_a_near_call():
    best = settle(FORM, sheet(a={"1": 0.6, "7": 0.39}, b="3", total="10"))["a"]
    assert best.text == "7"
    assert best.probability > 0.9


def test_a_sum_that_holds_either_way_settles_nothing():
    either = {"1": 0.55, "7": 0.44}
    assert settle(FORM, sheet(a=either, b=BLANK, total=either))["a"].probability < 0.7


def test_two_near_calls_that_each_explain_it_are_left_alone():
    either = {"1": 0.51, "7": 0.49}
    assert settle(FORM, sheet(a=either, b=either, total="8")) == {}


def test_one_sum_settles_a_field_for_the_next():
    fields = sheet(a={"1": 0.6, "7": 0.39}, b="3", total={"4": 0.5, "10": 0.49}, c="5", grand="15")
    best = settle(CHAINED, fields)
    assert (best["a"].text, best["total"].text) == ("7", "10")


def test_clear_ink_stands_against_a_sum_and_all_of_the_sum_is_flagged():
    fields = sheet(a={"1": 0.92, "7": 0.08}, b="3", total="10")
    assert settle(FORM, fields) == {}
    assert reasons(fields) == dict.fromkeys(fields, "sum_fails")
    assert flag_failing_sums(FORM, fields)[0].text == "1"


def test_an_unsure_part_takes_the_blame_from_sure_ones():
    fields = sheet(a={"1": 0.5}, b="3", total="10")
    assert reasons(fields) == {"a": "sum_fails", "b": None, "total": "sum_fails"}


def test_a_missing_total_is_not_passed_as_blank():
    assert reasons(sheet(a="1", b="3", total=BLANK)) == {"a": None, "b": None, "total": "sum_fails"}


def test_a_field_that_may_be_another_ones_says_nothing_of_the_sum():
    fields = sheet(a=seen("7").doubted("poorly_aligned"), b={"3": 0.6}, total="10")
    assert settle(FORM, fields) == {}
    assert check_sums(FORM, fields.values())[0].holds is None
