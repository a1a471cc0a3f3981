import io
import zipfile

import numpy as np
import orjson
from PIL import Image

from model.data import public_sets
from model.nets.weights import Weights
from model.pretrained import MARK_READER
from model.training.catalogue import resolve
from model.training.events import PassDone
from model.training.run import train
from model.training.sources import Sources, missing
from tests.support.handwriting import STROKES


def test_a_small_network_learns_from_generated_and_real_marks(tmp_path, hasty_compiler):
    lines = [orjson.dumps({"label": label, "strokes": each}) for label, each in STROKES.items()]
    for name in public_sets.CREDITS:
        (tmp_path / name).write_bytes(b"\n".join(lines))
    small = {"architecture": {"maps": [4, 4, 4, 4], "width": 8}, "optimiser": "adamw", "rate": 0.02}
    recipe = resolve("marks", small | {"batch_size": 2, "pass_size": 2, "passes": 3})
    sources = Sources(tmp_path, train_dir=tmp_path)
    assert public_sets.MARKS in missing(recipe, sources)

    (tmp_path / "real").mkdir()
    with zipfile.ZipFile(tmp_path / public_sets.MARKS, "w") as archive:
        rows = {f"bubbles_{n}.png": "filled" if n % 2 else "empty" for n in range(50)}
        archive.writestr("labels.csv", "\n".join(map(",".join, [("file", "label"), *rows.items()])))
        for name, label in rows.items():
            crop, png = np.full((40, 40), 200, np.uint8), io.BytesIO()
            crop[12:28, 12:28] = 200 if label == "empty" else 40
            Image.fromarray(crop).save(png, "PNG")
            archive.writestr(name, png.getvalue())
    *events, finished = train(recipe, sources)
    first, *_, last = (event for event in events if isinstance(event, PassDone))
    assert last.loss < first.loss
    card = Weights.from_bytes(finished.weights.to_bytes()).card
    assert (card.task, list(card.errors)) == ("marks", ["generated", "real"])


def test_the_shipped_network_comes_from_the_whole_recipe():
    shipped = Weights.from_bytes(MARK_READER.read_bytes()).card.recipe
    recipe = resolve("marks", {}).model_dump(mode="json")
    deciding = "architecture", "seed", "passes", "pass_size", "batch_size", "optimiser", "rate"
    assert [shipped[name] for name in deciding] == [recipe[name] for name in deciding]
