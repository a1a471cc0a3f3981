from itertools import islice
from random import Random

import numpy as np
import pytest

from model.data import mnist
from model.nets.reader_architecture import BLANK, CLASSES, STRIP_HEIGHT
from model.progress import finish
from model.synthesis.strings import rows, writers
from model.synthesis.strings.generator import generate, in_one_hand
from model.synthesis.strings.layout import lay_out
from model.synthesis.strings.paper import Paper
from model.synthesis.strings.style import ZOOM, Style


@pytest.fixture(scope="module")
def split():
    return finish(writers.gather(mnist.sample(), None))


@pytest.fixture(scope="module")
def paper():
    return Paper(np.random.default_rng(0), sheets=7)


def test_the_strings_show_every_class_and_repeat_with_their_seed(split, paper):
    first, again = (list(islice(generate(split.training, paper, Random(3)), 400)) for _ in "12")
    assert set("".join(written.text for written in first)) == set(CLASSES) - {BLANK}
    assert all(np.array_equal(a.strip, b.strip) for a, b in zip(first, again, strict=True))
    assert all(len(w.strip) == STRIP_HEIGHT and len(w.spans) == len(w.text) for w in first)


def test_no_held_out_digit_is_trained_on(split):
    def pictures(part):
        return {g.picture.tobytes() for found in part.groups[0][0].values() for g in found}

    assert pictures(split.held_out)
    assert not pictures(split.held_out) & pictures(split.training)


@pytest.mark.parametrize("seed", range(10))
def test_spans_say_where_the_ink_is(split, seed):
    writing = in_one_hand("-30.8", split.training, Style(gap=0.6), Random(seed))
    inked = writing.ink.any(axis=0)
    # A span is measured halfway up the line, so a slanted writer's point lies a little beside it.
    assert all(
        inked[max(0, int((a - 4) * ZOOM)) : int((b + 4) * ZOOM)].any() for a, b in writing.spans
    )
    assert not inked[int((writing.spans[1][1] + writing.spans[2][0]) / 2 * ZOOM)]


@pytest.mark.parametrize("text", ["2.2", "7,4", "-5"])
def test_a_mark_is_never_buried_in_a_digit(split, text):
    dice = Random(0)
    for _ in range(300):
        writer = dice.choice(dice.choice(split.training.groups))
        glyphs = [dice.choice(writer[c]) if c.isdigit() else None for c in text]
        shapes, centres = lay_out(text, glyphs, Style.at_random(dice), dice)
        ink = [np.add(shape.points(), (x, 0)) for shape, x in zip(shapes, centres, strict=True)]
        mark = ink.pop(glyphs.index(None))
        assert np.linalg.norm(mark[:, None] - np.vstack(ink), axis=-1).min() > 0.03


def test_the_outputs_that_have_to_name_a_character_spell_the_rows_label(split, paper):
    dice = Random(0)
    packed = rows.pack(generate(split.training, paper, dice), 60, dice)
    blank = CLASSES.index(BLANK)
    for labels, allowed in zip(packed.labels, packed.allowed, strict=True):
        spelt = labels[labels >= 0].tolist()
        runs = np.flatnonzero(~allowed[:, blank])
        assert allowed.any(axis=1).all()
        assert len(runs) >= len(spelt)
        # Each label in turn is allowed at some later output that may not be blank.
        remaining = iter(runs)
        assert all(any(allowed[output, label] for output in remaining) for label in spelt)
