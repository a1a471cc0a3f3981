"""Train the network for check boxes and bubbles, on generated pages and real marks."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from model.arrays import Floats, Ints, Mask, Pixels, corners_of
from model.data import public_sets
from model.data.labelled import read_labelled
from model.files.images import decode
from model.limits import FIELD_SIDE
from model.nets import mark_net
from model.nets.architecture import Mark, MarkNet
from model.nets.layers import Params
from model.reading.mark_boxes import views_of
from model.synthesis.marks.pages import BOXES, marked_page
from model.synthesis.marks.shapes import Paths
from model.training.recipe import Recipe
from model.training.task import Batch, Task

_GLYPH_SETS = "unipen-digits.jsonl.gz", "unipen-non-digits.jsonl.gz"
_LIKE_A_MARK = set("vVxX/+*#.,'`yYrLuU")  # these glyphs are no examples of other writing
_REAL_SHARE = 0.06  # of the pages
_REAL_BOX = np.array(corners_of((11, 11, 18, 18)))  # where the box lies in each real crop
_RUN = 10  # neighbouring crops come from one sheet, so they are held out in runs of so many
_VALIDATION_PAGES = 96
_STEPS_PER_ROUND = 64
_SHOWINGS = 4  # of each page
_MARKED = np.isin(list(Mark), (Mark.TICK, Mark.CROSS, Mark.OTHER))


class _Page(NamedTuple):
    views: Floats
    fellows: Mask
    same_print: Mask
    truth: Mask  # [boxes, marks]: those that the box may hold; a real label names no shape


class _RealBox(NamedTuple):
    grey: Pixels
    outline: str
    label: str


class ReadMarks(Task):
    outputs_axis = -1

    def __init__(self, recipe: Recipe, train_dir: Path) -> None:
        assert isinstance(recipe.architecture, MarkNet)
        self.net, self.batch_size = recipe.architecture, recipe.batch_size
        self.glyphs = _glyphs(train_dir)
        self.real, held_out = _real_boxes(train_dir, recipe.validation_share)
        rng = np.random.default_rng(0)
        pages = min(_VALIDATION_PAGES, recipe.pass_size or 1)
        self.validation = {
            "generated": [self._generated(rng)[0] for _ in range(pages)],
            "real": [_real_page(held_out, rng) for _ in range(math.ceil(pages / 4)) if held_out],
        }
        steps = math.ceil((recipe.pass_size or 1) / self.batch_size)
        self.round = min(steps, _STEPS_PER_ROUND)
        self.steps_per_pass = _SHOWINGS * self.round * math.ceil(steps / self.round)

    def initial_params(self, rng: np.random.Generator) -> Params:
        def draw(name: str, shape: tuple[int, ...]) -> Array:
            spread = 0 if name.endswith(".bias") else math.prod(shape[:-1]) ** -0.5
            return jnp.asarray(rng.normal(0, spread, shape), jnp.float32)

        return {name: draw(name, shape) for name, shape in self.net.shapes().items()}

    def batches(self, number: int, rng: np.random.Generator) -> Iterator[Batch]:
        for _ in range(self.steps_per_pass // (_SHOWINGS * self.round)):
            pages = [p for _ in range(self.round * self.batch_size) for p in self._showings(rng)]
            for chosen in rng.permutation(len(pages)).reshape(-1, self.batch_size):
                parts = zip(*(pages[index] for index in chosen), strict=True)
                yield tuple(np.stack(part)[None] for part in parts)

    def loss(self, params: Params, batch: Batch) -> Array:
        """Cross-entropy, alone and among fellows. Telling one shape from another counts less."""
        *inputs, truth = batch
        is_marked = (truth & _MARKED).any(axis=-1, keepdims=True)

        def surprise(logits: Array) -> Array:
            exact, rough = (
                -jax.nn.logsumexp(jax.nn.log_softmax(logits), axis=-1, where=allowed)
                for allowed in (truth, truth | (is_marked & _MARKED))
            )
            return (rough + 0.25 * exact).mean(axis=-1)

        alone, compared = mark_net.outputs(params, *inputs)
        return 0.5 * surprise(alone) + surprise(compared)

    def validation_error(self, params: Params) -> float | None:
        return _error(params, self.validation["generated"])

    def describe(self, params: Params) -> dict[str, Any]:
        credits = public_sets.MARKS_CREDIT, *(public_sets.CREDITS[name] for name in _GLYPH_SETS)
        return {
            "framing": "box",
            "data": ["generated pages of check boxes and bubbles", *credits],
            "errors": {
                name: _error(params, each) for name, each in self.validation.items() if each
            },
        }

    def _showings(self, rng: np.random.Generator) -> list[_Page]:
        """A page costs more to make than to learn from, so it is also mirrored and transposed."""
        if rng.random() < _REAL_SHARE:
            page, in_cells = _real_page(self.real, rng), False
        else:
            page, in_cells = self._generated(rng)
        # In a cell a tick has to be told from a digit, and on its side it is much like a 7.
        turned = page.views if in_cells else page.views.swapaxes(1, 2)
        views = page.views, page.views[:, :, ::-1], turned, turned[:, :, ::-1]
        return [page._replace(views=each) for each in views]

    def _generated(self, rng: np.random.Generator) -> tuple[_Page, bool]:
        page = marked_page(self.glyphs, rng)
        truth = page.marks[:, None] == list(Mark)
        return _page(views_of(page.grey, page.quads), page.columns, truth, rng), page.in_cells


def _page(views: Floats, columns: Ints, truth: Mask, rng: np.random.Generator) -> _Page:
    """Some forms have only a box or two, so some pages are split into groups of fellows."""
    groups = rng.integers(rng.choice([1, 4, BOXES], p=[0.75, 0.15, 0.1]), size=BOXES)
    return _Page(views, groups[:, None] == groups, columns[:, None] == columns, truth)


def _real_page(boxes: Sequence[_RealBox], rng: np.random.Generator) -> _Page:
    """Empty boxes and one kind of mark, each turned and placed afresh."""
    first = boxes[int(rng.integers(len(boxes)))]
    alike = [b for b in boxes if b.outline == first.outline and b.label in (first.label, "empty")]
    chosen = [alike[index] for index in rng.integers(len(alike), size=BOXES)]
    quad = 20 + (_REAL_BOX - 20) * rng.uniform(0.9, 1.2)
    views = [
        views_of(np.rot90(box.grey, int(rng.integers(4))).copy(), quad[None] + rng.normal(0, 1, 2))
        for box in chosen
    ]
    empty = np.array(Mark.EMPTY) == list(Mark)
    truth = np.array([empty if box.label == "empty" else _MARKED for box in chosen])
    return _page(np.concatenate(views), np.zeros(BOXES, int), truth, rng)


def _real_boxes(train_dir: Path, share: float) -> tuple[list[_RealBox], list[_RealBox]]:
    """Those to learn from, and those held out."""
    kept: list[_RealBox] = []
    held_out: list[_RealBox] = []
    examples = enumerate(read_labelled(train_dir / public_sets.MARKS))
    for run, members in groupby(examples, key=lambda each: each[0] // _RUN):
        part = held_out if int((run + 1) * share) > int(run * share) else kept
        for _, each in members:
            grey = decode(each.image or b"", FIELD_SIDE).grey
            part.append(_RealBox(grey, each.name.partition("_")[0], each.label))
    return kept, held_out


def _glyphs(train_dir: Path) -> list[Paths]:
    """Digits and letters, each centred and 1 long."""
    glyphs = []
    for name in _GLYPH_SETS:
        for example in read_labelled(train_dir / name):
            if example.strokes and example.label not in _LIKE_A_MARK:
                points = np.concatenate(example.strokes)
                middle, side = (points.min(0) + points.max(0)) / 2, np.ptp(points, axis=0).max()
                glyphs.append([(path - middle) / max(side, 1e-9) for path in example.strokes])
    return glyphs


def _error(params: Params, pages: Sequence[_Page]) -> float:
    """The share of boxes put in the wrong one of empty, marked and doubtful."""
    wrong = []
    for *inputs, truth in pages:
        logits = _outputs(params, *(each[None] for each in inputs))[1][0]
        chances = np.asarray(jax.nn.softmax(logits))
        chances = np.where(_MARKED, chances[:, _MARKED].sum(axis=1, keepdims=True), chances)
        wrong.append((chances * truth).max(axis=1) < chances.max(axis=1))
    return float(np.mean(wrong))


_outputs = jax.jit(mark_net.outputs)
