from itertools import combinations

import numpy as np
import pypdfium2
import pytest

from model.errors import BadInput
from model.files.roster import read_roster
from model.pages.design.description import Design
from model.pages.design.layout import CAPTION, MARGIN, Layout
from model.pages.design.lettering import width_of, wrapped
from model.pages.design.publishing import pdf_of
from model.pages.templates.printing import PageCode, Printing
from model.schema import Field, Reading

QUESTION = "How many litres are left in the tank after three eighths of them are poured away? " * 3
KINDS = [
    {"boxes": 20},
    {"format": "date", "heading": "Part B"},
    {"max": 20, "caption": QUESTION},
    {"format": "text", "lines": 3, "caption": QUESTION},
    {"format": "bubbles", "choices": ["Strongly disagree", "Disagree", "Agree", "Strongly agree"]},
    {"format": "bubbles", "boxes": 6, "direction": "down"},
    {"format": "barcode"},
    *[{"format": "tick"}] * 5,
    *[{"format": "bubbles", "choices": list("ABCDE")}] * 30,
]


def first_page(**described):
    pdf = pdf_of(Design(**{"title": "Quiz", "fields": {"a": {}}} | described))
    return pypdfium2.PdfDocument(pdf)[0]


def text_of(page):
    return page.get_textpage().get_text_range()


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_every_field_is_laid_out_once_inside_the_margins_and_clear_of_all_else(paper):
    fields = {f"q{number}": kind for number, kind in enumerate(KINDS * 2)}
    layout = Layout(Design(title=QUESTION[:120], paper=paper, fields=fields))
    assert sorted(slot.name for page in layout.pages for slot in page.slots) == sorted(fields)
    for page in layout.pages:
        lines = [(t.x, t.y - 1, width_of(t.line, t.style), 2) for t in page.texts]
        boxes = np.array([*(slot.box for slot in page.slots), *layout.code_boxes, *lines])
        starts, ends = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
        assert starts[:, 0].min() >= MARGIN
        assert np.all(ends <= np.subtract(layout.size, (MARGIN - 0.01, 10)))
        for one, other in combinations(range(len(boxes)), 2):
            assert max(*(starts[one] - ends[other]), *(starts[other] - ends[one])) > 2


def test_in_two_columns_a_box_is_nearer_to_its_own_caption_than_to_the_next():
    fields = {"id": {"boxes": 6, "caption": "The number on your student card"}}
    [page] = Layout(Design(title="Quiz", fields=fields | {q: {"max": 20} for q in "abcd"})).pages
    starts, (x, _, width, _) = {text.line: text.x for text in page.texts}, page.slots[1].box
    assert x - starts["A"] < starts["C"] - (x + width)


def test_the_code_follows_what_is_printed_and_nothing_else():
    def code(title="Quiz A", most=20, copies=0):
        return Layout(Design(title=title, fields={"q1": {"max": most}}, copies=copies)).code

    assert code() == code(most=25, copies=30) != code("Quiz B")


@pytest.mark.parametrize("copy_id", ["", "#12", "0412", "12/3-4"])
def test_a_pages_code_is_read_as_it_was_written(copy_id):
    code = PageCode("0A1B2C", 12, copy_id)
    assert PageCode.parse(code.text) == code
    assert PageCode.parse(f"https://example.org/{code.text}") is None


@pytest.mark.parametrize(
    "title", ["<b>Tom &amp; (Jo) \\", "Tiếng Việt Ελλάδα Школа", "שלום", "اختبار"]
)
def test_a_title_stays_text(title):
    assert title in text_of(first_page(title=title))


def test_arabic_letters_are_joined_from_right_to_left():
    def ink(title):
        return first_page(title=title).render(1, grayscale=True).to_numpy()[40:100, :480] < 128

    # These are the joined forms of the first title's letters. Turned round, it is another word.
    assert np.array_equal(ink("سلم"), ink("\ufeb3\ufee0\ufee2"))
    assert ink("سلم")[:, 400:].any()
    assert not np.array_equal(ink("سلم"), ink("ملس"))


def test_a_character_that_no_font_has_is_refused_by_name():
    with pytest.raises(BadInput, match=r"no installed TrueType font has '\\U000f1234'"):
        first_page(title="Quiz \U000f1234")


def test_a_word_too_long_for_its_line_is_broken():
    lines = wrapped("a " + "m" * 40, CAPTION, 50)
    assert "".join(lines).count("m") == 40
    assert max(width_of(line, CAPTION) for line in lines) <= 50


@pytest.mark.parametrize("heading", ["Surname", "Élève"])
def test_a_copy_shows_its_owners_name_and_nothing_else_of_the_roster(heading):
    roster = read_roster(f"id,Email,{heading},Notes\n412,a@b.org,Núñez,dyslexia\n".encode())
    text = text_of(first_page(fields={"id": {}}, rosters={"id": roster}, make_out="id"))
    assert ("Núñez · 412" in text, "a@b.org" in text, "dyslexia" in text) == (True, False, False)


@pytest.mark.parametrize(
    ("text", "reason", "verdict"),
    [
        ("412", "low_confidence", "accepted"),
        ("413", None, "unsure"),
        ("412", "struck_out", "unsure"),
    ],
)
def test_a_printed_id_is_accepted_only_if_its_field_still_shows_it(text, reason, verdict):
    printing = Printing(code="0A1B2C", code_boxes=[], pages=[["id"]], make_out="id")
    field = Field("id", reading=Reading(text, "unsure" if reason else "accepted", reason, 0.5))
    reading = printing.with_printed_id(field, "412").reading
    assert (reading.text, reading.verdict) == ("412", verdict)
    assert printing.with_printed_id(field, "#3") == field
