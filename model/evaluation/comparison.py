"""The gate: a fine-tuned model beside its parent, on the same samples."""

import math
from typing import NamedTuple, Self

import numpy as np

from model.arrays import Floats, Ints, Mask
from model.data.digits import RUBBISH
from model.nets.weights import Change
from model.verdict import Calibration, judge

# Shares of a set by which the new version may fall behind, whatever the set's size.
_MORE_MISTAKES = 0.002
_FEWER_ACCEPTED = 0.03


class Outcomes(NamedTuple):
    """How one version did on each sample."""

    wrong: Mask
    accepted: Mask  # nobody would look at it

    @classmethod
    def of_digits(cls, labels: Ints, distances: Floats, calibration: Calibration) -> Self:
        """A non-digit is a mistake where it is accepted."""
        accepted = np.array([judge(y, calibration).verdict == "accepted" for y in distances], bool)
        return cls(np.where(labels == RUBBISH, accepted, distances.argmin(1) != labels), accepted)


def compare(old: Outcomes, new: Outcomes, *, strict: bool = False) -> Change:
    """With `strict`, any rise in mistakes is worse. Otherwise it has to be more than chance."""
    old_silent, new_silent = old.wrong & old.accepted, new.wrong & new.accepted
    return Change(
        samples=len(old.wrong),
        old_error=float(old.wrong.mean()),
        new_error=float(new.wrong.mean()),
        old_accepted=int(old.accepted.sum()),
        new_accepted=int(new.accepted.sum()),
        old_wrongly_accepted=int(old_silent.sum()),
        new_wrongly_accepted=int(new_silent.sum()),
        got_worse=(strict and bool(new.wrong.sum() > old.wrong.sum()))
        or _rose(old.wrong, new.wrong, _MORE_MISTAKES)
        or _rose(old_silent, new_silent, _MORE_MISTAKES)
        or _rose(old.wrong | ~old.accepted, new.wrong | ~new.accepted, _FEWER_ACCEPTED),
    )


def _rose(old: Mask, new: Mask, slack: float) -> bool:
    """Whether the flags rose by over the slack, and by two standard deviations (McNemar's test)."""
    gained, lost = np.count_nonzero(new & ~old), np.count_nonzero(old & ~new)
    return bool(gained - lost > max(slack * len(old), 2 * math.sqrt(gained + lost)))
