"""How history, review, statistics and export fare as the log grows tenfold, to a million.

python benchmarks/serving/long_log.py [--database-url postgresql://...]
"""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime

import httpx
from harness import Server, inkdigit, largest_process_mb, machine, table, wait_until_idle

from app.bootstrap import open_store
from app.settings import Settings
from app.store import Store
from app.store.entries import NewEntry
from app.store.ids import new_ids
from model.data import mnist

BATCH = 1000
LABELS_PER_BATCH = 3
REPEATS = 9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--entries", type=int, default=1_000_000)
    parser.add_argument("--database-url", help="an empty database; by default a new SQLite file")
    arguments = parser.parse_args()
    sizes = (arguments.entries // 10, arguments.entries)

    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=home, database_url=arguments.database_url)
        columns, first_ids = [], []
        with closing(open_store(settings)) as store:
            for size in sizes:
                first_ids += [add_batch(store, n) for n in range(len(first_ids), size // BATCH)]
                if not store.database.is_sqlite:
                    with store.database.write() as connection:
                        connection.exec_driver_sql("ANALYZE")  # as autovacuum would have, by now
                with inkdigit("--no-worker", database_url=settings.database) as server:
                    wait_until_idle(server)
                    columns.append(time_queries(server, first_ids) | time_export(server, size))

    print(f"{store.database.url.get_backend_name()}, on {machine()}:\n")
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print(table(["", *(f"{size:,} entries" for size in sizes)], rows))


def add_batch(store: Store, number: int) -> str:
    """Made-up entries of the real size, through the service's own writer. Returns the first id."""
    print(f"\rWriting entry {(number + 1) * BATCH:,}", end="", file=sys.stderr)
    dice, frame = random.Random(number), mnist.sample().frames[0]
    version = store.models.find("lenet5" if number else "nnet").id
    details = json.dumps({"distances": [100 / 3] * 10, "probabilities": [1 / 30] * 10})
    entries = []
    for index, id in enumerate(new_ids(BATCH)):
        confidence = 1 - dice.random() ** 30 * 0.7
        fields = {
            "id": id,
            "created_at": datetime.now(UTC),
            "version_id": version,
            "input": "image",
            "text": str(dice.randrange(10)),
            "verdict": "accepted" if confidence > 0.9 else "unsure",
            "confidence": confidence,
            "batch": f"batch-{number}",
            "reference": f"scan-{number}-{index}.png",
            "request_id": id[:16],
            "latency_ms": 1.0,
            "details": details,
            "frame": frame,
        }
        entries.append(NewEntry(**dict.fromkeys(NewEntry.__annotations__) | fields))
    store.predictions.add(entries)
    for entry in dice.sample(entries, LABELS_PER_BATCH):
        store.predictions.set_label(entry.id, entry.text if dice.random() < 0.8 else "7")
    return entries[0].id


def time_queries(server: Server, first_ids: list[str]) -> dict[str, str]:
    queries = {
        "History": "predictions?thumbnails=true",
        "History, half-way back": f"predictions?cursor={first_ids[len(first_ids) // 2]}",
        "History, of a model long out of use": "predictions?model=nnet",
        "History, by a verdict that nothing has": "predictions?verdict=blank",
        "History, by reference": "predictions?reference=scan-0-7.png&model=nnet",
        "History, the oldest batch's unsure 7s": "predictions?batch=batch-0&verdict=unsure&digit=7",
        "History, one model's wrong answers": "predictions?wrong=true&model=lenet5",
        "Review queue": "review",
        "Review queue, of one batch": "review?batch=batch-0",
        "Batches": "batches",
        "Statistics": "statistics",
    }
    with httpx.Client(base_url=f"{server.url}/api/v1", headers=server.admin, timeout=60) as http:

        def median_ms(query: str) -> float:
            replies = [http.get(query).raise_for_status() for _ in range(REPEATS)]
            return 1000 * statistics.median(reply.elapsed.total_seconds() for reply in replies)

        return {name: f"{median_ms(query):.1f} ms" for name, query in queries.items()}


def time_export(server: Server, expected: int) -> dict[str, str]:
    before = peak = largest_process_mb(server)
    started, lines = time.monotonic(), 0
    with httpx.stream(
        "GET", f"{server.url}/api/v1/predictions?format=csv", headers=server.admin, timeout=60
    ) as reply:
        first_rows = time.monotonic() - started
        for chunk in reply.iter_bytes(2**20):
            lines += chunk.count(b"\n")
            peak = max(peak, largest_process_mb(server))
    assert lines == expected + 1, lines
    return {
        "CSV export: first rows": f"{1000 * first_rows:.0f} ms",
        "CSV export: rows a second": f"{expected / (time.monotonic() - started):,.0f}",
        "CSV export: extra memory": f"{peak - before:.0f} MB",
    }


if __name__ == "__main__":
    main()
