"""Printed headings, names and ids, read by Tesseract. It never sees handwriting."""

import io
import os
import subprocess
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from model.arrays import Corners, Pixels, size_of
from model.files.images import Picture
from model.reading.value import value_of, without_points
from model.schema import UNCONSTRAINED, Field, Reading

# The usual argument `tsv` names a config file, which not every installation has.
_COMMAND = "tesseract stdin stdout --psm 6 --dpi 300 -c tessedit_create_tsv=1"
_SECONDS, _SECONDS_A_CELL = 20, 0.5
_MIN_CONFIDENCE = 0.9
_SHORTEST_SIDE = 64  # a smaller cell is enlarged to this
_MARGIN = 12


class PrintUnread(Exception):
    """Tesseract did not read the print. The message tells the user why."""


def read_print(picture: Picture, fields: Sequence[Field]) -> list[Field]:
    """The same fields with their print filled in."""
    printed = {each.name: each.corners for each in fields if each.reading.printed and each.corners}
    words = dict(zip(printed, words_in(picture, [*printed.values()]), strict=True))
    return [replace(f, reading=_with_print(f, words.get(f.name, []))) for f in fields]


def words_in(picture: Picture, cells: Sequence[Corners]) -> list[list[tuple[str, float]]]:
    """Each cell's printed words, with their confidence."""
    return _recognise([_cut_out(picture, corners) for corners in cells]) if cells else []


def _with_print(field: Field, words: list[tuple[str, float]]) -> Reading:
    reading = field.reading
    if not words:
        return reading
    text = " ".join(word for word, _ in words)
    confidence = min(share for _, share in words)
    agreed = text.replace(" ", "") == reading.text
    if reading.verdict == "accepted" and (agreed or confidence < _MIN_CONFIDENCE):
        return reading
    if agreed and confidence >= _MIN_CONFIDENCE:
        lines = tuple(replace(line, confidence=confidence) for line in reading.lines)
    elif _reads_better(reading, text, confidence):
        return reading
    else:
        lines = ()
    value = value_of(text, UNCONSTRAINED)
    read = replace(reading, text=text, value=value, confidence=confidence, lines=lines)
    # Both readers agree on what shows of a number that is crossed out or partly hidden.
    if field.doubt or (agreed and reading.reason in ("struck_out", "obscured")):
        return read
    # A number is accepted only if Tesseract and the handwriting reader agree.
    read_a_number = bool(reading.lines) and reading.reason != "words"
    disputed = not agreed and (value is not None or read_a_number or reading.verdict == "accepted")
    if confidence < _MIN_CONFIDENCE or disputed:
        is_words = reading.reason == "words" and not reading.lines and value is None
        return read.doubted("words" if is_words else "low_confidence")
    return replace(read, verdict="accepted", reason=None)


def _reads_better(reading: Reading, text: str, confidence: float) -> bool:
    """Whether a doubtful number stands against Tesseract's text. Neat writing passes for print."""
    if reading.reason == "dash":
        return confidence < _MIN_CONFIDENCE
    if len(reading.lines) != 1 or reading.verdict == "accepted" or reading.reason == "words":
        return False
    same_digits = without_points(text) == without_points(reading.text)
    return same_digits or confidence < min(reading.lines[0].digits_confidence or 0, _MIN_CONFIDENCE)


def _cut_out(picture: Picture, corners: Corners) -> Pixels:
    """The cell upright, on white, and without its borders, which would be read as bars."""
    quad = np.array(corners, np.float32) / picture.scale - 0.5
    size = size_of(quad).clip(min=1)
    width, height = np.rint(size * max(1, _SHORTEST_SIDE / size.min())).astype(int)
    upright = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32) + _MARGIN
    cell = cv2.warpPerspective(
        picture.grey,
        cv2.getPerspectiveTransform(quad.astype(np.float32), upright),
        (width + 2 * _MARGIN, height + 2 * _MARGIN),
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    paper = cv2.morphologyEx(cell, cv2.MORPH_CLOSE, np.ones((21, 21), np.uint8))
    ink = 255 - cv2.divide(cell, paper, scale=255)
    # Both directions are found in the same image, since erasing a border cuts those that cross it.
    thick = cv2.dilate(ink, np.ones((3, 3), np.uint8))
    for kernel in ((1, min(width, 2 * height)), (height, 1)):
        ink = cv2.subtract(ink, cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones(kernel, np.uint8)))
    inside = ink[_MARGIN + 2 : -_MARGIN - 2, _MARGIN + 2 : -_MARGIN - 2]
    stretched = inside * (255 / max(int(inside.max()), 1))
    return np.asarray(255 - np.pad(stretched, _MARGIN), np.uint8)


def _recognise(cells: list[Pixels]) -> list[list[tuple[str, float]]]:
    """One run of Tesseract, for which the cells are the pages of a TIFF."""
    first, *rest = map(Image.fromarray, cells)
    tiff = io.BytesIO()
    first.save(tiff, "TIFF", save_all=True, append_images=rest)
    try:
        output = subprocess.run(
            _COMMAND.split(),
            input=tiff.getvalue(),
            capture_output=True,
            check=True,
            timeout=_SECONDS + _SECONDS_A_CELL * len(cells),
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},  # its threads only slow small images
        ).stdout
        return _words_by_page(output.decode(), len(cells))
    except FileNotFoundError:
        raise PrintUnread(
            "Printed words were not read, because Tesseract is not installed. "
            "On Debian its package is tesseract-ocr."
        ) from None
    except (OSError, subprocess.SubprocessError, ValueError, KeyError) as error:
        raise PrintUnread(
            "Printed words were not read, because Tesseract failed or took too long. "
            "Check that `tesseract --list-langs` shows eng."
        ) from error


def _words_by_page(tsv: str, count: int) -> list[list[tuple[str, float]]]:
    """Raises ValueError or KeyError unless `tsv` is Tesseract's table of `count` pages."""
    heading, *lines = (line.split("\t") for line in tsv.splitlines())
    pages: dict[int, list[tuple[str, float]]] = {}
    for row in (dict(zip(heading, line, strict=True)) for line in lines):
        words = pages.setdefault(int(row["page_num"]), [])
        if word := row["text"].strip():
            if not 0 <= (confidence := float(row["conf"]) / 100) <= 1:
                raise ValueError(f"The confidence {row['conf']} is no percentage.")
            words.append((word, confidence))
    return [pages[number] for number in range(1, count + 1)]
