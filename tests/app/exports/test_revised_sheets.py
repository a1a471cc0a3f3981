import json
from dataclasses import asdict

import pytest

from app.exports.downloads import Style, sheets_file
from app.exports.sheets import BatchSheets
from app.store.batches import StoredBatch
from app.store.entries import Labeller, Labelling
from app.store.ids import new_id, new_ids
from app.store.labels import Save
from app.store.pages import NewPages
from app.store.record import EVERYONES
from model.pages.context.page import apply_context
from model.pages.form import Form, Part
from model.pages.sums import Sum
from model.schema import UNCONSTRAINED, Field, Page
from tests.support.readings import LEDGER, WORD, seen, table
from tests.support.samples import always, new_entry

SUMMED = Form(
    parts=[Part(fields=dict.fromkeys(["a", "b", "total"], UNCONSTRAINED))],
    sums=[Sum(parts=["a", "b"], total="total")],
)
SINGLE = Form(parts=[Part(fields={"depth": UNCONSTRAINED})])
TABLES = Form()


@pytest.fixture
def store(store):
    store.models.register("reader", always(1), "trained")
    return store


def form_page(**fields):
    read = [Field(name, reading=seen(each)) for name, each in fields.items()]
    return Page(state="read", part=0, fields=read)


def log(store, page, form=TABLES, threshold=0.9, **changes):
    """Judge the page as the reader does, and store it. Returns the entries' ids by field."""
    page = apply_context(page, form.sums, threshold).replace(
        id=new_id(), digest=new_id(), **changes
    )
    entries = [
        new_entry(
            store.models.find("reader").id,
            id=id,
            batch="b",
            region=field.name,
            details=json.dumps({"lines": [*map(asdict, field.reading.lines)]}),
            **{
                key: getattr(field.reading, key)
                for key in ("text", "verdict", "reason", "confidence")
            },
        )
        for id, field in zip(new_ids(len(page.fields)), page.fields, strict=True)
    ]
    store.receipts.add_once(entries, None, NewPages("b", form, [page]))
    return {entry.region: entry.id for entry in entries}


def label(store, id, text):
    store.labels.change([Save(id, Labelling(text))], Labeller(reviewer="Ada"))


def sheets(store):
    return list(BatchSheets(StoredBatch(store, "b", EVERYONES)))


def doubts(store):
    return {name: f.doubt for sheet in sheets(store) for name, f in sheet.named_fields() if f.doubt}


MISREAD = form_page(a={"19": 0.5}, b={"35": 0.6}, total={"47": 0.7})


def test_a_correction_that_makes_a_sum_hold_settles_its_doubts(store):
    ids = log(store, MISREAD, SUMMED)
    assert doubts(store) == dict.fromkeys(ids, "sum_fails")
    label(store, ids["a"], "12")
    assert doubts(store) == {}
    label(store, ids["a"], "13")
    assert doubts(store) == {"b": "sum_fails", "total": "sum_fails"}


@pytest.mark.parametrize("read_with", [{"threshold": 1}, {"min_confidence": None}])
def test_nothing_is_settled_past_min_confidence_or_on_a_page_of_an_earlier_release(
    store, read_with
):
    label(store, log(store, MISREAD, SUMMED, **read_with)["a"], "12")
    assert doubts(store).keys() == {"b", "total"}


def test_a_reading_that_a_sum_made_sure_is_a_doubt_again_when_that_fails(store):
    ids = log(store, form_page(a="12", b={"35": 0.6}, total="47"), SUMMED)
    assert doubts(store) == {}
    label(store, ids["a"], "17")
    assert doubts(store) == {"b": "sum_fails", "total": "sum_fails"}


def test_found_totals_are_stored_reported_and_settled_by_a_correction(store):
    ids = log(store, table(LEDGER, t1r2c2="28.4"))
    assert doubts(store) == {"t1r2c2": "sum_fails"}
    batch = StoredBatch(store, "b", EVERYONES)
    summary = json.loads(b"".join(sheets_file(batch, Style(format="summary"))))
    assert summary["totals_found"]["Table 1: column 5 is the sum of columns 1 to 4"] == 1
    assert summary["problems"][-1]["problem"].endswith("t1r2c4 is 74.6, but t1r2c5 is 74.5")
    label(store, ids["t1r2c2"], "28.4")
    assert doubts(store) == {"t1r2c5": "sum_fails", "t1r7c2": "sum_fails"}
    label(store, ids["t1r2c2"], "28.3")
    assert doubts(store) == {}


def test_a_field_is_judged_by_the_same_field_of_the_batchs_other_sheets(store):
    odd = [{"23.4": 0.6, "234": 0.39}, "93.4", {"234": 0.6, "23.4": 0.39}]
    for depth in [*odd, "21.9", "24.1", "22.6", "25.0", "23.8", "21.2", "24.7", "22.3"]:
        log(store, form_page(depth=depth), SINGLE)
    depths = [sheet.fields["depth"] for sheet in sheets(store)]
    assert [(each.text, each.value, each.doubt) for each in depths[:4]] == [
        ("23.4", 23.4, None),
        ("93.4", 93.4, "unusual"),
        ("23.4", 23.4, "low_confidence"),
        ("21.9", 21.9, None),
    ]


def test_a_column_of_words_is_one_doubt_in_the_sheets_and_in_the_log(store):
    ids = log(store, table([[WORD]] * 6))
    label(store, ids["t1r2c1"], "Ada")
    label(store, ids["t1r2c1"], None)
    assert doubts(store) == {"t1r1c1": "words"}
    assert [batch.doubts for batch in store.tallies.by_batch(10)] == [1]
