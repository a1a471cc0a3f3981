import io
import json
import zipfile

import cv2
import numpy as np
import pytest

from model.errors import BadInput
from model.files.images import Picture
from model.files.roster import read_roster
from model.pages.sums import Sum
from model.pages.templates.alignment import locate
from model.pages.templates.template import Template
from model.schema import Region
from model.synthesis.pages import form_page

REGIONS = {
    "Größe": Region(box=(400, 270, 324, 60), format="digits", boxes=6),
    "a": Region(box=(900, 690, 240, 70), max=20),
    "total": Region(box=(900, 1110, 240, 70)),
    "day": Region(box=(400, 1370, 240, 50), format="date"),
}


@pytest.fixture(scope="module")
def sheet():
    return Picture(form_page().pixels, 1.0)


@pytest.fixture(scope="module")
def template(sheet):
    plain = Template.of(sheet, REGIONS, [Sum(parts=["a"], total="total")])
    return plain.with_roster("Größe", read_roster("id,name\n000412,Zoë\n000413,Bo".encode()))


def edited(template, **changes):
    original, file = zipfile.ZipFile(io.BytesIO(template.to_bytes())), io.BytesIO()
    described = json.loads(original.read("template.json"))
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("sheet.png", original.read("sheet.png"))
        archive.writestr("template.json", json.dumps(described | changes))
    return file.getvalue()


def test_the_file_holds_everything(template):
    again = Template.from_bytes(template.to_bytes())
    assert (again.regions, again.sums) == (template.regions, template.sums)
    assert again.size == (1240, 1754)
    assert again.regions["Größe"].choices == ("000412", "000413")
    assert again.rosters["Größe"].details("000412") == {"name": "Zoë"}
    assert again.to_bytes() == template.to_bytes()


def test_handwriting_is_erased_from_a_field_and_beyond_its_frame_and_print_is_kept():
    blank = form_page(filled=False)
    x, y, width, height = map(round, blank.fields["q2"].box)
    clean = Picture(blank.pixels, 1.0).grey
    written = clean.copy()
    cv2.putText(written, "47", (x + 20, y + height - 12), cv2.FONT_HERSHEY_SIMPLEX, 1.5, 40, 3)
    cv2.line(written, (x + width - 50, y + 15), (x + width - 80, y + height + 25), 40, 3)
    kept = Template.of(Picture(written, 1.0), {"q2": Region(box=blank.fields["q2"].box)}).picture
    assert np.count_nonzero(np.abs(written.astype(int) - clean) > 60) > 500
    assert np.count_nonzero(np.abs(kept.grey.astype(int) - clean) > 60) < 40  # stubs at the rule


def test_a_large_sheet_is_kept_small_and_its_boxes_stay_in_its_own_pixels(sheet):
    large = Picture(sheet.grey.repeat(2, axis=0).repeat(2, axis=1), 2.0)
    again = Template.from_bytes(Template.of(large, REGIONS).to_bytes())
    assert again.size == pytest.approx((4 * 1240, 4 * 1754), abs=2)
    assert max(again.picture.pixels.shape) < 2000


@pytest.mark.parametrize(
    ("regions", "sums", "cause"),
    [
        ({}, [], "at least one region"),
        ({"far": Region(box=(1200, 0, 200, 50))}, [], "'far' runs off the page"),
        (REGIONS, [Sum(parts=["b"], total="total")], "'b', which is no region"),
        (REGIONS, [Sum(parts=["a", "total"], total="total")], "'total' twice"),
        (REGIONS, [Sum(parts=["day"], total="total")], "'day', which is a date"),
    ],
)
def test_a_senseless_template_is_refused(sheet, regions, sums, cause):
    with pytest.raises(BadInput, match=cause):
        Template.of(sheet, regions, sums)


def test_a_sheet_without_print_is_refused():
    with pytest.raises(BadInput, match="too little print"):
        Template.of(Picture(np.full((1754, 1240), 250, np.uint8), 1.0), REGIONS)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": 99}, "later release"),
        ({"regions": {"a": {"box": [0, 0, 5]}}}, r"regions\.a\.box"),
        ({"rosters": {"a": {"columns": ["x"], "id_column": "y", "rows": []}}}, "id_column"),
    ],
)
def test_an_edited_file_is_checked(template, changes, cause):
    with pytest.raises(BadInput, match=cause):
        Template.from_bytes(edited(template, **changes))


def test_a_damaged_file_is_refused(template):
    whole = template.to_bytes()
    for data in (b"", b"{}", whole[:-50], whole[:2000] + bytes(9) + whole[2009:]):
        with pytest.raises(BadInput, match="no template file, or a damaged one"):
            Template.from_bytes(data)


@pytest.mark.parametrize("box", [(0, 0, 0.01, 0.01), (1239, 1753, 1, 1), (0, 0, 1240, 300)])
def test_a_box_of_any_shape_and_place_is_found_again(sheet, box):
    [field] = locate([Template.of(sheet, {"odd": Region(box=box)})], sheet).fields
    assert field.corners[0] == pytest.approx(box[:2], abs=3)
