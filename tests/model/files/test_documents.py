import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from PIL import Image

from model.errors import BadInput, TooLarge
from model.files import documents, pdf
from model.files.documents import Document, decode_page
from model.files.images import decode
from tests.support.handwriting import page, saved, write
from tests.support.pdfs import drawn, stream

SHEETS = [write(page(size=(333, 281)), digit, pen=9) for digit in "347"]
SQUARE = b"0 0 36 36 re f"  # half an inch, in the bottom left corner


def page_count(data):
    with Document(data) as document:
        return len(document)


def bound(format, **options):
    first, *rest = (sheet.copy() for sheet in SHEETS)  # Pillow leaves its options on them
    return saved(first, format, save_all=True, append_images=rest, **options)


def inked_box(picture):
    """In the caller's pixels."""
    return tuple(
        round(edge * picture.scale) for edge in Image.fromarray(picture.grey < 128).getbbox()
    )


@pytest.mark.parametrize(
    "data",
    [bound("TIFF"), bound("PDF", quality=100), bound("PDF", resolution=300, quality=100)],
    ids=len,
)
def test_each_page_of_a_scan_keeps_its_own_pixels(data):
    with Document(data) as document:
        assert len(document) == 3
        for number in (3, 1, 2, 1):
            picture = document.page(number)
            assert picture.size == (333, 281)
            assert np.abs(picture.pixels - np.asarray(SHEETS[number - 1], int)).max() < 8


@pytest.mark.parametrize("format", ["TIFF", "PDF"])
@pytest.mark.parametrize(
    ("number", "code"), [(None, "several_pages"), (0, "no_such_page"), (4, "no_such_page")]
)
def test_one_of_several_pages_has_to_be_named(format, number, code):
    with pytest.raises(BadInput, match="3") as refusal:
        decode_page(bound(format), number)
    assert refusal.value.code == code


@pytest.mark.parametrize("format", ["PNG", "PDF"])
@pytest.mark.parametrize(("size", "kept"), [((6000, 60), (6000, 60)), ((2100, 900), (1050, 450))])
def test_a_strip_is_reduced_by_its_shorter_side_and_a_page_by_its_longer(format, size, kept):
    picture = decode_page(saved(Image.new("L", size, 255), format), longest=1000)
    assert picture.grey.shape[::-1] == kept


def test_an_image_is_a_document_of_one_page():
    data = saved(SHEETS[0], "JPEG")
    assert page_count(data) == 1
    assert np.array_equal(decode_page(data, 1).pixels, decode(data).pixels)


@pytest.mark.parametrize(
    ("turn", "size", "box"),
    [
        (0, (400, 200), (0, 100, 100, 200)),
        (90, (200, 400), (0, 0, 100, 100)),
        (180, (400, 200), (300, 0, 400, 100)),
    ],
)
def test_a_drawn_page_is_turned_as_it_says_at_200_dots_an_inch(turn, size, box):
    picture = decode_page(b"Sent by a mailer\r\n" + drawn(SQUARE, entries=b"/Rotate %d" % turn))
    assert (picture.size, inked_box(picture)) == (size, box)


def test_ink_from_a_tablet_is_on_the_page():
    ink = b"<</Subtype/Ink/Rect[30 10 42 62]/InkList[[36 18 36 54]]/C[0 0 1]/Border[0 0 2]>>"
    picture = decode_page(drawn(b"", entries=b"/Annots[3 0 R]", extra=ink))
    assert inked_box(picture) == pytest.approx((97, 50, 103, 150), abs=2)
    assert picture.pixels[round(100 / picture.scale), round(100 / picture.scale)].tolist() == [
        0,
        0,
        255,
    ]


def test_a_page_the_size_of_a_wall_is_reduced():
    picture = decode_page(drawn(SQUARE, size=b"14400 14400"), longest=500)
    assert picture.pixels.shape == (500, 500, 3)
    assert picture.size == (40_000, 40_000)


LOCK = b"<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>" % (b"11" * 32, b"22" * 32)
VAST = b"/Subtype/Image/Width 30000/Height 30000/ColorSpace/DeviceGray/BitsPerComponent 8"
USING_X = b"/Resources<</XObject<</X 3 0 R>>>>"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (drawn(SQUARE, extra=LOCK, trailer=b"/Encrypt 3 0 R/ID[<00><00>]"), "encrypted"),
        (b"%PDF-1.7\n", "damaged"),
        (bound("PDF")[:2000], "damaged"),
        (bound("TIFF")[:400_000], "damaged"),
        (drawn(), "damaged"),
        (drawn(b"/X Do", entries=USING_X, extra=stream(b"", VAST)), "megapixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_refusal_names_its_cause_and_leaves_no_process(data, cause):
    before = psutil.Process().children()
    with pytest.raises(BadInput, match=cause):
        decode_page(data, 1)
    assert psutil.Process().children() == before


@pytest.mark.parametrize("format", ["TIFF", "PDF"])
def test_too_many_pages_are_refused(format, monkeypatch):
    monkeypatch.setattr(documents, "MAX_PAGES", 2)
    with pytest.raises(TooLarge, match="over 2 pages"):
        page_count(bound(format))


@pytest.mark.parametrize("limit", [("MAX_PDF_SECONDS", 2), ("MAX_PDF_MEMORY", 150_000_000)])
def test_a_page_that_asks_too_much_costs_only_itself(limit, monkeypatch):
    monkeypatch.setattr(pdf, *limit)
    endless = b"0 0 m 144 72 l 0 72 l 144 0 l f\n" * 1_000_000
    with Document(drawn(endless, SQUARE)) as document:
        with pytest.raises(TooLarge, match="Page 1 of the PDF could not be drawn"):
            document.page(1)
        assert inked_box(document.page(2)) == (0, 100, 100, 200)


def test_threads_may_each_read_a_pdf():
    with ThreadPoolExecutor(3) as pool:
        pictures = pool.map(decode_page, [bound("PDF")] * 3, (1, 2, 3))
    for picture, sheet in zip(pictures, SHEETS, strict=True):
        assert np.abs(picture.pixels - np.asarray(sheet, int)).mean() < 1


@pytest.mark.parametrize(
    "size, kept",
    [((4000, 3000), (1000, 750)), ((9000, 60), (9000, 60)), ((60, 64_000), (15, 16_000))],
)
def test_a_picture_is_reduced_but_a_strip_keeps_its_width(size, kept):
    picture = decode_page(saved(Image.new("L", size, 200), "PNG"), longest=1000)
    assert (picture.pixels.shape[1::-1], picture.size) == (kept, size)


def test_a_long_pdf_is_shared_between_renderers_one_after_another(monkeypatch):
    monkeypatch.setattr(pdf, "_PAGES_PER_RENDERER", 2)
    others, renderers = set(psutil.Process().children()), set()
    with Document(bound("PDF", quality=100)) as document:
        for number, sheet in enumerate(SHEETS, start=1):
            assert np.abs(document.page(number).pixels - np.asarray(sheet, int)).max() < 8
            [renderer] = set(psutil.Process().children()) - others
            renderers.add(renderer)
    assert len(renderers) == 2


@pytest.mark.parametrize("when", ["opening", "drawing"])
def test_a_frozen_renderer_is_killed_and_costs_only_its_page(when, monkeypatch):
    monkeypatch.setattr(pdf, "_PAGES_PER_RENDERER", 1 if when == "opening" else 50)
    others, ask = set(psutil.Process().children()), pdf._ask

    def freeze_and_ask(renderer, *request):
        psutil.Process(renderer.pid).suspend()
        return ask(renderer, *request)

    with Document(drawn(SQUARE, SQUARE)) as document:
        with monkeypatch.context() as patch, pytest.raises(TooLarge, match="could not be drawn"):
            patch.setattr(pdf, "MAX_PDF_SECONDS", 0.2)
            patch.setattr(pdf, "_ask", freeze_and_ask)
            document.page(1)
        assert set(psutil.Process().children()) == others
        assert inked_box(document.page(2)) == (0, 100, 100, 200)
        [renderer] = set(psutil.Process().children()) - others
        renderer.suspend()
    assert not renderer.is_running()


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])  # directories first, and last
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_tiff_that_is_cut_anywhere_is_damaged_or_loses_nothing(compression):
    pages = [Image.new("L", (6, 5), shade) for shade in (10, 20, 30)]
    data = saved(pages[0], "TIFF", save_all=True, append_images=pages[1:], compression=compression)
    for length in range(4, len(data) + 1):
        try:
            with Document(data[:length]) as document:
                shades = [document.page(n + 1).pixels.mean() for n in range(len(document))]
        except BadInput as refusal:
            assert refusal.code == "damaged_image" and length < len(data)
        else:
            assert shades == [10, 20, 30]


def test_a_pdf_that_is_cut_in_an_added_page_is_damaged():
    file = io.BytesIO()
    SHEETS[0].copy().save(file, "PDF")
    SHEETS[1].copy().save(file, "PDF", append=True)
    assert page_count(file.getvalue() + b"\0\0--boundary--") == 2
    with pytest.raises(BadInput, match="damaged"):
        page_count(file.getvalue()[:-1000])


@pytest.mark.parametrize(
    ("format", "options", "size"),
    [
        *[(f, {"dpi": (204, 98)}, (200, 204)) for f in ("TIFF", "PNG", "JPEG", "BMP")],
        ("TIFF", {"dpi": (100, 200)}, (400, 98)),
        ("TIFF", {"x_resolution": 2, "y_resolution": 1, "resolution_unit": 1}, (200, 196)),
        ("TIFF", {"dpi": (204, 98), "tiffinfo": {274: 6}}, (204, 200)),
        ("TIFF", {"dpi": (204, 196)}, (200, 98)),
        ("TIFF", {"x_resolution": 300}, (200, 98)),
        ("PNG", {"dpi": (300, 1)}, (200, 98)),
        ("PNG", {"dpi": (300, 0)}, (200, 98)),
    ],
)
def test_unequal_resolutions_give_square_pixels(format, options, size):
    with Document(saved(page(size=(200, 98)), format, **options)) as document:
        for picture in document.page(), document.page():
            assert picture.size == picture.pixels.shape[1::-1] == size


def test_a_reduced_photo_keeps_its_size_when_it_is_read_again():
    with Document(saved(page(size=(800, 400)), "JPEG", dpi=(200, 100))) as document:
        assert [document.page(1, longest=200).size for _ in range(2)] == [(800, 800)] * 2


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_a_deep_tiff_whose_zero_is_white_is_no_negative(dtype):
    grey = np.asarray(SHEETS[0].convert("L"), int)
    data = saved(Image.fromarray(((255 - grey) * 257).astype(dtype)), "TIFF", tiffinfo={262: 0})
    assert np.abs(decode(data).grey - grey).max() <= 1
