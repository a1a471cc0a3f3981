"""The experiments by name. Their code is imported only to run one, so listing them is instant."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from model.errors import BadInput
from model.experiments.outcome import Outcome
from model.progress import Work

if TYPE_CHECKING:
    from model.experiments.lab import Lab


@dataclass(frozen=True)
class Experiment:
    title: str
    function: str  # module:name, within this package

    def run(self, lab: "Lab") -> Work[Outcome]:
        work: Work[Outcome] = resolve_name(f"{__package__}.{self.function}")(lab)
        return work


EXPERIMENTS = {
    "shipped": Experiment("The shipped models", "shipped:shipped_models"),
    "paper": Experiment("LeNet-5 under the paper's training", "lecun1998:headline"),
    "training-size": Experiment("Error against training size", "lecun1998:training_size"),
    "rejection": Experiment("Error against rejection", "lecun1998:rejection"),
    "collapse": Experiment("The collapse of trainable codes", "variations:collapse"),
    "later-changes": Experiment("What later networks changed", "variations:later_changes"),
    "optimisers": Experiment("Optimisers", "variations:optimisers"),
    "distortions": Experiment("Distortions", "variations:distortions"),
    "fully-connected": Experiment(
        "The paper's fully connected networks", "fully_connected:fully_connected"
    ),
    "notes-example": Experiment("The lecture notes' 784-16-5-10", "fully_connected:notes_example"),
    "descent": Experiment("Single samples and mini-batches", "fully_connected:descent"),
    "course": Experiment("The course's exercise", "backprop_exercise:course"),
    "votes": Experiment("Votes among perceptrons", "votes:votes"),
    "boundaries": Experiment("Decision boundaries of trained networks", "lecture:boundaries"),
    "saturation": Experiment("Saturation under a large initial range", "lecture:saturation"),
    "regularisers": Experiment("Each regulariser's pull", "lecture:regularisers"),
    "early-stopping": Experiment("Training against validation error", "lecture:early_stopping"),
}


def chosen(names: list[str]) -> dict[str, Experiment]:
    """The named experiments, or every one for `all`."""
    if unknown := [name for name in names if name not in (*EXPERIMENTS, "all")]:
        raise BadInput(
            f"There is no experiment {unknown[0]!r}. Choose from: {', '.join(EXPERIMENTS)}, all.",
            code="unknown_experiment",
        )
    return EXPERIMENTS if "all" in names else {name: EXPERIMENTS[name] for name in names}
