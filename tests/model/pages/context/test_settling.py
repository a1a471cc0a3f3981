import math
from dataclasses import replace
from itertools import product

import pytest

from model.pages.context.settling import settle
from model.pages.sums import Sum, check_sums
from model.schema import BLANK, Constraints, Field
from model.verdict import BROKEN_RULE
from tests.support.readings import doubts, seen

FORM = [Sum(parts=["a", "b"], total="total")]
CHAINED = [*FORM, Sum(parts=["total", "c"], total="grand")]


def settled(sums=FORM, **fields):
    read = [
        f if isinstance(f, Field) else Field(name, reading=seen(f)) for name, f in fields.items()
    ]
    return {field.name: field for field in settle(read, sums, {}, 0.9)}


def test_the_chances_are_those_of_trying_every_combination():
    chances = {
        "a": {"1": 0.6, "7": 0.36},
        "b": {"3": 0.5, "9": 0.45},
        "total": {"10": 0.7, "16": 0.27},
    }
    weights = {}
    listed = ([*each.items(), (None, 1 - sum(each.values()))] for each in chances.values())
    for (a, p), (b, q), (total, r) in product(*listed):
        if None in (a, b, total):
            fit = 0.03
        else:
            fit = 1 if int(a) + int(b) == int(total) else 0.03 * BROKEN_RULE
        weights[a, b, total] = math.prod((p, q, r, fit))
    expected = sum(w for texts, w in weights.items() if texts[2] == "10") / sum(weights.values())
    found = settled(**chances | {"a": {"7": 0.36, "1": 0.6}})["total"].reading
    assert found.confidence == pytest.approx(expected, abs=0.01)


def test_a_sum_settles_a_near_call():
    a = settled(a={"11": 0.6, "17": 0.39}, b="3", total="20")["a"].reading
    assert (a.text, a.value, a.verdict) == ("17", 17, "accepted")
    [line] = a.lines
    assert [(each.text, each.box[0]) for each in line.characters] == [("1", 0), ("7", 10)]
    assert (line.alternatives[0].text, line.confidence) == ("11", pytest.approx(0.36, abs=0.04))


def test_a_sum_that_holds_either_way_settles_nothing():
    either = {"1": 0.55, "7": 0.44}
    assert settled(a=either, b=BLANK, total=either)["a"].reading.confidence < 0.7


def test_a_total_that_repeats_its_one_part_may_be_misread_alike():
    assert settled(a={"1": 0.6}, b=BLANK, total={"1": 0.6})["a"].needs_review


def test_two_near_calls_that_each_explain_it_are_left_alone():
    either = {"1": 0.51, "7": 0.49}
    fields = settled(a=either, b=either, total="8")
    assert [field.text for field in fields.values()] == ["1", "1", "8"]
    assert doubts(fields.values()) == dict.fromkeys(fields, "sum_fails")


def test_one_sum_settles_a_field_for_the_next():
    a, total = {"1": 0.6, "7": 0.39}, {"4": 0.5, "10": 0.49}
    fields = settled(CHAINED, a=a, b="3", total=total, c="5", grand="15")
    assert (fields["a"].text, fields["total"].text, doubts(fields.values())) == ("7", "10", {})


@pytest.mark.parametrize("a", [{"1": 0.92, "7": 0.08}, {"1": 0.86, "7": 0.13}])
def test_a_sum_never_chooses_what_the_ink_makes_unlikely(a):
    fields = settled(a=a, b="3", total="10")
    assert fields["a"].text == "1"
    assert doubts(fields.values()) == {"a": "sum_fails", "total": "sum_fails"}


def test_if_all_of_a_failing_sum_is_sure_then_all_is_flagged():
    fields = settled(a="1", b="3", total="10")
    assert doubts(fields.values()) == dict.fromkeys(fields, "sum_fails")


def test_an_unsure_part_takes_the_blame_from_sure_ones():
    fields = settled(a={"1": 0.5}, b="3", total="10")
    assert doubts(fields.values()) == {"a": "sum_fails", "total": "sum_fails"}


def test_a_part_that_was_only_just_accepted_shares_the_blame():
    fields = settled(a={"1": 0.7}, b={"3": 0.91}, total="10")
    assert doubts(fields.values()) == dict.fromkeys(fields, "sum_fails")


def test_a_missing_total_is_not_passed_as_blank():
    fields = settled(a="1", b="3", total=BLANK)
    assert doubts(fields.values()) == {"total": "sum_fails"}
    assert check_sums(FORM, fields.values())[0].holds is False


def test_a_field_that_may_be_another_ones_says_nothing_of_the_sum():
    a = Field("a", doubt="poorly_aligned", reading=seen("7").doubted("poorly_aligned"))
    fields = settled(a=a, b={"3": 0.6}, total="10")
    assert doubts(fields.values()) == {"a": "poorly_aligned", "b": "low_confidence"}
    assert check_sums(FORM, fields.values())[0].holds is None


@pytest.mark.parametrize(
    ("reason", "left"), [("stray_mark", {}), ("struck_out", {"a": "struck_out"})]
)
def test_a_sum_that_holds_excuses_clutter_but_no_cancelled_value(reason, left):
    assert doubts(settled(a=seen("7").doubted(reason), b="3", total="10").values()) == left


def test_a_sum_chooses_no_text_that_breaks_a_constraint():
    a = Field("a", constraints=Constraints(max=5), reading=seen({"1": 0.6, "7": 0.39}))
    assert settled(a=a, b="3", total="10")["a"].text == "1"


@pytest.mark.parametrize("reason", ["possible_separator", "stray_mark"])
def test_a_sum_that_holds_excuses_no_broken_constraint(reason):
    a = Field("a", constraints=Constraints(max=5), reading=seen({"7": 0.8}).doubted(reason))
    assert doubts(settled(a=a, b="3", total="10").values()) == {"a": "out_of_range"}


def test_a_mean_settles_its_own_cell_but_not_the_last_digit_of_a_part():
    parts = {f"p{n}": "20.4" for n in range(9)} | {"a": {"20.1": 0.5, "20.4": 0.45}}
    mean = Sum(parts=list(parts), total="mean", mean=True)
    fields = settled([mean], **parts, mean={"26.4": 0.55, "20.4": 0.4})
    assert (fields["mean"].text, doubts(fields.values())) == ("20.4", {"a": "low_confidence"})


def test_judging_again_counts_no_evidence_twice():
    once = settled(a={"11": 0.5, "17": 0.2}, b={"3": 0.5}, total={"20": 0.6})
    twice = settled(**{name: replace(field) for name, field in once.items()})
    for name, field in once.items():
        assert twice[name].text == field.text
        assert twice[name].reading.confidence == pytest.approx(field.reading.confidence)
