"""Labelled sets that users have uploaded, kept as the files that they sent."""

from datetime import UTC, datetime

import sqlalchemy as sa

from app.errors import Conflict, NotFound
from app.store.database import Repository
from app.store.ids import new_id
from app.store.jobs import UNFINISHED
from app.store.record import Record
from app.store.tables import datasets, jobs, trainings
from model.data.census import Census


class Dataset(Record):
    id: str
    name: str
    created_at: datetime
    size: int
    """In bytes, as uploaded."""
    examples: int
    writers: int
    """How many different writers the set names."""
    findings: list[str] | None
    """What its labels were taken to mean. Null if an earlier release stored it."""


_DATASETS = sa.select(*(column for column in datasets.c if column.name != "data"))


class Datasets(Repository):
    def add(self, name: str, data: bytes, census: Census) -> Dataset:
        dataset = Dataset(
            id=new_id(), name=name, created_at=datetime.now(UTC), size=len(data), **vars(census)
        )
        with self._database.write() as connection:
            self._database.require_room(connection)
            connection.execute(datasets.insert().values(**dataset.model_dump(), data=data))
        return dataset

    def all(self) -> list[Dataset]:
        rows = self._database.rows(_DATASETS.order_by(datasets.c.id.desc()))
        return [Dataset.model_validate(row) for row in rows]

    def get(self, id: str) -> Dataset:
        for row in self._database.rows(_DATASETS.where(datasets.c.id == id)):
            return Dataset.model_validate(row)
        raise _no_dataset(id)

    def file(self, id: str) -> bytes:
        for row in self._database.rows(sa.select(datasets.c.data).where(datasets.c.id == id)):
            return bytes(row.data)
        raise _no_dataset(id)

    def delete(self, id: str) -> None:
        self._database.make_room()
        waiting = (trainings.c.dataset == id) & UNFINISHED
        with self._database.write() as connection:
            if job := connection.scalar(sa.select(jobs.c.id).join(trainings).where(waiting)):
                raise Conflict(
                    f"Job {job} trains on this data set. Cancel it, or wait for it to end.",
                    code="dataset_in_use",
                )
            if not connection.execute(datasets.delete().where(datasets.c.id == id)).rowcount:
                raise _no_dataset(id)
        self._database.scrub()


def _no_dataset(id: str) -> NotFound:
    return NotFound(f"There is no data set {id}. GET /api/v1/datasets lists them.")
