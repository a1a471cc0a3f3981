"""Each feature through each interface that offers it, on a small and a large generated input.

python benchmarks/serving/features.py [--sheets 100] [--memory 100 1000]

Each figure is one run by the clock, against a default `inkdigit serve` whose networks are
compiled. A command's includes its start. With `--memory`, it instead weighs `inkdigit read` on
so many slips.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import documents
import httpx
import psutil
from checking import BROWSERS
from harness import ROOT, Server, machine, python_path, table
from harness import inkdigit as serving
from playwright.sync_api import Browser, Locator, sync_playwright

import inkdigit
from app.compilation_cache import keep_compiled_networks
from app.settings import load_settings
from model.synthesis.pages import form_page, table_page
from model.synthesis.sample_files import as_pdf, sample_template

PATIENCE, POLL_SECONDS = 120, 0.02
COMMAND = sys.executable, "-m", "app.cli"


class Size(NamedTuple):
    rows: int  # of a table of ten columns
    sheets: int  # of twelve fields each
    reread: int  # sheets
    fields: int  # of a design
    copies: int


SMALL, LARGE = Size(4, 5, 2, 5, 2), Size(25, 100, 10, 100, 30)
FEATURES = {
    "propose": "Propose the fields of a table of {rows} rows",
    "save": "Save it as a template",
    "open": "Open a batch of {sheets} sheets",
    "download": "Download it for Excel",
    "reread": "Reread {reread} sheets",
    "design": "Design a form of {fields} fields, and print {copies} copies",
    "backup": "Back all that up",
}


class User:
    """Uses the features at one size. What it makes, here and in the service, is called `name`."""

    def __init__(self, server: Server, browser: Browser, name: str, size: Size) -> None:
        self.seconds: dict[str, dict[str, float]] = defaultdict(dict)
        self._url, self._name, self._size = server.url, name, size
        self._http = httpx.Client(
            base_url=f"{server.url}/api/v1", headers=server.admin, timeout=PATIENCE
        )
        self._page = page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(1000 * PATIENCE)
        page.goto(f"{server.url}/#key={server.admin['Authorization'].split()[1]}")
        page.get_by_role("link", name="Documents").first.click()

    def use_all(self) -> None:
        self._post("templates/proposals", content=table_page(rows=3).encoded())  # loads the reader
        self._make_template()
        self._open_and_download()
        self._reread()
        self._design()
        self._command("backup", "backup", f"{self._name}.db")
        self._page.close()

    def _make_template(self) -> None:
        name, page, sheet = self._name, self._page, Path(f"{self._name}.png")
        sheet.write_bytes(picture := table_page(1, rows=self._size.rows, columns=10).encoded())
        with self._timed("propose", "REST"):
            [proposed] = self._post("templates/proposals", content=picture)["tables"]
        options = json.dumps({"name": f"{name}-table", "tables": {"counts": proposed}})
        with self._timed("save", "REST"):
            self._post("templates", files={"file": picture}, data={"options": options})

        regions = Path(f"{name}.json")
        regions.write_bytes(self._command("propose", "templates", "propose", sheet, "--tables"))
        self._command("save", "templates", "make", sheet, "--regions", regions, "-o", f"{name}.ink")

        self._visit("template")
        opener = shown(page.get_by_text("Open a sheet", exact=True))
        with self._timed("propose", "Browser"):
            with page.expect_file_chooser() as chooser:
                opener.click()
            chooser.value.set_files(sheet)
            shown(self._button("Take the table"))
        self._button("Take the table").click()
        page.get_by_label("Name of the template").fill(f"{name} by eye")
        with self._timed("save", "Browser"):
            self._button("Save the template").click()
            shown(page.get_by_role("link", name=f"{name} by eye"))

    def _open_and_download(self) -> None:
        name, page = self._name, self._page
        scans = self._send(name, self._size.sheets)
        for feature, format in {"open": "json", "download": "xlsx"}.items():
            with self._timed(feature, "REST"):
                self._http.get(f"sheets?batch={name}&format={format}").raise_for_status()
        self._command("download", "fetch", name, "--url", self._url, "-o", f"{name}.xlsx")
        with self._timed("open", "Browser"):
            self._visit(f"check?batch={name}")
            shown(page.locator(".tally:not(:empty)"))
        with self._timed("download", "Browser"), page.expect_download():
            self._button("Download").click()
            shown(self._button("Excel")).click()
        self._visit("")
        result = inkdigit.read(scans, template="form.ink")
        with self._timed("open", "Python"):
            result.rows()
        with self._timed("download", "Python"):
            result.save(f"{name}.xlsx", overwrite=True)

    def _reread(self) -> None:
        self._send(batch := f"{self._name}-again", self._size.reread)
        self._post(f"templates?name={batch}", content=Path("mended.ink").read_bytes())
        self._visit(f"check?batch={batch}")
        again = shown(self._button("Read again with the mended template"))
        with self._timed("reread", "Browser"):
            again.click()
            shown(self._page.locator(".rereading", has_text="Reading again"))
        self._visit("")
        with self._timed("reread", "REST"):
            self._post(f"batches/{batch}/reread", json={})
            self._wait_for(f"batches/{batch}/reread")
        self._command("reread", "reread", batch, "--url", self._url)

    def _design(self) -> None:
        name, file = f"{self._name}-quiz", Path(f"{self._name}-quiz.json")
        fields = {f"q{n + 1}": {"max": 20} for n in range(self._size.fields)}
        design = {"title": "Quiz", "fields": fields, "copies": self._size.copies}
        with self._timed("design", "REST"):
            id = self._post("templates/designs", json=design | {"name": name})["id"]
            self._http.get(f"templates/{id}/pdf").raise_for_status()
        file.write_text(json.dumps(design))
        self._command("design", "templates", "design", file, "-o", f"{name}.ink")
        self._visit(f"design?id={id}")
        shown(self._page.get_by_role("img", name="as it will be printed"))
        with self._timed("design", "Browser"), self._page.expect_download():
            self._button("Save and print").click()

    def _send(self, batch: str, sheets: int) -> bytes:
        """Has the service read that many forms, each in another hand, and returns their PDF."""
        scans = as_pdf([form_page(seed) for seed in range(sheets)])
        self._post(f"templates?name={batch}", content=Path("form.ink").read_bytes())
        id = self._post(f"documents?template={batch}&batch={batch}", content=scans)["id"]
        self._wait_for(f"documents/{id}?pages=false")
        pages = self._http.get(f"documents/{id}").json()["pages"]
        if [page["state"] for page in pages] != ["read"] * sheets:
            raise SystemExit(f"Not every page was read: {pages}")
        return scans

    @contextmanager
    def _timed(self, feature: str, interface: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[feature][interface] = seconds = time.perf_counter() - started
        print(f"{self._name}, {feature}, {interface}: {seconds:.2f} s", file=sys.stderr)

    def _command(self, feature: str, *arguments: str | Path) -> bytes:
        with self._timed(feature, "Command line"):
            done = subprocess.run([*COMMAND, *arguments], capture_output=True, check=False)
        if done.returncode:
            raise SystemExit(done.stderr.decode())
        return done.stdout

    def _post(self, path: str, **request: Any) -> Any:
        return self._http.post(path, **request).raise_for_status().json()

    def _wait_for(self, path: str) -> None:
        while self._http.get(path).raise_for_status().json()["state"] != "done":
            time.sleep(5 * POLL_SECONDS)

    def _visit(self, screen: str) -> None:
        self._page.goto(f"{self._url}/#documents/{screen}")

    def _button(self, name: str) -> Locator:
        return self._page.get_by_role("button", name=name, exact=True)


def shown(element: Locator) -> Locator:
    """Playwright's own waits look only twice a second, which is too coarse to time by."""
    deadline = time.monotonic() + PATIENCE
    while not element.is_visible():
        if time.monotonic() > deadline:
            raise SystemExit(f"The browser never showed {element}.")
        time.sleep(POLL_SECONDS)
    return element


def feature_table(sizes: dict[str, Size]) -> str:
    if not (path := next(filter(None, map(shutil.which, BROWSERS)), None)):
        raise SystemExit("It needs Chromium: apt-get install chromium-headless-shell")
    Path("form.ink").write_bytes((form := sample_template()).to_bytes())
    mended = {**form.regions, "room": form.regions["room"].model_copy(update={"max": 999})}
    Path("mended.ink").write_bytes(replace(form, regions=mended).to_bytes())
    users = []
    with serving(home=Path.cwd()) as server, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, chromium_sandbox=os.geteuid() != 0)
        for name, size in sizes.items():
            users.append(user := User(server, browser, name, size))
            user.use_all()
    amounts = {f: " or ".join(str(getattr(s, f)) for s in sizes.values()) for f in Size._fields}
    rows = [
        (words.format(**amounts), way, *(f"{user.seconds[feature][way]:.2f}" for user in users))
        for feature, words in FEATURES.items()
        for way in sorted(users[0].seconds[feature])
    ]
    return table(("Feature", "Interface", "Small, s", "Large, s"), rows)


def memory_table(counts: list[int]) -> str:
    slips = [documents.slip(form_page(seed)) for seed in range(min(documents.HANDS, *counts))]
    Path("slip.ink").write_bytes(documents.template().to_bytes())
    rows = []
    for count in (len(slips), *counts):  # the first run only compiles the networks
        size = Path("slips.pdf").write_bytes(as_pdf(list(islice(cycle(slips), count))))
        arguments = "read", "--template", "slip.ink", "slips.pdf", "-o", "slips.xlsx", "--overwrite"
        started, peak = time.perf_counter(), 0.0
        with psutil.Popen([*COMMAND, *arguments]) as process:
            while process.status() != psutil.STATUS_ZOMBIE:
                peak = max(peak, documents.resident_mb(process))
                time.sleep(5 * POLL_SECONDS)
        if process.returncode:
            raise SystemExit("`inkdigit read` failed.")
        seconds = time.perf_counter() - started
        rows.append((count, f"{size / 1e6:.0f}", f"{seconds:.1f}", f"{peak:.0f}"))
    return table(("Slips", "Their PDF, MB", "Seconds", "Peak with the PDF renderer, MB"), rows[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sheets", type=int, default=LARGE.sheets, help="of the large batch")
    parser.add_argument("--memory", type=int, nargs=2, metavar="SLIPS")
    args = parser.parse_args()
    keep_compiled_networks(settings := load_settings())
    with tempfile.TemporaryDirectory() as home, chdir(home):
        Path("compiled").symlink_to(settings.home / "compiled")
        for name in [name for name in os.environ if name.startswith("INKDIGIT_")]:
            del os.environ[name]
        os.environ.update(INKDIGIT_HOME=home, PYTHONPATH=python_path(ROOT))
        if args.memory:
            report = memory_table(args.memory)
        else:
            report = feature_table({"small": SMALL, "large": LARGE._replace(sheets=args.sheets)})
    print(machine(), report, sep="\n")


if __name__ == "__main__":
    main()
