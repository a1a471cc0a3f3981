import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
import sqlalchemy as sa

from app.errors import NotFound
from app.store.entries import Filters
from app.store.ids import first_id_at, new_id
from app.store.tables import inks
from tests.support.samples import PIXELS, always, new_entry

INK = [np.zeros((1, 2))]


@pytest.fixture
def log(store):
    store.models.register("m", always(1), "trained")
    store.models.register("m", always(2), "trained")
    return store.predictions


def add(log, **fields):
    entry = new_entry(**fields)
    assert log.add([entry]) == set()
    return entry.id


def at(moment):
    return {"id": first_id_at(moment) + new_id()[14:], "created_at": moment}


def found(log, **filters):
    return [entry.id for entry in log.history(Filters(**filters), 100)]


def test_an_entry_comes_back_as_it_went_in(log):
    entry = new_entry(2, batch="Zoë", reference="七.png", ink=INK, details='{"digit": 1}')
    log.add([entry])
    stored = log.get(entry.id)
    assert (stored.batch, stored.reference, stored.digit) == ("Zoë", "七.png", 1)
    assert (stored.model.version, stored.created_at) == (2, entry.created_at)
    assert log.ink(entry.id) == ("application/json", b"[[[0.0,0.0]]]")


@pytest.mark.parametrize("fault", [{"verdict": None}, {"reference": "\ud800"}, {"frame": 7.5}])
def test_one_bad_row_does_not_fail_its_batch(store, log, fault):
    entries = [new_entry(**(fault if n == 3 else {})) for n in range(7)]
    assert log.add(entries) == {entries[3].id}
    assert len(found(log)) == store.tallies.by_version()[0].total == 6


def test_each_filter_finds_its_own(log):
    add(log)
    cases = [
        ({"version_id": 2}, {"model": "m:2"}),
        ({"input": "image"}, {"input": "image"}),
        ({"verdict": "unsure"}, {"verdict": "unsure"}),
        ({"text": "007"}, {"text": "007"}),
        ({"text": "0"}, {"digit": 0}),
        ({"batch": "50%"}, {"batch": "50%"}),
        ({"reference": "' OR 1=1"}, {"reference": "' OR 1=1"}),
    ]
    ids = [add(log, **fields) for fields, _ in cases]
    assert [found(log, **filters) for _, filters in cases] == [[id] for id in ids]
    assert len(found(log, model="m", route="predict")) == len(cases) + 1
    assert found(log, model="other") == found(log, route="read") == []


def test_filters_by_review(log):
    right, wrong, unseen = add(log), add(log), add(log)
    log.set_label(right, "1")
    log.set_label(wrong, "7")
    assert (found(log, wrong=False), found(log, wrong=True)) == ([right], [wrong])
    assert found(log, reviewed=False) == [unseen]


def test_times_are_compared_across_zones(log):
    noon = datetime(2020, 1, 1, 12, tzinfo=UTC)
    before, on_the_dot = add(log, **at(noon - timedelta(microseconds=1))), add(log, **at(noon))
    in_tokyo = noon.astimezone(timezone(timedelta(hours=9)))
    assert found(log, since=in_tokyo) == [on_the_dot]
    assert found(log, until="2020-01-01T12:00") == [before]


def test_the_queue_puts_doubts_first_and_drops_the_reviewed(log):
    sure = add(log, confidence=0.95)
    blank = add(log, verdict="blank", confidence=None)
    confident_doubt = add(log, verdict="unsure", confidence=1.0)
    least_sure = add(log, verdict="unsure", confidence=0.3)

    def queue(**options):
        return [entry.id for entry in log.queue(None, 10, **options)]

    assert queue() == [least_sure, confident_doubt, blank, sure]
    log.set_label(least_sure, "4")
    assert queue(doubts_only=True) == [confident_doubt]
    log.set_label(least_sure, None)
    assert queue(doubts_only=True) == [least_sure, confident_doubt]


def test_deletion_and_retention_take_the_ink_too(store, log):
    now = datetime.now(UTC)
    for _ in range(3):
        add(log, ink=INK, batch="old", **at(now - timedelta(days=9)))
    deleted, kept = add(log, ink=INK), add(log, ink=INK)
    log.delete(deleted)

    assert [log.purge(now - timedelta(days=7), limit=2) for _ in range(3)] == [2, 1, 0]
    assert found(log) == [kept]
    assert store.tallies.by_batch(10) == []
    with store.database.read() as connection:
        assert connection.scalars(sa.select(inks.c.id)).all() == [kept]
    with pytest.raises(NotFound):
        log.delete(deleted)


def test_tallies_equal_a_recount_after_concurrent_changes(store, log):
    def churn(seed):
        dice = random.Random(seed)
        verdicts = ("accepted", "unsure", "blank", "not_a_digit")
        for _ in range(10):
            entries = [
                new_entry(dice.choice((1, 2)), batch=dice.choice("abc"), verdict=verdict)
                for verdict in verdicts
            ]
            assert log.add(entries) == set()
            for _ in range(4):
                log.set_label(dice.choice(entries).id, dice.choice(("1", "7", "", None)))
            log.delete(dice.choice(entries).id)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(churn, range(4)))

    everything = log.history(Filters(), 1000)
    groups = [
        (counts, [e for e in everything if e.model.version == counts.version])
        for counts in store.tallies.by_version()
    ] + [(b, [e for e in everything if e.batch == b.name]) for b in store.tallies.by_batch(10)]
    assert len(groups) == 5
    for counts, entries in groups:
        reviewed = [e for e in entries if e.label is not None]
        wrong = [e for e in reviewed if e.label != e.text]
        doubtful = [e for e in entries if e.verdict in ("unsure", "not_a_digit")]
        assert counts.total == len(entries)
        assert counts.accepted == sum(e.verdict == "accepted" for e in entries)
        assert counts.doubts == sum(e.label is None for e in doubtful)
        assert (counts.reviewed, counts.wrong) == (len(reviewed), len(wrong))
        assert counts.accepted_reviewed == sum(e.verdict == "accepted" for e in reviewed)
        assert counts.accepted_wrong == sum(e.verdict == "accepted" for e in wrong)


def test_corrections_are_peoples_digits_and_never_the_nets_guesses(store, log):
    add(log, text="3")
    log.set_label(add(log, text="1"), "7")
    log.set_label(add(log), "12")
    log.set_label(add(log, frame=None), "5")
    posted = datetime.now(UTC)
    log.set_label(add(log), "9")

    corrections = store.corrections.digits(until=posted)
    assert corrections.labels.tolist() == [7]
    assert corrections.frames.tolist() == [PIXELS]
