import io
import shutil
import subprocess
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from model.arrays import corners_of
from model.errors import TooLarge
from model.files.images import Picture
from model.pages import printed
from model.pages.layouts import Tables
from model.pages.overlay import COLOURS, draw_overlay
from model.pages.printed import PrintUnread
from model.pages.tables import fields as tables
from model.pages.templates.proposals import propose_fields
from model.schema import Constraints, Field, Reading
from model.synthesis.page_photos import photographed, turned
from model.synthesis.pages import table_page
from tests.support.readings import seen
from tests.support.requirements import lacking

WORDS = Reading("", "not_a_digit", "words", 0.0, printed=True)


@pytest.fixture(scope="module")
def page():
    return photographed(table_page(1, rows=6, columns=4, merged=True), 2)


@pytest.fixture
def tesseract():
    return shutil.which("tesseract") or lacking("Tesseract", "`apt-get install tesseract-ocr`")


def picture_of(page):
    return Picture(page.pixels, 1.0)


def read_print(picture, readings):
    fields = [Field(str(n), each.corners, reading=each) for n, each in enumerate(readings)]
    return [field.reading for field in printed.read_print(picture, fields)]


@pytest.mark.parametrize("quarters", range(4))
def test_a_table_is_read_from_its_own_top_left_however_the_page_is_turned(
    page_reader, page, quarters
):
    page = turned(page, quarters)
    read = page_reader.read(picture_of(page), [Tables()])
    cells = {each.name: each for each in read.fields}
    [rows] = read.grids()
    assert [len(row) for row in rows] == [4] * 6
    assert set(cells) == set(page.fields)
    for name, truth in page.fields.items():
        assert (cells[name].span or (1, 1)) == truth.span
        assert np.abs(cells[name].reading.corners - truth.corners).max() < 4


def test_a_columns_constraints_take_the_place_of_the_tables(page_reader, page):
    layout = Tables(Constraints(max=-1), {3: Constraints()})
    [rows] = page_reader.read(picture_of(page), [layout]).grids()
    columns = list(zip(*rows[2:], strict=True))
    reasons = [{cell.reading.reason for cell in column if cell} for column in columns]
    assert "out_of_range" in reasons[1] - reasons[2]


def test_a_cell_that_is_cut_off_is_neither_accepted_nor_blank(page_reader):
    page = table_page(rows=5, columns=3, empty=0.4)
    [rows] = page_reader.read(Picture(page.pixels[:, :-150].copy(), 1.0), [Tables()]).grids()
    assert {row[-1].reading.reason for row in rows} == {"poorly_aligned"}


def test_too_many_cells_are_refused(page_reader, page, monkeypatch):
    monkeypatch.setattr(tables, "MAX_CELLS", 23)
    read = page_reader.read(picture_of(page), [Tables()])
    assert (read.state, type(read.failure)) == ("failed", TooLarge)
    assert "24 cells, and the limit is 23" in read.error


def test_print_is_read_and_handwriting_is_left_alone(page, tesseract):
    before = [
        replace(WORDS, corners=tuple(map(tuple, truth.corners)), printed=truth.printed)
        for truth in page.fields.values()
    ]
    after = read_print(picture_of(page), before)
    assert [each.text for each in after] == [t.text * t.printed for t in page.fields.values()]


@pytest.mark.parametrize(
    ("reason", "left"),
    [("low_confidence", None), ("obscured", "obscured"), ("struck_out", "struck_out")],
)
def test_agreement_on_print_excuses_no_blot_or_striking_out(reason, left, monkeypatch):
    monkeypatch.setattr(printed, "words_in", lambda *_: [[("12", 0.96)]])
    before = replace(seen("12"), corners=corners_of((0, 0, 50, 50)), printed=True)
    [after] = read_print(None, [before.doubted(reason)])
    assert (after.text, after.reason) == ("12", left)


def ruled_column(greys, wall=2):
    """A printed word in each cell, and the cells' boxes."""
    pixels = np.full((1000, 800), 255, np.uint8)
    boxes = [(100, 100 + 50 * row, 260, 50) for row in range(len(greys))]
    for (x, y, width, height), grey in zip(boxes, greys, strict=True):
        cv2.rectangle(pixels, (x, y, width + 1, height + 1), 0, wall)
        cv2.putText(pixels, "Total score", (x + 14, y + 35), cv2.FONT_HERSHEY_SIMPLEX, 0.9, grey, 2)
    return Picture(pixels, 1), boxes


def test_thick_walls_are_not_read_as_bars(tesseract):
    picture, boxes = ruled_column([0] * 3, wall=5)
    read = read_print(picture, [replace(WORDS, corners=corners_of(box)) for box in boxes])
    assert [each.text for each in read] == ["Total score"] * 3


def test_a_cell_with_only_a_watermark_is_proposed_and_one_with_print_is_not(page_reader):
    picture, boxes = ruled_column([0, 0, 175, 0, 255, 0])
    tops = [proposal.quad[:, 1].min() for proposal in propose_fields(page_reader, picture)]
    assert tops == pytest.approx([boxes[2][1], boxes[4][1]], abs=3)


def test_without_tesseract_the_cause_is_named(page, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(PrintUnread, match="Tesseract is not installed"):
        read_print(picture_of(page), [replace(WORDS, corners=corners_of((0, 0, 50, 50)))])


def test_tesseract_needs_no_config_file(tesseract, tmp_path, monkeypatch):
    listed = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True)
    (tmp_path / "eng.traineddata").symlink_to(listed.stdout.split('"')[1] + "/eng.traineddata")
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    picture, [box] = ruled_column([0])
    [read] = read_print(picture, [replace(WORDS, corners=corners_of(box))])
    assert read.text == "Total score"


TSV = b"page_num\tconf\ttext\n"


@pytest.mark.parametrize(
    ("output", "status"),
    [
        (b"", 0),
        (b"Total score\nName\n", 0),
        (TSV, 0),
        (TSV + b"1\t95", 0),
        (TSV + b"7\t95\tName\n", 0),
        (TSV + b"1\tnan\tName\n", 0),
        (TSV + b"1\t95\t\xff\n", 0),
        (TSV + b"1\t95\tName\n", 1),
    ],
)
def test_any_failure_of_tesseract_costs_only_the_print(output, status, tmp_path, monkeypatch):
    (tmp_path / "output").write_bytes(output)
    (tmp_path / "tesseract").write_text(f"#!/bin/sh\n/bin/cat {tmp_path}/output; exit {status}")
    (tmp_path / "tesseract").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    picture, [box] = ruled_column([0])
    with pytest.raises(PrintUnread, match="Tesseract failed"):
        read_print(picture, [replace(WORDS, corners=corners_of(box))])


@pytest.mark.parametrize("quarters", [0, 1])
def test_the_overlay_stands_upright_and_colours_each_field_by_its_verdict(quarters):
    upright = table_page(rows=3, columns=3)
    page = turned(upright, quarters)
    verdicts = {"t1r2c2": "accepted", "t1r3c3": "unsure"}
    readings = [
        Reading("7", verdict, None, 1.0, corners=tuple(map(tuple, page.fields[name].corners)))
        for name, verdict in verdicts.items()
    ]
    drawn = np.asarray(Image.open(io.BytesIO(draw_overlay(picture_of(page), readings))))
    for name, verdict in verdicts.items():
        corners = np.argwhere((drawn == COLOURS[verdict]).all(axis=2))[[0, -1], ::-1]
        corners = corners * len(upright.pixels) / len(drawn)
        assert np.abs(corners - upright.fields[name].corners[[0, 2]]).max() < 3
