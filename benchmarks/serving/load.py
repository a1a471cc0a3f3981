"""Sending a server requests: many at once with wrk, or one at a time."""

import json
import random
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import httpx
import numpy as np

_WAKING = 3  # the first requests after a pause are not timed


@dataclass(frozen=True)
class Run:
    per_second: float
    median_ms: float
    p99_ms: float
    requests: int
    errors: int


def wrk(url: str, bodies: Sequence[object], connections: int, seconds: int) -> Run:
    if not shutil.which("wrk"):
        raise SystemExit("This benchmark needs wrk: apt-get install wrk")
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(_compact(body) + "\n" for body in bodies)
        file.flush()
        script = Path(__file__).with_name("post.lua")
        options = f"-t1 -c{connections} -d{seconds}s --timeout 10s".split()
        output = subprocess.check_output(["wrk", *options, "-s", script, url, "--", file.name])
    return Run(**json.loads(output.splitlines()[-1]))


def one_at_a_time(url: str, bodies: Sequence[object], seconds: float) -> Run:
    """Over one bare socket, since wrk cannot run for less than a second."""
    target = httpx.URL(url)
    head = f"POST {target.path} HTTP/1.1\r\nHost: {target.host}\r\nContent-Type: application/json"
    requests = [
        f"{head}\r\nContent-Length: {len(text)}\r\n\r\n{text}".encode()
        for text in map(_compact, bodies)
    ]
    latencies: list[float] = []
    errors = 0
    with socket.create_connection((target.host, target.port)) as connection:
        replies, end = connection.makefile("rb"), time.perf_counter() + seconds
        while (sent := time.perf_counter()) < end or len(latencies) <= _WAKING:
            connection.sendall(random.choice(requests))
            status, *headers = iter(lambda: replies.readline().strip().lower(), b"")
            replies.read(int(dict(line.split(b":", 1) for line in headers)[b"content-length"]))
            latencies.append(1000 * (time.perf_counter() - sent))
            errors += b" 200 " not in status
    timed = latencies[_WAKING:]
    median, slowest = np.percentile(timed, (50, 99)).tolist()
    return Run(1000 * len(timed) / sum(timed), median, slowest, len(timed), errors)


def _compact(body: object) -> str:
    return json.dumps(body, separators=(",", ":"))
