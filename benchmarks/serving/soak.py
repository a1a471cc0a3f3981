"""Start-up time, and then memory and errors under five minutes of full load, with pages mixed in.

python benchmarks/serving/soak.py
"""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx
from harness import inkdigit, largest_process_mb, machine, payloads, table, wait_until_idle
from load import wrk
from paperwork import Paperwork

SPELLS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--database-url", help="an empty database; by default a new SQLite file")
    arguments = parser.parse_args()
    database = {"database_url": arguments.database_url} if arguments.database_url else {}
    inputs = payloads()
    mixed = [body for pair in zip(inputs["pixels"], inputs["png"], strict=True) for body in pair]

    os.environ["JAX_ENABLE_COMPILATION_CACHE"] = "false"  # a first start has none
    with inkdigit() as server:
        wait_until_idle(server)
        print(
            f"On {machine()}, a first `inkdigit serve` is ready in {server.seconds_to_ready:.1f} s,"
            f" and with every shipped model loaded its API process holds"
            f" {largest_process_mb(server):.0f} MB.\n"
        )

    with inkdigit(workers=arguments.workers, **database) as server, ThreadPoolExecutor() as pool:
        paperwork = Paperwork(server.url, server.admin)
        wait_until_idle(server)
        sending = pool.submit(paperwork.send_until, stop := Event())
        spell, runs, rows = max(arguments.seconds // SPELLS, 1), [], []
        try:
            for elapsed in range(spell, arguments.seconds + 1, spell):
                runs.append(run := wrk(f"{server.url}/api/v1/predict", mixed, 64, spell))
                load = [f"{run.per_second:,.0f}", f"{run.p99_ms:.0f}", run.errors, paperwork.pages]
                rows.append([elapsed, *load, f"{largest_process_mb(server):.0f}"])
        finally:
            stop.set()
        sending.result()
        counts = httpx.get(f"{server.url}/api/v1/statistics", headers=server.admin).json()["items"]

    print(f"{arguments.workers} API processes, 64 connections, `pixels` and PNGs in turn,")
    print("and one more that sends forms, tables and documents:\n")
    header = ["Seconds", "Requests a second", "p99, ms", "Errors", "Pages", "Largest process, MB"]
    print(table(header, rows))
    answered, errors = sum(run.requests for run in runs), sum(run.errors for run in runs)
    logged = sum(version["total"] for version in counts)
    answered, errors = answered + paperwork.fields, errors + len(paperwork.errors)
    print(*paperwork.errors[:10], sep="\n")
    print(f"{answered:,} answers, {paperwork.pages:,} pages, {errors} errors, {logged:,} logged.")
    if errors or logged < answered:
        raise SystemExit("The soak failed.")


if __name__ == "__main__":
    main()
