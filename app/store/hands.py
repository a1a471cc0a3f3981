"""What a batch's hand is learnt from, and the readers that have learnt one.

Such a reader is a model version, so that the log can name it. It is never listed or live, and no
request can ask for it. Its weights are made from people's writing, so they are erased as soon as
its reread is over. The rest of it goes once no entry and no reread names it.
"""

from collections.abc import Sequence

import sqlalchemy as sa

from app.store.database import Condition, Database
from app.store.entries import Entry
from app.store.jobs import UNFINISHED, Jobs, Lease
from app.store.models import add_version
from app.store.predictions import Predictions, log
from app.store.rereads import Learning
from app.store.tables import jobs, models, pages, rereads, version_tallies, versions, weights
from model.nets.weights import Weights
from model.schema import POORLY_ALIGNED

MOST_LABELLED, MOST_SURE = 200, 100
_PREFIX = "hand-"  # and then its reread's id

_HANDS = (
    sa.select(*versions.c["id", "name", "digest"])
    .select_from(versions.join(models).join(weights))
    .where(models.c.batch.is_not(None))
)
_REREAD = sa.func.substr(versions.c.name, len(_PREFIX) + 1)
_IS_READING = sa.exists().where(pages.c.reread == _REREAD, jobs.c.id == pages.c.id, UNFINISHED)
_WITH_WEIGHTS = _HANDS.where(sa.func.length(weights.c.data) > 0)


class Hands:
    def __init__(self, database: Database, queue: Jobs, entries: Predictions) -> None:
        self._database, self._queue, self._entries = database, queue, entries

    def examples(self, reread: str) -> list[Entry]:
        """Some labelled and some accepted entries of its pages, in which writing was seen."""
        written = sa.and_(
            log.sheet.in_(sa.select(pages.c.id).where(pages.c.reread == reread)),
            log.frame_width.is_not(None),
            ~log.details.contains('"printed":true'),
            log.reason.is_distinct_from(POORLY_ALIGNED),  # its label may be of other ink
        )
        labelled = self._evenly(written & log.label.is_not(None), MOST_LABELLED)
        sure = self._evenly(written & log.label.is_(None) & (log.verdict == "accepted"), MOST_SURE)
        return self._entries.matching(log.id.in_([*labelled, *sure]))

    def record(
        self, lease: Lease, reread: str, learning: Learning, learnt: Weights | None
    ) -> Learning:
        """Store the outcome, and any weights. If another worker was quicker, return its own."""
        this = rereads.c.id == reread
        with self._queue.holding(lease) as connection:
            row = connection.execute(rereads.select().where(this).with_for_update()).one()
            if row.learning:
                return Learning(**row.learning)
            if learnt:
                name = _PREFIX + reread
                # With its name in its card, it shares its file with no other version.
                card = learnt.card.model_copy(update={"data": [*learnt.card.data, name]})
                file = Weights(card, learnt.params).to_bytes()
                version = add_version(self._database, connection, name, file, "trained")
                private = models.update().where(models.c.name == name)
                connection.execute(private.values(batch=row.batch, live_version=None))
                learning = learning.model_copy(update={"model": str(version)})
            connection.execute(rereads.update().where(this).values(learning=learning.model_dump()))
        return learning

    def erase_finished(self) -> bool:
        """Erase the weights that no page is waiting for. Returns whether others are left."""
        held = self._database.rows(_WITH_WEIGHTS.add_columns(_IS_READING.label("is_reading")))
        if not all(hand.is_reading for hand in held):
            with self._database.write() as connection:
                _erase_finished(connection)
            self._database.scrub()
        return any(hand.is_reading for hand in held)

    def _evenly(self, which: Condition, most: int) -> Sequence[str]:
        """Up to so many of these entries' ids, from all through the batch."""
        number = sa.func.row_number().over(order_by=log.id) - 1
        ids = sa.select(log.id, number.label("number"), sa.func.count().over().label("total"))
        found = ids.where(which).subquery()
        spread = sa.select(found.c.id).where(found.c.number * most % found.c.total < most)
        return [id for [id] in self._database.rows(spread)]


def drop_unused_hands(connection: sa.Connection) -> None:
    _erase_finished(connection)
    unused = _HANDS.where(
        ~sa.exists().where(log.version_id == versions.c.id),
        ~sa.exists().where(rereads.c.id == _REREAD),
    )
    for id, name, digest in connection.execute(unused).all():
        connection.execute(version_tallies.delete().where(version_tallies.c.version_id == id))
        connection.execute(versions.delete().where(versions.c.id == id))
        connection.execute(models.delete().where(models.c.name == name))
        connection.execute(weights.delete().where(weights.c.digest == digest))


def _erase_finished(connection: sa.Connection) -> None:
    for hand in connection.execute(_WITH_WEIGHTS.where(~_IS_READING)).all():
        connection.execute(weights.update().where(weights.c.digest == hand.digest).values(data=b""))
