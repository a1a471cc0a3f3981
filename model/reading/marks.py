"""Read a page's ticks and bubbles. The boxes of one format are compared with each other."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import cycle
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from model import allowance
from model.arrays import Floats, Ints, Pixels
from model.nets.architecture import Mark
from model.nets.weights import Weights
from model.pretrained import MARK_READER
from model.reading.mark_boxes import boxes_in, views_of
from model.schema import BLANK, TICK, Constraints, Field, Reading

_MIN_CONFIDENCE = 0.9  # `min_confidence` never lowers this for `blank`, or a faint mark were lost
# One in five of the marks that the network learns from is spoilt, and on paper far fewer are.
_DOUBTFUL_PRIOR = 0.25
_USUAL_ODDS = 0.01  # that the mark which a page has most of is spoilt
_MOST_RELIEF = 9  # so that a mark which is more likely spoilt than not is never accepted
_HABIT = 8  # more marks than this make a writer's habit
_GROUP = 128  # boxes that go through the network together, and so are compared


class Boxes(NamedTuple):
    """The check boxes or bubbles of some fields, field by field and line by line."""

    fields: Ints  # the index of each one's field
    quads: Floats  # in the grey picture's pixels
    prints: Ints  # those that stand for the same choice have the same number, and look alike
    chances: Floats  # of each `Mark`


class _Line(NamedTuple):
    """What one check box, or one line of bubbles, says."""

    text: str
    confidence: float  # of its least certain box
    doubt: str | None


def read_marks(
    grey: Pixels, scale: float, fields: Sequence[Field], min_confidence: float | None
) -> list[Reading]:
    """A reading for each of a page's fields of one format. `scale` is that of its `Picture`."""
    boxes = judge_boxes(grey, scale, fields)
    # A table's whole column may hold other writing, so its usual mark proves nothing.
    chances = boxes.chances if any(f.cell for f in fields) else allow_for_habit(boxes.chances)
    by_field = [chances[boxes.fields == index] for index in range(len(fields))]
    threshold = _MIN_CONFIDENCE if min_confidence is None else min_confidence
    readings = [
        reading_of(each, field.constraints, threshold)
        for field, each in zip(fields, by_field, strict=True)
    ]
    for index in _crosses_among_ticks(fields, by_field):
        readings[index] = readings[index].doubted("unusual")
    return readings


def judge_boxes(grey: Pixels, scale: float, fields: Sequence[Field]) -> Boxes:
    found = [
        (index, quad, label)
        for index, quads in enumerate(boxes_in(grey, scale, fields))
        for quad, label in zip(quads, cycle(_labels(fields[index].constraints)))
    ]
    owners, quads, labels = map(np.array, zip(*found, strict=True))
    prints = np.unique(labels, return_inverse=True)[1]
    return Boxes(owners, quads, prints, mark_chances(grey, quads, prints))


def mark_chances(grey: Pixels, quads: Floats, prints: Ints) -> Floats:
    """Each box's probability of each `Mark`, as [boxes, marks]."""
    chances = []
    for group in np.array_split(np.arange(len(quads)), -(-len(quads) // _GROUP)):
        allowance.check()
        views = views_of(grey, quads[group])
        padding = (0, _GROUP - len(group))
        views = np.pad(views, (padding, (0, 0), (0, 0), (0, 0)))
        fellows = np.pad(np.ones((len(group),) * 2, bool), padding)
        same_print = np.pad(prints[group, None] == prints[group], padding)
        found = _shipped_network()(views[None], fellows[None], same_print[None])
        chances.append(np.asarray(found)[0, : len(group)])
    return np.concatenate(chances)


def allow_for_habit(chances: Floats) -> Floats:
    """Most of a page's marks are meant, so discount the doubt that they all share.

    Light pencil looks a little erased in every box. A mark that is worse than the rest stays so.
    """
    empty, doubtful = chances[:, Mark.EMPTY], chances[:, Mark.DOUBTFUL]
    is_inked = empty < 0.5
    odds = doubtful[is_inked] / (1 - empty - doubtful)[is_inked].clip(min=1e-6)
    usual = np.median(np.pad(odds, (0, _HABIT)))
    allowed = chances.copy()
    allowed[is_inked, Mark.DOUBTFUL] /= np.clip(usual / _USUAL_ODDS, 1, _MOST_RELIEF)
    return np.asarray(allowed / allowed.sum(axis=1, keepdims=True))


def reading_of(chances: Floats, constraints: Constraints, threshold: float) -> Reading:
    """A field's reading from its boxes' probabilities, line after line, as [boxes, marks]."""
    labels = _labels(constraints)
    lines = [_line(each, labels) for each in chances.reshape(-1, len(labels), len(Mark))]
    text, confidence = "".join(line.text for line in lines), min(line.confidence for line in lines)
    doubt = next((line.doubt for line in lines if line.doubt), None)
    if not doubt and confidence < (threshold if text else max(threshold, _MIN_CONFIDENCE)):
        doubt = "low_confidence"
    if not (text or doubt):
        return BLANK
    # A number may be shorter than its grid only where its length or a roster is there to check it.
    marked = "".join("x" if line.text else " " for line in lines)
    if " " in (marked.strip() if constraints.length or constraints.choices else marked) and text:
        doubt = doubt or "missing_mark"
    return Reading(text, "unsure" if doubt else "accepted", doubt, confidence)


def _labels(constraints: Constraints) -> Sequence[str]:
    return constraints.bubble_labels or (TICK,)


def _line(chances: Floats, labels: Sequence[str]) -> _Line:
    empty, doubtful = chances[:, Mark.EMPTY], chances[:, Mark.DOUBTFUL]
    marked = 1 - empty - doubtful
    best = int(marked.argmax())
    is_chosen = (np.arange(len(labels)) == best) & (marked > empty)
    confidence = float(np.where(is_chosen, marked, empty).min())
    doubt = "doubtful_mark" if doubtful.max() > 0.5 else None
    doubt = "several_marks" if np.count_nonzero(marked > 0.5) > 1 else doubt
    return _Line(labels[best] if is_chosen.any() else "", confidence, doubt)


def _crosses_among_ticks(fields: Sequence[Field], chances: Sequence[Floats]) -> list[int]:
    """The cells with a cross, if others have ticks: in a register that cross means no."""
    cells = {
        index: chances[index][0]
        for index, field in enumerate(fields)
        if field.cell and field.constraints.format == "tick"
    }
    if not any(cell[Mark.TICK] > _MIN_CONFIDENCE for cell in cells.values()):
        return []
    return [index for index, cell in cells.items() if cell[Mark.CROSS] > 1 - _MIN_CONFIDENCE]


@cache
def _shipped_network() -> Callable[..., ArrayLike]:
    import jax  # opening a template should not cost a JAX import

    from model.nets import mark_net

    params = Weights.from_bytes(MARK_READER.read_bytes()).on_device()
    prior = np.log(np.where(np.array(Mark.DOUBTFUL) == list(Mark), _DOUBTFUL_PRIOR, 1))
    chances = jax.jit(lambda *inputs: jax.nn.softmax(mark_net.outputs(*inputs)[1] + prior))
    return partial(chances, params)
