import pytest

from model.pages.sums import Sum, check_sums
from model.schema import Field, Label

A_B = Sum(parts=["a", "b"], total="total")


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
