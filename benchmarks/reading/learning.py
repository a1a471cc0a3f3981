"""Label some of each writer's fields, have the service learn the hand, and score the others.

python -m benchmarks.reading.learning SET. It is a set of boxed fields, whose `kind` is the writer.
Each writer is a batch. The first one's time includes compiling. The weights are thrown away.
"""

import json
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from threading import Event
from typing import Any

from starlette.testclient import TestClient

from app.api.factory import create_app
from app.bootstrap import migrate, open_store
from app.jobs.attempt import Attempt
from app.jobs.page_reading import PageTask
from app.settings import Settings
from benchmarks.reading.loading import options
from model.evaluation.scoring import Label, score
from model.evaluation.sets import Sample, read_set
from model.pages.layouts import Regions
from model.schema import Reading

MODEL = "measured"


def call(http: TestClient, method: str, path: str, **request: Any) -> Any:
    return http.request(method, f"/api/v1/{path}", **request).raise_for_status().json()


def send(http: TestClient, batch: str, sample: Sample) -> dict[str, Any]:
    assert isinstance(sample.layout, Regions) and isinstance(sample.source, bytes)
    regions = {name: r.model_dump(exclude_none=True) for name, r in sample.layout.regions.items()}
    asked = {"options": json.dumps({"regions": regions, "batch": batch, "model": MODEL})}
    reply = call(http, "POST", "read", files={"file": (sample.file, sample.source)}, data=asked)
    return dict(reply["regions"]["box"])


def figures(http: TestClient, batch: str, labels: dict[str, Label]) -> dict[str, list[int]]:
    """How many of these entries are right, doubts and silent errors, logged and downloaded."""
    logged = [call(http, "GET", f"predictions/{id}") for id in labels]
    sheets = call(http, "GET", "sheets", params={"batch": batch, "format": "json"})["sheets"]
    shown = [field for sheet in sheets for field in sheet["fields"].values()]
    places = {
        "log": [(e, e["verdict"] not in ("accepted", "blank")) for e in logged],
        "download": [(field, bool(field["doubt"])) for field in shown if field["id"] in labels],
    }
    counts = {}
    for place, fields in places.items():
        scored = [
            score(labels[f["id"]], Reading(f["text"], "unsure" if doubt else "accepted", None, 0))
            for f, doubt in fields
        ]
        right, silent = sum(each.right for each in scored), sum(each.silent for each in scored)
        counts[place] = [right, sum(doubt for _, doubt in fields), silent]
    return counts


def read_waiting_pages(settings: Settings) -> None:
    with closing(open_store(settings)) as store, PageTask(store) as task:
        while lease := store.jobs.claim("page", "benchmark", 3600):
            Attempt(store, settings, lease, Event()).run(task)


def measure(
    http: TestClient, settings: Settings, samples: Sequence[Sample], count: int, doubts: bool
) -> None:
    batch = samples[0].labels[0].kind or "all"
    replies = [(send(http, batch, sample), sample.labels[0]) for sample in samples]
    if doubts:
        replies.sort(key=lambda pair: pair[0]["verdict"] == "accepted")
    changes = [{"id": reply["id"], "label": label.text} for reply, label in replies[:count]]
    call(http, "POST", "labels", json={"reviewer": "benchmark", "changes": changes})
    others = {reply["id"]: label for reply, label in replies[count:]}
    before = figures(http, batch, others)

    wall, cpu = time.perf_counter(), time.process_time()
    call(http, "POST", f"batches/{batch}/reread", json={"learn": True})
    read_waiting_pages(settings)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu

    print(f"{batch}: {len(others)} other fields, {wall:.1f} s, {cpu:.1f} s of CPU")
    print(" ", call(http, "GET", f"batches/{batch}/reread")["learning"]["why"])
    for place, after in figures(http, batch, others).items():
        pairs = zip(("right", "doubts", "silent"), before[place], after, strict=True)
        print(f"  {place}:", ", ".join(f"{n} {old} -> {new}" for n, old, new in pairs), flush=True)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--labels", type=int, default=40, help="how many, from the first field on")
    parser.add_argument("--doubts", action="store_true", help="label doubts, as a reviewer does")
    parser.add_argument("--kind", action="append", help="only this writer")
    args = parser.parse_args()
    samples = read_set(args.set)
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home), database_url=None, offline=True, database_timeout=60)
        migrate(settings)
        with TestClient(create_app(settings), "http://localhost") as http:
            http.headers["Authorization"] = f"Bearer {Path(home, 'admin.key').read_text().strip()}"
            call(http, "POST", f"models/{MODEL}/versions", content=args.weights.read_bytes())
            for kind in args.kind or sorted({sample.labels[0].kind for sample in samples}):
                own = [sample for sample in samples if sample.labels[0].kind == kind]
                measure(http, settings, own, args.labels, args.doubts)


if __name__ == "__main__":
    main()
