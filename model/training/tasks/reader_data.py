"""Gather what a reader's recipe learns from."""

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
from model.training.tasks.ribbons import fits

_HELD_OUT_STRINGS = 1500


def prepare(recipe: Recipe, sources: Sources) -> Work[ReadStrings]:
    split, credits = yield from _writers(recipe, sources)
    net = recipe.architecture
    assert isinstance(net, ReaderNet)
    generated = _generated(recipe, net, split)
    if recipe.source != "dataset":
        return ReadStrings(recipe, [generated], credits, sources.start)
    if recipe.loss != "forward":
        raise BadInput("A labelled set does not say where its characters lie. Use loss=forward.")
    assert sources.dataset is not None
    own = yield from labelled_strings(read_labelled(sources.dataset), net, recipe.validation_share)
    # Half of each batch is generated, so that the reader keeps what the set does not show.
    return ReadStrings(recipe, [own, generated], [*credits, "a labelled set"], sources.start)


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
