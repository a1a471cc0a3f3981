"""inkdigit beside LitServe and MLServer, with the same weights, intake and cores.

    python benchmarks/serving/compare.py

inkdigit runs as shipped, committing every answer to SQLite and writing its access log. The peers
store nothing and log nothing. Each cell is the best of that server's settings for that measure.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import httpx
from contenders import Contender, Json, litserve, mlserver, our_service
from harness import Run, machine, payloads, table, wait_until_idle, wrk

from model.nets.onnx_export import to_onnx
from model.nets.weights import Weights
from model.pretrained import shipped

INPUTS = {"pixels": "`pixels`", "png": "280×280 PNG"}
CHECKED = 20


class Result(NamedTuple):
    server: str
    settings: Json
    input: str
    connections: int
    run: Run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    default = Path(tempfile.gettempdir()) / "inkdigit-peers"
    parser.add_argument("--peers", type=Path, default=default, help="for their environments")
    parser.add_argument("--seconds", type=int, default=4, help="of each run at 64 connections")
    parser.add_argument("--first-only", action="store_true", help="try one setting of each server")
    arguments = parser.parse_args()

    results: list[Result] = []
    with tempfile.TemporaryDirectory() as folder:
        onnx_file = Path(folder) / "lenet5.onnx"
        onnx_file.write_bytes(to_onnx(Weights.from_bytes(shipped()["lenet5"].read_bytes())))
        peers = [peer(arguments.peers, onnx_file) for peer in (litserve, mlserver)]
        inputs, digits = payloads(), {}
        for contender in (our_service(), *peers):
            for settings in contender.settings[: 1 if arguments.first_only else None]:
                results += measure(contender, settings, inputs, digits, arguments.seconds)
    print(report(results))


def measure(
    contender: Contender,
    settings: Json,
    inputs: dict[str, list[Json]],
    digits: dict[str, list[int]],
    seconds: int,
) -> list[Result]:
    """`digits` holds the first server's answers, which every later one must repeat."""
    results = []
    with contender.start(settings) as server, httpx.Client(timeout=60) as http:
        url = server.url + contender.path
        wait_until_idle(server)
        for input, sent in inputs.items():
            bodies = [contender.body(payload) for payload in sent]
            replies = [http.post(url, json=body).raise_for_status() for body in bodies[:CHECKED]]
            read = [contender.digit(reply.json()) for reply in replies]
            if read != digits.setdefault(input, read):
                raise SystemExit(f"{contender.name} reads {read}, not {digits[input]}.")
            for connections, duration in ((1, max(seconds // 2, 1)), (64, seconds)):
                run = wrk(url, bodies, connections, duration)
                results.append(Result(contender.name, settings, input, connections, run))
                print(contender.name, settings, input, connections, run, file=sys.stderr)
    return results


def report(results: list[Result]) -> str:
    servers = list(dict.fromkeys(result.server for result in results))
    rows, chosen = [], []
    for connections, unit in ((64, "requests a second"), (1, "median latency")):
        for input, label in INPUTS.items():
            best = [_best(results, server, input, connections) for server in servers]
            ours, *theirs = (_speed(result) for result in best)
            measure = f"{label}, {connections} connection{'s' * (connections > 1)}: {unit}"
            rows.append([measure, *map(_cell, best), f"{ours / max(theirs):.1f}×"])
            chosen.append([measure, *(_settings(result) for result in best)])
    failed = [f"{r.server} {r.settings}: {r.run.errors} errors" for r in results if r.run.errors]
    return "\n\n".join(
        [
            f"On {machine()}, shared with wrk:",
            table(["", *servers, "Against the better peer"], rows),
            "The settings that gave those figures:",
            table(["", *servers], chosen),
            "\n".join(failed) or "No request failed.",
        ]
    )


def _best(results: list[Result], *wanted: object) -> Result:
    return max((r for r in results if (r.server, r.input, r.connections) == wanted), key=_speed)


def _speed(result: Result) -> float:
    if result.connections > 1 or not result.run.requests:
        return result.run.per_second
    return 1 / result.run.median_ms


def _cell(result: Result) -> str:
    run = result.run
    return f"{run.per_second:,.0f}" if result.connections > 1 else f"{run.median_ms:.2f} ms"


def _settings(result: Result) -> str:
    return ", ".join(f"{name} {value}" for name, value in result.settings.items())


if __name__ == "__main__":
    main()
