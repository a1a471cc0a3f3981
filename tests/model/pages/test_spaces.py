import numpy as np
import pytest

from model.files.images import Picture
from model.pages.templates.spaces import find_spaces
from model.synthesis.page_canvas import Canvas
from model.synthesis.page_photos import photographed
from model.synthesis.pages import form_page

CAPTIONS = 9  # cells of the form's table


@pytest.mark.parametrize(
    "sheet",
    [lambda: form_page(filled=False), lambda: form_page(1), lambda: photographed(form_page(2), 1)],
    ids=["blank", "filled", "photo"],
)
def test_every_field_of_a_form_is_found_once(sheet):
    page = sheet()
    spaces = find_spaces(Picture(page.pixels, 1.0))
    assert len(spaces) == len(page.fields) + CAPTIONS
    for name, truth in page.fields.items():
        [space] = [s for s in spaces if np.abs(s.corners - truth.corners).max() < 15]
        assert (space.name, space.constraints.boxes) == (truth.kind, truth.boxes), name


def test_combs_of_separate_boxes_and_of_ticks():
    canvas = Canvas(1240, 1754, np.random.default_rng(0))
    for place in range(4):
        canvas.frame((200 + 64 * place, 300, 48, 56))
    canvas.rule((200, 600), (480, 600))
    for x in range(200, 481, 40):
        canvas.rule((x, 586), (x, 600))
    spaces = find_spaces(Picture(canvas.pixels, 1.0))
    assert [(space.name, space.constraints.boxes) for space in spaces] == [("comb", 4), ("comb", 7)]
