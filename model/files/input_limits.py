"""The largest files and drawings that are taken. Each is well above real use."""

MAX_BYTES = 40_000_000  # of one image file
MAX_PIXELS = 70_000_000  # of one image, and of all those being decoded at once
MAX_STROKES = 2_000
MAX_POINTS = 100_000  # over all the strokes of one drawing
