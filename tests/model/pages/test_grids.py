import cv2
import numpy as np
import pytest

from model.files.images import Picture
from model.pages.tables.finder import find_grids
from model.pages.tables.grid import CellGrid
from model.schema import Cell
from model.synthesis.page_canvas import Canvas
from model.synthesis.page_photos import photographed, scaled, turned
from model.synthesis.pages import GeneratedPage, table_page


def grids_in(pixels):
    return find_grids(Picture(np.ascontiguousarray(pixels), 1.0))


def cells_of(grid):
    return {c.name: field for c, field in grid.fields().items()}


def assert_true_to(page, grid, pixels):
    cells = cells_of(grid)
    assert {n: c.span or (1, 1) for n, c in cells.items()} == {
        n: t.span for n, t in page.fields.items()
    }
    for name, truth in page.fields.items():
        assert np.abs(cells[name].corners - truth.corners).max() < pixels, name


def painted_over(page, first, last):
    """With fresh paper from one corner to another."""
    (left, top), (right, bottom) = np.rint([first, last]).astype(int)
    pixels = page.pixels.copy()
    pixels[top:bottom, left:right] = pixels[0, 0]
    return GeneratedPage(pixels, page.fields)


@pytest.mark.parametrize("ruling", ["solid", "faint", "broken", "dotted", "hand"])
def test_every_cell_of_a_photo_is_found_on_its_ruling(ruling):
    page = photographed(table_page(1, rows=9, columns=5, ruling=ruling, merged=True), 2)
    [grid] = grids_in(page.pixels)
    assert_true_to(page, grid, 10 if ruling == "hand" else 4)


@pytest.mark.parametrize(("walls", "pixels"), [("inner", 12), ("rows", 70), ("columns", 20)])
def test_walls_that_were_not_drawn_are_supplied(walls, pixels):
    page = photographed(table_page(3, rows=10, columns=5, walls=walls), 4)
    [grid] = grids_in(page.pixels)
    assert_true_to(page, grid, pixels)


@pytest.mark.parametrize(("quarters", "factor"), [(1, 1), (2, 2), (3, 0.5)])
def test_the_grid_is_the_same_turned_and_at_another_size(quarters, factor):
    page = turned(scaled(photographed(table_page(5, rows=7, merged=True), 6), factor), quarters)
    [grid] = grids_in(page.pixels)
    upright = CellGrid(*(np.rot90(each, -quarters) for each in vars(grid).values()))
    assert_true_to(page, upright, 4 * factor)


def test_a_dense_list_in_a_small_photo():
    page = scaled(photographed(table_page(7, rows=42, columns=10), 8), 0.35)
    [grid] = grids_in(page.pixels)
    assert_true_to(page, grid, 3)


def test_a_table_with_nothing_written_keeps_its_rows():
    page = table_page(empty=1)
    [grid] = grids_in(page.pixels)
    assert_true_to(page, grid, 2)
    assert not grid.doubtful.any()


def test_an_empty_row_counts_where_only_columns_are_ruled():
    page = table_page(walls="columns")
    for column in range(6):
        corners = page.fields[Cell(1, 6, column + 1).name].corners
        page = painted_over(page, corners[0] + 3, corners[2] - 3)
    [grid] = grids_in(page.pixels)
    assert_true_to(page, grid, 15)


def test_a_rule_that_has_vanished_still_parts_its_rows_but_with_a_doubt():
    page = table_page()
    left, right = page.fields["t1r6c1"].corners[0], page.fields["t1r6c6"].corners[1]
    [grid] = grids_in(painted_over(page, left - 3, right + 3).pixels)
    assert_true_to(page, grid, 3)
    assert np.flatnonzero(grid.doubtful.any(axis=1)).tolist() == [4, 5]


def test_a_faded_wall_between_two_numbers_does_not_merge_them():
    page = table_page(empty=0)
    corners = page.fields["t1r6c3"].corners
    [grid] = grids_in(painted_over(page, corners[0] + (2, -3), corners[1] + (-2, 3)).pixels)
    assert_true_to(page, grid, 3)


def test_a_number_that_could_belong_to_either_of_two_rows_is_doubtful():
    page = table_page(empty=0)
    corners = page.fields["t1r6c3"].corners
    [grid] = grids_in(painted_over(page, corners[0] + (2, -3), corners[2] - 2).pixels)
    assert np.argwhere(grid.doubtful).tolist() == [[4, 2], [5, 2]]


def test_cells_cut_by_the_pictures_edge_are_there_and_doubtful():
    page = table_page()
    right, bottom = page.fields["t1r10c5"].corners[2].astype(int) - (40, 15)
    [grid] = grids_in(page.pixels[:bottom, :right])
    assert grid.shape == (10, 5)
    assert grid.doubtful[-1].all() and grid.doubtful[:, -1].all()
    assert not grid.doubtful[:-1, :-1].any()


@pytest.mark.parametrize(("walls", "margin"), [("all", 8), ("all", 35), ("columns", 8)])
def test_a_crop_of_one_column_is_a_table_of_one_column(walls, margin):
    page = table_page(2, rows=12, columns=4, walls=walls, empty=0)
    left, top = page.fields["t1r1c3"].corners[0].astype(int) - margin
    right, bottom = page.fields["t1r12c3"].corners[2].astype(int) + margin
    [grid] = grids_in(page.pixels[top:bottom, left:right])
    assert (grid.shape, grid.doubtful.any()) == ((12, 1), False)


def test_a_slanting_line_right_across_the_page_puts_its_columns_in_doubt():
    page = table_page(rows=6, columns=5, empty=1)
    cv2.line(page.pixels, (510, 0), (516, len(page.pixels)), (40, 40, 40), 2)
    [grid] = grids_in(page.pixels)
    assert np.flatnonzero(grid.doubtful[1:].all(axis=0)).tolist() == [2, 3]


def ones(canvas, rows):
    for y in rows[1:-1]:
        canvas.rule((500, y + 13), (500, y + 52))


def aligned_print(canvas, rows):
    for y in rows[1:-1]:
        canvas.print("Held", (600, y + 26), 20)


def small_print(canvas, rows):
    canvas.print("no one was seen near an area so narrow as some are " * 3, (325, rows[4] + 26), 8)


def double_rule(canvas, rows):
    canvas.rule((100, rows[1] + 5), (970, rows[1] + 5))


def dark_row(canvas, rows):
    canvas.pixels[rows[8] : rows[9] + 1, 100:971] = 30, 50, 110


def lined_paper(canvas, _):
    canvas.pixels[::47] = np.minimum(canvas.pixels[::47], 215)


@pytest.mark.parametrize(
    "add", [ones, aligned_print, small_print, double_rule, dark_row, lined_paper]
)
def test_what_looks_like_ruling_or_hides_it_changes_no_row_or_column(add):
    page = table_page(rows=20, empty=1)
    canvas = Canvas(*page.pixels.shape[1::-1], np.random.default_rng(0))
    canvas.pixels[:] = page.pixels
    add(canvas, range(200, 1241, 52))
    assert [grid.shape for grid in grids_in(canvas.pixels)] == [(20, 6)]


@pytest.mark.parametrize("stack", [np.vstack, np.hstack])
def test_tables_close_together_are_kept_apart(stack):
    one, other = (table_page(seed, rows=6, columns=4).pixels[185:-85, 85:-85] for seed in (1, 2))
    assert [grid.shape for grid in grids_in(stack([one, other]))] == [(6, 4), (6, 4)]


@pytest.mark.parametrize(
    "pixels",
    [
        np.full((1, 1), 255, np.uint8),
        np.zeros((900, 3), np.uint8),
        np.random.default_rng(0).integers(0, 256, (900, 700), np.uint8),
    ],
    ids=["one pixel", "black strip", "noise"],
)
def test_no_table_is_found_where_there_is_none(pixels):
    assert grids_in(pixels) == []
