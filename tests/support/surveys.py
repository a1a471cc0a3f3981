"""A survey with check boxes, rows of bubbles, a grid for an id, a line for words and a QR code."""

import io

import numpy as np
import zxingcpp
from PIL import Image, ImageDraw, ImageFont

from model.schema import Region

_SIDE, _PITCH = 24, 36  # of a bubble
_ROWS = {f"q{n}": (200, 260 + 50 * n) for n in range(1, 7)}
_TICKS = {"milk": (700, 310), "eggs": (700, 360), "rice": (700, 410), "salt": (700, 460)}
_GRID = 200, 720


def _length(count):
    return _PITCH * (count - 1) + _SIDE


REGIONS = {
    **{
        name: Region(box=(x, y, _length(4), _SIDE), format="bubbles", choices=tuple("ABCD"))
        for name, (x, y) in _ROWS.items()
    },
    **{name: Region(box=(x, y, _SIDE, _SIDE), format="tick") for name, (x, y) in _TICKS.items()},
    "id": Region(box=(*_GRID, _length(4), _length(10)), format="bubbles", boxes=4),
    "remarks": Region(box=(550, 740, 450, 200), format="text"),
    "code": Region(box=(800, 1100, 160, 160), format="barcode"),
}


class Survey:
    """A blank sheet, with methods that mark it. Each takes a field's name and a box's place."""

    def __init__(self):
        self.image = Image.new("L", (2264, 3200), 250)  # drawn at twice its size
        self._pen = ImageDraw.Draw(self.image)
        self._print(120, 90, "Household survey, second round", 44)
        self._print(120, 170, "Shade one bubble in each row, and tick what was bought today.", 26)
        self._print(120, 670, "Number of the household", 24)
        self._print(550, 700, "Anything else that we should know", 24)
        self._print(120, 1400, "Hand this sheet back before Friday 12 May. Thank you!", 30)
        self._pen.rectangle((1100, 1480, 2000, 1880), outline=40, width=3)
        for name, (x, y) in _ROWS.items():
            self._print(x - 80, y, f"{name.upper()}.", 22)
            for index, letter in enumerate("ABCD"):
                self._bubble(name, index, letter)
        for place in np.ndindex(4, 10):
            self._bubble("id", place, str(place[1]))
        for name, (x, y) in _TICKS.items():
            self._pen.rectangle(self._box(name, 0), outline=40, width=3)
            self._print(x + 45, y, f"Bought some {name}", 22)

    def fill(self, name, place=0, grey=50):
        self._pen.ellipse(np.add(self._box(name, place), (4, 5, -3, -4)).tolist(), grey)
        return self

    def tick(self, name, place=0):
        return self._strokes(name, place, [(0.1, 0.5), (0.4, 0.9), (1.1, -0.2)])

    def cross(self, name, place=0, reach=0.0):
        low, high = -reach, 1 + reach
        return self._strokes(name, place, [(low, low), (high, high)], [(high, low), (low, high)])

    def number(self, digits):
        for column, digit in enumerate(digits):
            if digit != " ":
                self.fill("id", (column, int(digit)))
        return self

    def remark(self):
        turns = np.linspace(0, 30, 200)
        loops = np.column_stack([1200 + 9 * turns + 22 * np.cos(turns), 1600 + 30 * np.sin(turns)])
        self._pen.line(loops.ravel().tolist(), 50, 4)
        return self

    def code(self, text):
        self.image.paste(
            code_image(text).resize((280, 280), Image.Resampling.NEAREST), (1620, 2220)
        )
        return self

    @property
    def grey(self):
        return np.array(self.image.reduce(2))

    def png(self):
        file = io.BytesIO()
        self.image.reduce(2).save(file, "PNG", compress_level=1)
        return file.getvalue()

    def _box(self, name, place):
        corner = np.add(
            REGIONS[name].box[:2], _PITCH * np.array(place if name == "id" else (place, 0))
        )
        return [*2 * corner, *2 * (corner + _SIDE)]

    def _bubble(self, name, place, letter):
        left, top, *_ = box = self._box(name, place)
        self._pen.ellipse(box, outline=60, width=3)
        self._pen.text((left + _SIDE, top + _SIDE), letter, 90, ImageFont.load_default(28), "mm")

    def _print(self, x, y, text, size):
        self._pen.text((2 * x, 2 * y), text, 20, ImageFont.load_default(2 * size))

    def _strokes(self, name, place, *paths):
        for path in paths:
            points = self._box(name, place)[:2] + 2 * _SIDE * np.array(path)
            self._pen.line(points.ravel().tolist(), 40, 5)
        return self


def code_image(text, kind=zxingcpp.BarcodeFormat.QRCode):
    return Image.fromarray(np.array(zxingcpp.create_barcode(text, kind).to_image(scale=3)))
