"""From a sheet of paper to a spreadsheet, with the service's own worker reading the pages."""

import csv
import io

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    MARKUP,
    PHONE,
    PHONE_ON_ITS_SIDE,
    assert_usable,
    choose_files,
    drag,
    drag_by_touch,
    eventually,
    in_both_browsers,
    saved,
)
from tests.support import forms, samples
from tests.support.waiting import until

FORM = forms.sheet(1)
WIDTH = FORM.pixels.shape[1]


def on_sheet(page, x, y):
    paper = page.locator(".stage-paper").bounding_box()
    return paper["x"] + x * paper["width"] / WIDTH, paper["y"] + y * paper["width"] / WIDTH


def saved_template(page, name):
    page.get_by_label("Name of the template").fill(name)
    return saved(page)


@pytest.fixture
def downloaded(downloads):
    """Looks in the folder, since Playwright is not told of the blobs that Firefox saves."""

    def download(page, format):
        before = set(downloads.iterdir())

        def finished():
            new = set(downloads.iterdir()) - before
            unfinished = any(file.suffix in (".part", ".crdownload") for file in new)
            return len(new) == 1 and not unfinished and new.pop().read_bytes()

        page.get_by_role("dialog").get_by_role("button", name=format).click()
        return until(finished)

    return download


@in_both_browsers
def test_a_template_is_made_and_a_batch_is_read_checked_and_downloaded(visit, service, downloaded):
    other, name = forms.sheet(2), samples.unique("quiz")
    page = visit(f"{service.url}/#documents", viewport={"width": 1440, "height": 1400})
    files = {f"{MARKUP}.jpg": FORM.encoded(".jpg"), "notes.txt": b"no picture"}
    choose_files(page, "Choose files", files)
    assert_usable(page)
    page.get_by_role("button", name="Make a template").click()

    page.get_by_role("button", name="Take proposed field 1", exact=True).click()
    page.keyboard.type("id")
    page.get_by_label("Kind").select_option(label="Id from a roster")
    ids = [each.fields["candidate"].text for each in (FORM, other)]
    roster = f"id,pupil\n{ids[0]},Zoë\n{ids[1]},Al\n".encode()
    choose_files(page, "Choose the roster", {"class.csv": roster})
    expect(page.get_by_text("2 ids from “id”")).to_be_visible()
    drag(page, on_sheet(page, 880, 680), on_sheet(page, 1160, 840))  # around two proposals
    for field in ("q1", "q2"):
        page.keyboard.type(field)
        page.keyboard.press("Enter")
    page.get_by_label("At most").fill("20")
    drag(page, on_sheet(page, 900, 1110), on_sheet(page, 1140, 1180))
    page.keyboard.type("q1")
    page.get_by_label("Name of the template").fill(name)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("Two fields are called “q1”. Rename one.")
    page.get_by_label("Name of the field").last.fill("total")
    page.get_by_label("At most").fill("")
    page.get_by_role("button", name="Add a sum").click()
    expect(page.locator(".summary b").nth(1)).to_have_text(FORM.fields["q1"].text)
    assert_usable(page)

    choose_files(page, "Try another sheet", {"other.jpg": other.encoded(".jpg")})
    trial = page.get_by_role("dialog")
    expect(trial.get_by_role("row", name="id").last).to_contain_text(ids[1])
    expect(trial).to_contain_text("The sum for total does not add up.")  # it has six parts
    page.keyboard.press("Escape")
    template = saved_template(page, name)
    assert template["sums"] == [{"parts": ["q1", "q2"], "total": "total"}]
    assert (template["regions"]["q2"]["max"], template["regions"]["id"]["boxes"]) == (20, 6)
    assert template["regions"]["total"]["box"] == pytest.approx([900, 1110, 240, 70], abs=2)

    expect(page.get_by_label("Read with")).to_have_value(template["id"])
    page.get_by_role("button", name="Read 2 files").click()
    expect(page.locator(".grid tbody")).to_have_count(2)
    page.reload()
    expect(page.get_by_text("but total is")).to_be_visible()
    page.get_by_text("1 sheet with a problem").click()
    page.get_by_role("button", name="Show notes.txt").click()
    choose_files(page, "Replace", {"other.jpg": other.encoded(".jpg")})
    expect(page.locator(".grid tbody th")).to_have_text([f"{MARKUP}.jpg", "other.jpg"])
    expect(page.locator(".grid .detail")).to_have_text(["Zoë", "Al"])

    page.get_by_role("button", name="Download").click()
    expect(page.get_by_role("dialog")).to_contain_text("fields still in doubt")
    rows = csv.DictReader(downloaded(page, "CSV").decode("utf-8-sig").splitlines())
    assert ["total" in row["needs_review"] for row in rows] == [True, True]
    page.keyboard.press("Escape")

    for sheet in range(2):
        for column, text in enumerate([ids[sheet], "1", "2", "3"]):
            page.locator(".grid td[data-verdict]").nth(4 * sheet + column).click()
            page.keyboard.type(text)
            page.keyboard.press("Enter")
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_role("dialog")).to_contain_text("No doubt is left.")
    _, *rows = openpyxl.load_workbook(io.BytesIO(downloaded(page, "Excel")))["Sheets"].values
    assert [row[1:6] for row in rows] == [(ids[0], "Zoë", 1, 2, 3), (ids[1], "Al", 1, 2, 3)]

    page.keyboard.press("Escape")
    page.goto(f"{service.url}/#documents/template?id={template['id']}")
    expect(page.get_by_label("Name of the field")).to_have_count(4)
    page.get_by_label("Box of total").click()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Shift+ArrowLeft")
    second = saved_template(page, name)
    x, y, width, height = template["regions"]["total"]["box"]
    assert second["regions"]["total"]["box"] == [x, y + 4, width - 4, height]
    assert (second["version"], second["rosters"]) == (2, template["rosters"])


def test_on_a_phone_a_field_is_drawn_by_touch_and_a_table_is_photographed(
    visit, service, downloaded
):
    page = visit(f"{service.url}/#documents/template", color_scheme="dark", **PHONE)
    page.route("**/proposals", lambda route: route.fulfill(json={"items": []}))
    choose_files(page, "Camera", {"form.jpg": FORM.encoded(".jpg")})
    page.get_by_role("button", name="Draw").tap()
    expect(page.get_by_text("Looking for fields")).to_be_hidden()
    drag_by_touch(page, on_sheet(page, 300, 300), on_sheet(page, 600, 500))
    drag_by_touch(page, on_sheet(page, 450, 400), on_sheet(page, 550, 400))
    drag_by_touch(page, on_sheet(page, 700, 500), on_sheet(page, 800, 600))
    assert_usable(page)
    late_lists, name = [], samples.unique("touched")
    methods = []

    def is_late(request):
        methods.append(request.method)
        return "POST" in methods[:-1]

    page.route(
        "**/api/v1/templates*",
        lambda route: late_lists.append(route) if is_late(route.request) else route.fallback(),
    )
    [region] = saved_template(page, name)["regions"].values()
    assert region["box"] == pytest.approx([400, 300, 400, 300], abs=8)

    page.get_by_label("Read with").select_option(label="Find the tables")
    eventually(page, lambda: late_lists)
    late_lists.pop().fallback()
    expect(page.get_by_label("Read with")).to_contain_text(name)
    expect(page.get_by_label("Read with")).to_have_value("")
    choose_files(page, "Camera", {"image.jpg": forms.table().encoded(".jpg")})
    page.get_by_role("button", name="Read 1 file").tap()
    page.get_by_role("button", name="One by one").tap()
    cells = page.locator(".grid td[data-verdict]")
    expect(cells).to_have_count(len(forms.table().fields))
    cells.last.tap()
    page.get_by_role("button", name="Minus").tap()
    page.keyboard.type("9")
    page.get_by_role("button", name="Slash").tap()
    page.keyboard.type("10")
    page.get_by_role("button", name="Save").tap()
    expect(cells.last).to_have_text("-9/10")
    assert_usable(page)

    page.set_viewport_size(PHONE_ON_ITS_SIDE["viewport"])
    cells.last.tap()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Leave this column empty").tap()
    expect(cells.last).to_have_text("")
    page.get_by_role("button", name="Undo").tap()
    expect(cells.last).to_have_text("-9/10")
    assert_usable(page)
    page.get_by_role("button", name="Download").tap()
    assert "-9/10" in downloaded(page, "CSV").decode("utf-8-sig")


def test_a_folder_is_kept_until_it_is_read_and_its_batch_can_be_deleted(visit, service, tmp_path):
    for name in ("10.txt", '9".txt', ".DS_Store"):
        (tmp_path / name).write_text(f"{name} is no picture")
    page, batch, asked = visit(f"{service.url}/#documents"), samples.unique("folder"), []
    page.get_by_label("Choose a folder").set_input_files(tmp_path)
    expect(page.locator(".chosen bdi")).to_have_text(['9".txt', "10.txt"])
    page.get_by_label("Name of this batch").fill(batch)
    page.once("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.evaluate("setTimeout(() => location.reload())")
    eventually(page, lambda: asked == ["beforeunload"])

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Read 2 files").click()
    page.get_by_text("2 sheets with a problem").click()
    page.get_by_role("button", name=f"Remove {tmp_path.name}/9%22.txt").click()
    expect(page.locator(".grid tbody th")).to_have_text([f"{tmp_path.name}/10.txt"])
    page.locator("a.back").click()
    page.get_by_role("button", name=f"Delete {batch}").click()
    expect(page.get_by_role("link", name=batch)).to_be_hidden()


def test_someone_with_nothing_to_hand_gets_a_sample_to_check(visit, service):
    page = visit(f"{service.url}/#documents")
    page.get_by_role("button", name="Try a sample").click()
    page.get_by_role("button", name="One by one").click()
    expect(page.locator(".grid tbody")).to_have_count(6)
    expect(
        page.locator(".grid tbody").last.locator("[data-verdict=accepted]").first
    ).to_be_visible()
    assert_usable(page)


def test_a_file_that_a_proxy_refuses_is_not_sent_for_ever(visit, service):
    page = visit(f"{service.url}/#documents", requests_may_fail=True)
    tries = []

    def refuse(route):
        if "multipart" in route.request.headers["content-type"]:
            tries.append(route)
        route.fulfill(status=413, body="<h1>Request Entity Too Large</h1>")

    page.route("**/api/v1/documents", refuse)
    choose_files(page, "Choose files", {"large.pdf": b"%PDF"})
    page.get_by_role("button", name="Read 1 file").click()
    expect(page.locator(".attention li")).to_contain_text("large.pdf A proxy")
    assert len(tries) == 1
    page.get_by_role("button", name="Try again").click()
    eventually(page, lambda: len(tries) == 2)


def test_editing_a_template_keeps_the_order_of_its_fields_and_their_years(visit, service):
    boxes = (FORM.fields[name].box for name in ("q1", "q2", "total"))
    regions = {name: {"box": box} for name, box in zip(("id", "2", "1"), boxes, strict=True)}
    regions["2"] |= {"format": "date", "years": "1930-1975"}
    body = {"name": samples.unique("order"), "regions": regions, **forms.as_json(FORM)}
    service.http.post("/api/v1/templates", json=body)
    page = visit(f"{service.url}/#documents")
    page.route("**/proposals", lambda route: route.fulfill(json={"items": []}))
    page.get_by_role("link", name=body["name"]).click()
    page.get_by_label("Box of 2").click()
    expect(page.get_by_label("Years")).to_have_value("1930-1975")
    page.get_by_label("Years").fill("1940-1980")
    second = saved_template(page, body["name"])
    assert (second["fields"], second["regions"]["2"]["years"]) == (["id", "2", "1"], [1940, 1980])
