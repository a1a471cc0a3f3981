"""The kind of job that reads one page: from its upload's file, or again from its picture."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import lru_cache, partial

from app.jobs.attempt import Attempt
from app.jobs.deadlines import run_within
from app.jobs.layouts import layouts_of
from app.jobs.learning import learn_batchs_hand
from app.jobs.rereading import new_layouts, read_again
from app.serving.engines import ReaderEngine, make_engine, of_kind
from app.serving.recording import Requester, kept_of, new_entries
from app.serving.template_cache import TemplateCache
from app.store import Store
from app.store.entries import NewEntry
from app.store.models import Version
from app.store.record import Scope
from app.store.uploads import PageJob, Uploads
from model.errors import TooLarge
from model.files.documents import Document
from model.pages.reader import PageReader
from model.progress import Working
from model.schema import Page

PAGE_SECONDS = 600  # by the clock: far more than the largest table takes on a busy host
MODELS_HELD = 4  # batches take turns, and each may name another reader
FILES_HELD = 4


class OpenFiles:
    """The uploaded files that stay open while batches take turns, since opening one is slow."""

    def __init__(self, uploads: Uploads) -> None:
        self._uploads, self._open = uploads, dict[str, Document]()

    def get(self, id: str) -> Document:
        if id not in self._open:
            if len(self._open) == FILES_HELD:
                # The newest goes. In a round robin, dropping the oldest would miss every time.
                self._open.popitem()[1].close()
            self._open[id] = Document(self._uploads.file(id))
        return self._open[id]

    def close_finished(self) -> None:
        for id in list(self._open):
            if not self._uploads.has_queued_pages(id):
                self._open.pop(id).close()

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()


class PageTask(ExitStack):
    """For one thread. It keeps the models, the templates and the open files from page to page."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._templates = store, TemplateCache(store.templates)
        self._engine = lru_cache(MODELS_HELD)(partial(self._load_engine, store.models.named))
        self._hand = lru_cache(MODELS_HELD)(partial(self._load_engine, store.models.hand))
        self._files = OpenFiles(store.uploads)
        self.callback(lambda: self._files.close())

    def __call__(self, attempt: Attempt) -> Iterator[Working]:
        # Whatever hangs outside the reading itself, the lease lapses and another worker tries.
        attempt.deadline = time.monotonic() + 2 * PAGE_SECONDS
        yield Working("reading", 0, 1)
        retry_during_outage = attempt.retry_during_outage
        job = retry_during_outage(self._store.uploads.job, attempt.lease.job_id)
        try:
            if job.reread:
                yield from self._read_again(attempt, job, job.reread)
            else:
                self._read_from_file(attempt, job)
        finally:
            retry_during_outage(self.forget_unused)
        retry_during_outage(self._store.uploads.release_files, [job.file] if job.file else [])

    def forget_unused(self) -> None:
        self._files.close_finished()
        self._templates.forget_deleted()
        self._store.pages.form.cache_clear()
        if self._hand.cache_info().currsize and not self._store.hands.erase_finished():
            self._hand.cache_clear()

    def _read_from_file(self, attempt: Attempt, job: PageJob) -> None:
        store, retry_during_outage = self._store, attempt.retry_during_outage

        def read(reader: PageReader) -> Page:
            layouts = layouts_of(job, store, self._templates)
            return reader.read_page(self._files.get(str(job.file)), job.page, layouts)

        page, entries = retry_during_outage(self._read_in_time, attempt, job, read)
        retry_during_outage(store.uploads.finish, attempt.lease, page, entries)

    def _read_again(self, attempt: Attempt, job: PageJob, reread: str) -> Iterator[Working]:
        store, retry_during_outage = self._store, attempt.retry_during_outage
        options, learning = retry_during_outage(store.rereads.plan, reread)
        if options.learn and not learning:
            learning = yield from learn_batchs_hand(attempt, reread, job.how.model)
        job = job._replace(how=job.how.model_copy(update=options.changes))
        layouts, form = retry_during_outage(new_layouts, job, options, store, self._templates)

        def read(reader: PageReader) -> Page:
            return read_again(reader, store.pages.picture_of(job.page), job, layouts, form)

        hand = learning.model if learning else None
        page, entries = retry_during_outage(self._read_in_time, attempt, job, read, hand)
        retry_during_outage(store.rereads.finish, attempt.lease, reread, page, form, entries)

    def _read_in_time(
        self,
        attempt: Attempt,
        job: PageJob,
        read: Callable[[PageReader], Page],
        hand: str | None = None,
    ) -> tuple[Page, list[NewEntry]]:
        started, how = time.perf_counter(), job.how
        engine = self._hand(hand) if hand else self._engine(how.model)
        reader = replace(engine.reader, method=how.method, min_confidence=how.min_confidence)
        try:
            page = run_within(PAGE_SECONDS, partial(read, reader), self._files.close)
        except TimeoutError:
            self._files = OpenFiles(self._store.uploads)  # the stuck thread keeps the old ones
            raise TooLarge(
                f"The page was not read within {PAGE_SECONDS} seconds. Send it again."
            ) from None
        requester = Requester(str(job.reread or job.upload), started, Scope(page.owner))
        entries = new_entries(engine.answers(page), job.batch, requester, attempt.settings)
        return kept_of(page, attempt.settings), entries

    def _load_engine(self, find: Callable[[str], Version], reference: str) -> ReaderEngine:
        version = find(reference)
        return of_kind(ReaderEngine, make_engine(version, self._store.models.weights(version)))
