"""The habits that run through one generated string."""

import math
from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Style:
    """One writer's habits on one day."""

    stretch: float = 1.0
    slant: float = 0.0  # added to the writer's own
    gap: float = 0.25  # negative where digits overlap
    unevenness: float = 0.06
    zero_size: float = 1.0
    taper: float = 0.0  # how much of their height the digits have lost by the string's end
    joins: float = 0.0  # the chance that the pen stays down between two digits
    pen: float = 0.07  # its width, in digit heights
    tremor: float = 0.0
    haste: float = 0.0  # the chance of each slip of the pen: a hook, a tail, an end cut short
    bare_ones: bool = False  # a 1 is one straight stroke, much like a wall

    @classmethod
    def copperplate(cls, dice: Random) -> "Style":
        """Narrow, sloping and close, as a clerk fills a ledger."""
        return cls(
            stretch=dice.uniform(0.6, 1),
            slant=dice.uniform(0.1, 0.55),
            gap=dice.uniform(-0.04, 0.14),
            unevenness=dice.uniform(0.04, 0.14),
            zero_size=dice.uniform(0.65, 1),
            joins=dice.choice((0, 0.3)),
            pen=dice.uniform(0.05, 0.12),
            haste=0.1,
        )

    @classmethod
    def dashed_off(cls, dice: Random) -> "Style":
        """Wide or steeply sloping, joined and dwindling, as a sum is written on a cheque."""
        return cls(
            stretch=math.exp(dice.triangular(-0.25, 0.8, 0.15)),
            slant=dice.triangular(-0.2, 0.95, 0.15),
            gap=dice.uniform(-0.04, 0.26),
            unevenness=dice.uniform(0.03, 0.13),
            zero_size=dice.uniform(0.5, 1),
            taper=dice.choice((0, 0, 0, dice.uniform(0.1, 0.4))),
            joins=dice.choice((0, dice.uniform(0.1, 0.7))),
            pen=dice.uniform(0.035, 0.11),
            haste=dice.uniform(0.1, 0.35),
        )

    @classmethod
    def at_random(cls, dice: Random) -> "Style":
        care = dice.choice((0, 0, 0.4, 0.7))  # how far the extremes are pulled in

        def eased(value: float, usual: float) -> float:
            return value + care * (usual - value)

        stretch = math.exp(eased(dice.triangular(-0.55, 0.65, -0.05), 0))
        pen = math.exp(dice.triangular(-4, -1.75, -2.6))
        gap = dice.uniform(-0.06, 0.2) if dice.random() < 0.6 else dice.triangular(0, 0.9, 0.2)
        return cls(
            stretch=stretch,
            slant=dice.gauss(0, 0.15) if dice.random() < 0.75 else dice.uniform(0.1, 0.7),
            gap=max(gap, eased(gap, 0.2)),
            unevenness=eased(dice.triangular(0.02, 0.2, 0.06), 0.04),
            zero_size=dice.uniform(0.55, 0.9) if dice.random() < 0.25 else 1.0,
            taper=dice.uniform(0.2, 0.55) if dice.random() < 0.06 else 0.0,
            joins=dice.uniform(0.2, 0.8) if dice.random() < 0.15 else 0.0,
            pen=min(pen, 0.15 * stretch),
            tremor=dice.uniform(0.005, 0.02) if dice.random() < 0.08 else 0.0,
            haste=eased(dice.choice((0.05, 0.15, 0.3)), 0),
            bare_ones=dice.random() < 0.2,
        )
