"""Image files, as people have them, to upright pixels."""

import base64
import io
import math
import re
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple, NoReturn

import numpy as np
from PIL import ExifTags, Image, TiffImagePlugin, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from model.arrays import Pixels
from model.errors import BadInput, TooLarge, UnsupportedFormat
from model.files.transparency import opaque
from model.imaging import to_grey
from model.limits import MAX_BYTES, MAX_PAGES, MAX_PIXELS

_REMEDY = "Send a PNG, JPEG, WebP, GIF, BMP, TIFF or AVIF image."
_HEIF_BRANDS = (b"heic", b"heix", b"hevc", b"heim", b"heis", b"mif1", b"msf1")
# Pillow's decoders report damage with all of these.
_DAMAGE = (
    *(OSError, ValueError, SyntaxError, EOFError),
    *(RuntimeError, TypeError, LookupError, struct.error),
)
_TAGS = ExifTags.Base
_STRIP_SHAPE = 8  # a picture so many times as long as it is wide is a strip
_LONGEST_STRIP = 16_000  # up to twice this is left, and OpenCV samples no more than 32,767
_THUMBNAIL_OR_MASK = 0b101
_STRETCHES = 1.1, 4.5  # pixel aspect ratios to correct; less is harmless, and more is a mistake
_TURNS = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Picture:
    pixels: Pixels  # [height, width] or [height, width, 3]
    scale: float  # the caller's pixels to one of these; under 1 for an enlarged PDF page

    @cached_property
    def grey(self) -> Pixels:
        return to_grey(self.pixels)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height, in the caller's pixels."""
        height, width = self.pixels.shape[:2]
        return round(width * self.scale), round(height * self.scale)


def decode_base64(text: str) -> bytes:
    """The bytes of a data URL or bare base64, in either alphabet, wrapped or padded or not."""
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
    except ValueError as error:
        raise BadInput(
            "`image` is not valid base64. Send the file's bytes in base64, or a data URL.",
            code="bad_base64",
        ) from error


def pixel_count(data: bytes) -> int:
    """Width times height, read from the header alone."""
    return math.prod(_open(data).size)


def decode(data: bytes, longest: int = 1024) -> Picture:
    """The image's one page, reduced to no fewer than about `longest` pixels on its longer side."""
    if len(pages := ImagePages(data)) > 1:
        raise _several_pages()
    return pages.decode(0, longest)


class _Frame(NamedTuple):
    number: int
    size: tuple[int, int]
    stretch: tuple[float, float]  # of its width and height, to make its pixels square


class ImagePages:
    """The pages of an image file. Only a TIFF has more than one."""

    def __init__(self, data: bytes) -> None:
        self._image = _open(data)
        with _refusing_damage("list of pages"):
            self._frames = _page_frames(self._image)

    def __len__(self) -> int:
        return len(self._frames)

    def decode(self, index: int, longest: int) -> Picture:
        image, (number, (width, height), (across, down)) = self._image, self._frames[index]
        if width * height > MAX_PIXELS:
            raise _too_many_pixels()
        with _refusing_damage("pixels"):
            if image.format == "TIFF":
                image.seek(number)
            wanted = min(0.95 / excess((width, height), longest), 1)
            image.draft("RGB", (math.ceil(width * wanted), math.ceil(height * wanted)))
            with _BUDGET.taking(image.width * image.height):
                image.load()  # which also turns a TIFF upright
                plain = _in_eight_bits(image).reduce(max(int(excess(image.size, longest)), 1))
                if across != down:
                    plain = plain.resize((round(plain.width * across), round(plain.height * down)))
                plain.info = {"exif": image.info.get("exif")}  # Browsers ignore a turn in XMP.
                with suppress(*_DAMAGE):  # no turn, or unreadable EXIF
                    plain = plain.transpose(_TURNS[plain.getexif()[_TAGS.Orientation]])
                scale = round(max(width * across, height * down)) / max(plain.size)
                return Picture(opaque(np.asarray(plain)), scale)

    def close(self) -> None:
        self._image.close()


def excess(size: tuple[int, int], longest: int) -> float:
    """How many times too large a picture is. A strip goes by its shorter side, to stay legible."""
    return max(min(max(size), _STRIP_SHAPE * min(size)) / longest, max(size) / _LONGEST_STRIP)


def _open(data: bytes) -> Image.Image:
    if not data:
        raise BadInput(f"The file is empty. {_REMEDY}", code="empty_file")
    if len(data) > MAX_BYTES and not data.startswith(tuple(TiffImagePlugin.PREFIXES)):
        raise _too_many_bytes()
    with _refusing_damage("header or metadata"):
        try:
            return Image.open(io.BytesIO(data), formats=_formats())
        except UnidentifiedImageError:
            _refuse_unidentified(data)


def _page_frames(image: Image.Image) -> list[_Frame]:
    """The frames that are pages, counted no further than just past the limit."""
    if not isinstance(image, TiffImageFile):
        # The further frames of a photo are previews and depth maps.
        if image.format not in ("MPO", "HEIF") and getattr(image, "is_animated", False):
            raise _several_pages()
        return [_Frame(0, image.size, _stretch(image))]
    pages: list[_Frame] = []
    previews: list[_Frame] = []
    for number in range(3 * MAX_PAGES + 1):  # a page may have a thumbnail and a mask
        image.seek(number)
        if image.tag_v2.next == image.tag_v2.offset:  # Pillow did not reach its link to the next.
            raise EOFError("a page's directory is incomplete")
        is_preview = image.tag_v2.get(_TAGS.NewSubfileType, 0) & _THUMBNAIL_OR_MASK
        (previews if is_preview else pages).append(_Frame(number, image.size, _stretch(image)))
        if not image.tag_v2.next or len(pages) > MAX_PAGES:
            return pages or previews[:1]
    raise ValueError("too many previews")


def _stretch(image: Image.Image) -> tuple[float, float]:
    """Factors for the width and the height that make the pixels square, as a fax's are not."""
    info = image.info
    x, y = info.get("jfif_density") or info.get("dpi") or info.get("aspect") or (1, 1)
    if isinstance(image, TiffImageFile):
        x, y = (image.tag_v2.get(tag, 0) for tag in (_TAGS.XResolution, _TAGS.YResolution))
        if image.tag_v2.get(_TAGS.Orientation) in (5, 6, 7, 8):
            x, y = y, x
    with suppress(TypeError, ValueError, ZeroDivisionError):
        x, y = float(x), float(y)
        if _STRETCHES[0] < max(x, y) / min(x, y) < _STRETCHES[1]:
            return max(y / x, 1), max(x / y, 1)
    return 1, 1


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
    """The image as L, RGB or RGBA. Pillow's conversions clip deep values and drop transparency."""
    if image.mode.startswith("I") or image.mode == "F":
        values = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0, neginf=0)
        peak = float(values.max())
        # Deep files often use only part of their range: 0–1, or 8, 10 or 12 bits.
        values *= 255 / (2 ** math.ceil(math.log2(peak)) if peak > 0 else 1)
        if (
            isinstance(image, TiffImageFile)
            and image.tag_v2.get(_TAGS.PhotometricInterpretation) == 0
        ):
            np.subtract(255, values, out=values)  # Pillow applies WhiteIsZero only up to 8 bits.
        return Image.fromarray(values.clip(0, 255, out=values).astype(np.uint8))
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)


@contextmanager
def _refusing_damage(part: str) -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError:
        raise _too_many_pixels() from None
    except _DAMAGE as error:
        raise BadInput(
            f"The image is truncated or damaged, or of an unusual kind: its {part} could not be "
            f"read ({error}). Save or send it again.",
            code="damaged_image",
        ) from error


def _refuse_unidentified(data: bytes) -> NoReturn:
    head = data[:1024]
    if head.startswith(b"%PDF"):
        raise UnsupportedFormat("This is a PDF. Send it to `read`, or export it as a PNG or JPEG.")
    if re.search(rb"<svg[\s>]", head):
        raise UnsupportedFormat("This is an SVG drawing. Export it as a PNG, or send its strokes.")
    if head[4:8] == b"ftyp" and head[8:12] in _HEIF_BRANDS and "HEIF" not in _formats():
        raise UnsupportedFormat(
            "This is a HEIC photo. Send it as a JPEG, or install inkdigit with its `heic` extra."
        )
    for plugin, accepts in (Image.OPEN[name] for name in _formats()):
        if accepts and accepts(head):
            plugin(io.BytesIO(data), "")  # raises the cause, which `Image.open` swallows
    raise UnsupportedFormat(f"These bytes are not an image of a known format. {_REMEDY}")


def _several_pages() -> BadInput:
    return BadInput(
        "The file holds several pages or frames. Send each as an image of its own.",
        code="several_pages",
    )


def _too_many_bytes() -> TooLarge:
    return TooLarge(f"The file is over {MAX_BYTES // 10**6} MB. Crop it, or save it as a JPEG.")


def _too_many_pixels() -> TooLarge:
    return TooLarge(f"The image is over {MAX_PIXELS // 10**6} megapixels. Crop or shrink it.")


class PixelBudget:
    """Makes large decodes wait their turn, so that memory is bounded however many arrive."""

    SMALL = 1_000_000  # decodes of up to so many pixels never wait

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


_BUDGET = PixelBudget(MAX_PIXELS)
