"""The recipes that train the reader of whole numbers."""

from model.nets.alphabet import FULL
from model.nets.architecture import InkNet
from model.nets.reader_architecture import CHANNELS, ReaderNet
from model.training.recipe import Recipe

_CHARACTERS = Recipe(
    name="reader",
    summary="Train a reader of whole numbers from scratch, knowing where each character lies.",
    data="Fields generated from MNIST, the public handwriting sets and fonts",
    duration="16 minutes",
    source="strings",
    model="reader",
    architecture=ReaderNet(alphabet=FULL, channels=CHANNELS, context=(3, 7)),
    passes=8,
    pass_size=5_000,
    batch_size=8,
    loss="map",
    plain_share=0.02,
    optimiser="muon",
    rate=6e-3,
    weight_decay=0.05,
)

_GLOBAL = _CHARACTERS.model_copy(
    update={
        "name": "reader-global",
        "summary": "Train the live reader further from the strings' labels alone, by the "
        "discriminative forward loss, and compare it with what it was.",
        "duration": "25 minutes",
        "starts_from": "reader",
        "seed": 1,
        "passes": 10,
        "pass_size": 5_640,
        "batch_size": 12,
        "loss": "forward",
        "rate": 3e-3,
    }
)

_FIELDS = _GLOBAL.model_copy(
    update={
        "name": "reader-fields",
        "summary": "Give the live reader the whole alphabet and the colours of the picture, if it "
        "lacks them, and train it at length on generated fields.",
        "duration": "2 hours",
        "grows": True,
        "passes": 32,
        "pass_size": 4_800,
        "batch_size": 16,
        "rate": 1.8e-3,
    }
)

_REAL = _FIELDS.model_copy(
    update={
        "name": "reader-real",
        "summary": "Train the live reader on real numbers and words, mixed with generated fields, "
        "and measure it on real writers that are held out.",
        "data": "The public sets of real strings, and generated fields",
        "duration": "95 minutes",
        "source": "real",
        "passes": 16,
        "pass_size": 14_400,
        "batch_size": 24,
        "rate": 1.4e-3,
        "weight_decay": 0.02,
        "averaging": 0.999,
        "parent_share": 0.15,
    }
)

_PEN = _GLOBAL.model_copy(
    update={
        "name": "reader-pen",
        "summary": "Teach the live reader to follow the pen's path through a drawn number.",
        "data": "Strings generated from the public sets of pen strokes",
        "duration": "20 minutes",
        "view": "trace",
        "passes": 16,
        "pass_size": 12_000,
        "batch_size": 24,
        "rate": 5e-3,
    }
)

_VERDICT = _GLOBAL.model_copy(
    update={
        "name": "reader-verdict",
        "summary": "Fit the live reader's confidence and `min_confidence` on writers that it has "
        "not learnt from. Its networks stay as they are.",
        "data": "The held-out writers of the real strings, and generated fields and drawings",
        "duration": "4 minutes",
        "source": "real",
        "learns": "verdict",
        "passes": 1,
        "pass_size": 3_800,
    }
)

_OWN_SET = _GLOBAL.model_copy(
    update={
        "name": "reader-finetune",
        "summary": "Fine-tune the live reader on your own labelled numbers, by the "
        "discriminative forward loss.",
        "data": "Your labelled set, among generated strings that it is to read as before",
        "duration": "2 minutes",
        "source": "dataset",
        "validation_share": 0.15,
        "passes": 4,
        "pass_size": 800,
        "batch_size": 8,
        "rate": 8e-4,
    }
)

_CORRECTIONS = _OWN_SET.model_copy(
    update={
        "name": "reader-corrections",
        "summary": "Fine-tune the live reader on the fields that people labelled in review.",
        "data": "Reviewed fields, among generated strings that it is to read as before",
        "source": "corrections",
        "validation_share": 0.2,
    }
)

_LINES = Recipe(
    name="lines",
    summary="The line finder, which tells a field's own writing from all that lies around it. "
    "It ships as part of the layout.",
    data="Generated fields",
    duration="1 hour",
    source="strings",
    model="lines",
    architecture=InkNet(finds_lines=True),
    passes=20,
    pass_size=8_000,
    batch_size=12,
    optimiser="muon",
    rate=6e-3,
    weight_decay=0.02,
)

_REAL_LINES = _LINES.model_copy(
    update={
        "name": "lines-real",
        "summary": "Train the shipped line finder further, on real crops among generated fields.",
        "data": _REAL.data,
        "duration": "40 minutes",
        "source": "real",
        "seed": 1,
        "passes": 10,
        "pass_size": 16_000,
        "rate": 2e-3,
        "averaging": 0.998,
        "parent_share": 0.15,
    }
)

READER_RECIPES = (
    _CHARACTERS,
    _GLOBAL,
    _FIELDS,
    _REAL,
    _PEN,
    _VERDICT,
    _OWN_SET,
    _CORRECTIONS,
    _LINES,
    _REAL_LINES,
)
