import pytest

from model.reading import candidates
from model.reading.checks import apply_constraints, fault_in
from model.reading.rescoring import Candidate
from model.schema import Alternative, Character, Constraints, Field, Line, Reading

MARK = Constraints(min=0, max=20)
BORN = Constraints(format="date", years="1930-1975")
TENTHS = Constraints(fixed_decimals=1, max=50)
BOX = (0, 0, 1, 1)


def within_range(shares, constraints):
    return candidates.within_range([Candidate(*each) for each in shares], constraints)


def accepted(text, *others):
    characters = tuple(Character(symbol, BOX, 1.0, ()) for symbol in text)
    line = Line(text, BOX, 0.98, tuple(Alternative(other, 0.01) for other in others), characters)
    return Reading(text, "accepted", None, 0.98, (line,))


@pytest.mark.parametrize(
    ("text", "constraints", "fault"),
    [
        ("20", MARK, None),
        ("20,5", MARK, "out_of_range"),
        ("-1", MARK, "out_of_range"),
        ("7\n21", MARK, "out_of_range"),
        *[(text, BORN, None) for text in ("12.03.65", "12.03.65.", "1975-12-31", "3/1930", "25.2")],
        *[(text, BORN, "out_of_range") for text in ("12.03.85", "12.03.2065", "3/1929")],
        ("abs", Constraints(length=8), "poor_fit"),
        ("1,2,3", Constraints(format="digits"), "poor_fit"),
        ("", Constraints(format="digits", min=1), None),
        ("20½", MARK, "out_of_range"),
        ("37.6", TENTHS, None),
        ("37", TENTHS, "poor_fit"),  # typed, it could be 3.7 or 37.0
        ("-", Constraints(format="integer"), "poor_fit"),
        ("-", Constraints(format="integer", min=1, dash=0), None),
        ("-", Constraints(format="date", dash="empty"), None),
    ],
)
def test_a_text_is_checked_against_its_field(text, constraints, fault):
    assert fault_in(text, constraints) == fault


def test_a_range_settles_a_near_call():
    [(text, confidence), _] = within_range([("72", 0.55), ("12", 0.44)], MARK)
    assert text == "12"
    assert confidence > 0.9


def test_a_range_does_not_settle_between_two_values_inside_it():
    assert within_range([("17", 0.5), ("11", 0.4), ("77", 0.1)], MARK)[0][1] < 0.6


def test_a_range_never_overrules_clear_ink():
    assert within_range([("72", 0.9), ("12", 0.1)], MARK)[0] == ("72", 0.9)
    reading = apply_constraints(accepted("72", "12"), Field(constraints=MARK))
    assert (reading.text, reading.value) == ("72", 72)
    assert (reading.verdict, reading.reason) == ("unsure", "out_of_range")


def test_guards_stay_in_a_free_text_and_leave_one_that_has_a_format():
    free = apply_constraints(accepted("-12-"), Field())
    assert (free.text, free.value) == ("-12-", 12)
    field = Field(constraints=Constraints(format="integer"))
    bare = apply_constraints(accepted("-12-", "12", "-17-"), field)
    assert (bare.text, bare.value, bare.verdict) == ("12", 12, "accepted")
    assert [character.text for character in bare.lines[0].characters] == ["1", "2"]
    assert [other.text for other in bare.lines[0].alternatives] == ["17"]


def test_fixed_decimals_supply_a_point_that_was_not_seen():
    reading = apply_constraints(accepted("376", "316", "37.6"), Field(constraints=TENTHS))
    assert (reading.text, reading.value, reading.verdict) == ("37.6", 37.6, "accepted")
    assert "".join(character.text for character in reading.lines[0].characters) == "37.6"
    assert [other.text for other in reading.lines[0].alternatives] == ["31.6"]


def test_a_range_judges_a_value_with_its_supplied_point():
    assert within_range([("776", 0.55), ("176", 0.44)], TENTHS)[0].text == "176"
