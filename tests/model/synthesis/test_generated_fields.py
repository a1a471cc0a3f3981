from dataclasses import replace
from itertools import islice
from random import Random

import numpy as np
import pytest

from model.data import mnist
from model.detection.lines import lines_from
from model.detection.overview import Overview
from model.detection.window import Window
from model.nets.alphabet import BLANK, FULL
from model.nets.architecture import LineVotes
from model.nets.reader_architecture import CHANNELS, STRIP_HEIGHT, ReaderNet
from model.progress import finish
from model.synthesis.fields import overviews, samples, scenes
from model.synthesis.fields.rendering import render
from model.synthesis.strings import writers
from model.synthesis.strings.hand import Hand
from model.synthesis.strings.layout import lay_out
from model.synthesis.strings.style import Style
from model.training.tasks import packing


@pytest.fixture(scope="module")
def split():
    return finish(writers.gather(mnist.sample(), None))


@pytest.fixture(scope="module")
def strips(split):
    return list(islice(samples.of_strips(split.training, Random(3)), 2000))


def test_the_strips_show_every_symbol_and_repeat_with_their_seed(split, strips):
    assert set("".join(written.text for written in strips)) == set(FULL) - {BLANK}
    again = islice(samples.of_strips(split.training, Random(3)), 20)
    assert all(np.array_equal(a.strip, b.strip) for a, b in zip(strips, again, strict=False))
    assert {w.strip.shape[::2] for w in strips} == {(STRIP_HEIGHT, CHANNELS)}
    assert all(len(w.spans) == len(w.text) for w in strips if w.text)


def test_no_held_out_digit_is_trained_on(split):
    def pictures(part):
        return {g.picture.tobytes() for found in part.groups[0][0].values() for g in found}

    assert pictures(split.held_out)
    assert not pictures(split.held_out) & pictures(split.training)


@pytest.mark.parametrize("seed", range(10))
def test_spans_say_where_the_ink_is(split, seed):
    hand = replace(Hand.at_random(split.training, Random(seed)), style=Style(gap=0.6))
    rendered = render(scenes.loose(hand.write("-30.8"), hand, "drawing", 1), 40, hand.rng)
    inked, spans = (rendered.window.pixels < 200).any(axis=0), rendered.lines[0].spans.astype(int)
    # A span is measured halfway up the line, so a slanted writer's point lies a little beside it.
    assert all(inked[max(0, a - 8) : b + 8].any() for a, b in spans)
    [line], gap = rendered.lines, (spans[1, 1] + spans[2, 0]) // 2
    halfway = round(line.y + line.rise * gap)
    assert (rendered.window.pixels[halfway - 8 : halfway + 8, gap] >= 200).all()


def test_the_votes_that_the_line_finder_learns_give_back_the_true_lines(split):
    rng = Random(0)
    for _ in range(30):
        rendered = render(scenes.column(Hand.at_random(split.training, rng)), 20, rng)
        overview = Overview(Window.whole(rendered.window.pixels), 1)
        on_line, *rest = np.moveaxis(overviews.true_votes(overview, rendered.lines), -1, 0)
        found = lines_from(LineVotes(np.where(on_line > 0, 9, -9), *rest), overview)
        assert [(line.y.mean(), line.height) for line in found] == [
            pytest.approx((line.y, line.height), abs=0.5) for line in rendered.lines
        ]


@pytest.mark.parametrize("text", ["2.2", "7,4", "-5"])
def test_a_mark_is_never_buried_in_a_digit(split, text):
    rng = Random(0)
    for _ in range(300):
        writer = rng.choice(rng.choice(split.training.groups))
        glyphs = [rng.choice(writer[c]) if c.isdigit() else None for c in text]
        shapes, centres = lay_out(text, glyphs, Style.at_random(rng), rng)
        ink = [np.add(shape.points(), (x, 0)) for shape, x in zip(shapes, centres, strict=True)]
        mark = ink.pop(glyphs.index(None))
        assert np.linalg.norm(mark[:, None] - np.vstack(ink), axis=-1).min() > 0.03


def test_the_outputs_that_have_to_name_a_character_spell_the_rows_label(strips):
    net = ReaderNet(alphabet=FULL, channels=CHANNELS)
    packed = packing.pack(iter(strips), 60, net, "strip", Random(0))
    blank = FULL.index(BLANK)
    for labels, allowed in zip(packed.labels, packed.allowed, strict=True):
        spelt = labels[labels >= 0].tolist()
        runs = np.flatnonzero(~allowed[:, blank])
        assert allowed.any(axis=1).all()
        # Each label in turn is allowed at some later output. Two crowded ones may share a core.
        assert len(runs) >= len(spelt) - 1
        remaining = iter(range(len(allowed)))
        assert all(any(allowed[output, label] for output in remaining) for label in spelt)
