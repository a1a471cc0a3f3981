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
    pen: float = 0.07  # the pen's width, in digit heights
    tremor: float = 0.0
    haste: float = 0.0  # the chance of each slip of the pen: a hook, a tail, an end cut short
    bare_ones: bool = False  # a 1 is one straight stroke, much like a cell's border
    long_digits: str = ""  # those that hang below the line, or for 6 and 8, rise above it

    @classmethod
    def copperplate(cls, rng: Random) -> "Style":
        """A clerk's style in a ledger: narrow, sloping and close."""
        return cls(
            stretch=rng.uniform(0.6, 1),
            slant=rng.uniform(0.1, 0.55),
            gap=rng.uniform(-0.04, 0.14),
            unevenness=rng.uniform(0.04, 0.14),
            zero_size=rng.uniform(0.65, 1),
            joins=rng.choice((0, 0.3)),
            pen=rng.uniform(0.05, 0.12),
            haste=0.1,
            long_digits=rng.choice(("", "", "", "5", "79", "579", "56789", "345679")),
        )

    @classmethod
    def dashed_off(cls, rng: Random) -> "Style":
        """A hurried style, as on a cheque: wide or steeply sloping, joined and shrinking."""
        return cls(
            stretch=math.exp(rng.triangular(-0.25, 0.8, 0.15)),
            slant=rng.triangular(-0.2, 0.95, 0.15),
            gap=rng.uniform(-0.04, 0.26),
            unevenness=rng.uniform(0.03, 0.13),
            zero_size=rng.uniform(0.5, 1),
            taper=rng.choice((0, 0, 0, rng.uniform(0.1, 0.4))),
            joins=rng.choice((0, rng.uniform(0.1, 0.7))),
            pen=rng.uniform(0.035, 0.11),
            haste=rng.uniform(0.1, 0.35),
        )

    @classmethod
    def at_random(cls, rng: Random) -> "Style":
        care = rng.choice((0, 0, 0.4, 0.7))  # how far the extremes are pulled in

        def eased(value: float, usual: float) -> float:
            return value + care * (usual - value)

        stretch = math.exp(eased(rng.triangular(-0.55, 0.65, -0.05), 0))
        pen = math.exp(rng.triangular(-4, -1.75, -2.6))
        gap = rng.uniform(-0.06, 0.2) if rng.random() < 0.6 else rng.triangular(0, 0.9, 0.2)
        return cls(
            stretch=stretch,
            slant=rng.gauss(0, 0.15) if rng.random() < 0.75 else rng.uniform(0.1, 0.7),
            gap=max(gap, eased(gap, 0.2)),
            unevenness=eased(rng.triangular(0.02, 0.2, 0.06), 0.04),
            zero_size=rng.uniform(0.55, 0.9) if rng.random() < 0.25 else 1.0,
            taper=rng.uniform(0.2, 0.55) if rng.random() < 0.06 else 0.0,
            joins=rng.uniform(0.2, 0.8) if rng.random() < 0.15 else 0.0,
            pen=min(pen, 0.15 * stretch),
            tremor=rng.uniform(0.005, 0.02) if rng.random() < 0.08 else 0.0,
            haste=eased(rng.choice((0.05, 0.15, 0.3)), 0),
            bare_ones=rng.random() < 0.2,
            long_digits=rng.choice(("9", "79", "579", "4679")) if rng.random() < 0.08 else "",
        )
