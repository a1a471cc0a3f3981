"""Numbers drawn apart from the generator that the reader learnt from."""

import io

import cv2
import numpy as np
from PIL import Image

PITCH, HEIGHT = 45, 50

# A plain hand of the tests' own, on a grid ten high. `|` lifts the pen.
HAND = {
    "0": "3,0 1,1 0,4 0,7 1,9 3,10 5,9 6,6 6,3 5,1 3,0",
    "1": "3,0 3,10",
    "2": "0,2 1,1 3,0 5,1 6,3 4,6 0,10 6,10",
    "3": "0,1 3,0 5,1 5,3 2,5 5,6 6,8 3,10 0,9",
    "4": "1,0 0,6 6,6 | 5,1 5,10",
    "5": "6,0 1,0 0,4 3,4 5,5 6,7 4,10 0,9",
    "6": "5,0 2,2 0,6 1,9 3,10 5,9 6,7 4,5 2,6 0,7",
    "7": "0,0 6,0 2,10",
    "8": "3,5 1,3 1,1 3,0 5,1 5,3 3,5 0,7 1,9 3,10 5,9 6,7 3,5",
    "9": "6,2 4,0 1,1 0,3 2,5 4,5 6,2 5,10",
    ".": "3,10",
    ",": "3,9 3,10 2,12",
    "-": "0,5 5,5",
    "/": "6,-1 0,11",
    ":": "3,3 | 3,8",
    "+": "0,5 6,5 | 3,2 3,8",
    "%": "1,0 0,1 1,3 2,1 1,0 | 7,0 0,10 | 6,7 5,9 6,10 7,9 6,7",
    "X": "0,0 7,10 | 7,0 0,10",
    "N": "0,10 0,0 6,10 6,0",
    "A": "0,10 3,0 7,10 | 1,6 6,6",
    "✓": "0,6 2,10 9,-1",
    "K": "0,0 0,10 | 6,0 0,5 6,10",
    "W": "0,0 2,10 4,3 6,10 8,0",
}


def strokes(text, left=0, top=0):
    return [
        [
            [left + PITCH * column + 5 * int(x), top + 90 * row + 5 * int(y)]
            for x, y in (point.split(",") for point in stroke.split())
        ]
        for row, line in enumerate(text.split("\n"))
        for column, character in enumerate(line)
        if character != " "
        for stroke in HAND[character].split("|")
    ]


def page(paths, size=(500, 200), paper=255, ink=0):
    pixels = np.full(size[::-1], paper, np.uint8)
    lines = [np.array(path + path[-1:]).round().astype(np.int32) for path in paths]
    cv2.polylines(pixels, lines, False, ink, 4, cv2.LINE_AA)
    return pixels


def png(pixels, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", **options)
    return file.getvalue()
