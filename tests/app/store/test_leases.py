from concurrent.futures import ThreadPoolExecutor

import pytest

from app.errors import Conflict
from app.store import trainings
from app.store.jobs import RETRIES, LeaseLost, queue_jobs
from app.store.trainings import Plan
from model.errors import BadWeights
from model.progress import Working
from model.training.events import PassDone
from tests.support.samples import always

JOB = Plan("quick", {}, {})
LONG, LAPSED = 600, -1  # a lease of minus one second has lapsed as soon as it is granted


def pass_done(number, loss=0.5):
    return PassDone(number, 9, loss, 0.2, None, 1.0, checkpoint=b"after %d" % number)


def test_jobs_are_claimed_oldest_first_and_once_each(store):
    ids = [store.trainings.add(JOB).id for _ in range(6)]
    assert store.jobs.claim("training", "w", LONG).job_id == ids[0]
    with ThreadPoolExecutor(4) as pool:
        leases = list(pool.map(lambda n: store.jobs.claim("training", f"w{n}", LONG), range(12)))
    assert sorted(lease.job_id for lease in leases if lease) == ids[1:]


def test_keys_take_turns_and_so_do_each_keys_batches(store):
    def queue(owner, batch, *ids):
        with store.database.write() as connection:
            queue_jobs(connection, "page", ids, owner=owner, batch=batch)

    def claim(count):
        return [store.jobs.claim("page", "w", LONG).job_id for _ in range(count)]

    queue("ann", "big", *(f"big{n}" for n in range(9)))
    assert claim(2) == ["big0", "big1"]
    queue("bob", "one", "bob")
    assert claim(2) == ["bob", "big2"]
    queue("ann", "another", "ann")
    assert claim(2) == ["ann", "big3"]
    for n in range(9):
        queue(None, f"batch {n}", f"many{n}")
    assert claim(6) == ["many0", "big4", "many1", "big5", "many2", "big6"]


def test_a_job_is_claimed_only_as_its_own_kind(store):
    with store.database.write() as connection:
        queue_jobs(connection, "other", ["0"])
    id = store.trainings.add(JOB).id
    assert store.jobs.claim("training", "w", LONG).job_id == id
    assert store.jobs.claim("training", "w", LONG) is None
    assert store.jobs.claim("other", "w", LONG).job_id == "0"
    assert [job.id for job in store.trainings.page(9)] == [id]


def test_a_lapsed_job_is_taken_over_and_its_old_worker_fenced_off(store):
    id = store.trainings.add(JOB).id
    old = store.jobs.claim("training", "old", LAPSED)
    store.trainings.record_pass(old, pass_done(1))
    new = store.jobs.claim("training", "new", LONG)
    assert store.trainings.checkpoint(new) == b"after 1"

    for write in (
        lambda: store.jobs.renew(old, Working("training", 1, 2)),
        lambda: store.trainings.record_pass(old, pass_done(2)),
        lambda: store.trainings.finish(old, "m", always(1)),
        lambda: store.jobs.fail(old, "no"),
        lambda: store.jobs.release(old),
    ):
        with pytest.raises(LeaseLost):
            write()

    version = store.trainings.finish(new, "m", always(2))
    job = store.trainings.get(id)
    assert (job.state, job.attempt, job.worker, len(job.passes)) == ("succeeded", 2, "new", 1)
    assert (job.model.digest, version.version) == (version.digest, 1)
    assert store.trainings.checkpoint(new) is None


def test_a_job_that_keeps_killing_workers_fails(store):
    id = store.trainings.add(JOB).id
    claims = [store.jobs.claim("training", "doomed", LAPSED) for _ in range(RETRIES + 2)]
    assert [bool(claim) for claim in claims] == [True] * (RETRIES + 1) + [False]
    job = store.trainings.get(id)
    assert job.state == "failed"
    assert "stopped without finishing" in job.error


def test_handing_a_job_back_costs_it_no_retry(store):
    store.trainings.add(JOB)
    for _ in range(RETRIES + 3):
        store.jobs.release(store.jobs.claim("training", "restarted", LONG))
    assert store.jobs.claim("training", "w", LAPSED)
    assert store.jobs.claim("training", "w", LONG)


def test_a_cancelled_job_makes_no_version(store):
    id = store.trainings.add(JOB).id
    lease = store.jobs.claim("training", "w", LONG)
    assert store.trainings.cancel(id).state == "cancelled"
    with pytest.raises(LeaseLost):
        store.trainings.finish(lease, "m", always(1))
    assert store.models.all() == []


def test_finishing_and_registering_are_one_transaction(store):
    id = store.trainings.add(JOB).id
    lease = store.jobs.claim("training", "w", LONG)
    with pytest.raises(BadWeights):
        store.trainings.finish(lease, "m", b"not weights")
    assert (store.trainings.get(id).state, store.models.all()) == ("running", [])


def test_whatever_a_failing_run_reports_can_be_stored(store):
    id = store.trainings.add(JOB).id
    lease = store.jobs.claim("training", "w", LONG)
    store.trainings.record_pass(lease, pass_done(1, loss=float("nan")))
    store.jobs.fail(lease, "a\0b\ud800")
    job = store.trainings.get(id)
    assert (job.error, job.passes[0].loss) == ("ab?", None)


def test_the_queue_is_bounded(store, monkeypatch):
    monkeypatch.setattr(trainings, "MAX_QUEUED", 2)
    store.trainings.add(JOB)
    store.trainings.add(JOB)
    with pytest.raises(Conflict, match="waiting already"):
        store.trainings.add(JOB)
