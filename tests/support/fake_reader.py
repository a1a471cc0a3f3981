"""A recogniser without networks, for tests of what happens round the reading."""

from dataclasses import replace

import numpy as np

from model.schema import Reading

INK = np.eye(32, dtype=np.uint8) * 255


def read_sevens(recogniser, detector, source, fields, method=None, min_confidence=None):
    """In place of `Recogniser.read`: every field holds a clear 7."""
    seven = Reading("7", "accepted", None, 1.0, frame=INK, original=INK, value=7)
    return [replace(field, reading=replace(seven, corners=field.corners)) for field in fields]
