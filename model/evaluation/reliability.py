"""Whether confidences mean what they say: the share that is right in each band of confidence."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from model.verdict import ConfidenceBand

_BANDS = (0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.98)


def reliability(readings: Iterable[tuple[float, bool]]) -> list[ConfidenceBand]:
    """The bands that hold any of the readings, given as (confidence, is right)."""
    bands = defaultdict(list)
    for confidence, is_right in readings:
        bands[_BANDS[bisect_right(_BANDS, confidence) - 1]].append((confidence, is_right))
    table = []
    for least, members in sorted(bands.items()):
        confidence, right = np.mean(members, axis=0).round(4).tolist()
        table.append(
            ConfidenceBand(least=least, readings=len(members), confidence=confidence, right=right)
        )
    return table
