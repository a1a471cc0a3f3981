"""Time a table's cells together, once its grid is found, beside RapidOCR's recogniser.

pip install rapidocr onnxruntime; taskset -c 0 python -m benchmarks.reading.cells PAGE

The peer gets upright crops, and its time is that of its best batch size and padding.
"""

import os
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import cv2
from rapidocr import RapidOCR
from rapidocr.ch_ppocr_rec import TextRecInput

from benchmarks.reading.loading import load_page_reader, options
from model.files.documents import decode_page
from model.imaging import straighten
from model.limits import PAGE_SIDE
from model.pages.layouts import Tables
from model.pages.tables.fields import find_ruled_page

BATCH_SIZES, PADDED_WIDTHS = (1, 6, 32), (48, 320)


def seconds(work: Callable[[], object]) -> float:
    """The processor time of a second run."""
    work()
    started = time.process_time()
    work()
    return time.process_time() - started


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("page", type=Path, help="an upright picture of a ruled table")
    parser.add_argument("--count", type=int, default=200, help="cells, taken evenly")
    args = parser.parse_args()
    reader, layout = load_page_reader(args.weights), Tables(turn="0")
    sent = decode_page(args.page.read_bytes(), longest=PAGE_SIDE)
    page = find_ruled_page(sent, layout, reader.read_fields)
    picture, cells = page.picture, page.cells(layout)
    cells = cells[:: max(len(cells) // args.count, 1)]
    crops = [straighten(picture.grey, cell.quad / picture.scale, 0) for cell in cells]
    given = TextRecInput([cv2.cvtColor(crop, cv2.COLOR_GRAY2BGR) for crop in crops])

    times = {"inkdigit": seconds(partial(reader.read_fields, picture, cells))}
    for size, width in product(BATCH_SIZES, PADDED_WIDTHS):
        settings = {
            "EngineConfig.onnxruntime.intra_op_num_threads": len(os.sched_getaffinity(0)),
            "Rec.rec_batch_num": size,
            "Rec.rec_img_shape": [3, 48, width],
        }
        peer = RapidOCR(params=settings)
        peer(given.img[0], use_det=False, use_cls=False)  # this loads its recogniser
        name = f"RapidOCR, {size} at a time, padded to {width}"
        times[name] = seconds(partial(peer.text_rec, given))
    for name, each in times.items():
        print(f"{name}: {1000 * each / len(cells):.1f} ms a cell")
    ours, *theirs = times.values()
    print(f"inkdigit is {min(theirs) / ours:.1f} times as fast.")


if __name__ == "__main__":
    main()
