"""The weights file: safetensors arrays, with a card in the header that says what they are."""

import json
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, ConfigDict, ValidationError, computed_field
from safetensors import SafetensorError

from model.arrays import Floats
from model.errors import BadWeights, finding
from model.nets.architecture import Architecture, NNet, Task
from model.verdict import Calibration, VerdictModel

FORMAT_VERSION = 1
_CARD_KEY = "inkdigit"
_FRAMINGS = {"digit": "mnist", "reader": "strip", "ink": "paper-features", "marks": "box"}


class Change(BaseModel):
    """One set's error under the version that was fine-tuned, and under the result."""

    samples: int
    old_error: float
    new_error: float
    got_worse: bool
    # Counts of verdicts, which not every comparison has.
    old_accepted: int | None = None
    new_accepted: int | None = None
    old_wrongly_accepted: int | None = None
    new_wrongly_accepted: int | None = None


class Comparison(BaseModel):
    sets: dict[str, Change]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def got_worse(self) -> bool:
        return any(change.got_worse for change in self.sets.values())


class Card(BaseModel):
    model_config = ConfigDict(frozen=True)

    format_version: Literal[1] = 1
    architecture: Architecture
    framing: str = "mnist"
    recipe: dict[str, Any] = {}
    seed: int = 0
    data: list[str] = []
    errors: dict[str, float] = {}  # the share read wrongly, by set
    weights_removed: int | None = None  # driven to nearly zero by a regulariser
    calibration: Calibration = Calibration()
    verdict: VerdictModel | None = None  # a reader's; without one, it has the default
    evaluation: dict[str, Any] | None = None
    comparison: Comparison | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def task(self) -> Task:
        return self.architecture.task


@dataclass(frozen=True)
class Weights:
    card: Card
    params: dict[str, Floats]

    def on_device(self) -> dict[str, Any]:
        import jax  # reading a card should not cost a JAX import

        return {name: jax.device_put(array) for name, array in self.params.items()}

    def to_bytes(self) -> bytes:
        return pack(self.params, self.card.model_dump_json())

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        params, text = unpack(blob)
        card = _parse_card(text)
        _check_fit(card, params)
        return cls(card, params)


def pack(arrays: dict[str, Any], note: str) -> bytes:
    # safetensors writes an array's memory as it lies, whatever its strides.
    contiguous = {name: np.array(array, order="C") for name, array in arrays.items()}
    return safetensors.numpy.save(contiguous, {_CARD_KEY: note})


def unpack(blob: bytes) -> tuple[dict[str, Any], str]:
    try:
        arrays = safetensors.numpy.load(blob)
        header = json.loads(blob[8 : 8 + int.from_bytes(blob[:8], "little")])
        return arrays, header["__metadata__"][_CARD_KEY]
    except SafetensorError as error:
        raise BadWeights(f"The weights file is damaged or is not safetensors ({error}).") from error
    except (KeyError, TypeError) as error:
        raise BadWeights("This safetensors file was not written by inkdigit.") from error


def _parse_card(text: str) -> Card:
    try:
        return Card.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format_version",):
            raise BadWeights(
                f"The weights file has format version {first['input']}, and this release reads "
                f"version {FORMAT_VERSION}. Upgrade inkdigit.",
                code="newer_weights",
            ) from error
        raise BadWeights(f"The weights file's card is invalid: {finding(first)}.") from error


def _check_fit(card: Card, params: dict[str, Floats]) -> None:
    net = card.architecture
    if isinstance(net, NNet) and not net.reads_digits:
        raise BadWeights("A digit NNet has 784 inputs and 10 outputs, and this one does not.")
    if card.framing != _FRAMINGS[card.task]:
        raise BadWeights(f"The weights are for ink framed as {card.framing!r}. Upgrade inkdigit.")
    shapes = net.shapes()
    if unknown := params.keys() - shapes.keys():
        raise BadWeights(f"The array {min(unknown)} is no part of the network that the card names.")
    for name, shape in shapes.items():
        if name not in params:
            raise BadWeights(f"The weights file lacks the array {name}.")
        if params[name].shape != shape:
            raise BadWeights(f"The array {name} has shape {params[name].shape}, not {shape}.")
        if params[name].dtype != np.float32 or not np.isfinite(params[name]).all():
            raise BadWeights(f"The array {name} must hold finite 32-bit floats.")
