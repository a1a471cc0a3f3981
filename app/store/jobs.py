"""Training jobs as their users see them. `leases` is the workers' side."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa

from app.errors import Conflict, NotFound
from app.store.database import Database
from app.store.ids import new_id
from app.store.models import ModelId
from app.store.record import Record
from app.store.tables import checkpoints, jobs, passes, versions

MAX_QUEUED = 100
LIVES = 3

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]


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
class NewJob:
    recipe: str
    overrides: dict[str, Any]
    options: dict[str, Any]
    dataset: str | None = None
    start_id: int | None = None
    lives: int = LIVES


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, job: NewJob) -> Job:
        queued = sa.select(sa.func.count()).where(jobs.c.state == "queued")
        with self._database.write() as connection:
            if connection.execute(queued).scalar_one() >= MAX_QUEUED:
                raise Conflict(
                    f"{MAX_QUEUED} jobs are waiting already. Cancel some, or start a worker.",
                    code="queue_full",
                )
            id = insert_job(connection, job)
        return self.get(id)

    def get(self, id: str) -> Job:
        for job in self._jobs(jobs.select().where(jobs.c.id == id)):
            return job
        raise NotFound(f"There is no job {id}. GET /api/v1/jobs lists them.")

    def page(self, limit: int, cursor: str | None = None, state: State | None = None) -> list[Job]:
        query = jobs.select().order_by(jobs.c.id.desc()).limit(limit)
        if cursor:
            query = query.where(jobs.c.id < cursor)
        if state:
            query = query.where(jobs.c.state == state)
        return self._jobs(query)

    def cancel(self, id: str) -> Job:
        """Takes effect at once: a worker's next write is fenced off, and it stops."""
        with self._database.write() as connection:
            unfinished = jobs.c.state.in_(("queued", "running"))
            end_jobs(connection, (jobs.c.id == id) & unfinished, "cancelled")
        job = self.get(id)
        if job.state != "cancelled":
            raise Conflict(f"Job {id} has {job.state} already.", code="job_ended")
        return job

    def count_by_state(self) -> dict[str, int]:
        query = sa.select(jobs.c.state, sa.func.count()).group_by(jobs.c.state)
        with self._database.read() as connection:
            return dict(connection.execute(query).all())

    def _jobs(self, query: sa.Select[Any]) -> list[Job]:
        with self._database.read() as connection:
            rows = connection.execute(query).mappings().all()
            curves = defaultdict(list)
            theirs = passes.select().where(passes.c.job_id.in_([row["id"] for row in rows]))
            for point in connection.execute(theirs.order_by(passes.c.number)):
                curves[point.job_id].append(point)
            names = sa.select(*versions.c["id", "name", "version", "digest"])
            by_id = {version.id: version for version in connection.execute(names)}
        return [
            Job.model_validate(
                {
                    **row,
                    "passes": curves[row["id"]],
                    "start": by_id.get(row["start_id"]),
                    "model": by_id.get(row["result_id"]),
                }
            )
            for row in rows
        ]


def insert_job(connection: sa.Connection, job: NewJob) -> str:
    id = new_id()
    row = {"id": id, "state": "queued", "attempt": 0, "created_at": datetime.now(UTC)}
    connection.execute(jobs.insert().values(**row, **vars(job)))
    return id


def end_jobs(
    connection: sa.Connection, which: sa.ColumnElement[bool], state: State, **outcome: Any
) -> None:
    idle = dict.fromkeys(("lease_expires", "stage", "done", "total"))
    ending = jobs.update().where(which).returning(jobs.c.id)
    ending = ending.values(state=state, finished_at=datetime.now(UTC), **idle, **outcome)
    if ended := connection.scalars(ending).all():
        connection.execute(checkpoints.delete().where(checkpoints.c.job_id.in_(ended)))
