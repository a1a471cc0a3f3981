import numpy as np
import pytest
from playwright.sync_api import expect

from model.nets.architecture import C3_TABLE
from model.nets.weights import Weights
from tests.browser.driving import ONE, SEVEN, assert_usable, draw, eventually, expect_answer


def explanation_by(model):
    def matches(response):
        body = response.request.post_data_json if response.request.method == "POST" else {}
        return bool(body.get("explain")) and body["model"].startswith(f"{model}:")

    return matches


def number_in(locator):
    return float(locator.text_content().replace("−", "-").removeprefix("sum "))


def test_every_layers_arithmetic_gives_the_networks_own_value(visit, service):
    page = visit(service.url)
    draw(page, SEVEN)
    expect_answer(page, "7")
    with page.expect_response(explanation_by("lenet5")) as explained:
        page.get_by_role("link", name="Look inside").click()
    values = explained.value.json()["activations"]
    expect(page.locator(".codes .nearest b")).to_have_text("7")
    assert page.locator(".diagram canvas").count() == 1 + 6 + 6 + 16 + 16 + 1 + 1

    # Enter picks the middle of a map, and the arrow moves one to the right of that.
    units = {
        "C1 map 4": values["C1"][4][14][15],
        "S2 map 1": values["S2"][1][7][8],
        "S4 map 9": values["S4"][9][2][3],
        "C5 units": values["C5"][66],
        "F6 units": values["F6"][46],
        "C3 map 13": values["C3"][13][5][6],
    }
    for name, value in units.items():
        page.get_by_role("button", name=name, exact=True).press("Enter")
        page.keyboard.press("ArrowRight")
        assert number_in(page.locator(".result")) == pytest.approx(value, abs=2e-3), name

    expect(page.locator(".term small")).to_have_text([f"S2 map {n}" for n in C3_TABLE[13]])
    expect(page.locator(".c3-table .traced:visible")).to_have_count(7)  # with its empty cells
    *products, total = (
        number_in(each)
        for each in page.locator(".term .code, .equation:first-child .code:last-child").all()
    )
    first, sign, bias = page.locator(".equation .code").first.text_content().split()
    assert sum(products) == pytest.approx(float(first.replace("−", "-")), abs=1e-9)
    assert sum(products) + float(sign.replace("−", "-") + bias) == pytest.approx(total, abs=1e-9)
    field = page.locator(".layer-input .mark").get_attribute("style")
    for side, pixels in {"top": 10, "left": 12, "width": 14}.items():
        assert f"{side}: {100 * pixels / 32}%" in field
    assert_usable(page)


def test_sliders_distort_the_frame_and_show_where_it_breaks(visit, service):
    page = visit(f"{service.url}/#inside")
    answers = page.locator(".answer b")
    expect(answers).to_have_text(["3", "3"])
    strips = page.locator(".slider", has_text="Rotation").get_by_role("img")
    expect(strips).to_have_count(2)
    for strip in strips.all():
        assert strip.locator("i").nth(8).get_attribute("class") == "holds"
        assert strip.locator(".breaks").count() > 0

    def frame_sent_after(slider, value):
        with page.expect_response(explanation_by("lenet5")) as explained:
            page.get_by_role("slider", name=slider).fill(value)
        return np.array(explained.value.request.post_data_json["pixels"])

    left, right = frame_sent_after("Shift across", "-1"), frame_sent_after("Shift across", "3")
    assert (np.roll(left, 4, axis=1) == right).all()
    assert frame_sent_after("Pen width", "2").sum() > 1.4 * right.sum()

    draw(page, ONE, pad="Digit to look into")
    expect(answers).to_have_text(["1", "1"])
    expect(page.get_by_role("slider", name="Shift across")).to_have_value("0")


def test_the_nnets_update_is_one_step_of_gradient_descent(visit, service):
    page = visit(f"{service.url}/#inside/nnet")
    expect(page.locator(".units canvas")).to_have_count(24)
    with page.expect_response(explanation_by("nnet")) as explained:
        page.get_by_label("Right answer").select_option("8")
    values = {name: np.array(v) for name, v in explained.value.json()["activations"].items()}
    while "The update" not in page.locator(".step h3").text_content():
        page.get_by_role("button", name="Next step").click()

    weights = Weights.from_bytes(service.http.get("/api/v1/models/nnet/versions/1/weights").content)
    rate, x = float(page.get_by_label("Rate η").input_value()), values["x0"]
    for n in range(1, len(weights.card.architecture.layers)):
        delta = values[f"delta{n}"]
        w = weights.params[f"L{n}.weights"] - rate * np.outer(delta, values[f"x{n - 1}"])
        s = w @ x + weights.params[f"L{n}.bias"] - rate * delta
        x = np.tanh(s)
    expected = pytest.approx(np.square(values["target"] - s).sum(), rel=0.01)
    eventually(page, lambda: number_in(page.locator(".result")) == expected)
    assert_usable(page)
