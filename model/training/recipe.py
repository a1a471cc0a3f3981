"""A recipe is everything that decides a training run. Its bounds are the bounds on a job's size."""

import math
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from model.nets.architecture import Architecture, DigitNet, LeNet5, NNet
from model.nets.reader_architecture import View

MAX_PARAMETERS = 5_000_000
MAX_PICTURES_PER_BATCH = 64

Source = Literal[
    "sample", "mnist", "handwriting", "dataset", "corrections", "paper", "strings", "real", "marks"
]


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str
    summary: str
    data: str = Field(description="What it learns from, in words.")
    duration: str = Field(description="Roughly how long it takes on two cores.")
    source: Source = "mnist"
    model: str = Field(
        pattern=r"^[a-z0-9][a-z0-9._-]{0,63}$", description="The model that gains a version."
    )
    starts_from: str | None = Field(
        None,
        pattern=r"^[a-z0-9][a-z0-9._-]{0,63}$",
        description="The model whose live version is fine-tuned.",
    )
    from_batch: str | None = Field(
        None,
        pattern=r"^[^\x00-\x1f\x7f]{1,255}$",
        coerce_numbers_to_str=True,
        description="Learn from the corrections of this batch alone.",
    )
    architecture: Architecture = LeNet5()
    grows: bool = Field(
        False,
        description="Fine-tuning keeps the starting model's architecture. With this, a reader "
        "gains the symbols, channels and layers of the recipe's.",
    )
    view: View = Field(
        "strip", description="Which of a reader's networks learns: the ink's, or the pen's."
    )
    learns: Literal["weights", "verdict"] = Field(
        "weights",
        description="With `verdict`, a reader keeps its weights, and its confidence is fitted on "
        "`pass_size` held-out fields.",
    )
    seed: int = Field(0, ge=0, lt=2**32)

    passes: int = Field(20, ge=1, le=1000)
    batch_size: int = Field(128, ge=1, le=1024, description="1 is single-sample descent.")
    training_size: int | None = Field(
        None, ge=10, le=1_000_000, description="Learn from this many samples only."
    )
    pass_size: int | None = Field(
        None, ge=1, le=1_000_000, description="Samples shown per pass; by default, each one once."
    )
    validation_share: float = Field(0.05, ge=0, le=0.5)
    patience: int | None = Field(
        None,
        ge=1,
        le=1000,
        description="Early stopping: end after this many passes with no better validation error, "
        "and keep the best.",
    )
    distortion: Literal["none", "paper", "elastic"] = "none"
    distortion_size: float = Field(1.0, ge=0, le=3)

    loss: Literal["plain", "map", "forward"] = Field(
        "map",
        description="Plain is the squared error, or cross-entropy under a softmax output. "
        "Forward is the reader's discriminative forward loss.",
    )
    j: float = Field(100.0, gt=0, le=1e4, description="The MAP loss's rubbish distance.")
    temperature: float = Field(1.0, ge=0.01, le=1000, description="Divides distances for MAP.")
    plain_share: float = Field(0.0, ge=0, le=1, description="How much plain loss MAP adds.")
    regulariser: Literal["none", "l2", "l1", "weight_elimination"] = "none"
    strength: float = Field(1e-5, ge=0, le=100, description="The regulariser's λ.")

    optimiser: Literal["sgd", "adamw", "muon", "sdlm"] = "adamw"
    rate: float = Field(4e-3, gt=0, le=100, description="η, at the top of its schedule.")
    first_rate: float | None = Field(
        None, gt=0, le=100, description="η for the first pass alone, while the weights settle."
    )
    rate_limit: float | None = Field(
        None, gt=0, le=100, description="Holds η down wherever the schedule would go higher."
    )
    schedule: Literal["constant", "cosine", "paper"] = "cosine"
    momentum: float = Field(0.0, ge=0, lt=1, description="Nesterov momentum, for sgd.")
    weight_decay: float = Field(0.0, ge=0, le=1, description="For adamw and muon.")
    averaging: float = Field(
        0.0,
        ge=0,
        lt=1,
        description="The result is a moving average of the weights, which keeps this share of "
        "itself at each step.",
    )
    parent_share: float = Field(
        0.0,
        ge=0,
        lt=1,
        description="The result is moved this far back towards the weights that it started from, "
        "which restores much of what fine-tuning forgets (Wortsman et al., 2022).",
    )
    gradient: Literal["autodiff", "by_hand"] = "autodiff"
    initialisation: Literal["fan_in", "paper", "glorot"] = "fan_in"
    initial_range: float | None = Field(
        None, ge=0, le=1e4, description="r: start every weight uniform in ±r instead."
    )

    @property
    def needs_mnist(self) -> bool:
        return self.source in ("mnist", "handwriting", "strings", "real")

    @property
    def needs_dataset(self) -> bool:
        return self.source == "dataset"

    @property
    def needs_corrections(self) -> bool:
        return self.source == "corrections"

    @property
    def needs_users_labels(self) -> bool:
        return self.needs_dataset or self.needs_corrections

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        net = self.architecture
        size = sum(math.prod(shape) for shape in net.shapes().values())
        if size > MAX_PARAMETERS:
            raise ValueError(f"the network has {size:,} weights; the limit is {MAX_PARAMETERS:,}")
        if self.gradient == "by_hand" and not (isinstance(net, NNet) and self.loss == "plain"):
            raise ValueError("the gradient by hand is for an NNet under the plain loss")
        if self.optimiser == "sdlm" and not _has_curvature(net):
            raise ValueError("sdlm is for the digit networks, without softmax or max-pooling")
        if self.optimiser == "sdlm" and self.averaging:
            raise ValueError("averaging is for the optimisers other than sdlm")
        if self.loss == "forward" and net.task != "reader":
            raise ValueError("the forward loss is for the reader of whole numbers")
        if self.grows and net.task != "reader":
            raise ValueError("only a reader grows")
        if self.learns == "verdict" and not (
            net.task == "reader"
            and self.starts_from
            and self.pass_size
            and not self.needs_users_labels
        ):
            raise ValueError("a verdict is fitted as in reader-verdict: for a reader that exists")
        if self.from_batch and not self.needs_corrections:
            raise ValueError("from_batch is for the recipes that learn from corrections")
        if self.view == "trace" and not (
            self.loss == "forward" and self.starts_from and not self.needs_users_labels
        ):
            raise ValueError("the pen network learns as in reader-pen: from generated strings")
        if self.source == "real" and (net.task == "digit" or self.view == "trace"):
            raise ValueError("real strings are for the reader of pictures and the line finder")
        if self.source == "real" and net.task == "reader" and self.loss != "forward":
            raise ValueError("real strings do not say where their characters lie; use loss=forward")
        if net.task != "digit":
            self._check_picture_options()
        if self.patience and not self.validation_share:
            raise ValueError("early stopping needs a validation_share above 0")
        return self

    def _check_picture_options(self) -> None:
        """The reader and the ink finder generate their own large, varied samples."""
        for name in ("distortion", "training_size", "initial_range", "initialisation"):
            if getattr(self, name) != Recipe.model_fields[name].default:
                raise ValueError(f"{name} is for the digit networks")
        if self.loss == "plain":
            raise ValueError("the plain loss is for the digit networks")
        if self.batch_size > MAX_PICTURES_PER_BATCH:
            raise ValueError(f"this network's batch_size is at most {MAX_PICTURES_PER_BATCH}")


def _has_curvature(net: Architecture) -> bool:
    if isinstance(net, LeNet5) and net.pooling == "max":
        return False
    return isinstance(net, DigitNet) and net.output != "softmax"
