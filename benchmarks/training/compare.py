"""LeNet-5's training beside PyTorch, and its inference beside ONNX Runtime, in turn on these cores.

    python -m venv /tmp/peers && /tmp/peers/bin/pip install torch scikit-learn
    python benchmarks/training/compare.py --peer-python /tmp/peers/bin/python
    inkdigit reproduce --output benchmarks/results --page benchmarks/results/README.md --overwrite

Every measure is a process of its own, so that its peak memory is its own too.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from model.experiments.outcome import Findings, ResultTable, Row

HERE = Path(__file__).parent
RATE, MEMORY = "Images a second", "Peak memory, MB"
FORMATS = {RATE: ",.0f", MEMORY: ",.0f", "Ours over this": ".2f", "Seconds": ".0f"}

Json = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer-python", required=True, help="one with torch and scikit-learn")
    parser.add_argument("--output", type=Path, default=Path("benchmarks/results"))
    parser.add_argument("--smoke", action="store_true", help="only check that it all runs")
    arguments = parser.parse_args()
    images = 512 if arguments.smoke else 20_480

    with tempfile.TemporaryDirectory() as scratch:

        def ours(task: str) -> Json:
            return measure(sys.executable, "ours.py", task, scratch, images)

        def peer(script: str, *options: object) -> Json:
            return measure(arguments.peer_python, script, scratch, *options)

        ours("export")
        training = ours("training")
        torch = [peer("on_torch.py", images, mode) for mode in ("eager", "compiled")]
        inference, fast = ours("inference"), ours("to_99")
        scikit_learn = peer("on_scikit_learn.py", 1 if arguments.smoke else 10)

    versions = ", ".join([training["version"], torch[0]["version"], inference["version"]])
    speed = Findings(
        method=f"{machine()}; {versions}. Rates are the median of three timings after a warm-up.",
        tables=[
            ResultTable(rows=training_rows(training, torch), formats=FORMATS),
            ResultTable(rows=distortion_rows(training), formats=FORMATS | {"Added time": "+.0%"}),
            ResultTable(rows=[fast_row(fast)], formats=FORMATS),
            ResultTable(rows=inference_rows(inference), formats=FORMATS),
        ],
    )
    cross_check = Findings(
        method="scikit-learn's own run, measured by `benchmarks/training/compare.py`:",
        tables=[ResultTable(rows=[scikit_learn["row"]])],
    )
    arguments.output.mkdir(parents=True, exist_ok=True)
    speed.save(arguments.output / "speed.json")
    cross_check.save(arguments.output / "scikit-learn.json")
    for table in (*speed.tables, *cross_check.tables):
        print(table.as_markdown(), end="\n\n")


def measure(python: str, script: str, *arguments: object) -> Json:
    command = [python, str(HERE / script), *map(str, arguments)]
    print(*command, file=sys.stderr)
    # Compilation is part of what a user waits for.
    environment = os.environ | {"JAX_ENABLE_COMPILATION_CACHE": "false"}
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{script} failed.")
    seconds = time.perf_counter() - started
    return json.loads(printed) | {"seconds": seconds, "megabytes": usage.ru_maxrss * 1024 / 1e6}


def training_rows(ours: Json, peers: list[Json]) -> list[Row]:
    rate = ours["rates"]["none"]
    rows: list[Row] = [{"Training": "inkdigit", RATE: rate, MEMORY: ours["megabytes"]}]
    for peer in peers:
        settings, best = max(peer["rates"].items(), key=lambda item: item[1])
        rows.append(
            {"Training": f"PyTorch, {settings}", RATE: best, MEMORY: peer["megabytes"]}
            | {"Ours over this": rate / best}
        )
    return rows


def distortion_rows(ours: Json) -> list[Row]:
    rates = ours["rates"]
    return [
        {"Distortions": name, RATE: rates[name], "Added time": rates["none"] / rates[name] - 1}
        for name in ("paper", "elastic")
    ]


def fast_row(run: Json) -> Row:
    return {
        "From a cold start to the weights file": "`lenet5-fast`",
        "Seconds": run["seconds"],
        "Test error": run["error"],
        MEMORY: run["megabytes"],
    }


def inference_rows(result: Json) -> list[Row]:
    best = [max(result[side].items(), key=lambda item: item[1]) for side in ("ours", "theirs")]
    (our_settings, ours), (their_settings, theirs) = best
    return [
        {"Batch inference": f"inkdigit, {our_settings}", RATE: ours},
        {"Batch inference": f"ONNX Runtime, {their_settings}", RATE: theirs}
        | {"Ours over this": ours / theirs},
    ]


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return f"{next(names, platform.machine())}, cores used: {len(os.sched_getaffinity(0))}"


if __name__ == "__main__":
    main()
