"""Time photos of a form, from the file's bytes to its fields' text, beside a SIFT homography and
RapidOCR's recogniser. Each side prepares its template beforehand.

pip install rapidocr onnxruntime; taskset -c 0 python -m benchmarks.reading.forms

The photos are generated, unless a template's file and some photos are given.
"""

import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from rapidocr import RapidOCR

from benchmarks.reading.loading import load_page_reader, options
from model.arrays import Pixels
from model.files.documents import decode_page
from model.imaging import resize, to_grey
from model.limits import PAGE_SIDE
from model.pages.templates.template import Template
from model.synthesis.page_photos import photographed
from model.synthesis.pages import form_page
from model.synthesis.sample_files import sample_template

SIFT_SIDE, SIFT_FEATURES = 1600, 8000
INSET = 0.08  # of a field's shorter side, so that the recogniser is spared its frame


class Peer:
    def __init__(self, template: Template) -> None:
        # Left alone, ONNX Runtime starts a thread for every core, also those that it may not use.
        cores = len(os.sched_getaffinity(0))
        self._ocr = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": cores})
        self._template, self._sift = template, cv2.SIFT.create(SIFT_FEATURES)
        places, self._descriptors = self._keypoints(template.picture.grey)
        self._places = places * template.picture.scale

    def read(self, file: bytes) -> list[str]:
        photo = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR)
        places, descriptors = self._keypoints(to_grey(photo))
        pairs = cv2.FlannBasedMatcher().knnMatch(self._descriptors, descriptors, k=2)
        good = [(a.queryIdx, a.trainIdx) for a, b in pairs if a.distance < 0.75 * b.distance]
        ours, theirs = np.transpose(good)
        homography, _ = cv2.findHomography(places[theirs], self._places[ours], cv2.RANSAC, 5)
        sheet = cv2.warpPerspective(photo, homography, self._template.size)
        return [self._text(sheet, *region.box) for region in self._template.regions.values()]

    def _keypoints(self, grey: Pixels) -> tuple[np.ndarray, np.ndarray]:
        zoom = min(SIFT_SIDE / max(grey.shape), 1)
        found, descriptors = self._sift.detectAndCompute(resize(grey, zoom), None)
        return np.array([each.pt for each in found]) / zoom, descriptors

    def _text(self, sheet: Pixels, x: float, y: float, width: float, height: float) -> str:
        rim = INSET * min(width, height)
        crop = sheet[int(y + rim) : int(y + height - rim), int(x + rim) : int(x + width - rim)]
        texts = self._ocr(crop, use_det=False, use_cls=False, use_rec=True).txts
        return "".join("".join(texts or ()).split())


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--template", type=Path)
    parser.add_argument("photos", type=Path, nargs="*")
    parser.add_argument("--count", type=int, default=10, help="of generated photos")
    args = parser.parse_args()
    if bool(args.template) != bool(args.photos):
        parser.error("give both a template and photos, or neither")
    if args.template:
        template, pages = Template.from_bytes(args.template.read_bytes()), []
    else:
        template = sample_template()
        pages = [photographed(form_page(seed), seed) for seed in range(args.count)]
    files = [path.read_bytes() for path in args.photos] or [page.encoded(".jpg") for page in pages]
    reader = load_page_reader(args.weights)

    def ours(file: bytes) -> list[str]:
        page = reader.read(decode_page(file, longest=PAGE_SIDE), [template])
        return [field.text for field in page.fields]

    sides: dict[str, Callable[[bytes], list[str]]] = {"inkdigit": ours, "peer": Peer(template).read}
    times: dict[str, list[float]] = {name: [] for name in sides}
    texts: dict[str, list[str]] = {name: [] for name in sides}
    for side in sides.values():
        side(files[0])
    for file in files:
        for name, side in sides.items():  # in turn, so that both meet the same machine
            started = time.process_time()
            texts[name] += side(file)
            times[name].append(time.process_time() - started)

    truth = [field.text for page in pages for field in page.fields.values()]
    medians = {name: statistics.median(each) for name, each in times.items()}
    for name, median in medians.items():
        right = f"; {sum(map(str.__eq__, texts[name], truth))} of {len(truth)} right" * bool(truth)
        print(f"{name}: median {median:.2f} s for {len(template.regions)} fields{right}")
    print(f"inkdigit is {medians['peer'] / medians['inkdigit']:.1f} times as fast.")


if __name__ == "__main__":
    main()
