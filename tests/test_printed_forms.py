"""A designed form's whole way: printed, filled in, photographed, shuffled and read."""

import random

import numpy as np

import inkdigit
from model.data import mnist
from model.files.documents import Document
from model.imaging import resize
from model.pages.design.description import Design
from model.pages.design.publishing import pdf_of, template_of
from model.synthesis.page_photos import photographed, turned
from model.synthesis.printed_forms import filled_in

SIDE = 900  # pixels along a page
# No one misread digit makes another answer. Four bare strokes, as 1111, may be a tally.
ANSWERS = [str(number) * 2 for number in range(20, 40)]
FIELDS = {
    "first": {"boxes": 4, "choices": ANSWERS, "max": 9999},
    "second": {"choices": ANSWERS, "max": 9999, "new_page": True},
}


def typical(digit):
    """The one frame that is most like the digit's mean, so that no reader has cause to doubt it."""
    sample = mnist.sample()
    frames = sample.frames[sample.labels == digit]
    pixels = frames.reshape(len(frames), -1)
    return frames[[np.corrcoef(pixels.mean(axis=0), pixels)[0, 1:].argmax()]]


def photos_of(design, template, answers):
    """By copy and page, both from 1."""
    photos, digits = {}, [typical(digit) for digit in range(10)]
    with Document(pdf_of(design)) as pdf:
        for index in range(len(pdf)):
            copy, page = divmod(index, len(template.pages))
            printed = pdf.page(index + 1, SIDE).pixels
            printed = resize(printed, SIDE / len(printed))
            filled = filled_in(printed, template.pages[page], answers[copy], index, digits)
            photo = turned(photographed(filled, index), index)
            photos[copy + 1, page + 1] = photo.encoded(".jpg")
    return photos


def test_twenty_shuffled_copies_come_back_as_twenty_rows_and_one_names_its_lost_page():
    quiz = Design(title="Quiz A", fields=FIELDS, copies=20)
    lookalike = Design(title="Quiz B", fields=FIELDS, copies=1)
    template = template_of(quiz)
    answers = [{"first": ANSWERS[copy], "second": ANSWERS[-1 - copy]} for copy in range(20)]
    photos = photos_of(quiz, template, answers)
    del photos[7, 2]
    # The other form's page 2 of copy 1 fits this one's template, and only its code tells it apart.
    files = [*photos.values(), *photos_of(lookalike, template, answers[5:]).values()]
    random.Random(0).shuffle(files)

    result = inkdigit.read(files, template=template.to_bytes(), min_confidence=0)

    strays = [row["needs_review"] for row in result.rows() if not row["copy"]]
    assert strays == ["it does not match the template"] * 2
    rows = [row for row in result.rows() if row["copy"]]
    expected = [
        (f"#{copy}", int(each["first"]), int(each["second"]), "")
        for copy, each in enumerate(answers, start=1)
    ]
    expected[6] = "#7", 2626, None, "page 2 of 2 is missing"
    found = [(row["copy"], row["first"], row["second"], row["needs_review"]) for row in rows]
    assert sorted(found) == sorted(expected)
