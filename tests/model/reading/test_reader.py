import math

import cv2
import numpy as np
import pytest
from PIL import Image

from model.arrays import corners_of
from model.errors import BadInput, BadWeights, TooLarge
from model.files.images import Picture
from model.limits import MAX_CHARACTERS, MAX_CHOICES
from model.nets.weights import Weights
from model.pretrained import shipped
from model.reading.reader import Reader
from model.schema import Constraints, Field, Region
from model.synthesis.strings.cursive import spline
from tests.support.plain_hand import HEIGHT, PITCH, page, png, strokes

METHODS = ["combined", "sdnn", "segmentation"]


def holds(box, x, y):
    return box[0] <= x <= box[0] + box[2] and box[1] <= y <= box[1] + box[3]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("text", ["0123456789", "007", "1.6", "3,75", "-42", "-0.5", "1112", "8"])
def test_numbers_come_back_as_written(reader, text, method):
    drawn = reader.read_strokes(strokes(text), method=method)
    pictured = reader.read_image(png(page(strokes(text, 25, 70))), method=method)
    assert (drawn.text, pictured.text) == (text, text)


def test_three_bare_strokes_are_ones_and_never_an_accepted_miscount(reader):
    picture = png(page(strokes("111", 25, 70)))
    assert reader.read_strokes(strokes("111")).text == reader.read_image(picture).text == "111"
    # They might be a tally, and seen one at a time, a stroke may be left out as a stray mark.
    by_pieces = reader.read_image(picture, method="segmentation")
    assert by_pieces.text == "111" or by_pieces.verdict in ("unsure", "not_a_digit")


def test_a_clear_number_is_accepted_unless_the_caller_asks_for_certainty(reader):
    reading = reader.read_strokes(strokes("2048"))
    assert (reading.verdict, reading.reason) == ("accepted", None)
    strict = reader.read_strokes(strokes("2048"), min_confidence=1)
    assert (strict.text, strict.verdict, strict.reason) == ("2048", "unsure", "low_confidence")


@pytest.mark.parametrize("method", METHODS)
def test_each_character_has_its_box_and_distances(reader, method):
    [line] = reader.read_strokes(strokes("35.8", -700, 300), method=method).lines
    assert "".join(character.text for character in line.characters) == "35.8"
    for place, character in enumerate(line.characters):
        assert holds(character.box, -700 + PITCH * place + 15, 350 if place == 2 else 325)
        assert character.box[2] < PITCH
        assert "0123456789.,-"[np.argmin(character.distances)] == character.text
    assert line.box == pytest.approx((-700, 300, 3 * PITCH + 30, HEIGHT), abs=8)


def test_boxes_are_in_the_upright_full_sized_picture(reader):
    upright = cv2.resize(page(strokes("264", 200, 60)), None, fx=8, fy=8)
    exif = Image.Exif()
    exif[0x0112] = 6
    reading = reader.read_image(png(np.rot90(upright), exif=exif))
    assert reading.text == "264"
    # The pen, 40 pixels wide here, spreads the ink beyond its path.
    assert reading.lines[0].box == pytest.approx((1580, 460, 1000, 440), abs=45)


@pytest.mark.parametrize("unit", [1e-6, 1e9])
def test_strokes_may_be_in_any_unit(reader, unit):
    reading = reader.read_strokes([(np.array(path) * unit).tolist() for path in strokes("59")])
    assert reading.text == "59"
    assert reading.lines[0].box[3] == pytest.approx(HEIGHT * unit, rel=0.2)


def test_the_pens_path_parts_digits_that_were_written_over_each_other(reader):
    overlapping = strokes("2") + strokes("6", 8) + strokes("3", 16)
    assert reader.read_image(png(page([np.add(s, 70).tolist() for s in overlapping]))).text != "263"
    [line] = reader.read_strokes(overlapping).lines
    assert "263" in [line.text, line.alternatives[0].text]


def test_characters_that_only_the_pen_network_saw_have_boxes_too(reader):
    overlapping = strokes("2") + strokes("6", 8) + strokes("3", 16)
    [line] = reader.read_strokes(overlapping, Constraints(choices=["263"])).lines
    assert "".join(character.text for character in line.characters) == line.text == "263"
    assert line.box == pytest.approx((0, 0, 46, HEIGHT), abs=8)


@pytest.mark.parametrize("text", ["0123456789", "-4.75"])
def test_a_number_drawn_backwards_is_still_read(reader, text):
    assert reader.read_strokes([stroke[::-1] for stroke in strokes(text)[::-1]]).text == text


def test_lines_come_in_reading_order_whatever_order_they_were_drawn_in(reader):
    text = "  120\n3.5\n -987"
    reading = reader.read_strokes(strokes(text)[::-1])
    assert reading.text == "120\n3.5\n-987"
    assert reading.confidence == pytest.approx(math.prod(line.confidence for line in reading.lines))


@pytest.mark.parametrize("rise", [10, 28])
def test_the_flying_bar_of_a_five_is_no_line_of_its_own(reader, rise):
    [[_, *body]] = strokes("5", PITCH)
    bar = [[PITCH + 12, -5], [PITCH + 60, -5 - rise]]
    paths = [*strokes("2"), body, bar]
    assert (
        reader.read_image(png(page([[[x + 50, y + 70] for x, y in s] for s in paths]))).text == "25"
    )


def test_a_long_sloping_line_stays_one_line(reader):
    text = "9876543210" * 6
    assert (
        reader.read_strokes([[[x, y + 0.12 * x] for x, y in s] for s in strokes(text)]).text == text
    )


@pytest.mark.parametrize("grain", [0, 4])
def test_a_page_of_numbers_loses_none_of_them(reader, grain):
    text = "\n".join(str(7919 * row**3 + 1_000_000)[:7] for row in range(12))
    pixels = page(strokes(text, 300, 60), (900, 1200), paper=215, ink=40)
    pixels = pixels + np.random.default_rng(0).normal(0, grain, pixels.shape)
    assert reader.read_image(png(pixels.clip(0, 255).astype(np.uint8))).text == text


@pytest.mark.parametrize("nudge", [-8, 0, 8])
def test_a_faint_point_is_read_or_doubted_but_never_dropped(reader, nudge):
    pixels = page(strokes("1 6", 100, 70))
    cv2.circle(pixels, (158 + nudge, 118), 2, 110, -1)
    reading = reader.read_image(png(pixels))
    assert reading.text == "1.6" or reading.verdict == "unsure"


@pytest.mark.parametrize("rise", [0, 8, 14])
@pytest.mark.parametrize("mark", [[(0, -3), (3, 0), (0, 3), (-3, 0), (0, -3)], [(3, -4), (-3, 4)]])
def test_a_blot_or_a_tick_is_a_point_and_no_digit(reader, mark, rise):
    point = np.add(mark, (135, 108 - rise)).tolist()
    reading = reader.read_image(png(page([*strokes("14 000", 30, 60), point])))
    assert reading.text.replace(",", ".") == "14.000" and reading.confidence > 0.7
    assert reading.reason in (None, "possible_separator", "low_confidence")


@pytest.mark.parametrize("rest", ["5", "1", "2346"])
def test_a_straight_one_at_the_edge_is_read_or_doubted_but_never_dropped(reader, rest):
    pixels = page(strokes(rest, 30, 3), (35 + PITCH * len(rest), 57))
    pixels[2:-2, 2:6] = 0
    reading = reader.read_image(png(pixels))
    assert reading.text == f"1{rest}" or reading.verdict != "accepted"


@pytest.mark.parametrize("gap", [2, 30])
def test_numbers_side_by_side_are_one_line_of_several_numbers(reader, gap):
    reading = reader.read_strokes(strokes("32" + " " * gap + "75"))
    assert (reading.text, reading.reason, reading.value) == ("3275", "several_numbers", None)


@pytest.mark.parametrize(("paper", "ink"), [(190, 70), (40, 220)])
def test_ruled_grainy_paper_and_chalk(reader, paper, ink):
    pixels = page(strokes("58.3", 120, 70), paper=paper, ink=ink).astype(float)
    pixels[25::50] += (ink - paper) / 4
    pixels += np.random.default_rng(0).normal(0, 4, pixels.shape)
    assert reader.read_image(png(pixels.clip(0, 255).astype(np.uint8))).text == "58.3"


def test_no_ink_is_blank(reader):
    for reading in (reader.read_strokes([]), reader.read_image(png(page([])))):
        assert (reading.text, reading.verdict, reading.confidence) == ("", "blank", None)


@pytest.mark.parametrize("text", ["KWK", "-", "."])
def test_ink_without_digits_is_no_number(reader, text):
    reading = reader.read_strokes(strokes(text))
    assert (reading.text, reading.verdict, reading.lines) == ("", "not_a_digit", ())


@pytest.mark.parametrize("constraints", [{}, {"length": 3}])
def test_a_letter_among_digits_is_left_out_and_flagged(reader, constraints):
    reading = reader.read_strokes(strokes("25K3"), Constraints(**constraints))
    assert (reading.text, reading.verdict) == ("253", "unsure")
    assert reading.reason in ("words", "stray_mark")  # one letter alone may be either


@pytest.mark.parametrize(
    ("text", "constraints"),
    [
        ("-2.5", {"format": "decimal", "length": 2}),
        ("79927398713", {"checksum": "luhn", "format": "digits"}),
        ("0482", {"choices": [f"{n:04}" for n in range(MAX_CHOICES)]}),
    ],
)
def test_ink_that_fits_is_accepted(reader, text, constraints):
    reading = reader.read_strokes(strokes(text), Constraints(**constraints))
    assert (reading.text, reading.verdict) == (text, "accepted")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("text", "constraints"),
    [
        ("1.6", {"format": "digits"}),
        ("1.6", {"choices": ["16"]}),
        ("-16", {"format": "digits"}),
        ("2048", {"length": 3}),
        ("2048", {"length": 40}),
        ("2048", {"choices": ["2043", "7777"]}),
        ("79927398714", {"checksum": "luhn"}),
    ],
)
def test_ink_that_fits_badly_is_never_accepted(reader, text, constraints, method):
    reading = reader.read_strokes(strokes(text), Constraints(**constraints), method, 0)
    assert (reading.verdict, reading.reason) == ("unsure", "poor_fit")
    assert text in [reading.text] + [other.text for other in reading.lines[0].alternatives]


def test_a_roster_settles_a_digit_that_could_be_either(reader):
    def between_1_and_7(bar):
        return [*strokes("23"), [[115 - bar, bar / 4], [115, 0], [108, HEIGHT]]]

    bar = min(range(4, 26), key=lambda bar: reader.read_strokes(between_1_and_7(bar)).confidence)
    [line] = reader.read_strokes(between_1_and_7(bar)).lines
    assert {line.text, line.alternatives[0].text} == {"231", "237"}
    for wanted in ("231", "237"):
        reading = reader.read_strokes(between_1_and_7(bar), Constraints(choices=[wanted, "555"]))
        assert reading.text == wanted
        assert reading.confidence > line.confidence


def test_regions_are_read_apart_with_boxes_on_the_page(reader):
    sheet = png(page(strokes("0042", 60, 40) + strokes("7.5", 400, 240), (700, 400)))
    regions = {
        "id": Region(box=(30, 15, 260, 100), format="digits", length=4),
        "score": Region(box=(370, 215, 260, 100), format="decimal"),
        "empty": Region(box=(30, 215, 260, 190)),
    }
    found = reader.read_regions(sheet, regions)
    assert {name: (each.text, each.verdict) for name, each in found.items()} == {
        "id": ("0042", "accepted"),
        "score": ("7.5", "accepted"),
        "empty": ("", "blank"),
    }
    assert holds(found["score"].lines[0].characters[0].box, 415, 265)
    assert found["score"].original.ndim == 2
    with pytest.raises(BadInput, match=r"'far' runs off the page, which is 700×400"):
        reader.read_regions(sheet, {"far": Region(box=(660, 0, 50, 50))})
    with pytest.raises(TooLarge, match="times over"):
        reader.read_regions(sheet, dict.fromkeys("abcde", Region(box=(0, 0, 700, 400))))


@pytest.mark.parametrize("turns", range(4))
def test_the_order_of_a_fields_corners_carries_its_turn(reader, turns):
    pixels, corners = page(strokes("7.5", 200, 70)), corners_of((170, 45, 200, 100))
    for _ in range(turns):
        corners = tuple((y, pixels.shape[1] - x) for x, y in corners)
        pixels = np.ascontiguousarray(np.rot90(pixels))
    reading = reader.read_fields(Picture(pixels, 1.0), [Field(corners=corners)])[0].reading
    assert (reading.text, reading.value, reading.corners) == ("7.5", 7.5, corners)
    assert holds(reading.lines[0].box, *np.mean(corners, axis=0))


def test_a_field_that_layout_doubts_is_neither_accepted_nor_blank(reader):
    sheet = Picture(page(strokes("42", 30, 70)), 1.0)
    boxes = (0, 45, 200, 100), (250, 45, 200, 100)
    fields = [Field(corners=corners_of(box), doubt="poorly_aligned") for box in boxes]
    readings = [field.reading for field in reader.read_fields(sheet, fields)]
    assert [(each.text, each.verdict, each.reason) for each in readings] == [
        ("42", "unsure", "poorly_aligned"),
        ("", "unsure", "poorly_aligned"),
    ]


def test_too_much_ink_is_refused(reader):
    with pytest.raises(TooLarge, match=f"limit is {MAX_CHARACTERS}"):
        reader.read_strokes(strokes("\n".join(["0" * 80] * 10)))
    with pytest.raises(TooLarge):
        reader.read_strokes([[[0, 0], [0, 1]], [[1e9, 0], [1e9, 1]]])


def test_a_row_just_within_the_limit_is_read(reader):
    text = "2860374595" * 30
    pixels = page(strokes(text, 30, 30), (PITCH * len(text) + 50, 110))
    assert reader.read_image(png(pixels)).text == text


@pytest.mark.parametrize("height", [200, 300, 400])
def test_the_loop_of_a_large_lone_digit_is_not_taken_for_a_line(reader, height):
    nine = spline(
        np.array([(7, 1), (3, 0), (0, 2), (3, 4), (7, 1), (7, 1), (7, 7), (4, 10), (0, 9)])
    )
    placed = (nine - (4, 5)) * height / 10 + 256
    assert reader.read_image(png(page([placed.tolist()], (512, 512), 170, 90))).text == "9"


def test_a_long_thin_picture_is_not_reduced_until_its_writing_is_lost(reader):
    text = "2860374595" * 30
    pixels = page(strokes(text, 30, 30), (PITCH * len(text) + 50, 110))
    small = cv2.resize(pixels, None, fx=20 / HEIGHT, fy=20 / HEIGHT, interpolation=cv2.INTER_AREA)
    assert reader.read_image(png(small)).text == text
    with pytest.raises(TooLarge, match=f"limit is {MAX_CHARACTERS}"):
        reader.read_image(png(np.hstack([small] * 4)))


@pytest.mark.parametrize(
    "paths",
    [
        [[[5, 5]]],
        [[[0, 0]], [[1e15, 1e15]]],
        [[[0, 0], [1e-300, 1e-300]]],
        [[[0, 0], [1e6, 0]]],
    ],
)
def test_degenerate_drawings_are_not_accepted(reader, paths):
    assert reader.read_strokes(paths).verdict != "accepted"


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 1), (3, 3), (64, 64)])
def test_noise_of_any_shape_is_not_accepted(reader, shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert reader.read_image(png(noise)).verdict != "accepted"


def test_a_digit_model_is_no_reader():
    with pytest.raises(BadWeights, match="digit model"):
        Reader(Weights.from_bytes(shipped()["lenet5"].read_bytes()))
