"""The ink finder and the default model together, on paper of every kind."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from model.detection.segmenter import Segmenter
from model.intake.sample import from_image
from tests.support.handwriting import answer, page, photographed, ruled, saved, write


def dotted():
    sheet = page()
    for x, y in np.ndindex(14, 12):
        ImageDraw.Draw(sheet).circle((24 * x + 5, 24 * y + 5), 1.5, "grey")
    return sheet


def boxed():
    sheet = page()
    ImageDraw.Draw(sheet).rectangle((80, 45, 230, 225), outline="black", width=3)
    return sheet


def underlined():
    sheet = page()
    ImageDraw.Draw(sheet).line((30, 203, 290, 203), "black", 2)
    return sheet


def shadowed():
    sheet = page()
    ImageDraw.Draw(sheet).ellipse((140, 100, 520, 520), (140, 140, 145))
    return sheet


def spiral_bound():
    sheet = ruled(page(), 45)
    pencil = ImageDraw.Draw(sheet)
    pencil.rectangle((0, 0, 25, 280), (90, 60, 40))
    for y in range(0, 280, 28):
        pencil.ellipse((10, y, 55, y + 12), outline=(30, 30, 30), width=4)
    return sheet


PAPERS = {
    "plain": page,
    "ruled": lambda: ruled(page(), 50),
    "squared": lambda: ruled(page(), 36, squared=True),
    "dense and tilted": lambda: ruled(page(), 13, True, (150, 150, 150), width=1, tilt=0.12),
    "dotted": dotted,
    "boxed": boxed,
    "underlined": underlined,
    "shadowed": shadowed,
    "spiral-bound": spiral_bound,
}


@pytest.mark.parametrize("digit", "124")
@pytest.mark.parametrize("paper", PAPERS)
def test_the_paper_goes_and_the_digit_stays(paper, digit):
    photo = photographed(write(PAPERS[paper](), digit, ink=(30, 35, 90)))
    assert answer(photo).digit == int(digit)


@pytest.mark.parametrize("digit", "124")
@pytest.mark.parametrize("paper", ["ruled", "squared", "boxed", "underlined"])
def test_a_spotless_scan_loses_its_print_too(paper, digit):
    assert answer(write(PAPERS[paper](), digit, pen=6)).digit == int(digit)


@pytest.mark.parametrize("paper", PAPERS)
def test_empty_paper_is_blank(paper):
    assert answer(photographed(PAPERS[paper]())).verdict == "blank"


@pytest.mark.parametrize("colour", ["white", "black", (0, 0, 0, 0)])
def test_an_empty_canvas_is_blank(colour):
    assert answer(page(colour, mode="RGBA")).verdict == "blank"


@pytest.mark.parametrize("colour", ["red", "green", "orange", (205, 205, 205)])
def test_any_ink_down_to_faint_pencil(colour):
    sheet = ruled(page(), 36, squared=True, colour=(205, 215, 235))
    assert answer(photographed(write(sheet, "5", pen=4, ink=colour))).digit == 5


def test_chalk_on_a_board():
    board = write(page((40, 70, 55)), "2", pen=8, ink=(225, 225, 215))
    assert answer(photographed(board)).digit == 2


def test_the_gaps_between_chalk_digits_are_not_taken_for_ink():
    board = write(page((40, 70, 55)), "425", at=(30, 70), height=100, pen=8, ink=(225, 225, 215))
    assert answer(photographed(board)).reason == "several_digits"


def test_lines_that_frame_a_tiny_photo_are_not_part_of_its_digit():
    sheet = write(page((200, 200, 200), (60, 64)), "2", at=(22, 14), height=36, pen=3)
    ImageDraw.Draw(sheet).line([(3, 0), (3, 59), (60, 60)], (60, 60, 90), 3)
    assert answer(sheet).digit == 2


def test_a_blurred_photo():
    assert answer(photographed(write(ruled(page(), 50), "3", pen=6), blur=4)).digit == 3


def test_a_small_digit_in_the_corner_of_a_large_photo():
    sheet = write(page(size=(2400, 1800)), "7", at=(2050, 200), height=70, pen=5)
    sample = from_image(saved(photographed(sheet), "JPEG"))
    assert answer(sample).digit == 7
    assert sample.box == pytest.approx((2050, 200, 44, 70), abs=10)


@pytest.mark.parametrize("pen", [1, 3, 12, 20])
def test_thin_and_thick_pens(pen):
    assert answer(write(page(), "3", pen=pen)).digit == 3


def test_a_clean_drawing_never_runs_the_ink_finder(monkeypatch):
    monkeypatch.delattr(Segmenter, "__call__")
    assert [answer(write(page(), digit, pen=14)).digit for digit in "12357"] == [1, 2, 3, 5, 7]


def test_nor_does_one_whose_tail_runs_off_the_canvas(monkeypatch):
    monkeypatch.delattr(Segmenter, "__call__")
    canvas = page()
    ImageDraw.Draw(canvas).line([(90, 95), (210, 90), (140, 290)], "black", 14)
    assert answer(canvas).digit == 7


@pytest.mark.parametrize("finish", [photographed, Image.Image.copy])
@pytest.mark.parametrize("number", ["17", "11", "425"])
def test_several_digits_are_never_accepted_as_one(number, finish):
    judgement = answer(finish(write(page(), number, at=(30, 70), height=100)))
    assert judgement.verdict != "accepted"
    assert judgement.reason == "several_digits"


@pytest.mark.parametrize("digit", "2357")
def test_a_crossed_out_digit_is_not_accepted(digit):
    sheet = write(page(), digit)
    ImageDraw.Draw(sheet).line((95, 75, 210, 195), "black", 5)
    ImageDraw.Draw(sheet).line((205, 70, 100, 200), "black", 5)
    assert answer(sheet).verdict in ("unsure", "not_a_digit")


@pytest.mark.parametrize("letter", "AW")
def test_a_letter_is_not_a_digit(letter):
    judgement = answer(write(page(), letter))
    assert (judgement.digit, judgement.verdict) == (None, "not_a_digit")
