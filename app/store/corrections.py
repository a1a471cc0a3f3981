"""What people have labelled in review, as examples to learn from. The newest come first."""

from datetime import datetime
from typing import Any

import numpy as np
import orjson
import sqlalchemy as sa

from app.store.database import Repository
from app.store.encodings import Encoded, viewable
from app.store.tables import inks, keys, label_changes, models, predictions, versions
from model.data.digits import Digits
from model.data.labelled import Example
from model.detection.original import box_in_original
from model.detection.strokes import parse_strokes
from model.files.images import decode

MAX_DIGITS, MAX_FIELDS = 50_000, 12_000
# In the details of ticks, bubbles, words and codes. A bubble labelled 3 is no picture of a 3.
_NO_NUMBER = ',"format":'

log, changes = predictions.c, label_changes.c

_given, _undoing = label_changes.alias(), label_changes.alias()
# Of the change that gave an entry its label. An undo only brings an earlier one back.
_STANDING_REVISION = (
    sa.select(sa.func.max(_given.c.revision))
    .where(_given.c.id == changes.id, _given.c.undoes.is_(None))
    .where(~sa.exists().where(_undoing.c.id == _given.c.id, _undoing.c.undoes == _given.c.revision))
    .scalar_subquery()
)
# A public key is in a page's source, so anyone at all may have given that label.
_LABELLED_BY_THE_PUBLIC = sa.exists().where(
    changes.id == log.id,
    changes.revision == _STANDING_REVISION,
    changes.key.in_(sa.select(keys.c.id).where(keys.c.role == "public")),
)


class Corrections(Repository):
    def digits(self, until: datetime, batch: str | None = None, limit: int = MAX_DIGITS) -> Digits:
        query = sa.select(log.frame, log.label).where(
            log.label.in_(list("0123456789")), log.frame.is_not(None)
        )
        rows = self._labelled(query, "digit", until, batch, limit)
        frames = np.frombuffer(b"".join(row.frame for row in rows), np.uint8).reshape(-1, 28, 28)
        return Digits(frames, np.array([int(row.label) for row in rows], np.int32))

    def fields(
        self, until: datetime, batch: str | None = None, limit: int = MAX_FIELDS
    ) -> list[Example]:
        """The numbers whose ink was kept. A sheet stands for its writer."""
        query = (
            sa.select(
                *log["id", "label", "sheet", "region", "details"], *inks.c["media_type", "data"]
            )
            .join_from(predictions, inks)
            .where(log.label != "", ~log.details.contains(_NO_NUMBER))
        )
        return [_example(row) for row in self._labelled(query, "reader", until, batch, limit)]

    def _labelled(
        self, query: sa.Select[Any], task: str, until: datetime, batch: str | None, limit: int
    ) -> list[sa.Row[Any]]:
        of_task = sa.select(versions.c.id).join(models).where(models.c.task == task)
        query = query.where(
            log.label.is_not(None),
            log.labelled_at <= until,
            ~_LABELLED_BY_THE_PUBLIC,
            (log.version_id + 0).in_(of_task),  # the sum rules out the wrong index
        )
        if batch is not None:
            query = query.where(log.batch == batch)
        return list(self._database.rows(query.order_by(log.id.desc()).limit(limit)))


def _example(row: sa.Row[Any]) -> Example:
    name, writer = f"entry {row.id}", row.sheet or ""
    media_type, data = viewable(Encoded(row.media_type, row.data))
    if media_type == "application/json":
        return Example(name, row.label, writer, strokes=parse_strokes(orjson.loads(data)))
    # Earlier releases logged no corners, and kept a crop around the ink instead of the box.
    boxed = row.region is not None and orjson.loads(row.details).get("corners")
    box = box_in_original(*decode(data).size) if boxed else None
    return Example(name, row.label, writer, data, box=box)
