"""Image files, as people have them, to upright pixels."""

import base64
import binascii
import io
import math
import re
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from model.arrays import Pixels
from model.errors import BadInput, TooLarge, UnsupportedFormat
from model.files.input_limits import MAX_BYTES, MAX_PIXELS
from model.files.png import decode_plain_png, png_size
from model.imaging import to_grey

_REMEDY = "Send a PNG, JPEG, WebP, GIF, BMP, TIFF or AVIF image."
_HEIF_BRANDS = (b"heic", b"heix", b"hevc", b"heim", b"heis", b"mif1", b"msf1")
# Pillow's decoders report damage with all of these.
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, struct.error)


@dataclass(frozen=True)
class Picture:
    pixels: Pixels  # [height, width] or [height, width, 3]
    scale: float  # the caller's pixels to one of these

    @cached_property
    def grey(self) -> Pixels:
        return to_grey(self.pixels)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height, in the caller's pixels."""
        height, width = self.pixels.shape[:2]
        return round(width * self.scale), round(height * self.scale)


def decode_base64(text: str) -> bytes:
    """Takes a data URL or bare base64, in either alphabet, wrapped or not, padded or not."""
    if len(text) > MAX_BYTES * 1.4:
        raise _too_many_bytes()
    if text.lstrip()[:5].lower() == "data:":
        header, _, text = text.partition(",")
        if not header.lower().endswith(";base64"):
            raise BadInput(
                "The data URL must be base64: data:image/png;base64,…", code="bad_base64"
            )
    digits = "".join(text.split()).rstrip("=").replace("-", "+").replace("_", "/")
    try:
        return base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except (binascii.Error, ValueError) as error:
        raise BadInput(
            "`image` is not valid base64. Send the file's bytes in base64, or a data URL.",
            code="bad_base64",
        ) from error


def pixel_count(data: bytes) -> int:
    """Read from the header alone."""
    return math.prod(png_size(data) or _open(data).size)


def decode(data: bytes, longest: int = 1024) -> Picture:
    """A larger image is reduced, to no fewer than about `longest` pixels on its longer side."""
    if len(data) <= MAX_BYTES and (canvas := decode_plain_png(data)) is not None:
        return Picture(_opaque(canvas), 1.0)
    image = _open(data)
    full_size = max(image.size)
    with _refusing_damage():
        if image.format not in ("JPEG", "MPO", "HEIF") and getattr(image, "is_animated", False):
            raise BadInput(
                "The file holds several pages or frames. Send each as an image of its own.",
                code="several_pages",
            )
        wanted = min(0.95 * longest / full_size, 1)
        image.draft("RGB", (math.ceil(image.width * wanted), math.ceil(image.height * wanted)))
        with _budget().taking(image.width * image.height):
            ImageOps.exif_transpose(image, in_place=True)
            plain = _in_eight_bits(image)
            if (factor := max(plain.size) // longest) > 1:
                plain = plain.reduce(factor)
            return Picture(_opaque(np.asarray(plain)), full_size / max(plain.size))


def _open(data: bytes) -> Image.Image:
    if not data:
        raise BadInput(f"The file is empty. {_REMEDY}", code="empty_file")
    if len(data) > MAX_BYTES:
        raise _too_many_bytes()
    with _refusing_damage():
        try:
            image = Image.open(io.BytesIO(data), formats=_formats())
        except UnidentifiedImageError:
            raise _unidentified(data) from None
        except Image.DecompressionBombError:
            raise _too_many_pixels() from None
    if image.width * image.height > MAX_PIXELS:
        raise _too_many_pixels()
    return image


@cache
def _formats() -> tuple[str, ...]:
    formats = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
    try:
        import pillow_heif
    except ImportError:
        return formats
    pillow_heif.register_heif_opener()
    return (*formats, "HEIF")


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """As L, RGB or RGBA. Pillow's own conversions clip deep values and drop transparency."""
    if image.mode.startswith("I") or image.mode == "F":
        values = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0, neginf=0)
        peak = float(values.max())
        # Deep files often use only part of their range: 0–1, or 8, 10 or 12 bits.
        values *= 255 / (2 ** math.ceil(math.log2(peak)) if peak > 0 else 1)
        return Image.fromarray(values.clip(0, 255, out=values).astype(np.uint8))
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _opaque(pixels: Pixels) -> Pixels:
    if pixels.shape[2:] != (4,):
        return pixels
    opacity = np.asarray(cv2.extractChannel(pixels, 3), np.uint8)
    if opacity.min() == 255:
        return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), np.uint8)
    left, top, width, height = cv2.boundingRect(opacity)
    drawn_on = np.s_[top : top + height, left : left + width]
    solid = opacity[drawn_on] > 127
    if np.count_nonzero(solid) > 0.75 * solid.size:
        colours = pixels[drawn_on][solid][:, :3]
        # A picture with see-through edges, and not one thick stroke.
        if len(colours) > 0.6 * opacity.size or np.ptp(colours, axis=0).max() > 48:
            image = Image.fromarray(pixels)
            paper = Image.new("RGBA", image.size, tuple(np.median(colours, axis=0).astype(int)))
            return np.asarray(Image.alpha_composite(paper, image).convert("RGB"))
    return ~opacity  # whatever was drawn on the clear canvas is ink, of any colour


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise _damaged() from error


def _unidentified(data: bytes) -> BadInput:
    head = data[:1024]
    if head.startswith(b"%PDF"):
        return UnsupportedFormat("This is a PDF. Export the page as a PNG or JPEG, and send that.")
    if re.search(rb"<svg[\s>]", head):
        return UnsupportedFormat("This is an SVG drawing. Export it as a PNG, or send its strokes.")
    if head[4:8] == b"ftyp" and head[8:12] in _HEIF_BRANDS and "HEIF" not in _formats():
        return UnsupportedFormat(
            "This is a HEIC photo. Send it as a JPEG, or install inkdigit with its `heic` extra."
        )
    if head.startswith((b"\x89PNG", b"\xff\xd8", b"GIF8", b"II*\0", b"MM\0*")) or (
        head[8:12] in (b"WEBP", b"avif", *_HEIF_BRANDS)
    ):
        return _damaged()
    return UnsupportedFormat(f"These bytes are not an image of a known format. {_REMEDY}")


def _damaged() -> BadInput:
    return BadInput(
        "The image is truncated or damaged. Save or send it again.", code="damaged_image"
    )


def _too_many_bytes() -> TooLarge:
    return TooLarge(f"The file is over {MAX_BYTES // 10**6} MB. Crop it, or save it as a JPEG.")


def _too_many_pixels() -> TooLarge:
    return TooLarge(f"The image is over {MAX_PIXELS // 10**6} megapixels. Crop or shrink it.")


class PixelBudget:
    """Makes large decodes wait their turn, so that memory is bounded however many arrive."""

    SMALL = 1_000_000  # these never wait

    def __init__(self, pixels: int) -> None:
        self._free = pixels
        self._changed = threading.Condition()

    @contextmanager
    def taking(self, pixels: int) -> Iterator[None]:
        if pixels <= self.SMALL:
            yield
            return
        with self._changed:
            self._changed.wait_for(lambda: self._free >= pixels)
            self._free -= pixels
        try:
            yield
        finally:
            with self._changed:
                self._free += pixels
                self._changed.notify_all()


@cache
def _budget() -> PixelBudget:
    return PixelBudget(MAX_PIXELS)
