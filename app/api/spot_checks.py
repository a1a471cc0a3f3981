"""Drawing the sample for a spot check."""

import heapq
import random

from app.api.labelling import Checking, checked_label
from app.errors import Conflict
from app.exports.sheets import BatchSheets
from app.store import Store
from app.store.batches import StoredBatch
from app.store.ids import new_id
from app.store.record import Scope


def draw_sample(store: Store, batch: str, scope: Scope, size: int) -> list[str]:
    """Draw from the sheets, not the log, since it is they that say what nobody has to look at."""
    draw, sheets = new_id(), BatchSheets(StoredBatch(store, batch, scope))
    unseen = (
        (field.id, field.text)
        for sheet in sheets
        for _, field in sheet.named_fields()
        if field.id and not (field.doubt or field.reviewed)
    )
    if not (shown := dict(heapq.nsmallest(size, unseen, key=lambda _: random.random()))):
        raise Conflict("The batch has no accepted or blank field that nobody has checked.")
    # As the label that would confirm it, which leaves out a roster's prefix.
    texts = {
        entry.id: checked_label(store, entry, shown[entry.id], Checking())
        for entry in store.predictions.some(sorted(shown), scope)
    }
    store.spot_checks.start(batch, scope, draw, texts)
    return list(texts)
