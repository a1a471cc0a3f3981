"""A blot or a punched hole over one digit, which the label then calls obscured."""

from dataclasses import replace
from random import Random

import numpy as np

from model.imaging import blur, to_pixels
from model.nets.alphabet import DIGITS, OBSCURED
from model.synthesis.fields.rendering import RenderedField
from model.synthesis.stationery import colour, smooth_noise
from model.synthesis.strings.writing import Line


def in_empty_field(rendered: RenderedField, height: float, rng: Random) -> RenderedField:
    """The empty field with a blot, labelled as a line: it could hide a digit of this height."""
    x, y = (
        side * rng.uniform(0.2, 0.8) for side in (rendered.window.width, rendered.window.height)
    )
    hidden = Line("0", x + np.array([[-0.3, 0.3]]) * height, y, height)
    return blotted(rendered._replace(lines=(hidden,)), rng)


def blotted(rendered: RenderedField, rng: Random) -> RenderedField:
    """The field with one digit covered; unchanged unless it has just one line, with a digit."""
    if len(rendered.lines) != 1 or not set(rendered.lines[0].text) & set(DIGITS):
        return rendered
    [line], np_rng = rendered.lines, np.random.default_rng(rng.getrandbits(32))
    index = rng.choice([i for i, symbol in enumerate(line.text) if symbol in DIGITS])
    middle, radius = line.spans[index].mean(), line.height * rng.uniform(0.3, 0.62)
    level = line.y + line.rise * middle + rng.gauss(0, 0.1 * line.height)
    centre = rendered.window.in_picture(
        np.array([middle + rng.gauss(0, 0.05 * line.height), level])
    )

    pixels = rendered.window.pixels
    pixels = pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)
    shape, is_hole = (len(pixels), pixels.shape[1]), rng.random() < 0.35
    y, x = np.indices(shape, np.float32)
    squeeze = 1 if is_hole else rng.uniform(0.85, 1.35)
    distance = np.hypot((x - centre[0]) * squeeze, y - centre[1]) / radius
    if not is_hole:
        distance += rng.uniform(0, 0.16) * smooth_noise(np_rng, shape, radius * rng.uniform(0.4, 1))
    cover = blur((distance < 1).astype(np.float32), rng.uniform(0.5, 1))[..., None]
    fill = np.exp(-rng.uniform(1.2, 3.5) * colour(np_rng)) * np.ones_like(cover)
    if is_hole and rng.random() < 0.5:  # a white lid shows through it, inside the edge's shadow
        fill = np.where(distance > 0.85, rng.uniform(0.3, 0.7), 1)[..., None]
    covered = to_pixels(pixels / 255 * (1 - cover) + fill * cover * pixels.max() / 255)

    # One symbol stands for all the characters whose middles it hides.
    hidden = np.flatnonzero(np.abs(line.spans.mean(axis=1) - middle) <= 0.8 * radius / squeeze)
    first, end = hidden[0], hidden[-1] + 1
    span = middle + np.array([[-0.8, 0.8]]) * radius / squeeze
    line = line._replace(
        text=line.text[:first] + OBSCURED + line.text[end:],
        spans=np.concatenate([line.spans[:first], span, line.spans[end:]]),
    )
    ink = to_pixels(rendered.ink / 255 * (1 - cover[..., 0]))
    return RenderedField(replace(rendered.window, pixels=covered), (line,), ink)
