"""Generated pages through `/documents`: time and memory by their number, two workers against one,
and a drawn digit's latency meanwhile. It needs two cores, and fails if a target is missed.

python benchmarks/serving/documents.py [--few 100] [--many 1000] [--database-url URL]

With `--as-served`, it instead compares a default `inkdigit serve` with one page worker.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil
from harness import Server, inkdigit, machine, table, wait_until_idle

from model.files.images import Picture
from model.pages.templates.template import Template
from model.schema import Region
from model.synthesis.pages import GeneratedPage, form_page
from model.synthesis.sample_files import as_pdf

SLIP = slice(440), slice(740)  # the form's heading and first two fields, so that a run is short
FIELDS = "candidate", "room"
HANDS = 20
POLL_SECONDS, DRAWING_PAUSE = 0.25, 0.05
SEVEN = {"strokes": [[[0, 0], [60, 0], [25, 100]]]}


class Run(NamedTuple):
    seconds: float
    peak_mb: float  # of the largest worker, with its PDF renderer


class Office:
    """A service, and workers that each keep to one core."""

    def __init__(self, server: Server, stack: ExitStack, environment: dict[str, str]) -> None:
        self._stack, self._environment = stack, environment
        self._http = stack.enter_context(
            httpx.Client(base_url=f"{server.url}/api/v1", headers=server.admin, timeout=60)
        )
        self._workers: list[psutil.Process] = []
        self._slips = [slip(form_page(seed)) for seed in range(HANDS)]
        self._run = f"benchmark-{time.time():.0f}"
        self._batches = (f"{self._run}-{number}" for number in itertools.count())
        self._post("/templates", params={"name": self._run}, content=template().to_bytes())

    def hire(self, core: int) -> None:
        self._workers.append(self._stack.enter_context(worker(core, self._environment)))
        wait_until_started(self._workers[-1])
        self.read(HANDS)  # so that each has compiled what it needs

    def read(self, count: int, meanwhile: Callable[[], object] = lambda: None) -> Run:
        pdf = as_pdf(list(itertools.islice(itertools.cycle(self._slips), count)))
        options = {"template": self._run, "batch": next(self._batches)}
        started, peak = time.perf_counter(), 0.0
        path = f"/documents/{self._post('/documents', params=options, content=pdf).json()['id']}"
        while self._http.get(path, params={"pages": False}).json()["state"] != "done":
            peak = max([peak, *map(resident_mb, self._workers)])
            meanwhile()
            time.sleep(POLL_SECONDS)
        seconds = time.perf_counter() - started
        pages = [(p["number"], p["state"]) for p in self._http.get(path).json()["pages"]]
        if pages != [(number + 1, "read") for number in range(count)]:
            raise SystemExit(f"Not every page was read, once and in order: {pages}")
        return Run(seconds, peak)

    def draw(self) -> list[float]:
        """Milliseconds for each of a few digits, with pauses as between a person's strokes."""
        latencies = []
        for _ in range(5):
            time.sleep(DRAWING_PAUSE)
            latencies.append(1000 * self._post("/predict", json=SEVEN).elapsed.total_seconds())
        return latencies

    def _post(self, path: str, **request: object) -> httpx.Response:
        return self._http.post(path, **request).raise_for_status()


def slip(page: GeneratedPage) -> GeneratedPage:
    return GeneratedPage(page.pixels[SLIP], {name: page.fields[name] for name in FIELDS})


def template() -> Template:
    blank = slip(form_page(filled=False))
    regions = {
        n: Region(box=f.box, boxes=f.boxes, format="digits") for n, f in blank.fields.items()
    }
    return Template.of(Picture(blank.pixels, 1), regions)


@contextmanager
def worker(core: int, environment: dict[str, str]) -> Iterator[psutil.Process]:
    command = ["taskset", "-c", str(core), sys.executable, "-m", "app.cli", "worker"]
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("INKDIGIT_")}
    with subprocess.Popen(command, env=inherited | environment) as process:
        try:
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


def wait_until_started(process: psutil.Process) -> None:
    while process.cpu_percent(interval=1) > 5:
        pass


def resident_mb(process: psutil.Process) -> float:
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += each.memory_info().rss
    return total / 1e6


def as_served(pages: int) -> None:
    rows = []
    for name, settings in {"1": {"page_workers": 1}, "By default": {}}.items():
        with ExitStack() as stack:
            office = Office(server := stack.enter_context(inkdigit(**settings)), stack, {})
            office.read(min(pages, HANDS))  # so that each has compiled what it needs
            wait_until_idle(server)
            quiet, busy = [*office.draw(), *office.draw()], list[float]()
            run = office.read(pages, lambda busy=busy, office=office: busy.extend(office.draw()))
        latencies = (f"{statistics.median(each):.1f}" for each in (quiet, busy))
        rows.append((name, f"{run.seconds:.1f}", *latencies))
    header = "Page workers", f"Seconds for {pages} pages", "A drawn digit before, ms", "Meanwhile"
    print(machine(), table(header, rows), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--few", type=int, default=100)
    parser.add_argument("--many", type=int, default=1000)
    parser.add_argument("--database-url", help="by default, a new SQLite file")
    parser.add_argument("--as-served", action="store_true")
    args = parser.parse_args()
    if args.as_served:
        as_served(args.few)
        return
    first, second = itertools.islice(itertools.cycle(sorted(os.sched_getaffinity(0))), 2)

    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = {"home": home, "database_url": args.database_url or "", "log_level": "warning"}
        server = stack.enter_context(inkdigit("--no-worker", **settings))
        office = Office(
            server, stack, {f"INKDIGIT_{k.upper()}": str(v) for k, v in settings.items()}
        )
        wait_until_idle(server)
        usual = [latency for _ in range(20) for latency in office.draw()]
        office.hire(first)
        alone = office.read(args.few)
        office.hire(second)
        few, many = office.read(args.few), office.read(args.many)
        busy: list[float] = []
        office.read(args.few, meanwhile=lambda: busy.extend(office.draw()))

    runs = (1, args.few, alone), (2, args.few, few), (2, args.many, many)
    rows = [(n, pages, f"{run.seconds:.1f}", f"{run.peak_mb:.0f}") for n, pages, run in runs]
    print(machine(), table(("Workers", "Pages", "Seconds", "A worker's peak, MB"), rows), sep="\n")
    quiet, loaded = statistics.median(usual), statistics.median(busy)
    print(f"A drawn digit's median: {quiet:.1f} ms, and {loaded:.1f} ms meanwhile.")
    per_page = (many.seconds / args.many) / (few.seconds / args.few)
    targets = {
        "a page takes as long among many, within 15%": per_page <= 1.15,
        "memory grows by at most 10%": many.peak_mb <= 1.1 * few.peak_mb,
        "two workers are 1.6 times as fast": alone.seconds >= 1.6 * few.seconds,
        "a drawn digit takes at most three times as long": loaded <= 3 * quiet,
    }
    if missed := [target for target, met in targets.items() if not met]:
        sys.exit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
