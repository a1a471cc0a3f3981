"""The program that renders one PDF's pages, for `pdf.py`. It imports nothing of inkdigit.

It inherits the open file, and answers that and each line of its input with a line of JSON.
Asked for a page, it gives its size. Told how far to reduce that, it adds the pixels.
"""

import faulthandler
import json
import math
import os
import sys
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

_DOTS_PER_POINT = 200 / 72  # for a page that is not simply a scan
_HAIR = 1e-5
_SMALLEST_SCAN = 600  # pixels; behind other things, a smaller picture is only a backdrop


def serve(file: int, seconds: float, memory: int, most_pixels: int) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    # This watchdog needs no help from the interpreter, so it ends a call that is stuck in C.
    faulthandler.dump_traceback_later(seconds, exit=True)
    try:
        document = pdfium.PdfDocument(os.fdopen(file, "rb"))
        document.init_forms()
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        return _answer({"fault": "encrypted" if locked else "damaged"})
    _answer({"pages": len(document)})
    for request in sys.stdin.buffer:
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            page = document[int(request)]
            _render(page, seconds, most_pixels)
            page.close()
        except pdfium.PdfiumError:
            _answer({"fault": "damaged"})
    return None


def _render(page: Any, seconds: float, most_pixels: int) -> None:
    images = list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    if any(math.prod(image.get_px_size()) > most_pixels for image in images):
        return _answer({"fault": "too_many_pixels"})
    if density := _scans_density(page, images):
        # Sizes are rounded up, here and below, and one pixel too many would blur a scan.
        inset = pdfium.PdfMatrix(1 - 2 * _HAIR, 0, 0, 1 - 2 * _HAIR, _HAIR, _HAIR)
        images[0].set_matrix(inset.multiply(images[0].get_matrix()))
    else:
        density = _DOTS_PER_POINT
    size = [max(round(side * density), 1) for side in page.get_size()]
    _answer({"size": size})
    reduction = int(sys.stdin.buffer.readline())
    faulthandler.dump_traceback_later(seconds, exit=True)
    bitmap = page.render(density / reduction * (1 - _HAIR), rev_byteorder=True)
    shape = {"width": bitmap.width, "height": bitmap.height, "stride": bitmap.stride}
    scale = max(size) / max(bitmap.width, bitmap.height)
    return _answer({**shape, "channels": bitmap.n_channels, "scale": scale}, bitmap.buffer)


def _scans_density(page: Any, images: list[Any]) -> float | None:
    """Pixels to the point of a page that is one picture, which then keeps its own pixels."""
    if len(images) != 1 or images[0].level:
        return None
    left, bottom, right, top = images[0].get_bounds()
    pixels, area = images[0].get_px_size(), (right - left) * (top - bottom)
    alone = raw.FPDFPage_CountObjects(page) == 1
    if area > math.prod(page.get_size()) / 2 and (alone or max(pixels) >= _SMALLEST_SCAN):
        return math.sqrt(math.prod(pixels) / area)
    return None


def _answer(header: dict[str, Any], pixels: Any = b"") -> None:
    faulthandler.cancel_dump_traceback_later()
    sys.stdout.buffer.write(json.dumps(header).encode() + b"\n")
    sys.stdout.buffer.write(pixels)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve(*json.loads(sys.argv[1]))
