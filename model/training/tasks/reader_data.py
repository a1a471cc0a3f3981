"""Gather what a reader's recipe learns from."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from random import Random

from model.data import mnist, public_sets
from model.data.labelled import read_labelled
from model.errors import BadInput
from model.nets.alphabet import RUNS
from model.nets.reader_architecture import ReaderNet
from model.nets.weights import Weights
from model.pretrained import INK_FINDER, LINE_FINDER
from model.progress import Work
from model.synthesis.fields import overviews, real, samples
from model.synthesis.fields.samples import Sample
from model.synthesis.strings import fonts, writers
from model.synthesis.strings.writers import Split
from model.training.recipe import Recipe
from model.training.sources import Sources
from model.training.tasks import real_ink, verdict
from model.training.tasks.lines import FindLines
from model.training.tasks.packing import fits
from model.training.tasks.reader import ReadStrings, Strings
from model.training.tasks.reader_dataset import labelled_strings
from model.training.tasks.reader_tuning import OWN, FineTuneReader, generated_checks

_HELD_OUT_STRINGS = 1500
_CHECKED_FIELDS = 400
_REAL_STRIPS, _REAL_OVERVIEWS = 0.4, 0.33  # the shares of a batch that are real writing


def prepare(recipe: Recipe, sources: Sources) -> Work[ReadStrings]:
    split, credits = yield from _writers(recipe, sources)
    net = recipe.architecture
    assert isinstance(net, ReaderNet)
    if recipe.needs_users_labels:
        return (yield from _fine_tuning(recipe, sources, net, split, credits))
    generated = _generated(recipe, net, split)
    if recipe.source != "real":
        return ReadStrings(recipe, [generated], credits, sources.start)
    assert sources.train_dir is not None
    training, held_out = yield from real_ink.gather(sources.train_dir)
    mixed = partial(_mixed, partial(real.of_strips, training), generated.supply, _REAL_STRIPS)
    unseen = [real.plain_strip(crop) for crop in held_out.crops]
    unseen = [written for written in unseen if fits(written, net)]
    # Separators in these labels are less sure than digits, so only the digits are compared.
    numbers = Strings("real numbers", mixed, [w for w in unseen if w.text.isdigit()])
    words = Strings("real words", mixed, [w for w in unseen if w.text in RUNS])
    return ReadStrings(recipe, [numbers], credits, sources.start, [words, generated])


def fit_verdict(recipe: Recipe, sources: Sources) -> Work[Weights]:
    split, _ = yield from _writers(recipe, sources)
    return (yield from verdict.with_fitted_verdict(recipe, sources, split.held_out))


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
    """The line finder's task. Unless the recipe names a start, it begins as a shipped finder."""
    split, credits = yield from _writers(recipe, sources)
    first = LINE_FINDER if recipe.source == "real" else INK_FINDER
    start = sources.start or Weights.from_bytes(first.read_bytes())
    supplies = [partial(overviews.of_generated, part) for part in (split.training, split.held_out)]
    if recipe.source == "real":
        assert sources.train_dir is not None
        pools = yield from real_ink.gather(sources.train_dir)
        supplies = [
            partial(_mixed, partial(overviews.of_real, pool), generated, _REAL_OVERVIEWS)
            for pool, generated in zip(pools, supplies, strict=True)
        ]
    return FindLines(recipe, supplies[0], supplies[1], credits, start)


def _mixed(
    first: Callable[[Random], Iterator[Sample]],
    second: Callable[[Random], Iterator[Sample]],
    share: float,
    rng: Random,
) -> Iterator[Sample]:
    """Samples from two supplies, with `share` of them from the first."""
    supplies = first(rng), second(rng)
    while True:
        yield next(supplies[rng.random() > share])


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
    if whole and public_sets.mnist_writers(train_dir):
        credits.append(public_sets.MNIST_WRITERS_CREDIT)
    if recipe.source == "real":
        credits += public_sets.REAL_CREDITS.values()
    split = yield from writers.gather(digits, train_dir)
    if split.training.script_fonts:
        credits.append(fonts.CREDIT)
    return split, credits


def _generated(recipe: Recipe, net: ReaderNet, split: Split) -> Strings:
    drawn = recipe.view == "trace"
    supply = samples.of_traces if drawn else samples.of_strips
    # The same whatever the seed, so that all runs are measured on the same strings.
    unseen = (written for written in supply(split.held_out, Random(0)) if fits(written, net))
    held_out = list(islice(unseen, min(_HELD_OUT_STRINGS, recipe.pass_size or _HELD_OUT_STRINGS)))
    name = "generated drawings" if drawn else "generated strings"
    return Strings(name, partial(supply, split.training), held_out)
