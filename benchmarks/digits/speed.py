"""Time photos from the file's bytes to an answer, beside RapidOCR, and a 12-megapixel JPEG.

pip install rapidocr onnxruntime; python -m benchmarks.digits.speed PHOTO_SET     (Linux)
"""

import argparse
import io
import os
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image
from rapidocr import RapidOCR

from model.data.labelled import read_labelled
from model.detection.segmenter import shipped_segmenter
from model.intake import sample
from model.nets.classifier import Classifier
from model.nets.weights import Weights
from model.pretrained import shipped

Side = Callable[[bytes], object]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="labelled photos; those of 512 pixels are used")
    parser.add_argument("--count", type=int, default=60)
    args = parser.parse_args()
    files = [e.image for e in read_labelled(args.set) if e.image and longest_side(e.image) == 512]
    files = files[:: max(len(files) // args.count, 1)]
    classifier = Classifier(Weights.from_bytes(shipped()["lenet5"].read_bytes()))
    classifier.warm()
    shipped_segmenter().warm()

    def ours(file: bytes) -> object:
        frame = sample.from_image(file).frame
        return None if frame is None else classifier.distances(frame[None])

    large = twelve_megapixels(files[0])
    extra = extra_memory(ours, large)
    took = medians({"ours": ours}, [large] * 10)["ours"]
    print(f"12 megapixels ({len(large) / 1e6:.1f} MB): {took:.0f} ms, {extra:.0f} MB extra")

    # Its default enlarges a photo to 736 pixels before detecting; at its own size is faster.
    sides: dict[str, Side] = {
        "inkdigit": ours,
        "RapidOCR": rapid_ocr({}),
        "RapidOCR, not enlarging": rapid_ocr({"Det.limit_type": "max", "Det.limit_side_len": 512}),
    }
    for name, milliseconds in medians(sides, files).items():
        print(f"{name}: median {milliseconds:.1f} ms over {len(files)} photos")


def rapid_ocr(settings: dict[str, object]) -> Side:
    threads = {"EngineConfig.onnxruntime.intra_op_num_threads": len(os.sched_getaffinity(0))}
    engine = RapidOCR(params={"Global.log_level": "error", **threads, **settings})
    return lambda file: engine(file, use_det=True, use_cls=False, use_rec=True)


def medians(sides: dict[str, Side], files: list[bytes]) -> dict[str, float]:
    results = {}
    for name, side in sides.items():
        side(files[0])
        times = []
        for file in files:
            started = time.perf_counter()
            side(file)
            times.append(1000 * (time.perf_counter() - started))
        results[name] = statistics.median(times)
    return results


def extra_memory(side: Side, file: bytes) -> float:
    def megabytes(field: str) -> float:
        return (
            int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
        )

    Path("/proc/self/clear_refs").write_text("5")  # forget this process's earlier peak
    before = megabytes("VmRSS")
    side(file)
    return megabytes("VmHWM") - before


def longest_side(file: bytes) -> int:
    return max(Image.open(io.BytesIO(file)).size)


def twelve_megapixels(file: bytes) -> bytes:
    """Enlarged, with grain added so that the file is as large as a phone's."""
    pixels = np.asarray(Image.open(io.BytesIO(file)).convert("RGB").resize((3000, 4000)))
    grain = np.random.default_rng(0).integers(0, 12, (4000, 3000, 1), np.uint8)
    saved = io.BytesIO()
    Image.fromarray(np.minimum(pixels, 243) + grain).save(saved, "JPEG", quality=92)
    return saved.getvalue()


if __name__ == "__main__":
    main()
