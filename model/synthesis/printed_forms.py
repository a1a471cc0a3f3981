"""The pages of a form that inkdigit printed, filled in with generated ink."""

from collections.abc import Mapping, Sequence

import numpy as np

from model.arrays import Pixels
from model.pages.templates.template import Template
from model.synthesis.page_canvas import Canvas
from model.synthesis.pages import GeneratedPage


def filled_in(
    printed: Pixels,
    page: Template,
    answers: Mapping[str, str],
    seed: int,
    digits: Sequence[Pixels] = (),
) -> GeneratedPage:
    """A page of the PDF, in colour and at any size, with those of the answers that belong on it.

    It takes numbers, ticks and rows of bubbles. `digits` are as for `Canvas`.
    """
    canvas = Canvas(printed.shape[1], printed.shape[0], np.random.default_rng(seed), digits)
    canvas.pixels[:] = printed
    for name, region in page.regions.items():
        if not (answer := answers.get(name)):
            continue
        x, y, width, height = (each * len(printed) / page.size[1] for each in region.box)
        if region.format == "tick":
            canvas.tick((x, y, width, height))
        elif region.format == "bubbles":
            lefts = np.linspace(x, x + width - height, len(region.bubble_labels))
            canvas.fill((lefts[region.bubble_labels.index(answer)], y, height, height))
        else:
            cell = width / (region.boxes or 1)
            for place, text in enumerate(answer if region.boxes else [answer]):
                canvas.write(text, (x + place * cell, y, cell, height))
    return GeneratedPage(canvas.pixels, {})
