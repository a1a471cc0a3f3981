"""What the reader answers. Boxes are in the caller's coordinates."""

from dataclasses import dataclass, field, replace

from model.arrays import Box, Corners, Pixels
from model.detection.original import Original
from model.verdict import Verdict


@dataclass(frozen=True)
class Character:
    text: str
    box: Box
    confidence: float
    distances: tuple[float, ...]  # to the codes of 0 to 9, then of the point, comma and minus
    sign_distances: dict[str, float] = field(default_factory=dict)  # to those of / : + %


@dataclass(frozen=True)
class Alternative:
    text: str
    confidence: float


@dataclass(frozen=True)
class Line:
    text: str
    box: Box
    confidence: float
    alternatives: tuple[Alternative, ...]  # the runners-up, the likeliest first
    characters: tuple[Character, ...]


@dataclass(frozen=True)
class Reading:
    text: str  # the lines, joined by a newline; empty for `blank` and `not_a_digit`
    verdict: Verdict
    reason: str | None
    confidence: float | None  # None for `blank`
    lines: tuple[Line, ...] = ()
    # For the log: the first line as the network saw it (32 rows, ink is bright), and the field
    # as it was written.
    frame: Pixels | None = field(default=None, repr=False, compare=False)
    original: Original | None = field(default=None, repr=False, compare=False)
    corners: Corners | None = None  # of the field
    value: float | None = None  # None where the text is no single number
    printed: bool = False  # it holds print, and no handwriting

    def doubted(self, reason: str) -> "Reading":
        """The same text, for a person to look at."""
        return replace(self, verdict="unsure", reason=reason, confidence=self.confidence or 0.0)
