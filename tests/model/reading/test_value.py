import pytest

from model.reading.value import value_of
from model.schema import Constraints


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("7,5", 7.5), ("7.5", 7.5), (".5", 0.5), ("0412", 412), ("+18", 18), ("-3", -3)],
        *[("9.", 9), ("120.-", 120), ("-12-", 12), ("--12--", 12), ("-4.5", -4.5), ("85%", 85)],
        *[("1,250.50", 1250.5), ("1.250,50", 1250.5), ("1.250.000", 1250000), ("0,250", 0.25)],
        *[("1,250", None), ("1.250", None), ("1,2,3", None), ("5/25", None), ("9:35", None)],
        *[("", None), ("-", None), (".", None), ("%", None), ("12\n13", None), ("4-6", None)],
        *[("6½", 6.5), ("½", 0.5), ("-2¼", -2.25), ("12¾", 12.75), ("6.5½", None), ("½6", None)],
        *[("<5", None), (">40", None), ("(66)", None)],
        *[("9" * 15, 10**15 - 1), ("9" * 16, None), ("0" * 5000 + "7", 7), ("٣", None)],
    ],
    ids=lambda each: str(each)[:20],
)
def test_the_value_of_a_free_text(text, value):
    found = value_of(text, Constraints())
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("text", "constraints", "value"),
    [
        ("1,250", {"format": "decimal"}, 1.25),
        ("1,250", {"format": "integer"}, 1250),
        ("1,250", {"decimals": 2}, 1250),
        ("9,762", {"format": "decimal", "decimals": 2}, 9762),
        ("19.754", {"format": "decimal", "decimals": 2}, 19754),
        ("9,762", {"format": "decimal", "decimals": 3}, 9.762),
        ("9,754.65", {"format": "decimal", "decimals": 2}, 9754.65),
        ("1,250/2500", {"format": "fraction", "decimals": 1}, 0.5),
        ("1,250", {"max": 10}, 1.25),
        ("1,250", {"max": 5000}, None),
        ("19/20", {"format": "fraction"}, 0.95),
        ("19/0", {"format": "fraction"}, None),
        ("25.2", {"format": "date"}, None),
        ("9.35", {"format": "time"}, None),
        ("-12", {"boxes": 3}, 12),
        ("85", {"max": 20}, 85),
        ("(66)", {"format": "integer"}, -66),
        ("(1,250.50)", {"format": "decimal"}, -1250.5),
        ("(-66)", {"format": "integer"}, None),
        ("(66)", {"format": "digits"}, None),
        ("<5", {"format": "decimal"}, None),
        ("1,250", {"fixed_decimals": 3}, 1.25),
        ("-", {"dash": 0}, 0),
        ("-", {"dash": "0"}, 0),
        ("-", {"dash": "empty"}, None),
    ],
)
def test_constraints_say_what_a_text_means(text, constraints, value):
    assert value_of(text, Constraints(**constraints)) == value
