"""1,000 frames in one logged request, from its first byte to the reply's last.

python benchmarks/serving/bulk.py [--against ANOTHER_CHECKOUT]
"""

import argparse
import statistics
import time
from collections import defaultdict
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import NamedTuple

import httpx
import orjson
from harness import ROOT, cpu_seconds, inkdigit, machine, table, wait_until_idle

from model.data import mnist

COUNT = 1000
INFER = "/v2/models/lenet5/infer"


class Request(NamedTuple):
    path: str
    body: bytes
    headers: dict[str, str] | None = None


def requests() -> dict[str, Request]:
    frames = mnist.sample().frames[:COUNT]
    tensor = {"name": "pixels", "datatype": "UINT8", "shape": frames.shape}
    items = {"items": [{"pixels": frame.tolist()} for frame in frames]}
    flat = {"inputs": [tensor | {"data": frames.ravel().tolist()}]}
    head = orjson.dumps({"inputs": [tensor | {"parameters": {"binary_data_size": frames.size}}]})
    length = {"Inference-Header-Content-Length": str(len(head))}
    return {
        "`/predict/batch`": Request("/api/v1/predict/batch", orjson.dumps(items)),
        "`/v2`, JSON": Request(INFER, orjson.dumps(flat)),
        "`/v2`, binary": Request(INFER, head + frames.tobytes(), length),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--runs", type=int, default=15)
    args = parser.parse_args()
    trees, sent = [ROOT, *filter(None, [args.against])], requests()

    seconds, cpu = defaultdict(list), defaultdict(list)
    with ExitStack() as stack:
        http = stack.enter_context(httpx.Client(timeout=60))
        started = (inkdigit("--no-worker", tree=tree, database_timeout=60) for tree in trees)
        servers = dict(zip(trees, map(stack.enter_context, started), strict=True))
        for server in servers.values():
            wait_until_idle(server)
        # In turn, so that both meet the same machine. The first round is left out.
        for _, name, tree in product(range(args.runs + 1), sent, trees):
            (path, body, headers), server = sent[name], servers[tree]
            used, began = cpu_seconds(server), time.perf_counter()
            http.post(server.url + path, content=body, headers=headers).raise_for_status()
            seconds[name, tree].append(time.perf_counter() - began)
            cpu[name, tree].append(cpu_seconds(server) - used)

    rows = [
        (*key, f"{COUNT / statistics.median(times[1:]):,.0f}", f"{1e3 * statistics.mean(used):.0f}")
        for key, times in seconds.items()
        for used in [cpu[key][1:]]
    ]
    header = "Route", "Checkout", "Frames a second", "CPU for a request, ms"
    print(machine(), table(header, rows), sep="\n")


if __name__ == "__main__":
    main()
