"""Jobs that train: what each was asked for, its learning curve, and the version that it made."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from app.errors import Conflict, NotFound
from app.names import ModelId
from app.store.database import Database, newest_first
from app.store.filtering import VERSIONS
from app.store.ids import new_id
from app.store.jobs import RETRIES, UNFINISHED, Jobs, Lease, State, end_jobs, queue_jobs
from app.store.models import Version, add_version
from app.store.record import Record
from app.store.tables import checkpoints, jobs, passes, trainings
from model.training.events import PassDone

MAX_QUEUED = 100


class Pass(Record):
    number: int
    loss: float | None
    training_error: float | None
    validation_error: float | None
    seconds: float


class Job(Record):
    id: str
    recipe: str
    overrides: dict[str, Any]
    options: dict[str, Any]
    """The whole recipe, with the overrides applied."""
    dataset: str | None
    start: ModelId | None
    """The version that it fine-tunes."""
    state: State
    stage: str | None
    """What the worker is doing; `done` of `total` says how far it has come."""
    done: int | None
    total: int | None
    passes: list[Pass]
    """The learning curve so far."""
    model: ModelId | None
    """The version that it made."""
    error: str | None
    attempt: int
    """How many times a worker has taken it up."""
    worker: str | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


@dataclass(frozen=True)
class Plan:
    recipe: str
    overrides: dict[str, Any]
    options: dict[str, Any]
    dataset: str | None = None
    start_id: int | None = None


_JOBS = sa.select(jobs, trainings).join_from(jobs, trainings)


class Trainings:
    def __init__(self, database: Database, queue: Jobs) -> None:
        self._database, self._queue = database, queue

    def add(self, plan: Plan) -> Job:
        queued = sa.select(sa.func.count()).where(
            jobs.c.kind == "training", jobs.c.state == "queued"
        )
        with self._database.write() as connection:
            if connection.execute(queued).scalar_one() >= MAX_QUEUED:
                raise Conflict(
                    f"{MAX_QUEUED} jobs are waiting already. Cancel some, or start a worker.",
                    code="queue_full",
                )
            id = _insert(connection, plan, RETRIES)
        return self.get(id)

    def add_and_claim(
        self, plan: Plan, worker: str, seconds: float, retries: int = RETRIES
    ) -> Lease:
        """A job that is this worker's from the start."""
        with self._database.write() as connection:
            return self._queue.take(connection, _insert(connection, plan, retries), worker, seconds)

    def get(self, id: str) -> Job:
        for job in self._jobs(_JOBS.where(jobs.c.id == id)):
            return job
        raise NotFound(f"There is no job {id}. GET /api/v1/jobs lists them.")

    def page(self, limit: int, cursor: str | None = None, state: State | None = None) -> list[Job]:
        query = _JOBS.where(jobs.c.state == state) if state else _JOBS
        return self._jobs(newest_first(query, trainings.c.job_id, limit, cursor))

    def cancel(self, id: str) -> Job:
        """Takes effect at once: a worker's next write is fenced off, and it stops."""
        with self._database.write() as connection:
            this = (jobs.c.id == id) & (jobs.c.kind == "training")
            end_jobs(connection, this & UNFINISHED, "cancelled")
        job = self.get(id)
        if job.state != "cancelled":
            raise Conflict(f"Job {id} has {job.state} already.", code="job_ended")
        return job

    def record_pass(self, lease: Lease, done: PassDone) -> None:
        figures = ("loss", "training_error", "validation_error", "seconds")
        point = self._database.upsert(passes).values(job_id=lease.job_id, number=done.number)
        point = point.values({name: _finite(getattr(done, name)) for name in figures})
        with self._queue.holding(lease) as connection:
            connection.execute(point.on_conflict_do_nothing())
            connection.execute(checkpoints.delete().where(checkpoints.c.job_id == lease.job_id))
            connection.execute(
                checkpoints.insert().values(job_id=lease.job_id, data=done.checkpoint)
            )

    def checkpoint(self, lease: Lease) -> bytes | None:
        query = sa.select(checkpoints.c.data).where(checkpoints.c.job_id == lease.job_id)
        data: bytes | None = self._database.scalar(query)
        return data

    def finish(self, lease: Lease, name: str, blob: bytes) -> Version:
        with self._queue.finishing(lease) as connection:
            version = add_version(self._database, connection, name, blob, "trained")
            result = trainings.update().where(trainings.c.job_id == lease.job_id)
            connection.execute(result.values(result_id=version.id))
        return version

    def _jobs(self, query: sa.Select[Any]) -> list[Job]:
        rows, curves = self._database.rows(query), defaultdict(list)
        theirs = passes.select().where(passes.c.job_id.in_([row.id for row in rows]))
        for point in self._database.rows(theirs.order_by(passes.c.number)):
            curves[point.job_id].append(point)
        by_id = {version.id: version for version in self._database.rows(VERSIONS)}

        def job(row: Any) -> Job:
            named = {"start": by_id.get(row.start_id), "model": by_id.get(row.result_id)}
            return Job.model_validate(row._asdict() | named | {"passes": curves[row.id]})

        return [job(row) for row in rows]


def _insert(connection: sa.Connection, plan: Plan, retries: int) -> str:
    queue_jobs(connection, "training", [id := new_id()], retries=retries)
    connection.execute(trainings.insert().values(job_id=id, **vars(plan)))
    return id


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
