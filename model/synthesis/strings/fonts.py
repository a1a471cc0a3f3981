"""Fonts: script faces as further writers, and print for captions, units and printed numbers."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from model.arrays import Pixels
from model.nets.alphabet import DIGITS
from model.synthesis.stationery import smooth_noise
from model.synthesis.strings.glyphs import Glyph, from_picture

Font = ImageFont.FreeTypeFont

CREDIT = "script and print fonts under the SIL Open Font License"
HEIGHT = 32  # a digit's height, in pixels
_ALWAYS_AT_HAND = (
    "DejaVuSans",
    "DejaVuSans-Bold",
    "DejaVuSerif",
    "STIXGeneral",
    "cmss10",
    "cmtt10",
)
_COPIES = 12


def for_print(train_dir: Path | None) -> list[Font]:
    paths = list(map(_bundled, _ALWAYS_AT_HAND))
    return list(_load([*paths, *(train_dir.glob("fonts/print/*") if train_dir else ())]).values())


@cache
def for_other_alphabets() -> list[Font]:
    """Print fonts that have Arabic, Hebrew, Greek and Cyrillic letters, and geometric shapes."""
    return list(_load(map(_bundled, ("DejaVuSans", "DejaVuSans-Bold"))).values())


def for_script(train_dir: Path) -> dict[str, Font]:
    return _load(train_dir.glob("fonts/script/*"))


def typeset(text: str, font: Font) -> Pixels:
    """The text as a picture, bright on black and two digits high.

    The digits are centred on the middle row, and start half a digit's height from the left.
    """
    image = Image.new("L", (int(font.getlength(text)) + HEIGHT, 2 * HEIGHT))
    ImageDraw.Draw(image).text((HEIGHT / 2, 1.5 * HEIGHT), text, 255, font, anchor="ls")
    return np.asarray(image)


def as_writer(font: Font, rng: np.random.Generator) -> dict[str, list[Glyph]]:
    """A script font as a writer. It has one form of each digit, so the copies are distorted."""

    def bent(picture: Pixels) -> Glyph | None:
        shape = len(picture), len(picture[0])
        y, x = np.indices(shape, np.float32) + [1.4 * smooth_noise(rng, shape, 16) for _ in shape]
        moved = np.asarray(cv2.remap(picture, x, y, cv2.INTER_LINEAR), np.uint8)
        return from_picture(moved)

    pictures = {digit: np.pad(typeset(digit, font), 8) for digit in DIGITS}
    copies = {
        d: list(filter(None, map(bent, [picture] * _COPIES))) for d, picture in pictures.items()
    }
    return {digit: glyphs for digit, glyphs in copies.items() if glyphs}


def _bundled(name: str) -> Path:
    return Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf")


def _load(paths: Iterable[Path]) -> dict[str, Font]:
    def sized(path: Path) -> Font:
        _, top, _, bottom = ImageFont.truetype(path, 100).getbbox("8")
        return ImageFont.truetype(path, 100 * HEIGHT / (bottom - top), layout_engine=basic)

    basic = ImageFont.Layout.BASIC
    return {path.stem: sized(path) for path in sorted(paths)}
