import io
import json
import zipfile

import pytest

from model.data.census import take_census
from model.errors import BadInput
from tests.support.samples import SEVEN


def drawings(*labels):
    return "\n".join(json.dumps({"label": label, "strokes": SEVEN}) for label in labels).encode()


def test_it_says_what_the_labels_are_taken_to_mean():
    census = take_census(drawings("7.0", 7.0, "1", "12.0", "seven", "seven", "-"))
    assert (census.examples, census.writers) == (7, 0)
    assert [finding.split(". ")[0] for finding in census.findings] == [
        "Labels such as 7.0 are taken as 7: 2.",
        "Single digits: 3, with no 0, 2, 3, 4, 5, 6, 8, 9.",
        "Longer numbers: 1, such as '12'",
        "Other labels: 3, such as 'seven', '-'",
    ]


def test_a_file_that_is_no_image_is_named():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("labels.csv", "file,label\na.png,1")
        archive.writestr("a.png", "a note")
    with pytest.raises(BadInput, match=r"a\.png: These bytes are not an image"):
        take_census(file.getvalue())
