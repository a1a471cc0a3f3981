"""inkdigit beside LitServe and MLServer, with the same weights, intake and cores.

    python benchmarks/serving/compare.py

inkdigit runs as shipped, committing every answer to SQLite and writing its access log. The peers
store nothing and log nothing. Each server's settings are tried in turn; its best two for each
measure then take turns with the others', and the median turn of the better one is reported.
"""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import NamedTuple

import httpx
from contenders import Contender, Json, litserve, mlserver, our_service
from harness import Server, awake, cpu_seconds, machine, payloads, table, wait_until_idle
from load import Run, one_at_a_time, wrk

from model.nets.onnx_export import to_onnx
from model.nets.weights import Weights
from model.pretrained import shipped

INPUTS = {"pixels": "`pixels`", "png": "280×280 PNG"}
PEERS = {"litserve": litserve, "mlserver": mlserver}
CHECKED = 20
# Lone requests differ by less than the machine's speed does from second to second,
# so their turns are many and short.
LONE_TURNS = 101
LONE_TURN_SECONDS = 0.1
FINALISTS = 2  # of each server's settings, since one trial can be lucky

Inputs = dict[str, list[Json]]
Turns = dict[int, int]  # by the number of connections


class Result(NamedTuple):
    server: str
    settings: Json
    input: str
    connections: int
    run: Run
    cpu_ms: float  # of all the server's processes, for each request


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    default = Path(tempfile.gettempdir()) / "inkdigit-peers"
    parser.add_argument("--peers", type=Path, default=default, help="for their environments")
    parser.add_argument(
        "--seconds", type=int, default=2, help="of a trial, and of a turn at 64 connections"
    )
    parser.add_argument("--first-only", action="store_true", help="try one setting of each server")
    parser.add_argument("--only", choices=PEERS, help="compare with this peer alone")
    parser.add_argument("--under-load", action="store_true", help="leave out lone requests")
    parser.add_argument("--turns", type=int, default=15, help="of each server at 64 connections")
    arguments = parser.parse_args()
    turns = {64: arguments.turns} | ({} if arguments.under_load else {1: LONE_TURNS})

    with tempfile.TemporaryDirectory() as folder:
        onnx_file = Path(folder) / "lenet5.onnx"
        onnx_file.write_bytes(to_onnx(Weights.from_bytes(shipped()["lenet5"].read_bytes())))
        names = [arguments.only] if arguments.only else PEERS
        peers = [PEERS[name](arguments.peers, onnx_file) for name in names]
        contenders, inputs = [our_service(), *peers], payloads()
        trials = try_settings(contenders, inputs, turns, arguments.seconds, arguments.first_only)
        print(report(take_turns(contenders, trials, inputs, turns, arguments.seconds)))


def try_settings(
    contenders: list[Contender], inputs: Inputs, turns: Turns, seconds: int, first_only: bool
) -> list[Result]:
    """Every setting once. Each must give the same answers as the first."""
    trials: list[Result] = []
    digits: dict[str, list[int]] = {}
    for contender in contenders:
        for settings in contender.settings[: 1 if first_only else None]:
            with contender.start(settings) as server:
                wait_until_idle(server)
                for input, sent in inputs.items():
                    read = answers(contender, server, sent[:CHECKED])
                    if read != digits.setdefault(input, read):
                        raise SystemExit(f"{contender.name} reads {read}, not {digits[input]}.")
                trials += (
                    measure(contender, settings, server, inputs, *each, seconds)
                    for each in product(inputs, turns)
                )
    return trials


def take_turns(
    contenders: list[Contender], trials: list[Result], inputs: Inputs, turns: Turns, seconds: int
) -> list[Result]:
    """The best settings again, in rounds, so that a slow spell of the machine falls on all."""
    medians = []
    with ExitStack() as stack:
        servers: dict[str, Server] = {}

        def turn(contender: Contender, settings: Json, input: str, connections: int) -> Result:
            if (key := f"{contender.name} {settings}") not in servers:
                servers[key] = stack.enter_context(contender.start(settings))
                wait_until_idle(servers[key])
            duration = seconds if connections > 1 else LONE_TURN_SECONDS
            with awake(servers[key]) as server:
                return measure(contender, settings, server, inputs, input, connections, duration)

        for input, connections in product(inputs, turns):
            count = turns[connections]
            finalists = [
                (contender, trial.settings, input, connections)
                for contender in contenders
                for trial in _ranked(trials, contender.name, input, connections)[:FINALISTS]
            ]
            rounds = [[turn(*finalist) for finalist in finalists] for _ in range(count)]
            medians += (sorted(runs, key=_speed)[count // 2] for runs in zip(*rounds, strict=True))
    return medians


def answers(contender: Contender, server: Server, sent: list[Json]) -> list[int]:
    with httpx.Client(base_url=server.url, timeout=60) as http:
        replies = (http.post(contender.path, json=contender.body(each)) for each in sent)
        return [contender.digit(reply.raise_for_status().json()) for reply in replies]


def measure(
    contender: Contender,
    settings: Json,
    server: Server,
    inputs: Inputs,
    input: str,
    connections: int,
    seconds: float,
) -> Result:
    bodies = [contender.body(payload) for payload in inputs[input]]
    used = cpu_seconds(server)
    if connections == 1:
        run = one_at_a_time(server.url + contender.path, bodies, seconds)
    else:
        run = wrk(server.url + contender.path, bodies, connections, round(seconds))
        answers(contender, server, inputs[input][:1])  # behind whatever wrk left in its queues
    cpu_ms = 1000 * (cpu_seconds(server) - used) / max(run.requests, 1)
    print(contender.name, settings, input, connections, run, f"{cpu_ms=:.2f}", file=sys.stderr)
    return Result(contender.name, settings, input, connections, run, cpu_ms)


def report(results: list[Result]) -> str:
    servers = list(dict.fromkeys(result.server for result in results))
    rows, chosen = [], []
    for connections in dict.fromkeys(sorted((r.connections for r in results), reverse=True)):
        unit = "requests a second" if connections > 1 else "median latency"
        for input, label in INPUTS.items():
            best = [_ranked(results, server, input, connections)[0] for server in servers]
            ours, *theirs = (_speed(result) for result in best)
            measure = f"{label}, {connections} connection{'s' * (connections > 1)}: {unit}"
            rows.append([measure, *map(_cell, best), f"{ours / max(theirs):.2f}×"])
            chosen.append([measure, *(_settings(result) for result in best)])
    failed = [f"{r.server} {r.settings}: {r.run.errors} errors" for r in results if r.run.errors]
    return "\n\n".join(
        [
            f"On {machine()}, shared with wrk:",
            table(["", *servers, "Against the better peer"], rows),
            "The settings that gave those figures:",
            table(["", *servers], chosen),
            "\n".join(failed) or "No request failed in those runs.",
        ]
    )


def _ranked(results: list[Result], *wanted: object) -> list[Result]:
    chosen = (r for r in results if (r.server, r.input, r.connections) == wanted)
    return sorted(chosen, key=_speed, reverse=True)


def _speed(result: Result) -> float:
    if result.connections > 1 or not result.run.requests:
        return result.run.per_second
    return 1 / result.run.median_ms


def _cell(result: Result) -> str:
    run = result.run
    if result.connections == 1:
        return f"{run.median_ms:.2f} ms"
    return f"{run.per_second:,.0f} ({result.cpu_ms:.2f} ms of CPU)"


def _settings(result: Result) -> str:
    return ", ".join(f"{name} {value}" for name, value in result.settings.items())


if __name__ == "__main__":
    main()
