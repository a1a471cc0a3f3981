"""What a training run reports as it goes."""

from dataclasses import dataclass, field

from model.nets.weights import Weights
from model.progress import Working


@dataclass(frozen=True)
class PassDone:
    number: int
    passes: int
    loss: float
    training_error: float | None
    validation_error: float | None
    seconds: float
    checkpoint: bytes = field(repr=False)  # hand this back as `resume` to carry on from here


@dataclass(frozen=True)
class Finished:
    weights: Weights


Event = Working | PassDone | Finished
