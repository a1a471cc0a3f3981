"""Real workers are killed, frozen and stopped in the middle of a job."""

import signal
from contextlib import closing

import psutil
import pytest

from app.bootstrap import open_store
from app.cores import NICENESS
from app.jobs.planning import plan_job
from app.jobs.worker import train_here
from app.settings import Settings
from model.errors import TrainingFailed
from model.training.events import PassDone
from tests.support.samples import SMALL_NET
from tests.support.waiting import until

PASSES = 60
OVERRIDES = {"model": "survivor", "passes": PASSES, "pass_size": 4096, **SMALL_NET}


@pytest.fixture
def settings(postgres, tmp_path):
    return Settings(home=tmp_path, database_url=postgres.create_database(), offline=True)


def test_a_job_outlives_three_workers_and_is_finished_once(settings, start_worker):
    with closing(open_store(settings)) as store:
        id = store.trainings.add(plan_job(store, "quick", OVERRIDES)).id

        def worker_at_work():
            before = len(store.trainings.get(id).passes)
            worker = start_worker(database_url=settings.database, job_lease_seconds=2)
            until(lambda: len(store.trainings.get(id).passes) > before + 1, "another two passes")
            return worker

        stopped = worker_at_work()
        assert psutil.Process(stopped.popen.pid).nice() >= NICENESS
        assert stopped.stop() == 0
        assert store.trainings.get(id).state == "queued"

        worker_at_work().kill()

        frozen = worker_at_work()
        freeze_between_transactions(frozen, store)
        curve = store.trainings.get(id).passes
        last = worker_at_work()
        frozen.popen.send_signal(signal.SIGCONT)
        until(lambda: "another worker has it" in frozen.output, "the frozen worker to give way")
        frozen.kill()
        until(lambda: store.trainings.get(id).state != "running", "the job to end")

        job = store.trainings.get(id)
        assert (job.state, job.attempt) == ("succeeded", 4)
        assert job.worker.endswith(f":{last.popen.pid}")
        assert f"resumes after pass {len(curve)}" in last.output
        assert [point.number for point in job.passes] == [*range(1, PASSES + 1)]
        [version] = store.models.get("survivor").versions
        resumed = store.models.weights(version)

        # Resuming is exact: an undisturbed run arrives at the same weights.
        undisturbed = store.models.weights(train_here(settings, "quick", OVERRIDES).model)
        for name, values in undisturbed.params.items():
            assert resumed.params[name] == pytest.approx(values, abs=1e-5)


def freeze_between_transactions(worker, store):
    """PostgreSQL ends a frozen transaction only after 30 s, which this test need not sit out."""
    busy = """SELECT count(*) FROM pg_stat_activity
        WHERE datname = current_database() AND state != 'idle'"""
    while True:
        worker.popen.send_signal(signal.SIGSTOP)
        until(lambda: psutil.Process(worker.popen.pid).status() == psutil.STATUS_STOPPED)
        with store.database.read() as connection:
            if connection.exec_driver_sql(busy).scalar() == 1:
                return
        worker.popen.send_signal(signal.SIGCONT)


def test_training_in_the_foreground_needs_no_service_and_shows_progress(tmp_path):
    seen = []
    settings = Settings(home=tmp_path, database_url=None, offline=True)
    job = train_here(settings, "quick", OVERRIDES | {"passes": 2}, watch=seen.append)
    assert (job.model.name, job.model.version) == ("survivor", 1)
    assert [event.number for event in seen if isinstance(event, PassDone)] == [1, 2]


def test_ctrl_c_cancels_it_and_a_failure_is_one_clear_line(tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    settings = Settings(home=tmp_path, database_url=None, offline=True, mnist_dir=None)
    with pytest.raises(KeyboardInterrupt):
        train_here(settings, "quick", OVERRIDES, watch=interrupt)
    with pytest.raises(TrainingFailed, match="INKDIGIT_MNIST_DIR"):
        train_here(settings, "nnet-16-5")
    with closing(open_store(settings)) as store:
        assert [job.state for job in store.trainings.page(9)] == ["failed", "cancelled"]
