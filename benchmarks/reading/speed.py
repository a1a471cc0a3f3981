"""Time five-digit fields, from the file's bytes to text, beside RapidOCR's recogniser.

pip install rapidocr onnxruntime; taskset -c 0 python -m benchmarks.reading.speed SET
"""

import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rapidocr import RapidOCR

from benchmarks.reading.loading import load, options
from model.data.labelled import read_labelled


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("set", type=Path, help="labelled images; those of five digits are used")
    parser.add_argument("--count", type=int, default=150)
    args = parser.parse_args()
    files = [e.image for e in read_labelled(args.set) if e.image and len(e.label) == 5]
    reader = load(args.weights)
    # Left alone, ONNX Runtime starts a thread for every core, also those that it may not use.
    cores = len(os.sched_getaffinity(0))
    peer = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": cores})
    sides: dict[str, Callable[[bytes], object]] = {
        "inkdigit": reader.read_image,
        "inkdigit, combined": partial(reader.read_image, method="combined"),
        "inkdigit, segmentation": partial(reader.read_image, method="segmentation"),
        "RapidOCR's recogniser": partial(peer, use_det=False, use_cls=False, use_rec=True),
    }
    times: dict[str, list[float]] = {name: [] for name in sides}
    for file in files[:5] + files[: args.count]:
        for name, side in sides.items():  # in turn, so that both meet the same machine
            started = time.process_time()
            side(file)
            times[name].append(1000 * (time.process_time() - started))
    for name, each in times.items():
        warm = each[5:]
        print(f"{name}: median {statistics.median(warm):.1f}, mean {statistics.mean(warm):.1f} ms")


if __name__ == "__main__":
    main()
