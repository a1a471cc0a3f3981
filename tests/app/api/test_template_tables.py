import json
from functools import cache

import numpy as np

from model.synthesis.pages import table_page
from tests.support.forms import as_json
from tests.support.replies import ok
from tests.support.samples import unique

TEMPLATES = "/api/v1/templates"
sheet = cache(lambda seed: table_page(seed, rows=6, columns=4))


def test_a_table_is_proposed_with_its_headings_and_stored(local):
    [table] = ok(local.http.post(f"{TEMPLATES}/proposals", json=as_json(sheet(1))))["tables"]
    corners = [sheet(1).fields[f"t1r{row}c2"].corners[0] for row in range(1, 7)]
    np.testing.assert_allclose([rule[1] for rule in table["grid"][:-1]], corners, atol=3)
    assert {key: row["skip"] for key, row in table["rows"].items()} == {"1": True}
    assert table["columns"]["3"]["name"] == "Plot 2"

    form = {"name": unique("plots"), "tables": json.dumps({"counts": table})}
    stored = ok(local.http.post(TEMPLATES, data=form, files={"file": sheet(1).encoded()}), 201)
    assert (stored["tables"], stored["fields"]) == ({"counts": table}, [])
