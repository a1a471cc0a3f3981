"""Learning a batch's hand, which the first job of a reread does before it reads its page."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from app.errors import NotFound
from app.jobs.attempt import Attempt
from app.store import Store
from app.store.rereads import Learning
from model.detection.detector import shipped_detector
from model.files.images import Picture
from model.progress import Work
from model.schema import Field
from model.synthesis.fields.trials import Trial
from model.training.hand import FEWEST_LABELS, Lesson, learn_hand

_MARGIN = 0.5  # of a field's shorter side: more than the detector looks at


def learn_batchs_hand(attempt: Attempt, reread: str, model: str) -> Work[Learning]:
    """`model` is the reader to start from."""
    store, retry_during_outage = attempt.store, attempt.retry_during_outage
    parent = retry_during_outage(lambda: store.models.weights(store.models.named(model)))
    trials = retry_during_outage(lambda: list(_trials(store, reread)))
    labelled = [trial for trial in trials if trial.field.label]
    sure = [trial for trial in trials if not trial.field.label]
    lesson = yield from learn_hand(parent, shipped_detector(), labelled, sure)
    learning = Learning(used=bool(lesson.weights), why=_in_words(lesson), labels=lesson.labels)
    return retry_during_outage(store.hands.record, attempt.lease, reread, learning, lesson.weights)


def _trials(store: Store, reread: str) -> Iterator[Trial]:
    """The handwritten numbers' fields among the examples. One page is in memory at a time."""
    entries = sorted(store.hands.examples(reread), key=lambda entry: str(entry.sheet))
    for _, group in groupby(entries, lambda entry: entry.sheet):
        on_page = list(group)
        page, form = store.pages.page_of(on_page[0])
        places = {field.name: field for field in form.fields_of(page)}
        try:
            picture = store.pages.picture_of(page)
        except NotFound:  # it has been deleted, or none was kept
            continue
        for entry in on_page:
            place = places.get(str(entry.region))
            if place and place.constraints.is_number and entry.corners:
                yield _cut_out(picture, entry.as_field(place))


def _cut_out(picture: Picture, field: Field) -> Trial:
    quad = field.quad / picture.scale
    margin = math.ceil(_MARGIN * np.ptp(quad, axis=0).min())
    left, top = origin = (quad.min(axis=0) - margin).clip(0).astype(int)
    right, bottom = (quad.max(axis=0) + margin).clip(origin + 1).astype(int)
    crop = Picture(picture.pixels[top:bottom, left:right].copy(), 1)
    a, b, c, d = ((float(x), float(y)) for x, y in quad - origin)
    return Trial(crop, replace(field, corners=(a, b, c, d)), field.text)


def _in_words(lesson: Lesson) -> str:
    if not (lesson.before and lesson.after):
        return (
            f"The hand was not learnt: that takes {FEWEST_LABELS} labels of handwritten numbers, "
            f"and the batch has {lesson.labels}."
        )
    before, after = lesson.before, lesson.after
    outcome = "The hand was learnt" if lesson.weights else "What was learnt is not used"
    return (
        f"{outcome}. On labels that it had not seen, it read {after.right} right where the reader "
        f"read {before.right}, accepted {after.accepted} of those where it accepted "
        f"{before.accepted}, and accepted {after.silent} wrongly where it accepted {before.silent}."
    )
