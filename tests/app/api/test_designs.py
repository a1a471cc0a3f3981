import base64
import io

import pypdfium2

from model.files.documents import decode_page
from tests.support.forms import as_json, finished_document, sheet
from tests.support.replies import csv_rows, ok, refused
from tests.support.samples import unique

ROSTER = {"columns": ["id", "Name"], "id_column": "id", "rows": [["S77", "Ana"], ["S78", "Bo"]]}
QUIZ = {"title": "Quiz", "fields": {"id": {"boxes": 2}, "q1": {"max": 20, "new_page": True}}}


def test_a_preview_shows_the_page_that_is_asked_for_or_the_last(local):
    first, second, beyond = (
        ok(local.http.post("/api/v1/drafts/design", params={"page": page}, json=QUIZ))
        for page in (1, 2, 3)
    )
    assert (first["pages"], first != second, beyond) == (2, True, second)
    picture = decode_page(base64.b64decode(first["picture"].partition(",")[2]))
    assert round(picture.size[1] / picture.size[0], 2) == 1.41
    wrong = local.http.post("/api/v1/drafts/design", json=QUIZ | {"make_out": "id"})
    assert "a field with a roster" in refused(wrong, 422)["detail"]


def test_a_design_is_stored_printed_and_read_back_by_its_codes(http, fake_reader):
    name, more = unique("quiz"), {"rosters": {"id": ROSTER}, "make_out": "id", "copies": 1}
    stored = ok(http.post("/api/v1/templates/designs", json=QUIZ | more | {"name": name}), 201)
    assert stored["printing"]["pages"] == [["id"], ["q1"]]
    assert stored["printing"]["design"] == QUIZ | {"make_out": "id", "copies": 1}
    printed = pypdfium2.PdfDocument(http.get(f"/api/v1/templates/{name}/pdf").content)
    assert len(printed) == 6
    assert "Bo · S78" in printed[3].get_textpage().get_text_range()

    returned = printed[3].render(1.2).to_pil()
    returned.save(file := io.BytesIO(), "PNG")
    sent = http.post("/api/v1/documents", params={"template": name}, content=file.getvalue())
    upload = finished_document(http, ok(sent, 202)["id"])
    assert upload["pages"][0]["copy_id"] == "78"
    [row] = csv_rows(http.get("/api/v1/sheets", params={"batch": upload["batch"]}))
    assert (row["id"], row["Name"], row["needs_review"]) == ("78", "Bo", "page 1 of 2 is missing")
    [batch] = ok(http.get("/api/v1/piles", params={"batch": upload["batch"]}))["items"]
    assert [(each["name"], each["parts"]) for each in batch["read_with"]] == [(name, 2)]


def test_a_template_remembers_its_pages_to_a_sheet_and_only_a_design_has_a_pdf(local, fake_reader):
    name, http = unique("booklet"), local.http
    body = {"name": name, "regions": {"q1": {"box": sheet(1).fields["q1"].box}}}
    stored = ok(
        http.post("/api/v1/templates", json=body | as_json(sheet(1)) | {"pages_per_sheet": 4}), 201
    )
    assert (stored["pages_per_sheet"], stored["printing"]) == (4, None)
    assert "no PDF" in refused(http.get(f"/api/v1/templates/{name}/pdf"), 422)["detail"]
    for given, used in (({}, 4), ({"pages_per_sheet": 1}, 1)):
        options = {"template": name, "batch": unique("batch"), **given}
        ok(http.post("/api/v1/documents", params=options, content=b"no picture"), 202)
        piles = {each["batch"]: each for each in ok(http.get("/api/v1/piles"))["items"]}
        assert piles[options["batch"]]["pages_per_sheet"] == used
