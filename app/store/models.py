"""Immutable versions of named models, and which version of each name is live."""

import re
from datetime import UTC, datetime
from typing import Any, Literal

import orjson
import sqlalchemy as sa

from app.errors import Conflict, NotFound
from app.names import MODEL_NAME, ModelId, parse_reference
from app.store.database import Database, Repository
from app.store.record import Record
from app.store.tables import models, versions, weights
from model.digests import digest_of
from model.errors import BadInput, BadWeights
from model.nets.architecture import Task
from model.nets.weights import Card, Weights

Origin = Literal["shipped", "trained", "uploaded"]


class Version(ModelId):
    task: Task
    live: bool
    origin: Origin
    created_at: datetime
    got_worse: bool
    """Fine-tuning made it worse than its parent, so promoting it takes `force`."""
    card: dict[str, Any]
    """The architecture, recipe, seed, data, measured errors and calibration."""


class Model(Record):
    name: str
    task: Task
    """`digit` models serve `predict` and `reader` models `read`; `ink` models are only kept."""
    live_version: int | None
    previous_version: int | None
    """The version that was live before: promote it to roll back."""
    versions: list[Version]
    """Newest first."""


_is_live = versions.c.version == sa.func.coalesce(models.c.live_version, 0)
_VERSIONS = sa.select(versions, models.c.task, _is_live.label("live")).join_from(versions, models)
_FOR_ANYONE = models.c.batch.is_(None)  # the others have learnt one batch's hand


class Models(Repository):
    def register(self, name: str, blob: bytes, origin: Origin) -> Version:
        with self._database.write() as connection:
            return add_version(self._database, connection, name, blob, origin)

    def promote(self, name: str, number: int, *, force: bool = False) -> Version:
        with self._database.write() as connection:
            _lock(connection, name)
            version = _find(connection, name, number)
            if version.got_worse and not version.live and not force:
                raise Conflict(
                    f"{version} did worse than the version it was tuned from; its card has the "
                    "comparison. To serve it all the same, promote it with force.",
                    code="got_worse",
                )
            Weights.from_bytes(_file(connection, version))  # raises if they are corrupt
            _make_live(connection, name, number)
            connection.execute(models.update().where(models.c.name == name).values(promoted=True))
            return version.model_copy(update={"live": True})

    def choose_default(self, name: str | None) -> None:
        """It answers whoever names no model. None leaves that to the settings again."""
        with self._database.write() as connection:
            self._database.lock(connection, "default model")
            connection.execute(models.update().values(is_default=models.c.name == (name or "")))

    def default(self) -> str | None:
        return self._database.scalar(sa.select(models.c.name).where(models.c.is_default)) or None

    def check_task(self, name: str, task: str) -> None:
        """Refuse weights for that task under that name, before anyone spends hours making them."""
        with self._database.read() as connection:
            _check_task(connection, name, task)

    def find(self, name: str, number: int | None = None) -> Version:
        """That version, or the live one."""
        with self._database.read() as connection:
            return _find(connection, name, number)

    def named(self, reference: str) -> Version:
        return self.find(*parse_reference(reference))

    def hand(self, reference: str) -> Version:
        """A reader that has learnt a batch's hand. Nothing else finds one."""
        name, _ = parse_reference(reference)
        for row in self._database.rows(_VERSIONS.where(versions.c.name == name, ~_FOR_ANYONE)):
            return Version.model_validate(row)
        raise NotFound("The pages have just been deleted.")

    def file(self, version: ModelId) -> bytes:
        with self._database.read() as connection:
            return _file(connection, version)

    def weights(self, version: ModelId) -> Weights:
        return Weights.from_bytes(self.file(version))

    def live(self) -> dict[str, int]:
        """The live version of each name. Cheap enough for every process to poll."""
        query = sa.select(models.c.name, models.c.live_version).order_by(models.c.name)
        return {name: number for name, number in self._database.rows(query) if number}

    def get(self, name: str) -> Model:
        for model in self.all():
            if model.name == name:
                return model
        raise NotFound(f"There is no model {name}. GET /api/v1/models lists them.")

    def all(self) -> list[Model]:
        listed = models.select().where(_FOR_ANYONE).order_by(models.c.name)
        with self._database.read() as connection:
            names = connection.execute(listed).mappings().all()
            rows = connection.execute(
                _VERSIONS.where(_FOR_ANYONE).order_by(versions.c.version.desc())
            )
            every = [Version.model_validate(row) for row in rows]
        return [
            Model.model_validate({**row, "versions": [v for v in every if v.name == row["name"]]})
            for row in names
        ]


def add_version(
    database: Database, connection: sa.Connection, name: str, blob: bytes, origin: Origin
) -> Version:
    """Register weights within the caller's transaction. The same bytes are the same version."""
    if not re.fullmatch(MODEL_NAME, name):
        raise BadInput(f"{name!r} cannot name a model. Use up to 64 letters, digits and `._-`.")
    card = Weights.from_bytes(blob).card

    new_model = database.upsert(models).values(name=name, task=card.task, promoted=False)
    connection.execute(new_model.on_conflict_do_nothing())
    model = _lock(connection, name).one()
    _check_task(connection, name, card.task)

    key = digest_of(blob)
    query = sa.select(versions.c.digest, versions.c.version).where(versions.c.name == name)
    known = {row.digest: row.version for row in connection.execute(query)}
    if origin == "uploaded":  # the same file again mends a stored one that has been damaged
        damaged = weights.update().where(weights.c.digest == key, weights.c.data != blob)
        connection.execute(damaged.values(data=blob))
    if key in known:
        return _find(connection, name, known[key])

    number = len(known) + 1
    got_worse = bool(card.comparison and card.comparison.got_worse)
    file = database.upsert(weights).values(digest=key, data=blob)
    connection.execute(file.on_conflict_do_nothing())
    connection.execute(
        versions.insert().values(
            name=name,
            version=number,
            digest=key,
            origin=origin,
            created_at=datetime.now(UTC),
            got_worse=got_worse,
            card=_storable(card),
        )
    )
    is_first = model.live_version is None and not got_worse
    if is_first or (origin == "shipped" and not model.promoted):
        _make_live(connection, name, number)
    return _find(connection, name, number)


def _storable(card: Card) -> dict[str, Any]:
    fields = card.model_dump(mode="json")
    try:
        orjson.dumps(fields)
    except TypeError as error:
        raise BadWeights(f"The weights file's card cannot be stored: {error}.") from None
    return {name: value for name, value in fields.items() if name != "evaluation"}


def _check_task(connection: sa.Connection, name: str, task: str) -> None:
    taken = connection.scalar(sa.select(models.c.task).where(models.c.name == name))
    if taken not in (None, task):
        raise Conflict(
            f"{name} is a {taken} model, and these weights are for the {task} task. "
            "Give them another name.",
            code="wrong_task",
        )


def _lock(connection: sa.Connection, name: str) -> sa.CursorResult[Any]:
    return connection.execute(models.select().where(models.c.name == name).with_for_update())


def _make_live(connection: sa.Connection, name: str, number: int) -> None:
    connection.execute(
        models.update()
        .where(models.c.name == name, models.c.live_version.is_distinct_from(number))
        .values(previous_version=models.c.live_version, live_version=number)
    )


def _find(connection: sa.Connection, name: str, number: int | None) -> Version:
    wanted = _is_live if number is None else versions.c.version == number
    row = connection.execute(_VERSIONS.where(versions.c.name == name, wanted, _FOR_ANYONE)).first()
    if row is None:
        missing = f"live model {name}" if number is None else f"model {name}:{number}"
        raise NotFound(
            f"There is no {missing}. GET /api/v1/models and `inkdigit models list` show them.",
            code="unknown_model",
        )
    return Version.model_validate(row)


def _file(connection: sa.Connection, version: ModelId) -> bytes:
    query = sa.select(weights.c.data).where(weights.c.digest == version.digest)
    blob: bytes = connection.execute(query).scalar_one()
    if digest_of(blob) != version.digest:
        raise BadWeights(
            f"The stored weights of {version.name}:{version.version} are corrupt: they do not "
            "match their digest. Import the same file again, or use another version."
        )
    return blob
