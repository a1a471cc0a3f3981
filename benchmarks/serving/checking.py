"""The work of checking a labelled set in the web app, from its files to a download with no doubt.

python benchmarks/serving/checking.py SET.zip... [--most-stops N] [--screens FOLDER]

A set of forms has template.jpg, template.json, pages, and labels.csv (file, region, label). A set
of tables has pages, each with a CSV of one block of its cells. A label is the text, or else empty,
`-` for a dash, `?` for what is no number, and `*` for not known.

A script takes the person's part, in a window of 1440×900. It types over each doubt that differs
from its label, and confirms the others, with those that have no label. A stop is a wall, a
correction on a wall, or a field that comes up alone. A press is a key or a click.
"""

import argparse
import base64
import csv
import json
import os
import re
import shutil
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import httpx
from harness import inkdigit, table
from playwright.sync_api import Locator, Page, expect, sync_playwright

BROWSERS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
PATIENCE_MS = 1_800_000
UNKNOWN = "*"
SETTLED = "checked", "accepted", "blank", "printed"
COUNTS = "doubts", "walls", "corrections on walls", "fields alone", "stops", "presses"
OUTCOMES = "labelled fields", "of those, left wrong"

# By a field's title on the screen, which is its name and its sheet's.
Texts = dict[str, str]
Sheet = dict[str, Any]


def wanted_text(label: str, text: str) -> str:
    """What a person leaves in a field. Marks that only guard or close a number do not matter."""

    def bare(number: str) -> str:
        unguarded = re.sub(r"^-+(.*\d)-+$", r"\1", number.replace(",", ".")).rstrip("-.")
        return re.sub(r"^0(?=\.)", "", unguarded)

    number = "" if label in ("-", "?") else label
    return text if label == UNKNOWN or bare(number) == bare(text) else number


def cell_title(sheet: Sheet, table: int, row: int, column: int) -> str:
    start = f"Table {table + 1}, row" if len(sheet["tables"]) > 1 else "Row"
    return f"{start} {row + 1}, column {column + 1}, {sheet['reference']}"


def texts_of(sheets: list[Sheet]) -> Texts:
    texts = {f"{n}, {s['reference']}": f["text"] for s in sheets for n, f in s["fields"].items()}
    for sheet in sheets:
        for t, rows in enumerate(sheet["tables"]):
            cells = ((r, c, cell) for r, row in enumerate(rows) for c, cell in enumerate(row))
            texts |= {cell_title(sheet, t, r, c): cell["text"] for r, c, cell in cells if cell}
    return texts


def placings(block: list[list[str]], sheet: Sheet) -> Iterator[Texts]:
    for t, rows in enumerate(sheet["tables"]):
        for down, across in product(range(len(rows)), range(len(rows[0]))):
            yield {
                cell_title(sheet, t, down + r, across + c): label
                for r, row in enumerate(block)
                for c, label in enumerate(row)
            }


def labels_of(folder: Path, sheets: list[Sheet]) -> Texts:
    """A block of cells is taken to lie where most of its labels agree with what was read."""
    if (file := folder / "labels.csv").exists():
        rows = csv.DictReader(file.read_text().splitlines())
        return {f"{row['region']}, {row['file']}": row["label"] for row in rows}
    texts, labels = texts_of(sheets), {}

    def agreement(placed: Texts) -> int:
        return sum(bool(label) and texts.get(title) == label for title, label in placed.items())

    for sheet, file in product(sheets, sorted(folder.glob("*.csv"))):
        if file.with_suffix(".jpg").read_bytes() == (folder / sheet["reference"]).read_bytes():
            block = list(csv.reader(file.read_text().splitlines()))
            labels |= max(placings(block, sheet), key=agreement, default={})
    return labels


class Person:
    def __init__(self, page: Page, labels: Texts, screens: Path | None) -> None:
        self.counts: Counter[str] = Counter()
        self._page, self._labels, self._screens = page, labels, screens
        self._pictured: set[str] = set()

    def check(self) -> None:
        page = self._page
        self.counts["doubts"] = int(re.match(r"\d*", self._tally())[0] or 0)
        while self._has_more():
            if self.counts["presses"] > 20 * (self.counts["doubts"] + 10):
                raise SystemExit(f"The doubts do not end: {self._tally()}")
            if page.locator(".wall").is_visible():
                self._check_wall()
            else:
                self._check_field()
        self._click(page.get_by_role("button", name="Download"))
        expect(page.get_by_role("dialog").get_by_role("button", name="Excel")).to_be_focused()
        self._picture("download")
        with page.expect_download():
            self._press("Enter")

    def _tally(self) -> str:
        return self._page.locator(".tally").inner_text().replace(",", "")

    def _has_more(self) -> bool:
        """It waits for the service, so that the count does not depend on the machine's speed."""
        page = self._page
        page.evaluate("new Promise(done => setTimeout(done))")  # the page redraws after a key
        expect(page.locator(".tally")).to_have_attribute("aria-busy", "false")
        if self._tally().startswith("No doubt is left"):
            return False
        expect(page.locator(".checking-stage button.primary:visible")).to_be_enabled()
        return True

    def _check_wall(self) -> None:
        self._stop("walls")
        inputs = self._page.locator(".tile:not(.settled, .gone) input")
        for title, text in inputs.evaluate_all("all => all.map(i => [i.ariaLabel, i.value])"):
            if (wanted := self._wanted(title, text)) != text:
                self._click(self._page.get_by_label(title, exact=True))
                self._stop("corrections on walls")
                self._type_over(wanted)
                self._has_more()
        self._press("Enter")

    def _check_field(self) -> None:
        page = self._page
        title = ", ".join(page.locator(".inspector h2 bdi").all_inner_texts())
        text = page.locator(".entry input").input_value()
        if page.locator(".inspector .why").get_attribute("data-verdict") in SETTLED:
            return self._press("PageDown")
        self._stop("fields alone")
        wanted = self._wanted(title, text)
        return self._press("Enter") if wanted == text else self._type_over(wanted)

    def _wanted(self, title: str, text: str) -> str:
        return wanted_text(self._labels.get(title, UNKNOWN), text)

    def _stop(self, kind: str) -> None:
        self.counts.update([kind, "stops"])
        self._picture(kind)

    def _type_over(self, text: str) -> None:
        self._press(*(text or ["Delete"]), "Enter")

    def _press(self, *keys: str) -> None:
        for key in keys:
            self._page.keyboard.press(key)
        self.counts["presses"] += len(keys)

    def _click(self, target: Locator) -> None:
        target.click()
        self.counts["presses"] += 1

    def _picture(self, name: str) -> None:
        """The first screen of each kind, in light and in dark."""
        if not self._screens or name in self._pictured:
            return
        self._pictured.add(name)
        for scheme in ("dark", "light"):
            self._page.emulate_media(color_scheme=scheme)
            self._page.screenshot(path=self._screens / f"{name} {scheme}.png")


def read_batch(page: Page, api: httpx.Client, folder: Path) -> None:
    """Through the screens, but for making the template."""
    method = "Find the tables"
    if (picture := folder / "template.jpg").exists():
        regions = json.loads((folder / "template.json").read_text())
        image = base64.b64encode(picture.read_bytes()).decode()
        body = {"name": folder.name, "image": image, **regions}
        api.post("templates", json=body).raise_for_status()
        method = f"Template: {folder.name}"
    pages = sorted(set(folder.glob("*.jpg")) - {picture}, reverse=True)
    distinct = {file.read_bytes(): file for file in pages}  # a page stands once for each block
    page.get_by_role("link", name="Documents").first.click()
    page.get_by_label("Choose files").set_input_files(sorted(distinct.values()))
    page.get_by_label("Read with").select_option(label=method)
    page.get_by_label("Name of this batch").fill(folder.name)
    page.keyboard.press("Enter")
    expect(page.locator(".tally")).not_to_be_empty()
    expect(page.locator(".progress")).to_be_hidden()


def check_batch(page: Page, api: httpx.Client, folder: Path, screens: Path | None) -> Counter[str]:
    def sheets() -> list[Sheet]:
        return list(
            api.get("sheets", params={"batch": folder.name, "format": "json"}).json()["sheets"]
        )

    labels = labels_of(folder, sheets())
    person = Person(page, labels, screens and screens / folder.name)
    person.check()
    known = [
        (labels[t], text)
        for t, text in texts_of(sheets()).items()
        if labels.get(t, UNKNOWN) != UNKNOWN
    ]
    wrong = sum(wanted_text(label, text) != text for label, text in known)
    return person.counts + Counter(dict(zip(OUTCOMES, (len(known), wrong), strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--most-stops", type=int, help="fail if a set takes more")
    parser.add_argument("--screens", type=Path, help="keep pictures of the screens here")
    arguments = parser.parse_args()
    if not (path := next(filter(None, map(shutil.which, BROWSERS)), None)):
        raise SystemExit("It needs Chromium: apt-get install chromium-headless-shell")
    expect.set_options(timeout=PATIENCE_MS)
    results = {}
    with inkdigit() as server, sync_playwright() as driver, tempfile.TemporaryDirectory() as sets:
        browser = driver.chromium.launch(executable_path=path, chromium_sandbox=os.geteuid() != 0)
        api = httpx.Client(base_url=f"{server.url}/api/v1", headers=server.admin, timeout=600)
        page = browser.new_page(viewport={"width": 1440, "height": 900}, reduced_motion="reduce")
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{server.url}/#key={server.admin['Authorization'].split()[1]}")
        for file in arguments.sets:
            with zipfile.ZipFile(file) as archive:
                archive.extractall(folder := Path(sets, file.stem))
            read_batch(page, api, folder)
            results[file.stem] = check_batch(page, api, folder, arguments.screens)
            page.keyboard.press("Escape")
    columns = *COUNTS, *OUTCOMES
    rows = [[name, *(counts[each] for each in columns)] for name, counts in results.items()]
    print(table(["set", *columns], rows))
    if arguments.most_stops and any(c["stops"] > arguments.most_stops for c in results.values()):
        raise SystemExit(f"A set took more than {arguments.most_stops} stops.")


if __name__ == "__main__":
    main()
