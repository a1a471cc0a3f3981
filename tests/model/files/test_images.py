import base64
import struct
import sys
import threading
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from model.errors import BadInput, TooLarge, UnsupportedFormat
from model.files import images as decoding
from model.files.images import PixelBudget, decode, decode_base64
from model.intake.sample import from_image
from model.limits import MAX_BYTES
from tests.support.handwriting import answer, page, saved, write

THREE = write(page(), "3", pen=9)


def deep(peak, dtype):
    return Image.fromarray(
        (np.asarray(THREE.convert("L")) / 255 * peak * 0.8 + peak * 0.1).astype(dtype)
    )


def heic():
    pillow_heif.register_heif_opener()
    return saved(THREE, "HEIF")


def on_transparency(ink, mode="RGBA"):
    return write(page((0, 0, 0, 0), mode="RGBA"), "3", pen=9, ink=ink).convert(mode)


def with_clear_margin():
    canvas = page((0, 0, 0, 0), size=(500, 500), mode="RGBA")
    canvas.paste(THREE, (60, 90))
    return canvas


FILES = {
    "jpeg": lambda: saved(THREE, "JPEG"),
    "progressive jpeg": lambda: saved(THREE, "JPEG", progressive=True),
    "cmyk jpeg": lambda: saved(THREE.convert("CMYK"), "JPEG"),
    "mpo": lambda: saved(THREE, "MPO", save_all=True, append_images=[write(page(), "7")]),
    "palette png": lambda: saved(THREE.convert("P")),
    "1-bit png": lambda: saved(THREE.convert("1")),
    "16-bit png": lambda: saved(deep(65535, np.uint16)),
    "12-bit tiff": lambda: saved(deep(4095, np.uint16), "TIFF"),
    "float tiff": lambda: saved(deep(1, np.float32), "TIFF"),
    "black on transparency": lambda: saved(on_transparency("black")),
    "white on transparency": lambda: saved(on_transparency("white")),
    "grey with alpha": lambda: saved(on_transparency("black", "LA")),
    "transparent gif": lambda: saved(on_transparency("red"), "GIF"),
    "a picture with a clear margin": lambda: saved(with_clear_margin()),
    "opaque rgba": lambda: saved(THREE.convert("RGBA")),
    "light on dark": lambda: saved(ImageOps.invert(THREE)),
    "webp": lambda: saved(THREE, "WEBP"),
    "gif": lambda: saved(THREE, "GIF"),
    "bmp": lambda: saved(THREE, "BMP"),
    "tiff": lambda: saved(THREE, "TIFF", compression="tiff_lzw"),
    "avif": lambda: saved(THREE, "AVIF", speed=10),
    "heic": heic,
    "48 megapixels": lambda: saved(THREE.convert("L").resize((8000, 6000)), "JPEG"),
    "16×16 crop": lambda: saved(THREE.crop((80, 64, 222, 206)).resize((16, 16), Image.BOX)),
}


@pytest.mark.parametrize("kind", FILES)
def test_every_kind_of_file_gives_the_same_digit(kind):
    judgement = answer(FILES[kind]())
    assert (judgement.digit, judgement.verdict) == (3, "accepted")


@pytest.mark.parametrize(
    ("orientation", "as_stored"),
    [
        (2, Image.FLIP_LEFT_RIGHT),
        (3, Image.ROTATE_180),
        (4, Image.FLIP_TOP_BOTTOM),
        (5, Image.TRANSPOSE),
        (6, Image.ROTATE_90),
        (7, Image.TRANSVERSE),
        (8, Image.ROTATE_270),
    ],
)
def test_exif_rotation_is_applied_and_the_box_is_in_upright_coordinates(orientation, as_stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    large = THREE.resize((2560, 2240))
    sample = from_image(saved(large.transpose(as_stored), "JPEG", exif=exif))
    left, top, right, bottom = ImageOps.invert(large).getbbox()
    assert answer(sample).digit == 3
    assert sample.box == pytest.approx((left, top, right - left, bottom - top), abs=50)


@pytest.mark.parametrize("shape", [(7, 9), (7, 9, 3)])
def test_a_png_gives_its_own_pixels(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert np.array_equal(decode(saved(Image.fromarray(pixels))).pixels, pixels)


def png_claiming(width, height):
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    png = saved(page(mode="L"))
    return png[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + png[33:]


def several(format):
    return saved(THREE, format, save_all=True, append_images=[page()])


@pytest.mark.parametrize(
    ("make", "error", "cause"),
    [
        (lambda: b"", BadInput, "empty"),
        (lambda: b"%PDF-1.7\n", UnsupportedFormat, "PDF"),
        (lambda: b'<?xml version="1.0"?>\n<svg width="9"/>', UnsupportedFormat, "SVG"),
        (lambda: b"seven", UnsupportedFormat, "not an image"),
        (lambda: saved(THREE, "PPM"), UnsupportedFormat, "not an image"),
        (lambda: saved(THREE)[:12], BadInput, "truncated"),
        (lambda: saved(THREE)[:600], BadInput, "truncated"),
        (lambda: saved(THREE, "JPEG")[:1500], BadInput, "truncated"),
        (lambda: several("TIFF"), BadInput, "several pages"),
        (lambda: several("GIF"), BadInput, "several pages"),
        (lambda: png_claiming(9000, 9000), TooLarge, "megapixels"),
        (lambda: png_claiming(10000, 10000), TooLarge, "megapixels"),
        (lambda: png_claiming(90000, 90000), TooLarge, "megapixels"),
        (lambda: bytes(MAX_BYTES + 1), TooLarge, "MB"),
    ],
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_refusal_names_its_cause(make, error, cause):
    with pytest.raises(error, match=cause):
        decode(make())


def test_heic_without_the_extra_says_how_to_get_it(monkeypatch):
    data = heic()
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    monkeypatch.setattr(decoding, "_formats", decoding._formats.__wrapped__)
    with pytest.raises(UnsupportedFormat, match="`heic` extra"):
        decode(data)


SMALL = [saved(THREE.resize((48, 42)), f) for f in ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.sampled_from(SMALL), st.dictionaries(st.integers(0, 200), st.integers(0, 255), max_size=4)
)
@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")
def test_a_corrupted_file_is_decoded_or_refused(original, changes):
    data = bytes(changes.get(place, byte) for place, byte in enumerate(original))
    try:
        picture = decode(data)
    except BadInput as error:
        assert str(error).endswith(".")
    else:
        assert picture.pixels.dtype == np.uint8 and picture.pixels.size


@pytest.mark.parametrize("size", [(1, 1), (1, 3000), (3000, 1), (2, 41), (60, 5000)])
def test_noise_of_any_shape_gives_a_sample(size):
    noise = np.random.default_rng(0).integers(0, 256, size[::-1], np.uint8)
    sample = from_image(saved(Image.fromarray(noise)))
    assert sample.frame is None or sample.frame.shape == (28, 28)
    assert sample.original.size > 0


@given(st.binary(min_size=1, max_size=200))
def test_base64_in_every_usual_spelling(data):
    plain = base64.b64encode(data).decode()
    spellings = [
        plain.rstrip("="),
        base64.encodebytes(data).decode().replace("\n", "\r\n"),
        base64.urlsafe_b64encode(data).decode(),
        f"data:image/png;base64,{plain}",
    ]
    assert [decode_base64(text) for text in spellings] == [data] * 4


@pytest.mark.parametrize("text", ["a", "not base64!", "é", "data:image/svg+xml,<svg/>"])
def test_bad_base64_is_refused(text):
    with pytest.raises(BadInput, match="base64"):
        decode_base64(text)


def test_a_large_decode_waits_for_room_and_a_small_one_does_not():
    admitted, waiting = threading.Event(), threading.Event()

    class Watched(threading.Condition):
        def wait(self, timeout=None):
            waiting.set()
            return super().wait(timeout)

    budget = PixelBudget(10_000_000)
    budget._changed = Watched()

    def second():
        with budget.taking(6_000_000):
            admitted.set()

    with budget.taking(10_000_000):
        threading.Thread(target=second).start()
        with budget.taking(280 * 280):
            assert waiting.wait(30)
            assert not admitted.is_set()
    assert admitted.wait(30)


def test_the_original_is_a_small_grey_crop():
    original = from_image(saved(THREE.resize((1600, 1400)), "JPEG")).original
    assert original.ndim == 2 and original.size <= 200 * 200
    assert answer(Image.fromarray(original)).digit == 3


@pytest.mark.parametrize(("text", "digit"), [("3", 3), ("", None)])
def test_a_clear_corner_does_not_turn_a_faint_page_into_ink(text, digit):
    faint = write(page(mode="RGBA"), text, pen=6, ink=(215, 215, 215))
    faint.putpixel((0, 0), (0, 0, 0, 0))
    judgement = answer(faint)
    assert (judgement.digit, judgement.verdict == "blank") == (digit, digit is None)
