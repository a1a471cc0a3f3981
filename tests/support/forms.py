"""A generated form to send, and pages to put straight into the store."""

import base64
from functools import cache

import numpy as np
import orjson

from app.store.ids import new_id, new_ids
from app.store.pages import NewPages
from model.pages.form import Form, Part
from model.pages.sums import Sum
from model.schema import Constraints, Page
from model.synthesis.pages import form_page, table_page
from model.synthesis.sample_files import sample_template
from tests.support.replies import ok
from tests.support.samples import new_entry, unique
from tests.support.waiting import until

MARKS = Form(
    parts=(
        Part(
            fields={
                "pupil": Constraints(format="digits", length=4),
                "q1": Constraints(format="decimal", max=20),
                "q2": Constraints(format="decimal", max=20),
                "total": Constraints(format="decimal"),
            }
        ),
    ),
    sums=(Sum(parts=("q1", "q2"), total="total"),),
)
GOOD = {"pupil": "0412", "q1": "7,5", "q2": "2.5", "total": "10"}

sheet = cache(form_page)
template = cache(sample_template)
table = cache(lambda: table_page(1, rows=4, columns=4))


@cache
def template_file():
    return template().to_bytes()


def as_json(page):
    return {"image": base64.b64encode(page.encoded(".jpg")).decode()}


def add_template(http, **request):
    name = unique("form")
    ok(
        http.post("/api/v1/templates", params={"name": name}, content=template_file(), **request),
        201,
    )
    return name


def finished_document(http, id):
    def done():
        document = ok(http.get(f"/api/v1/documents/{id}"))
        return document["state"] == "done" and document

    return until(done, "every page to be read")


def log_page(
    store, texts, form=MARKS, *, name="a.png", number=None, batch="b", owner=None, **outcome
):
    """A text that ends in ? is unsure, and in # is print. Returns the entries' ids by field."""
    entries = [
        new_entry(
            store.models.find("reader").id,
            id=id,
            batch=batch,
            reference=name,
            region=region,
            owner=owner,
            text=text.rstrip("?#"),
            verdict="unsure" if text.endswith("?") else "accepted" if text else "blank",
            reason="low_confidence" if text.endswith("?") else None,
            details=orjson.dumps(
                {"span": (1, 2) if region == "t1r1c1" else None, "printed": "#" in text}
            ).decode(),
        )
        for id, (region, text) in zip(new_ids(len(texts)), texts.items(), strict=True)
    ]
    page = Page(
        id=new_id(), owner=owner, reference=name, number=number, digest=name if number else new_id()
    )
    read = {"state": "read", "part": 0 if form.parts else None, "picture": np.eye(9, dtype="u1")}
    page = page.replace(**(read if texts else {}) | outcome)
    store.receipts.add_once(entries, None, NewPages(batch, form, [page]))
    return {entry.region: entry.id for entry in entries}
