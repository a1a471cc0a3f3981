"""The habits that run through one generated string."""

import math
from dataclasses import dataclass
from random import Random

from model.nets.reader_architecture import DIGIT_HEIGHT

ZOOM = 2  # strings are written at this many times the size that the reader sees


@dataclass(frozen=True)
class Style:
    """One writer's habits on one day."""

    height: float = DIGIT_HEIGHT  # in the strip's pixels
    stretch: float = 1.0
    slant: float = 0.0  # added to the writer's own
    gap: float = 0.25  # negative where digits overlap
    unevenness: float = 0.06
    zero_size: float = 1.0
    taper: float = 0.0  # how much of their height the digits have lost by the string's end
    joins: float = 0.0  # the chance that the pen stays down between two digits
    pen: int = 3  # in zoomed pixels
    tremor: float = 0.0
    haste: float = 0.0  # the chance of each slip of the pen: a hook, a tail, an end cut short

    @property
    def pen_width(self) -> float:
        """In digit heights."""
        return self.pen / (self.height * ZOOM)

    @classmethod
    def at_random(cls, dice: Random) -> "Style":
        return cls(
            height=dice.triangular(15, 26, DIGIT_HEIGHT - 0.5),
            stretch=math.exp(dice.triangular(-0.52, 0.7, 0)),
            slant=dice.gauss(0, 0.17) if dice.random() < 0.75 else dice.uniform(0.1, 0.8),
            gap=dice.uniform(-0.08, 0.2) if dice.random() < 0.6 else dice.triangular(0, 0.9, 0.2),
            unevenness=dice.triangular(0.02, 0.2, 0.06),
            zero_size=dice.uniform(0.55, 0.9) if dice.random() < 0.3 else 1.0,
            taper=dice.uniform(0.2, 0.6) if dice.random() < 0.08 else 0.0,
            joins=dice.uniform(0.2, 0.8) if dice.random() < 0.15 else 0.0,
            pen=dice.choices(range(1, 7), (12, 42, 27, 12, 5, 2))[0],
            tremor=dice.uniform(0.005, 0.025) if dice.random() < 0.1 else 0.0,
            haste=dice.choice((0.03, 0.1, 0.3)),
        )
