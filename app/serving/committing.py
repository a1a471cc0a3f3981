"""Between an answer and its reply: the commit, and what to do when that fails."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from app.errors import Unavailable
from app.serving.recording import Answers, Requester, new_entries, repeat
from app.serving.requests import Options, Submission
from app.serving.service import Service
from app.store.keys import KEYLESS_OWNER
from app.store.pages import NewPages
from app.store.receipts import Receipt
from model.digests import digest_of

QUICK_ENTRIES = 200  # more than these may rightly take a while to store


@dataclass(frozen=True)
class Commit:
    """Of one request's answers. Each reply that is logged gets its id."""

    service: Service
    sent: Sequence[Submission]
    options: Options
    requester: Requester

    async def all(self, answers: Answers, page: NewPages | None = None) -> None:
        for failure in filter(None, await self.each(answers, page)):
            raise failure

    async def each(
        self, answers: Answers, page: NewPages | None = None
    ) -> list[Unavailable | None]:
        """For each answer, any reason to withhold it."""
        metrics, anyway = self.service.metrics, self.service.settings.on_log_failure == "answer"
        unlogged = [False] * len(answers)
        if self.options.log and (answers or page):
            try:
                unlogged = await self._store(answers, page)
            except Unavailable:
                if not anyway:
                    raise
                unlogged = [True] * len(answers)
        if anyway:
            metrics.unlogged.inc(sum(unlogged))
        why = "The database refused to log this answer. The service's own log says why."
        failures = [
            Unavailable(why, code="not_logged") if u and not anyway else None for u in unlogged
        ]
        sent = (a.reply for a, failure in zip(answers, failures, strict=True) if not failure)
        for labels, count in Counter((reply.model.name, reply.verdict) for reply in sent).items():
            metrics.answers(*labels).inc(count)
        return failures

    async def _store(self, answers: Answers, page: NewPages | None) -> list[bool]:
        """Returns, for each, whether the database refused it."""
        service, receipt, refused = self.service, await self._receipt(), set[str]()
        entries = new_entries(answers, self.options.batch, self.requester, service.settings)
        if page or receipt:  # these must first ask whether they are a repeat, and so join no group
            database = service.bulk_database if len(entries) > QUICK_ENTRIES else service.database
            earlier = await database.run(service.store.receipts.add_once, entries, receipt, page)
            if earlier is not None:
                repeat(answers, earlier)
                return [False] * len(answers)
        else:
            refused = await service.log.commit(entries)
        for answer, entry in zip(answers, entries, strict=True):
            answer.reply.id = None if entry.id in refused else entry.id
        return [entry.id in refused for entry in entries]

    async def _receipt(self) -> Receipt | None:
        if not (key := self.requester.idempotency_key):
            return None
        options = self.options.model_dump_json(exclude_defaults=True)
        asked = await self.service.small_images.run(digest_of, self.sent, options)
        owner = self.requester.scope.owner
        # Callers with no key are strangers to each other, so one cannot take another's key.
        return Receipt(digest_of(asked if owner == KEYLESS_OWNER else owner, key), asked)
