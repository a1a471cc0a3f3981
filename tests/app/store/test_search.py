from app.store.entries import Filters
from tests.support.samples import always, new_entry

NAMES = ("Übung 1", "U\u0308bung 2", "Ubung", "Ёлка", "οδός", "Straße", "a.c 100%", "abc (\\d)")
FOUND = {
    "übung": NAMES[:2],
    "U\u0308BUNG": NAMES[:2],
    "ubung": ("Ubung",),
    "ёЛ": ("Ёлка",),
    "ΟΔΌΣ": ("οδός",),
    "STRAßE": ("Straße",),
    "A.C": ("a.c 100%",),
    "0%": ("a.c 100%",),
    "(\\D": ("abc (\\d)",),
    "a_c": (),
}


def test_a_search_takes_any_case_of_any_alphabet_and_has_no_wildcards(store):
    store.models.register("own", always(1), "uploaded")
    for name in (*NAMES, None):
        store.predictions.add([new_entry(reference=name, batch=name)])
    for search, names in FOUND.items():
        entries = store.predictions.history(Filters(search=search), 99)
        assert {entry.reference for entry in entries} == {*names}, search
        assert {batch.name for batch in store.tallies.by_batch(99, search=search)} == {*names}
