"""The queue of jobs, whatever their kind.

A worker holds a job under a lease, which it must keep renewing. Every claim raises the job's
attempt number and every write names the attempt that it belongs to, so a worker that was paused,
cut off or cancelled changes nothing when it comes back.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa

from app.errors import Conflict
from app.store.database import Condition, Database
from app.store.tables import checkpoints, jobs
from model.progress import Working

Kind = Literal["training", "page"]
State = Literal["queued", "running", "succeeded", "failed", "cancelled"]

RETRIES = 2  # how often a job is taken up again after its worker has died or frozen
UNFINISHED = jobs.c.state.in_(("queued", "running"))
ABANDONED = (
    "Every worker that took up this job stopped without finishing it, perhaps for lack of "
    "memory. See the workers' logs, then post it again or ask for less."
)
_HAS_RETRIES = jobs.c.lives > 1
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
        # Whose jobs this process took last: the owner for each kind, and each owner's batch.
        self._last_owner: dict[Kind, str] = {}
        self._last_batch: dict[tuple[Kind, str], str] = {}

    def claim(self, kind: Kind, worker: str, seconds: float) -> Lease | None:
        """Take a job whose worker has let its lease lapse, or else the one whose turn it is."""
        of_kind = jobs.c.kind == kind
        waiting, running = (of_kind & (jobs.c.state == state) for state in ("queued", "running"))
        lapsed = running & (jobs.c.lease_expires < self._database.clock)
        if not any(self._database.scalar(_in_order(each)) for each in (waiting, lapsed)):
            return None  # an idle worker takes no write lock
        with self._database.write() as connection:
            end_jobs(connection, lapsed & ~_HAS_RETRIES, "failed", ABANDONED)
            job = _first(connection, lapsed & _HAS_RETRIES) or self._next_in_turn(connection, kind)
            return self.take(connection, job.id, worker, seconds) if job else None

    def _next_in_turn(self, connection: sa.Connection, kind: Kind) -> sa.Row[Any] | None:
        """Round robin over the owners, and over each one's batches. A step is one index seek."""
        waiting = (jobs.c.kind == kind) & (jobs.c.state == "queued")
        next_owner = jobs.c.owner > self._last_owner.get(kind, "")
        if not (job := _first(connection, waiting & next_owner) or _first(connection, waiting)):
            return None
        next_batch = jobs.c.batch > self._last_batch.get((kind, job.owner), "")
        job = _first(connection, waiting & (jobs.c.owner == job.owner) & next_batch) or job
        self._last_owner[kind], self._last_batch[kind, job.owner] = job.owner, job.batch
        return job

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
        return dict(self._database.rows(query.group_by(jobs.c.state)))

    def backlog(self, kind: Kind) -> tuple[int, float]:
        """How many jobs no worker has taken yet, and the seconds that the oldest has waited."""
        query = sa.select(sa.func.count(), sa.func.min(jobs.c.created_at))
        query = query.where(jobs.c.kind == kind, jobs.c.state == "queued")
        [(count, oldest)] = self._database.rows(query)
        return count, (datetime.now(UTC) - oldest).total_seconds() if count else 0.0


def queue_jobs(
    connection: sa.Connection,
    kind: Kind,
    ids: Iterable[str],
    *,
    retries: int = RETRIES,
    owner: str | None = None,
    batch: str | None = None,
) -> None:
    new = jobs.insert().values(
        kind=kind,
        state="queued",
        attempt=0,
        lives=retries + 1,
        owner=owner or "",
        batch=batch or "",
        created_at=datetime.now(UTC),
    )
    connection.execute(new, [{"id": id} for id in ids])


def queue_jobs_again(
    connection: sa.Connection, kind: Kind, ids: sa.Select[str], *, owner: str | None, batch: str
) -> None:
    """A job that was done before keeps its attempt number, so no worker from then can write."""
    again = jobs.update().where(jobs.c.id.in_(ids)).values(state="queued", lives=RETRIES + 1)
    connection.execute(again.values(error=None, finished_at=None, created_at=datetime.now(UTC)))
    [id] = ids.selected_columns
    if new := connection.scalars(ids.where(~sa.exists().where(jobs.c.id == id))).all():
        queue_jobs(connection, kind, new, owner=owner, batch=batch)


def restart_job(connection: sa.Connection, id: str) -> None:
    """Take it from any worker that has it, whose inputs are out of date."""
    running = _update(id).where(jobs.c.state == "running")
    connection.execute(running.values(state="queued", worker=None, **_IDLE))


def end_jobs(
    connection: sa.Connection, which: Condition, state: State, error: str | None = None
) -> None:
    ending = jobs.update().where(which).returning(jobs.c.id)
    ending = ending.values(state=state, error=error, finished_at=datetime.now(UTC), **_IDLE)
    if ended := connection.scalars(ending).all():
        connection.execute(checkpoints.delete().where(checkpoints.c.job_id.in_(ended)))


def _in_order(which: Condition) -> sa.Select[Any]:
    """The first of these jobs in the queue's index."""
    query = sa.select(*jobs.c["id", "owner", "batch"]).where(which)
    return query.order_by(*jobs.c["owner", "batch", "id"]).limit(1)


def _first(connection: sa.Connection, which: Condition) -> sa.Row[Any] | None:
    """Locks it, and passes over any that another worker has locked."""
    return connection.execute(_in_order(which).with_for_update(skip_locked=True)).first()


def _update(id: str) -> sa.Update:
    return jobs.update().where(jobs.c.id == id)
