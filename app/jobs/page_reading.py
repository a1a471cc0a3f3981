"""The kind of job that reads one page of a document."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import lru_cache, partial

from app.jobs.attempt import Attempt
from app.jobs.deadlines import run_within
from app.jobs.open_files import OpenFiles
from app.serving.engines import ReaderEngine, for_numbers, make_engine
from app.serving.pages import PageReader, PageReading
from app.serving.recording import Visit, new_entries
from app.serving.replies import FormReading, TablesReading
from app.serving.requests import ReaderOptions, Submission
from app.serving.template_cache import TemplateCache
from app.store import Store
from app.store.documents import Instructions
from app.store.models import parse_reference
from app.store.pages import NO_MATCH, Outcome, StoredPage
from app.store.record import EVERYONES, Reach
from model.errors import PageDoesNotMatch, TooLarge
from model.pages.templates.alignment import is_blank_page, which_template
from model.progress import Working
from model.reading.reader import PAGE_SIDE

PAGE_SECONDS = 600  # by the clock: far more than the largest table takes on a busy host
MODELS_HELD = 4  # batches take turns, and each may name another reader


class PageTask(ExitStack):
    """For one thread. It keeps the models, the templates and the open files from page to page."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._templates = store, TemplateCache(store.templates)
        self._engine = lru_cache(MODELS_HELD)(self._load_engine)
        self._files = OpenFiles(store.documents)
        self.callback(lambda: self._files.close())

    def __call__(self, attempt: Attempt) -> Iterator[Working]:
        # Whatever hangs outside the reading itself, the lease lapses and another worker tries.
        attempt.heartbeat.deadline = time.monotonic() + 2 * PAGE_SECONDS
        yield Working("reading", 0, 1)
        store, started = self._store, time.perf_counter()
        retry_during_outage = attempt.retry_during_outage
        page = retry_during_outage(store.pages.get, attempt.lease.job_id, EVERYONES)
        assert page.document and page.file
        batch, owner, how = retry_during_outage(store.documents.instructions, page.document)
        try:
            reading = retry_during_outage(self._read_in_time, page, how)
            visit = Visit(page.document, started, Reach(owner))
            entries = new_entries(reading.answers, batch, visit, attempt.settings)
            outcome = reading.outcome_under(attempt.settings)
            retry_during_outage(store.documents.finish, attempt.lease, outcome, entries)
        finally:
            retry_during_outage(self.forget_unused)
        retry_during_outage(store.documents.release_files, [page.file])

    def forget_unused(self) -> None:
        self._files.close_finished()
        self._templates.forget_deleted()
        self._store.pages.form.cache_clear()

    def _read_in_time(
        self, page: StoredPage, how: Instructions
    ) -> PageReading[FormReading | TablesReading]:
        files = self._files
        try:
            return run_within(PAGE_SECONDS, partial(self._read, files, page, how), files.close)
        except TimeoutError:
            self._files = OpenFiles(self._store.documents)  # the stuck thread keeps the old ones
            raise TooLarge(
                f"The page was not read within {PAGE_SECONDS} seconds. Send it again."
            ) from None

    def _read(
        self, files: OpenFiles, page: StoredPage, how: Instructions
    ) -> PageReading[FormReading | TablesReading]:
        assert page.file
        picture = files.get(page.file).page(page.number, PAGE_SIDE)
        options = ReaderOptions(method=how.method, min_confidence=how.min_confidence)
        sent = Submission("image", None, page.reference)
        reader = PageReader(self._engine(how.model), picture, sent, options)
        if is_blank_page(picture):
            return _nothing(replace(reader.kept, state="blank"))
        form = self._store.pages.form(page.form)
        if not form.parts:
            return reader.tables(form)
        templates = [self._templates.get(id) for id in how.templates]
        part = which_template(templates, picture) if len(templates) > 1 else 0
        if part is not None:
            with suppress(PageDoesNotMatch):
                return reader.sheet(templates[part], form, part)
        return _nothing(replace(reader.kept, state="unmatched", error=NO_MATCH))

    def _load_engine(self, reference: str) -> ReaderEngine:
        version = self._store.models.find(*parse_reference(reference))
        return for_numbers(make_engine(version, self._store.models.weights(version)))


def _nothing(outcome: Outcome) -> PageReading[FormReading]:
    return PageReading(FormReading(regions={}), [], outcome)
