"""The program that renders one PDF's pages, for `pdf.py`. It imports nothing of inkdigit.

It inherits the open file, and answers that and each line of its input with a line of JSON.
Asked for a page, it gives the size in the caller's pixels. Told how many times too large that is,
it adds the pixels.
"""

import io
import json
import math
import os
import signal
import sys
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

_DOTS_PER_POINT = 200 / 72  # for a page that is not simply a scan
_INSET = 1e-5
_SMALLEST_SCAN = 600  # pixels; behind other things, a smaller picture is only a backdrop
_FINE_ENOUGH = 0.9  # a page under this share of the size asked for may be enlarged
_SMALLEST_CHECKED = 1000  # pixels; a smaller picture is a glyph or an ornament
_BLANK_ROWS = 100
_FAX_END_OF_LINE = "000000000001"


def serve(file: int, seconds: int, memory: int, most_pixels: int) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    signal.alarm(2 * seconds)  # The parent keeps the deadline. This ends an orphan.
    try:
        document = pdfium.PdfDocument(os.fdopen(file, "rb"))
        document.init_forms()
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        return _answer({"fault": "encrypted" if locked else "damaged"})
    _answer({"pages": len(document)})
    signal.alarm(0)
    for request in sys.stdin.buffer:
        signal.alarm(2 * seconds)
        try:
            page = document[int(request)]
            _render(page, most_pixels)
            page.close()
        except (pdfium.PdfiumError, OSError):
            _answer({"fault": "damaged"})
        signal.alarm(0)
    return None


def _render(page: Any, most_pixels: int) -> None:
    images = list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    if any(math.prod(image.get_px_size()) > most_pixels for image in images):
        return _answer({"fault": "too_many_pixels"})
    if not all(_is_whole(image) for image in images):
        return _answer({"fault": "damaged"})
    if scan_density := _scan_density(page, images):
        # Sizes are rounded up, here and below, and one pixel too many would blur a scan.
        inset = pdfium.PdfMatrix(1 - 2 * _INSET, 0, 0, 1 - 2 * _INSET, _INSET, _INSET)
        images[0].set_matrix(inset.multiply(images[0].get_matrix()))
    density = scan_density or _DOTS_PER_POINT
    size = [max(round(side * density), 1) for side in page.get_size()]
    _answer({"size": size})
    excess = float(sys.stdin.buffer.readline())
    # PDFium tells neither /UserUnit nor a mask's size, so a small page may hold finer detail.
    enlarge = excess < _FINE_ENOUGH and not (scan_density and _is_only_detail(images[0], page))
    reduction = excess if enlarge else max(int(excess), 1)
    bitmap = page.render(density / reduction * (1 - _INSET), rev_byteorder=True)
    return _answer({"shape": [bitmap.height, bitmap.width]}, bitmap.buffer)  # packed RGB


def _scan_density(page: Any, images: list[Any]) -> float | None:
    """Pixels to the point of a page that is one picture, which then keeps its own pixels."""
    if len(images) != 1 or images[0].level:
        return None
    left, bottom, right, top = images[0].get_bounds()
    pixels, area = images[0].get_px_size(), (right - left) * (top - bottom)
    alone = raw.FPDFPage_CountObjects(page) == 1
    if area > math.prod(page.get_size()) / 2 and (alone or max(pixels) >= _SMALLEST_SCAN):
        return math.sqrt(math.prod(pixels) / area)
    return None


def _is_only_detail(scan: Any, page: Any) -> bool:
    """Whether the scan has square pixels and no mask, and nothing visible is drawn with it."""
    matrix, (width, height) = scan.get_matrix(), scan.get_px_size()
    across, down = math.hypot(matrix.a, matrix.b) / width, math.hypot(matrix.c, matrix.d) / height
    drawn = [
        each
        for each in page.get_objects([raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_TEXT])
        if raw.FPDFTextObj_GetTextRenderMode(each) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
    ]
    if drawn or raw.FPDFPage_GetAnnotCount(page) or not math.isclose(across, down, rel_tol=0.1):
        return False
    bitmap = scan.get_bitmap(render=True)
    return not bytes(bitmap.buffer)[3::4].strip(b"\xff")  # every pixel is opaque


def _is_whole(image: Any) -> bool:
    """Whether an image is intact. PDFium draws a broken one in part, and reports no error."""
    width, height = image.get_px_size()
    codec = next(iter(image.get_filters(skip_simple=True)), None)
    if width * height < _SMALLEST_CHECKED:
        return True
    # The depth is 0 if the header is unreadable. For JPEG 2000, asking costs a whole decoding.
    if codec != "JPXDecode" and not (depth := image.get_metadata().bits_per_pixel):
        return False
    if codec is None:
        length = raw.FPDFImageObj_GetImageDataDecoded(image, None, 0)
        spare = {bits: length - height * math.ceil(width * bits / 8) for bits in (depth, 2, 4, 16)}
        # PDFium reports depths of 2, 4 and 16 bits as 8 or 24.
        return spare[depth] >= 0 or any(0 <= count <= 2 for count in spare.values())
    data = bytes(image.get_data(decode_simple=True))
    if codec == "CCITTFaxDecode":
        return _is_whole_fax(image, data)
    if codec == "JBIG2Decode":
        return _is_whole_jbig2(data) and bool(image.get_bitmap())  # which raises if it fails
    has_end_marker = data.rstrip(b"\0\r\n ").endswith(b"\xff\xd9")
    if codec == "JPXDecode" or not has_end_marker:
        from PIL import Image

        picture = Image.open(io.BytesIO(data), formats=["JPEG", "JPEG2000"])
        if not has_end_marker:
            picture.load()  # raises OSError if it is cut short, but not for trailing bytes
    return True


def _is_whole_jbig2(data: bytes) -> bool:
    """Whether each segment is as long as its header says (ITU-T T.88, 7.2)."""
    end = 0
    # This stops at trailing bytes, and at the long form of header, which is rare.
    while end + 11 <= len(data) and data[end : end + 3] == bytes(3) and data[end + 5] >> 5 < 7:
        start = end + 11 + (data[end + 5] >> 5) + (3 if data[end + 4] & 0x40 else 0)
        length = int.from_bytes(data[start - 4 : start], signed=True)  # -1 is "unknown"
        end = len(data) if length < 0 else start + length
    return end <= len(data)


def _is_whole_fax(image: Any, data: bytes) -> bool:
    """Whether a fax is intact. It need not have an end mark, and missing rows are drawn blank."""
    bits = f"{int.from_bytes(data):0{8 * len(data)}b}"
    if bits.startswith("0" * 11):  # Group 3, with a mark before each row
        return bits.count(_FAX_END_OF_LINE) >= int(image.get_px_size()[1])
    if 2 * _FAX_END_OF_LINE in bits:
        return True
    bitmap = image.get_bitmap()
    last_rows = bytes(bitmap.buffer)[-_BLANK_ROWS * bitmap.stride :]
    ends_blank = last_rows == last_rows[: bitmap.stride] * _BLANK_ROWS
    # Blank rows that are really in the file end it with one code, repeated.
    return not ends_blank or data[-10:-3] in data[-256:-4]


def _answer(header: dict[str, Any], pixels: Any = b"") -> None:
    sys.stdout.buffer.write(json.dumps(header).encode() + b"\n")
    sys.stdout.buffer.write(pixels)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve(*json.loads(sys.argv[1]))
