"""Fields as people really fill them in, each as a drawing and as a picture."""

from itertools import product
from random import Random

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

from model.arrays import corners_of
from model.files.images import Picture
from model.schema import Constraints, Field
from tests.support.plain_hand import HEIGHT, PITCH, page, png, strokes


@pytest.fixture(params=["drawn", "pictured"])
def read(request, reader):
    def read(paths, **constraints):
        if request.param == "drawn":
            return reader.read_strokes(paths, Constraints(**constraints))
        points = np.concatenate(paths)
        placed = [(path - points.min(axis=0) + 30).tolist() for path in paths]
        size = tuple((np.ptp(points, axis=0) + 60).astype(int))
        return reader.read_image(png(page(placed, size, 235, 40)), Constraints(**constraints))

    return read


def in_cell(reader, pixels, box, **constraints):
    field = Field(corners=corners_of(box), constraints=Constraints(**constraints))
    return reader.read_fields(Picture(pixels, 1), [field])[0].reading


def ruled(pixels, across=(), down=()):
    for y in across:
        pixels[y - 1 : y + 2] = 20
    for x in down:
        pixels[:, x - 1 : x + 2] = 20
    return pixels


@pytest.mark.parametrize(
    ("text", "format"),
    [("5/25", "fraction"), ("9:35", "time"), ("24/08/2026", "date"), ("+18", None), ("75%", None)],
)
def test_signs_are_read_as_written(read, text, format):
    assert read(strokes(text)).text == text
    fitted = read(strokes(text), format=format)
    assert (fitted.text, fitted.verdict) == (text, "accepted")


def test_a_sign_has_distances_of_its_own(read):
    slash = read(strokes("5/25")).lines[0].characters[1]
    assert len(slash.distances) == 13
    assert slash.sign_distances["/"] < min(slash.distances)


def test_a_stacked_fraction_is_one_line(read):
    reading = read([*strokes("19"), [[-8, 66], [85, 64]], *strokes("20", 0, 80)], format="fraction")
    assert (reading.text, reading.value, reading.verdict) == ("19/20", 0.95, "accepted")
    assert "".join(character.text for character in reading.lines[0].characters) == "19/20"


def test_raised_cents_follow_a_point(read):
    cents = [(np.array(path) * 0.55 + (92, -4)).tolist() for path in strokes("95")]
    assert read(strokes("26") + cents).text == "26.95"


def test_a_ring_or_an_underline_is_passed_over(read):
    turns = np.linspace(0, 6.4, 40)
    ring = np.column_stack([38 + 62 * np.cos(turns), 25 + 45 * np.sin(turns)]).tolist()
    for flourish in (ring, [[-8, 62], [85, 60]]):
        reading = read([*strokes("47"), flourish])
        assert reading.text == "47" and reading.reason in (None, "possible_separator")
    assert reading.verdict == "accepted"


@pytest.mark.parametrize("strikes", [[(26, 22)], [(18, 16), (32, 30)], [(48, 2)]])
def test_a_struck_out_value_is_left_out(read, strikes):
    struck = strokes("80") + [[[-10, start], [86, end]] for start, end in strikes]
    alone = read(struck)
    assert (alone.text, alone.verdict, alone.reason) == ("", "not_a_digit", "struck_out")
    for place in ((125, 0), (0, -70)):
        replaced = read(struck + strokes("92", *place))
        assert (replaced.text, replaced.verdict, replaced.reason) == ("92", "unsure", "struck_out")


@pytest.mark.parametrize(
    ("text", "reason"), [("NA", "words"), ("-", "dash"), ("✓", "no_digits"), ("X", "no_digits")]
)
def test_what_is_no_number_is_named(read, text, reason):
    reading = read(strokes(text))
    assert (reading.text, reading.verdict, reading.reason) == ("", "not_a_digit", reason)


def test_a_tally_of_five_is_no_number(read):
    uprights = [[[x, 0], [x - 2, HEIGHT]] for x in range(10, 70, 15)]
    reading = read([*uprights, [[0, 42], [66, 10]]])
    assert (reading.text, reading.verdict) == ("", "not_a_digit")
    assert reading.reason in ("no_digits", "struck_out")  # it is also a struck-out 1111


@pytest.mark.parametrize("off", [(0, 0), (6, -5), (-7, 6)])
@pytest.mark.parametrize("value", ["37.6", "31.6"])
def test_walls_and_neighbours_are_no_part_of_a_cell(reader, value, off):
    paths = [
        path
        for row, texts in enumerate([("28.4", "17.0"), (value, "19.2"), ("", "40.5")])
        for column, text in enumerate(texts)
        for path in strokes(text, 32 + 190 * column, 42 + 72 * row)
    ]
    pixels = ruled(page(paths, (430, 280), 220, 70), (28, 100, 172, 244), (20, 210, 400))
    written, empty = (
        in_cell(reader, pixels, (20 + off[0], y + off[1], 190, 72)) for y in (100, 172)
    )
    assert (written.text, empty.verdict) == (value, "blank")
    assert written.verdict == "accepted" or "1" in value  # this hand's is as straight as a wall


def test_a_ruled_column_loses_no_row(reader):
    rng = Random(0)
    numbers = [str(rng.randint(2, 99)) for _ in range(24)]
    pixels = page(strokes("\n".join(numbers), 45, 35), (190, 2200), 235, 40)
    pixels = ruled(pixels, range(15, 2200, 90), (15, 175))
    assert reader.read_image(png(pixels)).text.split() == numbers


@pytest.mark.parametrize("walls", [(), (15,), (30, 175)])
@pytest.mark.parametrize("rows", ["15,1,4,1,27,1,38", "23,1,67,1,1,1,57", "23,,67,,,41,57"])
def test_a_columns_straight_ones_are_rows_and_its_walls_are_not(reader, rows, walls):
    pixels = page(strokes(rows.replace(",", "\n"), 45, 35), (190, 660), 235, 40)
    reading = reader.read_image(png(ruled(pixels, range(15, 660, 90), walls)))
    assert reading.text.split() == rows.replace(",", " ").split()


@pytest.mark.parametrize(("written", "text"), [("X47", "47"), ("XX5", "5"), ("-83", "83")])
def test_a_combs_padding_is_dropped_only_where_a_comb_is_expected(reader, written, text):
    paths = [p for i, c in enumerate(written) for p in strokes(c, 55 + 62 * i, 52)]
    pixels = page(paths, (270, 150))
    for box in range(3):
        cv2.rectangle(pixels, (40 + 62 * box, 40), (102 + 62 * box, 112), 0, 2)
    comb = in_cell(reader, pixels, (40, 40, 186, 72), format="digits", boxes=3)
    assert (comb.text, comb.verdict) == (text, "accepted")
    assert in_cell(reader, pixels, (40, 40, 186, 72), format="digits").verdict == "unsure"


def with_print(pixels, text, place):
    image = Image.fromarray(pixels)
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans"), 40)
    ImageDraw.Draw(image).text(place, text, 0, font)
    return np.asarray(image)


def beside_print(reader, written, printed):
    pixels = with_print(page(strokes(written, 90, 70)), printed, (190, 76))
    return in_cell(reader, pixels, (60, 55, 290, 85))


def test_print_is_known_for_what_it_is(reader):
    number, words = beside_print(reader, "", "20417"), beside_print(reader, "", "Total")
    assert (number.text, number.printed) == ("20417", True)
    assert (words.verdict, words.reason, words.printed) == ("not_a_digit", "words", True)
    unit = beside_print(reader, "36", "cm")
    assert (unit.text, unit.value, unit.printed) == ("36", 36, False)
    assert unit.reason in (None, "low_confidence")


def test_a_printed_unit_is_mostly_left_out_and_never_accepted_as_a_digit(reader):
    cases = list(product(["36", "7", "52", "90"], ["kg", "cm", "ml", "km", "pts", "mm"]))
    readings = [(number, beside_print(reader, number, unit)) for number, unit in cases]
    wrong = [r for number, r in readings if r.value != int(number)]
    assert len(wrong) <= len(cases) / 6
    assert {reading.verdict for reading in wrong} <= {"unsure", "not_a_digit"}


def test_two_lines_in_one_box_are_several_numbers(reader):
    reading = in_cell(reader, page(strokes("25\n38", 60, 30)), (30, 15, 150, 170))
    assert (reading.text, reading.reason, reading.value) == ("25\n38", "several_numbers", None)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    number=st.sampled_from(["", "7", "42", "3.5"]),
    other=st.sampled_from(["8", "K", "W", "X", "✓", "26", "NA"]),
    place=st.sampled_from(["before", "after", "below"]),
    gap=st.integers(0, 90),
    boxed=st.booleans(),
)
def test_writing_that_is_not_in_the_text_leaves_nothing_accepted_or_blank(
    reader, number, other, place, gap, boxed
):
    left, top = {
        "before": (220 - gap - PITCH * len(other), 40),
        "after": (220 + gap + PITCH * len(number), 40),
        "below": (220, 60 + HEIGHT + gap // 3),
    }[place]
    pixels = page(strokes(number, 220, 40) + strokes(other, left, top), (580, 230))
    reading = (
        in_cell(reader, pixels, (20, 20, 540, 190)) if boxed else reader.read_image(png(pixels))
    )
    written = other + number if place == "before" else number + other
    assert reading.verdict in ("unsure", "not_a_digit") or reading.text.replace("\n", "") == written
