"""The page's files as they ship. The other tests load them joined, which is quicker."""

from tests.browser.driving import SEVEN, draw, expect_answer, in_both_browsers
from tests.support.processes import ROOT


@in_both_browsers
def test_every_module_and_style_sheet_loads_with_no_build_step(start_here, visit, monkeypatch):
    monkeypatch.setattr("app.api.factory.WEB", ROOT / "web")
    service = start_here()
    assert service.http.get("/js/main.js").content == (ROOT / "web/js/main.js").read_bytes()
    page = visit(service.url, key=service.key)
    draw(page, SEVEN)
    expect_answer(page, "7")
