"""The template editor and the designer of forms."""

import pypdfium2
from playwright.sync_api import expect

from tests.browser.driving import (
    PHONE,
    PHONE_ON_ITS_SIDE,
    assert_usable,
    choose_files,
    drag,
    drag_by_touch,
    saved,
)
from tests.support import forms, samples

ROSTER = {"columns": ["id", "name"], "id_column": "id", "rows": [["0412", "Zoë"], ["0977", "Al"]]}


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def middle_of(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_many_fields_change_at_once_and_nothing_is_lost_unasked(visit, service):
    form, name, other = forms.sheet(1), samples.unique("quiz"), samples.unique("other")
    regions = {f"q{n}": {"box": form.fields[f"q{n}"].box, "format": "integer"} for n in range(1, 7)}
    regions["day"] = {"box": form.fields["total"].box, "format": "date"}
    regions["id"] = {"box": form.fields["candidate"].box, "checksum": None}
    sums = [{"parts": ["q1"], "total": "q2", "mean": True}]
    body = {"regions": regions, "sums": sums, "rosters": {"id": ROSTER}, "pages_per_sheet": 2}
    first = service.http.post(
        "/api/v1/templates", json=body | forms.as_json(form) | {"name": name}
    ).json()
    service.http.post("/api/v1/templates", params={"name": other}, content=forms.template_file())
    page = visit(f"{service.url}/#documents", requests_may_fail=True)
    page.route("**/proposals", lambda route: route.fulfill(json={"items": []}))

    choose_files(page, "Import a template", {f"{name}.ink": forms.template_file()})
    assert saved(page, f"Keep both, as “{name} 2”")["version"] == 1
    page.get_by_role("link", name=name, exact=True).click()
    page.get_by_label("Box of q1").click()
    expect(page.locator(".box span:visible")).to_have_text(["q1"])
    click(page, "Select all like it")
    expect(page.get_by_role("heading", name="6 fields selected")).to_be_visible()
    page.get_by_label("Kind").select_option("decimal")
    page.get_by_label("At most").press_sequentially("20")
    page.get_by_label("Box of q6").click(modifiers=["Shift"])
    x, y = middle_of(page.get_by_label("Box of q1"))
    drag(page, (x, y), (x - 30, y))
    assert_usable(page)
    click(page, "Remove")
    expect(page.get_by_label("Name of the field")).to_have_count(3)
    for _ in range(3):  # the removal, the drag, and all that was typed
        page.keyboard.press("Control+z")
    expect(page.get_by_label("At most")).to_have_value("")
    click(page, "Redo")
    click(page, "Redo")

    for field, kind in {"q3": "tick", "q4": "text", "q5": "barcode", "q6": "bubbles"}.items():
        page.get_by_label(f"Box of {field}").click()
        page.get_by_label("Kind").select_option(kind)
    page.get_by_label("Choices").fill("Yes, No, Not sure")
    choose_files(page, "Change the sheet", {"notes.png": b"no picture"})
    expect(page.get_by_role("alert")).to_be_visible()
    choose_files(page, "Change the sheet", {"other.jpg": forms.sheet(2).encoded(".jpg")})
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.locator(".summary b").first).to_have_text(forms.sheet(2).fields["q1"].text)
    for phone in (PHONE, PHONE_ON_ITS_SIDE):
        page.set_viewport_size(phone["viewport"])
        expect(page.locator(".box span:visible")).to_have_count(0)
        assert_usable(page)

    page.get_by_label("Name of the template").fill(other)
    click(page, "Save the template")
    expect(page.get_by_role("dialog")).to_contain_text("is another template")
    assert_usable(page)
    page.keyboard.press("Escape")
    page.get_by_label("Name of the template").fill(name)
    second = saved(page)
    assert service.http.get(f"/api/v1/templates/{other}").json()["version"] == 1
    formats = [region["format"] for region in second["regions"].values()]
    assert formats == ["decimal", "decimal", "tick", "text", "barcode", "bubbles", "date", None]
    assert second["regions"]["q6"]["choices"] == ["Yes", "No", "Not sure"]
    assert second["regions"]["q2"]["max"] == 20
    moved = [second["regions"][q]["box"][0] < regions[q]["box"][0] - 9 for q in ("q2", "q6")]
    assert moved == [True, False]
    for kept in ("sums", "rosters", "pages_per_sheet"):
        assert second[kept] == first[kept]


def test_a_table_is_taken_named_and_fitted_by_touch(visit, service):
    page = visit(f"{service.url}/#documents/template", **PHONE | {"device_scale_factor": 1})
    choose_files(page, "Open a sheet", {"list.jpg": forms.table().encoded(".jpg")})
    page.get_by_role("button", name="Take the table").tap()
    columns, name = page.get_by_label("Name of the column"), samples.unique("list")
    page.get_by_label("Name of the table").fill("marks")
    for column, called in zip(columns.all(), ("who", "q1", "q2", "total"), strict=True):
        column.fill(called)
    page.get_by_label("Sum of columns").fill("2-3")
    columns.first.tap()
    page.get_by_label("Kind").select_option("text")
    page.get_by_label("Select who").uncheck()
    for called in ("q1", "q2"):
        page.get_by_label(f"Select {called}").check()
    page.get_by_label("Kind").select_option("whole")
    page.get_by_label("At most").fill("20")
    page.get_by_label("Pages to a sheet").fill("2")
    assert_usable(page)
    page.get_by_label("Name of the template").fill(name)
    first = saved(page)
    table = first["tables"]["marks"]
    given = [
        (each["name"], each["format"], each["max"], each["sum_of"])
        for each in table["columns"].values()
    ]
    assert given == [
        ("who", "text", None, None),
        ("q1", "integer", 20, None),
        ("q2", "integer", 20, None),
        ("total", None, None, "2-3"),
    ]

    page.set_viewport_size(PHONE_ON_ITS_SIDE["viewport"])
    page.route("**/proposals", lambda route: route.fulfill(json={"items": []}))
    page.get_by_role("link", name=name).tap()
    page.locator("polygon[data-of=columns]").nth(1).tap()
    x, y = middle_of(page.locator("polyline.rule").first)
    drag_by_touch(page, (x, y), (x - 10, y), (x - 20, y))
    page.get_by_role("button", name="Split").tap()
    assert_usable(page)
    second = saved(page)
    mended = second["tables"]["marks"]
    assert mended["grid"][0][1][0] < table["grid"][0][1][0] - 9
    assert (mended["columns"]["3"]["max"], mended["columns"]["5"]["sum_of"]) == (20, "2-4")
    assert (mended["rows"], second["pages_per_sheet"]) == (table["rows"], 2)


def test_a_form_is_designed_seen_printed_and_opened_again(visit, service):
    page, title = visit(f"{service.url}/#documents"), samples.unique("Quiz")
    page.get_by_role("link", name="Design a form").click()
    sheet = page.get_by_role("img", name="as it will be printed")
    empty = sheet.get_attribute("src")
    page.get_by_label("Title").fill(title)
    page.get_by_label("Name of the field").fill("id")
    page.get_by_label("Kind").select_option("roster")
    choose_files(page, "Choose the roster", {"class.csv": b"id,name\n0412,Bo\n0977,Al\n"})
    page.get_by_label("Print a copy for each id").check()
    click(page, "Add a field")
    page.keyboard.type("1")
    page.get_by_label("Kind").select_option("bubbles")
    page.get_by_label("Printed beside it").fill("Which is the largest?")
    page.get_by_label("Begin a new page").check()
    page.get_by_label("Numbered copies").fill("1")
    click(page, "Next page")
    expect(page.get_by_text("Page 2 of 2")).to_be_visible()
    assert sheet.get_attribute("src") != empty
    assert_usable(page)
    with page.expect_download() as download:
        first = saved(page, "Save and print")
    with pypdfium2.PdfDocument(download.value.path()) as pdf:
        assert len(pdf) == 6
        assert "Which is the largest?" in pdf[1].get_textpage().get_text_bounded()
    expect(page.get_by_label("Read with")).to_have_value(first["id"])

    page.goto(f"{service.url}/#documents/template?id={first['id']}")
    expect(page.get_by_text("Page 1 of 2")).to_be_visible()
    for phone in (PHONE, PHONE_ON_ITS_SIDE):
        page.set_viewport_size(phone["viewport"])
        assert_usable(page)
    second = saved(page, "Save and print")
    assert (second["name"], second["version"]) == (title, 2)
    assert second["printing"] == first["printing"]
