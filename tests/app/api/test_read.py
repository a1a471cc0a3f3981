import json

import pytest

from app.serving.replies import FieldReply, FormReply
from tests.support.replies import csv_rows, ok, refused
from tests.support.samples import PIXELS, SEVEN, SEVENTY_ONE, picture, shifted, unique

READ = "/api/v1/read"
FORM = picture(SEVENTY_ONE + shifted(SEVEN, 200, 0), size=(1000, 280))
REGIONS = {
    "score": {"box": [0, 0, 350, 280], "format": "digits"},
    "table": {"box": [400, 0, 250, 280], "length": 4},  # the lone 7 there is no such number
    "spare": {"box": [700, 0, 300, 280]},
}


def read_form(http, name, file=FORM, **options):
    data = {"options": json.dumps({"regions": REGIONS, **options})}
    return ok(http.post(READ, files={"file": (name, file)}, data=data))["regions"]


@pytest.mark.parametrize("method", ["combined", "sdnn", "segmentation"])
def test_a_drawn_number_is_read_by_each_method(local, method):
    reply = ok(local.http.post(READ, json={"strokes": SEVENTY_ONE, "method": method}))
    reading = FieldReply.model_validate(reply)
    assert (reading.text, reading.model.name) == ("71", "reader")
    assert [character.text for character in reading.lines[0].characters] == ["7", "1"]


def test_a_reading_is_logged_and_can_be_corrected(http):
    reply = ok(http.post(READ, content=picture(SEVENTY_ONE, size=(320, 280))))
    entry = f"/api/v1/predictions/{reply['id']}"
    corrected = ok(http.put(f"{entry}/label", json={"label": "-07,1"}))
    assert reply.items() <= corrected.items()
    assert (corrected["route"], corrected["label"]) == ("read", "-07,1")
    assert http.get(f"{entry}/frame").content.startswith(b"\x89PNG")
    assert http.get(f"{entry}/ink").headers["content-type"].startswith("image/")


def test_constraints_in_the_query_reach_the_reader(local):
    def read(**params):
        return ok(local.http.post(READ, params=params, json={"strokes": SEVENTY_ONE}))

    assert read(choices=["71", "3,5"], length="1-2")["text"] == "71"
    assert read(length=6)["verdict"] != "accepted"


def test_a_reply_has_its_value_and_a_range_is_checked(local):
    def read(**params):
        return ok(local.http.post(READ, params=params, json={"strokes": SEVENTY_ONE}))

    assert (read(min=0, max=100)["value"], read()["corners"][0]) == (71, [10, 10])
    assert (read(max=20)["text"], read(max=20)["reason"]) == ("71", "out_of_range")


def test_each_region_is_an_entry_of_its_own(http):
    regions = read_form(http, "form.png")
    FormReply.model_validate({"regions": regions})
    assert list(regions) == list(REGIONS)
    assert (regions["score"]["text"], regions["spare"]["verdict"]) == ("71", "blank")
    entries = [ok(http.get(f"/api/v1/predictions/{r['id']}")) for r in regions.values()]
    assert [entry["region"] for entry in entries] == list(REGIONS)
    assert len({entry["sheet"] for entry in entries}) == 1


def test_a_batch_exports_as_sheets_with_corrections_applied_and_doubts_marked(http):
    batch = unique("Prüfung/7")
    files = FORM, picture(SEVENTY_ONE + shifted(SEVEN, 200, 0), size=(1001, 280))
    first, second = (read_form(http, "same.png", f, batch=batch, min_confidence=0) for f in files)
    ok(http.put(f"/api/v1/predictions/{first['table']['id']}/label", json={"label": "-1250"}))

    response = http.get("/api/v1/sheets", params={"batch": batch})
    shared = {"reference": "same.png", "score": "71", "spare": ""}
    assert csv_rows(response) == [
        shared | {"table": "-1250", "needs_review": ""},
        shared
        | {"reference": "same.png (2)", "table": second["table"]["text"], "needs_review": "table"},
    ]
    assert "Pr%C3%BCfung%2F7" in response.headers["content-disposition"]


def test_a_file_sent_again_adds_nothing_and_is_refused_with_other_boxes(http):
    batch = unique("again")
    assert read_form(http, "a.png", batch=batch) == read_form(http, "b.png", batch=batch)
    assert len(csv_rows(http.get("/api/v1/sheets", params={"batch": batch}))) == 1
    moved = REGIONS | {"spare": {"box": [0, 0, 300, 280]}}
    data = {"options": json.dumps({"regions": moved, "batch": batch})}
    assert refused(http.post(READ, files={"file": FORM}, data=data), 409)["code"] == "already_read"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"pixels": PIXELS}, "`predict`"),
        ({"strokes": SEVEN, "regions": REGIONS}, "on an image"),
        ({"strokes": SEVEN, "regions": REGIONS, "length": 2}, "its own constraints"),
        ({"strokes": SEVEN, "format": "roman"}, "format"),
        ({"strokes": SEVEN, "length": "6-4"}, "backwards"),
        ({"strokes": SEVEN, "model": "lenet5"}, "/api/v1/predict"),
    ],
)
def test_a_bad_request_is_told_its_cause(local, body, cause):
    assert cause in refused(local.http.post(READ, json=body), 422)["detail"]


def test_a_lone_fields_label_is_checked_against_its_constraints(http):
    batch = unique("ids")
    body = {"strokes": SEVENTY_ONE, "format": "digits", "length": 2, "batch": batch}
    label = f"/api/v1/predictions/{ok(http.post(READ, json=body))['id']}/label"
    refusal = refused(http.put(label, json={"label": "123", "check": True}), 422)
    assert "length 2" in refusal["detail"]
    ok(http.put(label, json={"label": "123"}))
    assert http.get("/api/v1/sheets", params={"batch": batch}).text.rstrip().endswith(",123,text")


def test_regions_may_be_a_file_and_any_other_file_is_refused(local):
    files = {"file": FORM, "regions": json.dumps(REGIONS).encode()}
    assert list(ok(local.http.post(READ, files=files))["regions"]) == list(REGIONS)
    assert (
        "back: there is no such option"
        in refused(local.http.post(READ, files=files | {"back": FORM}), 422)["detail"]
    )


def test_deleting_a_forms_last_field_leaves_no_reference_behind(api):
    name = unique("alice")
    for each in read_form(api.http, name).values():
        assert api.http.delete(f"/api/v1/predictions/{each['id']}").status_code == 204
    assert ok(api.http.delete("/api/v1/predictions", params={"reference": name}))["pages"] == 0
