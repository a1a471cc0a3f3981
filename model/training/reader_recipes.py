"""The recipes that train the reader of whole numbers."""

from model.nets.reader_architecture import ReaderNet
from model.training.recipe import Recipe

_CHARACTERS = Recipe(
    name="reader",
    summary="Train a reader of whole numbers from scratch, knowing where each character lies.",
    data="Strings generated from MNIST and the public handwriting sets",
    duration="12 minutes",
    source="strings",
    model="reader",
    architecture=ReaderNet(),
    passes=8,
    pass_size=5_000,
    batch_size=8,
    loss="map",
    plain_share=0.02,
    optimiser="muon",
    rate=6e-3,
    weight_decay=0.05,
)

READER_RECIPES = (_CHARACTERS,)
