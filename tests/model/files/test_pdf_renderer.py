"""The pictures in a PDF are whole, or the page is refused; and no detail of a page is lost."""

import base64
import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from model.errors import BadInput
from model.files.documents import Document, decode_page
from tests.support.handwriting import page, saved, write
from tests.support.pdfs import drawn, stream

SCAN = page(size=(320, 480), mode="L")  # its last 200 rows are blank
SCAN.paste(write(page(mode="L"), "3", pen=9))
WIDTH, HEIGHT = SCAN.size
IMAGE = b"/Subtype/Image/Width %d/Height %d" % SCAN.size
GREY = IMAGE + b"/ColorSpace/DeviceGray/BitsPerComponent 8"
BILEVEL = IMAGE + b"/ColorSpace/DeviceGray/BitsPerComponent 1"
FAX = b"/Filter/CCITTFaxDecode/DecodeParms<</K %d/Columns 320>>"
USING_X = b"/Resources<</XObject<</X 3 0 R/Y 6 0 R>>>>"
FILL_PAGE = b"q 32 0 0 48 0 0 cm /X Do Q "


def fax(compression="group4"):
    bilevel = ImageOps.invert(SCAN).convert("1", dither=None)
    data = saved(bilevel, "TIFF", compression=compression)
    tags = Image.open(io.BytesIO(data)).tag_v2
    return data[tags[273][0] :][: tags[279][0]]


def jbig2():
    """Two segments: the page's size, and one region in the fax's code."""
    size = struct.pack(">IIII", WIDTH, HEIGHT, 0, 0)
    segments = (48, size + bytes(3)), (38, size + b"\0\1" + fax())
    return b"".join(
        struct.pack(">IBBBI", number, kind, 0, 1, len(body)) + body
        for number, (kind, body) in enumerate(segments)
    )


def packed(bits):
    levels = np.unpackbits(np.asarray(SCAN)[..., None], axis=2)[..., :bits]
    return zlib.compress(np.packbits(levels).tobytes())


JPEG, FLATE = b"/Filter/DCTDecode", b"/Filter/FlateDecode"
CMYK = IMAGE + b"/ColorSpace/DeviceCMYK/BitsPerComponent 8/Decode[1 0 1 0 1 0 1 0]"
SCANS = {
    "jpeg": (saved(SCAN, "JPEG"), GREY + JPEG),
    "progressive jpeg": (saved(SCAN, "JPEG", progressive=True), GREY + JPEG),
    "cmyk jpeg": (saved(SCAN.convert("CMYK"), "JPEG"), CMYK + JPEG),
    "jpeg with trailing bytes": (saved(SCAN, "JPEG") + b"\xff\xda and more", GREY + JPEG),
    "jpeg as text": (
        base64.a85encode(saved(SCAN, "JPEG")) + b"~>",
        GREY + b"/Filter[/ASCII85Decode/DCTDecode]",
    ),
    "jpeg 2000": (saved(SCAN, "JPEG2000"), GREY + b"/Filter/JPXDecode"),
    "flate": (packed(8), GREY + FLATE),
    "flate of 4 bits": (packed(4), GREY[:-1] + b"4" + FLATE),
    "flate of 16 bits": (zlib.compress(np.repeat(SCAN, 2).tobytes()), GREY[:-1] + b"16" + FLATE),
    "stencil": (packed(1), IMAGE + b"/ImageMask true" + FLATE),
    "group 4 fax": (fax(), BILEVEL + FAX % -1),
    "group 4 fax with no end mark": (fax()[:-3], BILEVEL + FAX % -1),
    "group 3 fax": (fax("group3"), BILEVEL + FAX % 0),
    "jbig2": (jbig2(), BILEVEL + b"/Filter/JBIG2Decode"),
}


def holding(image, content=FILL_PAGE, entries=b"", last=b"null"):
    return drawn(content, size=b"32 48", entries=USING_X + entries, extra=image, last=last)


def assert_shows_the_scan(picture):
    shown = Image.fromarray(picture.grey).resize(SCAN.size)
    assert (np.abs(np.asarray(shown, int) - SCAN) > 128).mean() < 0.002


@pytest.mark.parametrize("kind", SCANS)
def test_a_whole_scan_is_drawn_and_a_cut_one_is_damaged(kind):
    data, entries = SCANS[kind]
    both = b"/Resources<</XObject<</X 3 0 R/Y 8 0 R>>>>"
    pages = FILL_PAGE, FILL_PAGE.replace(b"/X", b"/Y")
    whole, cut = stream(data, entries), stream(data[: len(data) * 2 // 5], entries)
    with Document(drawn(*pages, size=b"32 48", entries=both, extra=whole, last=cut)) as document:
        assert_shows_the_scan(document.page(1))
        with pytest.raises(BadInput, match="Page 2 of the PDF is truncated") as refusal:
            document.page(2)
    assert refusal.value.code == "damaged_pdf"


@pytest.mark.parametrize("filter", [JPEG, FLATE, b"/Filter/JPXDecode", b"/Filter/JBIG2Decode"])
def test_a_picture_that_cannot_be_decoded_is_no_blank_page(filter):
    with pytest.raises(BadInput, match="damaged"):
        decode_page(holding(stream(b"nonsense" * 50 + b"\xff\xd9", GREY + filter)))


def test_a_scan_inside_a_form_is_checked_too():
    form = stream(FILL_PAGE, b"/Subtype/Form/BBox[0 0 32 48]" + USING_X)
    data, entries = SCANS["jpeg"]
    assert_shows_the_scan(decode_page(holding(stream(data, entries), b"/Y Do", last=form)))
    with pytest.raises(BadInput, match="damaged"):
        decode_page(holding(stream(data[:2000], entries), b"/Y Do", last=form))


def test_a_page_in_large_units_is_drawn_finely():
    picture = decode_page(drawn(b"", size=b"6 9", entries=b"/UserUnit 72"), longest=1000)
    assert (len(picture.pixels), picture.size) == (1000, (17, 25))


@pytest.mark.parametrize("key", [b"/Mask", b"/SMask"])
def test_a_coarse_picture_under_a_fine_mask_is_drawn_finely(key):
    soft = stream(ImageOps.invert(SCAN).tobytes(), GREY)
    mask = soft if key == b"/SMask" else stream(*SCANS["stencil"])
    ink = stream(
        bytes(16 * 24), GREY.replace(IMAGE, b"/Subtype/Image/Width 16/Height 24%s 6 0 R" % key)
    )
    picture = decode_page(holding(ink, last=mask))
    assert_shows_the_scan(picture)
    assert picture.size == (16, 24)


PEN = b"/Annots[<</Subtype/Ink/Rect[0 0 9 9]/InkList[[1 1 8 8]]>>]"


@pytest.mark.parametrize(
    ("content", "entries", "rows"),
    [
        pytest.param(b"", b"", 600, id="alone"),
        pytest.param(b"BT /F 9 Tf 3 Tr (8) Tj ET", b"", 600, id="with invisible text"),
        pytest.param(b"1 1 m 8 8 l S", b"", 1200, id="with vector ink"),
        pytest.param(b"", PEN, 1200, id="with an annotation"),
    ],
)
def test_a_coarse_scan_is_enlarged_only_for_finer_detail(content, entries, rows):
    scan = stream(bytes(400 * 600), GREY.replace(IMAGE, b"/Subtype/Image/Width 400/Height 600"))
    picture = decode_page(holding(scan, FILL_PAGE + content, entries), longest=1200)
    assert (len(picture.pixels), picture.size) == (rows, (400, 600))
