"""From bytes or strokes to the frame that a network sees: one path for training and serving."""
