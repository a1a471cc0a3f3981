"""The workers' side of the job queue.

A worker holds a job under a lease, which it must keep renewing. Every claim raises the job's
attempt number and every write names the attempt that it belongs to, so a worker that was paused,
cut off or cancelled changes nothing when it comes back.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from app.errors import Conflict
from app.store.database import Database
from app.store.jobs import NewJob, end_jobs, insert_job
from app.store.models import Version, add_version
from app.store.tables import checkpoints, jobs, passes
from model.training.events import PassDone, Working

ABANDONED = (
    "Every worker that took up this job stopped without finishing it, perhaps for lack of "
    "memory. See the workers' logs, then post it again or try a smaller recipe."
)


class LeaseLost(Conflict):
    code = "lease_lost"


@dataclass(frozen=True)
class Lease:
    job_id: str
    attempt: int
    seconds: float


class Leases:
    def __init__(self, database: Database) -> None:
        self._database = database

    def claim(self, worker: str, seconds: float) -> Lease | None:
        """Take the oldest job that is waiting, or whose worker has let its lease lapse."""
        lapsed = (jobs.c.state == "running") & (jobs.c.lease_expires < self._database.clock)
        free = (jobs.c.state == "queued") | lapsed
        with self._database.read() as connection:  # an idle worker takes no write lock
            if connection.scalar(sa.select(jobs.c.id).where(free).limit(1)) is None:
                return None
        claimable = (jobs.c.state == "queued") | (lapsed & (jobs.c.lives > 1))
        oldest = sa.select(jobs.c.id).where(claimable).order_by(jobs.c.id).limit(1)
        with self._database.write() as connection:
            end_jobs(connection, lapsed & (jobs.c.lives <= 1), "failed", error=ABANDONED)
            id = connection.scalar(oldest.with_for_update(skip_locked=True))
            return None if id is None else self._take(connection, id, worker, seconds)

    def add_and_claim(self, job: NewJob, worker: str, seconds: float) -> Lease:
        """A job that is this worker's from the start."""
        with self._database.write() as connection:
            return self._take(connection, insert_job(connection, job), worker, seconds)

    def renew(self, lease: Lease, progress: Working | None = None) -> None:
        with self._holding(lease) as connection:
            if progress:
                update = jobs.update().where(jobs.c.id == lease.job_id)
                connection.execute(
                    update.values(stage=progress.stage, done=progress.done, total=progress.total)
                )

    def record_pass(self, lease: Lease, done: PassDone) -> None:
        point = self._database.upsert(passes).values(
            job_id=lease.job_id,
            number=done.number,
            loss=_finite(done.loss),
            training_error=_finite(done.training_error),
            validation_error=_finite(done.validation_error),
            seconds=float(done.seconds),
        )
        with self._holding(lease) as connection:
            connection.execute(point.on_conflict_do_nothing())
            connection.execute(checkpoints.delete().where(checkpoints.c.job_id == lease.job_id))
            connection.execute(
                checkpoints.insert().values(job_id=lease.job_id, data=done.checkpoint)
            )

    def checkpoint(self, lease: Lease) -> bytes | None:
        query = sa.select(checkpoints.c.data).where(checkpoints.c.job_id == lease.job_id)
        with self._database.read() as connection:
            data: bytes | None = connection.scalar(query)
        return data

    def finish(self, lease: Lease, name: str, blob: bytes) -> Version:
        """Register the weights and end the job, or do neither."""
        with self._holding(lease) as connection:
            version = add_version(self._database, connection, name, blob, "trained")
            end_jobs(connection, jobs.c.id == lease.job_id, "succeeded", result_id=version.id)
        return version

    def fail(self, lease: Lease, error: str) -> None:
        storable = error.replace("\0", "").encode(errors="replace").decode()
        with self._holding(lease) as connection:
            end_jobs(connection, jobs.c.id == lease.job_id, "failed", error=storable)

    def release(self, lease: Lease) -> None:
        """Hand the job back, to be resumed from its last pass."""
        idle = dict.fromkeys(("worker", "lease_expires", "stage", "done", "total"))
        with self._holding(lease) as connection:
            update = jobs.update().where(jobs.c.id == lease.job_id)
            connection.execute(update.values(state="queued", **idle))

    def _take(self, connection: sa.Connection, id: str, worker: str, seconds: float) -> Lease:
        claim = (
            jobs.update()
            .where(jobs.c.id == id)
            .values(
                state="running",
                worker=worker,
                attempt=jobs.c.attempt + 1,
                lives=jobs.c.lives - sa.case((jobs.c.state == "running", 1), else_=0),
                lease_expires=self._database.clock + seconds,
                started_at=sa.func.coalesce(jobs.c.started_at, datetime.now(UTC)),
            )
            .returning(jobs.c.attempt)
        )
        return Lease(id, connection.execute(claim).scalar_one(), seconds)

    @contextmanager
    def _holding(self, lease: Lease) -> Iterator[sa.Connection]:
        """A transaction that has renewed the lease and locked the job, or else `LeaseLost`."""
        renewal = (
            jobs.update()
            .where(jobs.c.id == lease.job_id)
            .where(jobs.c.attempt == lease.attempt, jobs.c.state == "running")
            .values(lease_expires=self._database.clock + lease.seconds)
        )
        with self._database.write() as connection:
            if not connection.execute(renewal).rowcount:
                raise LeaseLost(f"Job {lease.job_id} was cancelled, or another worker has it.")
            yield connection


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
