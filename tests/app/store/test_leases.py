from concurrent.futures import ThreadPoolExecutor

import pytest

from app.errors import Conflict
from app.store import jobs
from app.store.jobs import LIVES, NewJob
from app.store.leases import LeaseLost
from model.errors import BadWeights
from model.progress import Working
from model.training.events import PassDone
from tests.support.samples import always

JOB = NewJob("quick", {}, {})
LONG, LAPSED = 600, -1  # a lease of minus one second has lapsed as soon as it is granted


def pass_done(number, loss=0.5):
    return PassDone(number, 9, loss, 0.2, None, 1.0, checkpoint=b"after %d" % number)


def test_jobs_are_claimed_oldest_first_and_once_each(store):
    ids = [store.jobs.add(JOB).id for _ in range(6)]
    assert store.leases.claim("w", LONG).job_id == ids[0]
    with ThreadPoolExecutor(4) as pool:
        leases = list(pool.map(lambda n: store.leases.claim(f"w{n}", LONG), range(12)))
    assert sorted(lease.job_id for lease in leases if lease) == ids[1:]


def test_a_lapsed_job_is_taken_over_and_its_old_worker_fenced_off(store):
    id = store.jobs.add(JOB).id
    old = store.leases.claim("old", LAPSED)
    store.leases.record_pass(old, pass_done(1))
    new = store.leases.claim("new", LONG)
    assert store.leases.checkpoint(new) == b"after 1"

    for write in (
        lambda: store.leases.renew(old, Working("training", 1, 2)),
        lambda: store.leases.record_pass(old, pass_done(2)),
        lambda: store.leases.finish(old, "m", always(1)),
        lambda: store.leases.fail(old, "no"),
        lambda: store.leases.release(old),
    ):
        with pytest.raises(LeaseLost):
            write()

    version = store.leases.finish(new, "m", always(2))
    job = store.jobs.get(id)
    assert (job.state, job.attempt, job.worker, len(job.passes)) == ("succeeded", 2, "new", 1)
    assert (job.model.digest, version.version) == (version.digest, 1)
    assert store.leases.checkpoint(new) is None


def test_a_job_that_keeps_killing_workers_fails(store):
    id = store.jobs.add(JOB).id
    claims = [store.leases.claim("doomed", LAPSED) for _ in range(LIVES + 1)]
    assert [bool(claim) for claim in claims] == [True] * LIVES + [False]
    job = store.jobs.get(id)
    assert job.state == "failed"
    assert "stopped without finishing" in job.error


def test_handing_a_job_back_costs_it_no_life(store):
    store.jobs.add(JOB)
    for _ in range(LIVES + 2):
        store.leases.release(store.leases.claim("restarted", LONG))
    assert store.leases.claim("w", LAPSED)
    assert store.leases.claim("w", LONG)


def test_a_cancelled_job_makes_no_version(store):
    id = store.jobs.add(JOB).id
    lease = store.leases.claim("w", LONG)
    assert store.jobs.cancel(id).state == "cancelled"
    with pytest.raises(LeaseLost):
        store.leases.finish(lease, "m", always(1))
    assert store.models.all() == []


def test_finishing_and_registering_are_one_transaction(store):
    id = store.jobs.add(JOB).id
    lease = store.leases.claim("w", LONG)
    with pytest.raises(BadWeights):
        store.leases.finish(lease, "m", b"not weights")
    assert (store.jobs.get(id).state, store.models.all()) == ("running", [])


def test_whatever_a_failing_run_reports_can_be_stored(store):
    id = store.jobs.add(JOB).id
    lease = store.leases.claim("w", LONG)
    store.leases.record_pass(lease, pass_done(1, loss=float("nan")))
    store.leases.fail(lease, "a\0b\ud800")
    job = store.jobs.get(id)
    assert (job.error, job.passes[0].loss) == ("ab?", None)


def test_the_queue_is_bounded(store, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_QUEUED", 2)
    store.jobs.add(JOB)
    store.jobs.add(JOB)
    with pytest.raises(Conflict, match="waiting already"):
        store.jobs.add(JOB)
