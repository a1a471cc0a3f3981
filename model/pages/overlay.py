"""A page with what was found and read drawn over it, coloured by verdict."""

import io
from collections.abc import Iterable

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from model.arrays import Floats, size_of
from model.files.images import Picture
from model.imaging import resize
from model.schema import Reading

# Okabe and Ito's colours, which the colour-blind can tell apart.
COLOURS = {
    "accepted": (0, 158, 115),
    "unsure": (230, 159, 0),
    "not_a_digit": (213, 94, 0),
    "blank": (150, 150, 150),
    "printed": (0, 114, 178),
}
_SHORTEST_SIDE = 1600  # a smaller page is enlarged, so that the labels can be read
_LONGEST_SIDE = 8000
_TINT = 40
_LABEL_SIZES = 11, 26


def draw_overlay(picture: Picture, readings: Iterable[Reading]) -> bytes:
    """The page with its readings as a PNG, turned so that the writing is upright."""
    height, width = picture.grey.shape
    zoom = max(1, min(_SHORTEST_SIDE / min(height, width), _LONGEST_SIDE / max(height, width)))
    placed = [each for each in readings if each.corners]
    quads = np.reshape([each.corners for each in placed], (-1, 4, 2)) * zoom / picture.scale
    pixels = resize(picture.pixels, zoom)
    if np.linalg.det((quads[:, [1, 3]] - quads[:, :1]).sum(axis=0)) < 0:  # a mirrored page
        quads, pixels = quads * (-1, 1) + (pixels.shape[1], 0), pixels[:, ::-1]
    across, down = (quads[:, 1] - quads[:, 0]).sum(axis=0)
    for _ in range(round(np.arctan2(down, across) / (np.pi / 2)) % 4):
        quads = quads[..., ::-1] * (1, -1) + (0, pixels.shape[1])
        pixels = np.rot90(pixels)

    page = Image.fromarray(pixels).convert("RGB")
    pen = ImageDraw.Draw(page, "RGBA")
    for reading, quad in zip(placed, quads, strict=True):
        colour, outline = _colour(reading), quad + np.sign(quad.mean(axis=0) - quad)
        tint = 0 if reading.verdict == "blank" else _TINT
        pen.polygon(outline.ravel().tolist(), (*colour, tint))
        pen.line(outline[[0, 1, 2, 3, 0]].ravel().tolist(), colour, 2)
    for reading, quad in zip(placed, quads, strict=True):
        _label(pen, reading, quad)
    png = io.BytesIO()
    page.save(png, "PNG", compress_level=3)
    return png.getvalue()


def _colour(reading: Reading) -> tuple[int, int, int]:
    is_print = reading.printed and reading.verdict != "unsure"
    return COLOURS["printed" if is_print else reading.verdict]


def _label(pen: ImageDraw.ImageDraw, reading: Reading, quad: Floats) -> None:
    """Write the reading in the field's top right corner, where it hides least of the writing."""
    if reading.verdict == "blank":
        return
    width, height = size_of(quad)
    font = ImageFont.load_default(int(np.clip(0.32 * height, *_LABEL_SIZES)))
    text = " ".join(reading.text.split()) or (reading.reason or "").replace("_", " ")
    while len(text) > 1 and font.getlength(text) > width:
        text = text[:-2] + "…"
    corner = (quad[1] + (-2, 1)).tolist()
    left, top, right, bottom = pen.textbbox(corner, text, font, "ra")
    pen.rectangle((left - 2, top - 2, right + 2, bottom + 2), _colour(reading))
    pen.text(corner, text, "white", font, "ra")
