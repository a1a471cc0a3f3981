import orjson
import pytest

from model.data import public_sets
from model.errors import BadInput
from model.nets.weights import Weights
from model.training.catalogue import resolve
from model.training.events import PassDone
from model.training.run import train
from model.training.sources import Sources
from model.training.tasks import ink
from tests.support.handwriting import STROKES


def test_a_small_ink_finder_learns_from_generated_paper(tmp_path, monkeypatch, hasty_compiler):
    monkeypatch.setattr(ink, "_STACKS_PER_ROUND", 16)
    monkeypatch.setattr(ink, "_VALIDATION_STACKS", 2)
    lines = [orjson.dumps({"label": label, "strokes": each}) for label, each in STROKES.items()]
    for name in public_sets.CREDITS:
        (tmp_path / name).write_bytes(b"\n".join(lines))
    small = {
        "architecture": {"maps": [8, 8, 8, 8]},
        "batch_size": 2,
        "pass_size": 1,
        "passes": 4,
        "rate": 0.01,
    }
    recipe = resolve("ink", small | {"optimiser": "adamw"})
    *events, finished = train(recipe, Sources(tmp_path, train_dir=tmp_path))
    first, *_, last = (event for event in events if isinstance(event, PassDone))
    assert last.loss < 0.8 * first.loss
    card = Weights.from_bytes(finished.weights.to_bytes()).card
    assert (card.task, card.errors["validation"]) == ("ink", last.validation_error)

    further = resolve("ink", small | {"optimiser": "adamw", "passes": 1, "starts_from": "ink"})
    events = train(further, Sources(tmp_path, train_dir=tmp_path, start=finished.weights))
    assert next(event for event in events if isinstance(event, PassDone)).loss < 0.8 * first.loss


@pytest.mark.parametrize("name", ["ink", "reader"])
@pytest.mark.parametrize("option", [{"distortion": "elastic"}, {"batch_size": 1024}])
def test_options_that_would_be_ignored_or_exhaust_memory_are_refused(name, option):
    with pytest.raises(BadInput, match=next(iter(option))):
        resolve(name, option)
