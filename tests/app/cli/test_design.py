import json
from pathlib import Path

import pypdfium2
import pytest

from model.pages.templates.template import Template

LEAST = {
    "title": "Quiz",
    "fields": {"id": {"boxes": 6}, "q1": {"max": 20}, "present": {"format": "tick"}},
}
DESIGN = "templates design quiz.json -o quiz.ink --pdf quiz.pdf"


def test_the_least_description_gives_a_template_and_a_pdf_of_its_copies(inkdigit):
    Path("quiz.json").write_text(json.dumps(LEAST))
    assert "30 copies of one page" in inkdigit(DESIGN, "--copies", 30, "--paper", "letter").out
    pdf = pypdfium2.PdfDocument("quiz.pdf")
    assert (len(pdf), pdf[0].get_size()) == (30, (612, 792))
    assert "#30" in pdf[29].get_textpage().get_text_range()
    assert list(Template.from_bytes(Path("quiz.ink").read_bytes()).regions) == [*LEAST["fields"]]


@pytest.mark.parametrize(
    ("described", "message"),
    [
        ([], "must give a title and fields"),
        (LEAST | {"fields": {"q1": {"maximum": 3}}}, "fields.q1.maximum: there is no such option"),
        (LEAST | {"fields": {"q1": {"boxes": 40}}}, "'q1' is wider than the page"),
        (LEAST | {"copies": 3000, "fields": {"a": {}, "b": {"new_page": True}}}, "5,000 pages"),
    ],
)
def test_a_bad_description_is_named_and_leaves_no_file(inkdigit, described, message):
    Path("quiz.json").write_text(json.dumps(described))
    assert message in inkdigit(DESIGN).failure
    assert [path.name for path in Path().iterdir()] == ["quiz.json"]
