"""From start to exit of `inkdigit read` on one small file, and from a restart of `inkdigit serve`
until it is ready. The first run, which compiles, is left out. With `--photos`, `inkdigit predict`
on that folder is timed too.

python benchmarks/serving/startup.py [--against ANOTHER_CHECKOUT] [--photos FOLDER]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from harness import ROOT, free_port, machine, python_path, running, table

from model.data import mnist

COMMAND = [sys.executable, "-m", "app.cli"]


def seconds_to_read(home: Path, variables: dict[str, str]) -> float:
    cv2.imwrite(str(home / "number.png"), np.pad(np.hstack(mnist.sample().frames[:5]), 10) ^ 255)
    return seconds_to_run(home, variables, "read", "number.png")


def seconds_to_run(home: Path, variables: dict[str, str], *arguments: str | Path) -> float:
    command, started = [*COMMAND, *arguments], time.monotonic()
    subprocess.run(command, env=os.environ | variables, cwd=home, check=True, capture_output=True)
    return time.monotonic() - started


def seconds_to_serve(home: Path, variables: dict[str, str]) -> float:
    command = [*COMMAND, "serve", "--port", str(port := free_port())]
    with running(command, variables, home, port, "/readyz") as server:
        return server.seconds_to_ready


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--photos", type=Path, help="a folder of images of one digit each")
    args = parser.parse_args()
    trees = [ROOT, *filter(None, [args.against])]
    for name in list(os.environ):
        if name.startswith(("INKDIGIT_", "JAX_", "PYTHONDONTWRITEBYTECODE")):
            del os.environ[name]

    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for run in range(args.runs + 1):
            for number, tree in enumerate(trees):  # in turn, so that both meet the same machine
                (home := Path(folder, str(number))).mkdir(exist_ok=True)
                own = {
                    "INKDIGIT_HOME": str(home),
                    "PYTHONPATH": python_path(tree),
                    "TMPDIR": folder,
                }
                took = [seconds_to_read(home, own), seconds_to_serve(home, own)]
                if args.photos:
                    photos = sorted(args.photos.resolve().iterdir())[: None if run else 50]
                    took.append(seconds_to_run(home, own, "predict", *photos))
                times[tree].append(took)
    rows = [
        (tree, *(f"{statistics.median(each):.1f}" for each in zip(*runs[1:], strict=True)))
        for tree, runs in times.items()
    ]
    header = ["Checkout", "`read`, s", "`serve`, s", *(["`predict`, s"] if args.photos else [])]
    print(machine(), table(header, rows), sep="\n")


if __name__ == "__main__":
    main()
