"""Gather what a reader's recipe learns from."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from random import Random

from model.data import mnist, public_sets
from model.data.labelled import read_labelled
from model.errors import BadInput
from model.nets.reader_architecture import ReaderNet
from model.nets.weights import Weights
from model.pretrained import INK_FINDER
from model.progress import Work
from model.synthesis.fields import samples
from model.synthesis.strings import fonts, writers
from model.synthesis.strings.writers import Split
from model.training.recipe import Recipe
from model.training.sources import Sources
from model.training.tasks.lines import FindLines
from model.training.tasks.reader import ReadStrings, Strings
from model.training.tasks.reader_dataset import labelled_strings
from model.training.tasks.reader_tuning import OWN, FineTuneReader, generated_checks
from model.training.tasks.ribbons import fits

_HELD_OUT_STRINGS = 1500
_CHECKED_FIELDS = 400


def prepare(recipe: Recipe, sources: Sources) -> Work[ReadStrings]:
    split, credits = yield from _writers(recipe, sources)
    net = recipe.architecture
    assert isinstance(net, ReaderNet)
    if recipe.needs_users_labels:
        return (yield from _fine_tuning(recipe, sources, net, split, credits))
    return ReadStrings(recipe, [_generated(recipe, net, split)], credits, sources.start)


def _fine_tuning(
    recipe: Recipe, sources: Sources, net: ReaderNet, split: Split, credits: list[str]
) -> Work[ReadStrings]:
    if recipe.loss != "forward":
        raise BadInput("A labelled set does not say where its characters lie. Use loss=forward.")
    if recipe.needs_corrections:
        assert isinstance(sources.corrections, Sequence)
        examples, credit = sources.corrections, f"{len(sources.corrections)} corrected fields"
    else:
        assert sources.dataset is not None
        examples, credit = read_labelled(sources.dataset), "a labelled set"
    own, held_back = yield from labelled_strings(examples, net, recipe.validation_share)
    generated = Strings("generated strings", partial(samples.of_strips, split.training), ())
    if sources.start is None:
        return ReadStrings(recipe, [own, _generated(recipe, net, split)], [*credits, credit], None)
    count = min((recipe.pass_size or _CHECKED_FIELDS) // 2, _CHECKED_FIELDS)
    checks = {OWN: held_back} | (yield from generated_checks(split.held_out, count))
    return FineTuneReader(recipe, own, generated, checks, [*credits, credit], sources.start)


def prepare_line_finder(recipe: Recipe, sources: Sources) -> Work[FindLines]:
    """Unless the recipe says otherwise, it starts as the ink finder."""
    split, credits = yield from _writers(recipe, sources)
    start = sources.start or Weights.from_bytes(INK_FINDER.read_bytes())
    return FindLines(recipe, split, credits, start)


def _writers(recipe: Recipe, sources: Sources) -> Work[tuple[Split, list[str]]]:
    """All the handwriting at hand, or for `sample`, the bundled digits."""
    at_hand = recipe.source != "sample"
    whole = at_hand and mnist.is_present(sources.mnist_dir)
    digits = mnist.load(sources.mnist_dir, "train") if whole else mnist.sample()
    credits = ["MNIST's training split" if whole else "the bundled MNIST sample"]
    train_dir = (
        sources.train_dir if at_hand and not public_sets.missing(sources.train_dir) else None
    )
    credits += public_sets.CREDITS.values() if train_dir else []
    split = yield from writers.gather(digits, train_dir)
    return split, credits + [fonts.CREDIT] * bool(split.training.script_fonts)


def _generated(recipe: Recipe, net: ReaderNet, split: Split) -> Strings:
    drawn = recipe.view == "trace"
    supply = samples.of_traces if drawn else samples.of_strips
    # The same whatever the seed, so that all runs are measured on the same strings.
    unseen = (written for written in supply(split.held_out, Random(0)) if fits(written, net))
    held_out = list(islice(unseen, min(_HELD_OUT_STRINGS, recipe.pass_size or _HELD_OUT_STRINGS)))
    name = "generated drawings" if drawn else "generated strings"
    return Strings(name, partial(supply, split.training), held_out)
