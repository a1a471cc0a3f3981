"""The queue of jobs, whatever their kind.

A worker holds a job under a lease, which it must keep renewing. Every claim raises the job's
attempt number and every write names the attempt that it belongs to, so a worker that was paused,
cut off or cancelled changes nothing when it comes back.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

import sqlalchemy as sa

from app.errors import Conflict
from app.store.database import Database
from app.store.tables import checkpoints, jobs
from model.progress import Working

Kind = Literal["training", "page"]
State = Literal["queued", "running", "succeeded", "failed", "cancelled"]

LIVES = 3
UNFINISHED = jobs.c.state.in_(("queued", "running"))
ABANDONED = (
    "Every worker that took up this job stopped without finishing it, perhaps for lack of "
    "memory. See the workers' logs, then post it again or ask for less."
)
_IDLE = dict.fromkeys(("lease_expires", "stage", "done", "total"))


class LeaseLost(Conflict):
    code = "lease_lost"


@dataclass(frozen=True)
class Lease:
    job_id: str
    attempt: int
    seconds: float


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def claim(self, kind: Kind, worker: str, seconds: float) -> Lease | None:
        """Take the oldest job whose worker has let its lease lapse, or else that is waiting."""
        of_kind = jobs.c.kind == kind
        waiting, running = (of_kind & (jobs.c.state == state) for state in ("queued", "running"))
        lapsed = running & (jobs.c.lease_expires < self._database.clock)
        with self._database.read() as connection:  # an idle worker takes no write lock
            if not connection.scalar(sa.select(sa.exists().where(waiting | lapsed))):
                return None
        with self._database.write() as connection:
            end_jobs(connection, lapsed & (jobs.c.lives <= 1), "failed", ABANDONED)
            for free in (lapsed & (jobs.c.lives > 1), waiting):
                oldest = sa.select(jobs.c.id).where(free).order_by(jobs.c.id).limit(1)
                if id := connection.scalar(oldest.with_for_update(skip_locked=True)):
                    return self.take(connection, id, worker, seconds)
        return None

    def take(self, connection: sa.Connection, id: str, worker: str, seconds: float) -> Lease:
        claim = _update(id).values(
            state="running",
            worker=worker,
            attempt=jobs.c.attempt + 1,
            lives=jobs.c.lives - sa.case((jobs.c.state == "running", 1), else_=0),
            lease_expires=self._database.clock + seconds,
            started_at=sa.func.coalesce(jobs.c.started_at, datetime.now(UTC)),
        )
        return Lease(id, connection.execute(claim.returning(jobs.c.attempt)).scalar_one(), seconds)

    @contextmanager
    def holding(self, lease: Lease) -> Iterator[sa.Connection]:
        """A transaction that has renewed the lease and locked the job, or else `LeaseLost`."""
        renewal = (
            _update(lease.job_id)
            .where(jobs.c.attempt == lease.attempt, jobs.c.state == "running")
            .values(lease_expires=self._database.clock + lease.seconds)
        )
        with self._database.write() as connection:
            if not connection.execute(renewal).rowcount:
                raise LeaseLost(f"Job {lease.job_id} was cancelled, or another worker has it.")
            yield connection

    @contextmanager
    def finishing(self, lease: Lease) -> Iterator[sa.Connection]:
        """A transaction for the job's result: it is stored and the job succeeds, or neither."""
        with self.holding(lease) as connection:
            yield connection
            end_jobs(connection, jobs.c.id == lease.job_id, "succeeded")

    def renew(self, lease: Lease, progress: Working | None = None) -> None:
        with self.holding(lease) as connection:
            if progress:
                connection.execute(_update(lease.job_id).values(vars(progress)))

    def fail(self, lease: Lease, error: str) -> None:
        storable = error.replace("\0", "").encode(errors="replace").decode()
        with self.holding(lease) as connection:
            end_jobs(connection, jobs.c.id == lease.job_id, "failed", storable)

    def release(self, lease: Lease) -> None:
        """Hand the job back, for another worker to resume."""
        with self.holding(lease) as connection:
            connection.execute(_update(lease.job_id).values(state="queued", worker=None, **_IDLE))

    def count_by_state(self, kind: Kind) -> dict[str, int]:
        query = sa.select(jobs.c.state, sa.func.count()).where(jobs.c.kind == kind)
        with self._database.read() as connection:
            return dict(connection.execute(query.group_by(jobs.c.state)).all())


def queue_jobs(
    connection: sa.Connection, kind: Kind, ids: Iterable[str], lives: int = LIVES
) -> None:
    new = jobs.insert().values(
        kind=kind, state="queued", attempt=0, lives=lives, created_at=datetime.now(UTC)
    )
    connection.execute(new, [{"id": id} for id in ids])


def end_jobs(
    connection: sa.Connection, which: sa.ColumnElement[bool], state: State, error: str | None = None
) -> None:
    ending = jobs.update().where(which).returning(jobs.c.id)
    ending = ending.values(state=state, error=error, finished_at=datetime.now(UTC), **_IDLE)
    if ended := connection.scalars(ending).all():
        connection.execute(checkpoints.delete().where(checkpoints.c.job_id.in_(ended)))


def _update(id: str) -> sa.Update:
    return jobs.update().where(jobs.c.id == id)
