"""Fonts: script faces as further writers, and print for captions, units and printed numbers."""

from collections.abc import Iterable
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
HEIGHT = 32  # of a digit, in pixels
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
    bundled = Path(matplotlib.get_data_path(), "fonts", "ttf")
    paths = [bundled / f"{name}.ttf" for name in _ALWAYS_AT_HAND]
    return list(_load([*paths, *(train_dir.glob("fonts/print/*") if train_dir else ())]).values())


def for_script(train_dir: Path) -> dict[str, Font]:
    return _load(train_dir.glob("fonts/script/*"))


def typeset(text: str, font: Font) -> Pixels:
    """Bright on black, two digits high. The digits' middle is on the picture's middle row, and the
    text starts half a digit from its left."""
    image = Image.new("L", (int(font.getlength(text)) + HEIGHT, 2 * HEIGHT))
    ImageDraw.Draw(image).text((HEIGHT / 2, 1.5 * HEIGHT), text, 255, font, anchor="ls")
    return np.asarray(image)


def as_writer(font: Font, rng: np.random.Generator) -> dict[str, list[Glyph]]:
    """A font writes each digit in one way only, so its copies are bent."""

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


def _load(paths: Iterable[Path]) -> dict[str, Font]:
    def sized(path: Path) -> Font:
        _, top, _, bottom = ImageFont.truetype(path, 100).getbbox("8")
        return ImageFont.truetype(path, 100 * HEIGHT / (bottom - top), layout_engine=basic)

    basic = ImageFont.Layout.BASIC
    return {path.stem: sized(path) for path in sorted(paths)}
