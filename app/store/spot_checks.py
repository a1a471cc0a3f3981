"""The sample of each batch's latest spot check, and what people have found in it."""

from collections.abc import Mapping

import sqlalchemy as sa

from app.store.database import Repository
from app.store.predictions import log
from app.store.record import Scope
from app.store.tables import pages, predictions, spot_checks
from model.pages.spot_check import SpotCheck


class SpotChecks(Repository):
    def start(self, batch: str, scope: Scope, draw: str, texts: Mapping[str, str]) -> None:
        """`texts` is the sample by entry, and `draw` an id that was made before it was drawn."""
        visible = sa.exists().where(log.id == spot_checks.c.id, scope.over(predictions))
        present = sa.select(log.id).where(log.id.in_(texts)).order_by(log.id)
        with self._database.write() as connection:
            self._database.lock(connection, f"spot check {batch}")
            ids = connection.scalars(present.with_for_update(read=True, key_share=True)).all()
            connection.execute(spot_checks.delete().where(spot_checks.c.batch == batch, visible))
            if rows := [{"id": id, "text": texts[id]} for id in ids]:
                connection.execute(spot_checks.insert().values(batch=batch, draw=draw), rows)

    def of_batch(self, batch: str, scope: Scope) -> SpotCheck | None:
        query = sa.select(spot_checks, log.label).join(predictions).order_by(log.id)
        rows = self._database.rows(
            query.where(spot_checks.c.batch == batch, scope.over(predictions))
        )
        if not rows:
            return None
        draw = max(row.draw for row in rows)  # another key may have left an earlier one
        sample = [row for row in rows if row.draw == draw]
        return SpotCheck(
            fields=[row.id for row in sample],
            checked=sum(row.label is not None for row in sample),
            wrong=sum(row.label not in (None, row.text) for row in sample),
            later_pages=self._count_pages_since(draw, batch, scope),
        )

    def _count_pages_since(self, draw: str, batch: str, scope: Scope) -> int:
        logged = sa.select(sa.func.coalesce(log.sheet, log.id))
        logged = logged.where(log.batch == batch, log.id > draw, scope.over(predictions))
        reread = sa.select(pages.c.id)
        reread = reread.where(pages.c.batch == batch, pages.c.reread > draw, scope.over(pages))
        either = sa.union(logged, reread).subquery()
        return int(self._database.scalar(sa.select(sa.func.count()).select_from(either)))
