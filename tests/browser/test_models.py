import json

from playwright.sync_api import expect

from tests.browser.driving import ONE, SEVEN, assert_usable, choose_files, draw, expect_answer
from tests.support import samples


def start_job(page, **fields):
    for label, value in fields.items():
        page.get_by_label(label, exact=True).fill(value)
    with page.expect_response(lambda response: response.request.method == "POST") as posted:
        page.get_by_role("button", name="Start training").dblclick(delay=50)
    return posted.value.json()


def test_jobs_are_started_watched_cancelled_and_compared(visit, service):
    page = visit(f"{service.url}/#models", requests_may_fail=True)
    page.get_by_label("Recipe").select_option("nnet-lecture")
    start_job(page, Layers="784-12-9")
    refusal = "An NNet's layers must start with 784 pixels and end with 10 classes."
    expect(page.get_by_role("alert")).to_have_text(refusal)
    expect(page.get_by_label("Strength")).to_be_hidden()

    page.get_by_label("Regulariser").select_option("l2")
    job = start_job(page, Layers="784-12-10", Passes="2")
    changes = {"architecture": {"layers": [784, 12, 10]}, "passes": 2, "regulariser": "l2"}
    assert job["overrides"] == changes
    newest = page.locator(".jobs li").first
    expect(newest).to_contain_text("layers 784-12-10")
    expect(newest).to_have_attribute("data-state", "succeeded")
    jobs = service.http.get("/api/v1/jobs").json()["items"]
    assert [each["overrides"] for each in jobs].count(changes) == 1
    made = newest.get_by_role("link").text_content()

    endless = start_job(page, Passes="1000")
    try:
        expect(newest).to_contain_text("passes 1000")
        expect(newest).to_contain_text("validation error")
        errors = page.get_by_role("img", name="Error against pass")
        expect(errors.locator(".line-first title")).to_contain_text("passes 1000")
        expect(errors.locator(".earlier title").last).to_contain_text("passes 2,")
        newest.get_by_role("button", name="Cancel").click()
        expect(newest).to_have_attribute("data-state", "cancelled")
    finally:
        service.http.post(f"/api/v1/jobs/{endless['id']}/cancel")
    assert_usable(page)

    page.get_by_role("link", name=made).click()
    report = service.http.get(f"/api/v1/models/{made.replace(':', '/versions/')}").json()
    expect(page.locator(".legend li")).to_have_text(["lenet5:1", made])
    cells = page.locator(".confusion").last.locator("tbody td").all_text_contents()
    counts = [count for row in report["evaluation"]["confusion"] for count in row]
    assert [int(cell or 0) for cell in cells] == counts
    expect(page.locator(".mistakes").last.get_by_role("img").first).to_be_visible()
    assert_usable(page)


def test_a_recipe_asks_for_its_own_data_and_a_set_can_be_deleted(visit, service):
    page = visit(f"{service.url}/#models", requests_may_fail=True)
    expect(page.get_by_label("Only the batch")).to_have_count(0)
    page.get_by_label("Recipe").select_option("corrections")
    start_job(page, **{"Only the batch": "nowhere"})
    expect(page.get_by_role("alert")).to_contain_text("in the batch 'nowhere'")

    page.get_by_label("Recipe").select_option("reader-finetune")
    expect(page.get_by_text("nowhere")).to_be_hidden()
    name, line = f"{samples.unique('set')}.jsonl", {"label": "71", "strokes": samples.SEVENTY_ONE}
    choose_files(page, "Upload a set", {name: json.dumps(line).encode()})
    expect(page.get_by_label("Labelled set")).to_contain_text(f"{name} (1)")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete it").click()
    expect(page.get_by_label("Labelled set")).not_to_contain_text(name)
    assert name not in service.http.get("/api/v1/datasets").text


def test_promoting_rolling_back_and_choosing_the_model_that_answers(visit, service):
    name = samples.unique("constant")
    for weights in (samples.always(3), samples.always(5, got_worse=True)):
        service.http.post(f"/api/v1/models/{name}/versions", content=weights)

    def answer():
        body = {"strokes": samples.ONE, "model": name, "log": False}
        return service.http.post("/api/v1/predict", json=body).json()["digit"]

    page = visit(f"{service.url}/#models/versions")
    warnings = []
    page.once("dialog", lambda dialog: (warnings.append(dialog.message), dialog.accept()))
    page.get_by_role("button", name=f"Promote {name}:2").click()
    expect(page.get_by_text(f"{name}:2 is live.")).to_be_visible()
    assert "worse" in warnings[0]
    assert answer() == 5
    page.get_by_role("button", name=f"Roll back to {name}:1").click()
    expect(page.get_by_text(f"{name}:1 is live.")).to_be_visible()
    assert answer() == 3

    try:
        page.get_by_role("button", name=f"Let {name} answer").click()
        expect(page.locator(".answering")).to_contain_text(f"{name}:1")
        page.get_by_role("link", name="Train").click()
        page.get_by_label("Recipe").select_option("corrections")
        page.route("**/api/v1/jobs", lambda route: route.fulfill(json={}), times=1)
        with page.expect_request(lambda request: request.method == "POST") as posted:
            page.get_by_role("button", name="Start training").click()
        assert posted.value.post_data_json["overrides"] == {"model": name, "starts_from": name}

        page.get_by_role("link", name="Recognise").click()
        draw(page, ONE)
        expect_answer(page, "3")
        expect(page.get_by_text(f"The answer is from {name}:1.")).to_be_visible()

        service.http.post(f"/api/v1/models/{name}/versions", content=samples.always(8))
        service.http.post(f"/api/v1/models/{name}/promote", json={"version": 3})
        draw(page, SEVEN)
        expect(page.get_by_text(f"The answer is from {name}:3.")).to_be_visible()
        page.get_by_role("link", name="Look inside").click()
        expect(page.locator(".answer b").last).to_have_text("8")
    finally:
        service.http.delete("/api/v1/default-model")
