"""Things to send to the service, and models whose answers are known."""

import io
import uuid
from datetime import UTC, datetime

import numpy as np
from PIL import Image, ImageDraw

from app.store.entries import NewEntry
from app.store.ids import new_id
from model.nets.architecture import NNet
from model.nets.weights import Card, Change, Comparison, Weights

ONE = [[[40, 10], [40, 100]]]
SEVEN = [[[10, 10], [70, 10], [35, 100]]]
SEVENTY_ONE = [*SEVEN, [[110, 10], [110, 100]]]
PIXELS = [[255 if 4 <= y < 24 and 13 <= x < 16 else 0 for x in range(28)] for y in range(28)]
NO_PIXELS = [[0] * 28] * 28
INK = np.arange(256, dtype=np.uint8).reshape(16, 16)
# Overrides that make a job take a second or two.
SMALL_NET = {"architecture": {"kind": "nnet", "layers": [784, 16, 10]}, "distortion": "none"}


def unique(stem):
    return f"{stem}-{uuid.uuid4().hex[:8]}"


def shifted(strokes, x, y):
    return [[[px + x, py + y] for px, py in stroke] for stroke in strokes]


def picture(strokes=SEVEN, size=(280, 280), scale=2, format="PNG"):
    image = Image.new("L", size, 255)
    for stroke in strokes:
        points = [(scale * (x + 15), scale * (y + 15)) for x, y in stroke]
        ImageDraw.Draw(image).line(points, fill=0, width=6 * scale, joint="curve")
    file = io.BytesIO()
    image.save(file, format)
    return file.getvalue()


def always(digit, *, got_worse=False, seed=0):
    """The weights file of a net that gives one answer, whatever it sees."""
    bias = np.where(np.arange(10) == digit, 1, -1).astype(np.float32)
    change = Change(samples=100, old_error=0.1, new_error=0.9, got_worse=True)
    card = Card(
        architecture=NNet(layers=(784, 10)),
        seed=seed,
        comparison=Comparison(sets={"corrections": change}) if got_worse else None,
    )
    params = {"L1.weights": np.zeros((10, 784), np.float32), "L1.bias": bias}
    return Weights(card, params).to_bytes()


def new_entry(version_id=1, **fields):
    defaults = {
        "id": new_id(),
        "created_at": datetime.now(UTC),
        "version_id": version_id,
        "input": "pixels",
        "text": "1",
        "verdict": "accepted",
        "confidence": 0.99,
        "request_id": "request",
        "latency_ms": 1.0,
        "details": "{}",
        "frame": np.array(PIXELS, np.uint8),
    }
    return NewEntry(**dict.fromkeys(NewEntry.__annotations__) | defaults | fields)
