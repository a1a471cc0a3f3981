import jax.numpy as jnp
import numpy as np
import pytest

from model.nets.alphabet import BLANK, FULL
from model.reading.grammars import spelling
from model.reading.graph import compose, forward
from model.reading.sdnn import merging_repeats
from model.training.tasks.reader_losses import (
    character_loss,
    discriminative_forward_loss,
    guided_forward_loss,
    overlooking_marks,
)

pytestmark = pytest.mark.usefixtures("hasty_compiler")


def labels_of(text):
    return jnp.array([[FULL.index(symbol) for symbol in text] + [-1] * (6 - len(text))])


def clearly(outputs):
    return jnp.array([[[0.0 if c == seen else 30.0 for c in FULL] for seen in outputs]])


@pytest.mark.parametrize("text", ["", "7", "11", "-1.6", "0070"])
def test_the_training_loss_is_the_graph_cores_difference_of_forward_penalties(text):
    penalties = np.random.default_rng(0).uniform(0, 6, (9, len(FULL)))
    everything = merging_repeats([[(FULL[c], p, None) for c, p in enumerate(t)] for t in penalties])
    expected = forward(compose(everything, spelling(text))) - forward(everything)
    loss = discriminative_forward_loss(jnp.array(penalties)[None], labels_of(text))
    assert float(loss[0]) == pytest.approx(expected, rel=1e-4)


def test_a_dropped_point_is_dear_unless_the_labels_leave_marks_out():
    penalties = clearly(" 1 . 6- ")
    assert discriminative_forward_loss(penalties, labels_of("16"))[0] > 25
    assert discriminative_forward_loss(overlooking_marks(penalties), labels_of("16"))[0] < 1e-3


def test_guidance_charges_for_straying_but_not_for_the_choice_of_output():
    def loss(seen, label, *options):
        allowed = jnp.array([[[c in each for c in FULL] for each in options]])
        return float(guided_forward_loss(clearly(seen), labels_of(label), allowed, FULL)[0])

    assert loss("4  ", "4", "4 ", "4", " ") == pytest.approx(0, abs=1e-3)
    assert loss("  4", "4", "4 ", "4", " ") == pytest.approx(4, abs=1e-3)
    assert loss("###", "#", "#", "#", "#") == pytest.approx(0, abs=1e-3)
    assert loss("#  ", "#", "#", "#", "#") == pytest.approx(8, abs=1e-3)


def test_the_character_loss_counts_only_outputs_that_are_not_allowed():
    allowed = jnp.array([[[c in options for c in FULL] for options in (BLANK, "4 ", "4")]])
    assert character_loss(clearly("  4"), allowed)[0] < 1e-3
    assert character_loss(clearly(" 44"), allowed)[0] < 1e-3
    assert character_loss(clearly("  9"), allowed)[0] == pytest.approx(30, abs=0.01)
