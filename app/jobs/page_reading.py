"""The kind of job that reads one page of a document."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import lru_cache

from app.jobs.attempt import Attempt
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
from model.errors import PageDoesNotMatch
from model.files.documents import Document
from model.layout.alignment import is_blank_page, which_template
from model.progress import Working
from model.reading.reader import PAGE_SIDE


class PageTask(ExitStack):
    """For one thread. It keeps the model, the templates and the open file from page to page."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._templates = store, TemplateCache(store.templates)
        self._engine = lru_cache(maxsize=1)(self._load_engine)
        self._open: dict[str, Document] = {}

    def __call__(self, attempt: Attempt) -> Iterator[Working]:
        yield Working("reading", 0, 1)
        store, patiently, started = self._store, attempt.patiently, time.perf_counter()
        page = patiently(store.pages.get, attempt.lease.job_id, EVERYONES)
        assert page.document and page.file
        batch, owner, how = patiently(store.documents.instructions, page.document)
        try:
            reading = patiently(self._read, page, how)
            visit = Visit(page.document, started, Reach(owner))
            entries = new_entries(reading.answers, batch, visit, attempt.settings)
            patiently(
                store.documents.finish,
                attempt.lease,
                reading.outcome_under(attempt.settings),
                entries,
            )
        finally:
            if not patiently(store.documents.has_queued_pages, page.file):
                self.close()
        patiently(store.documents.release_files, [page.file])

    def _read(
        self, page: StoredPage, how: Instructions
    ) -> PageReading[FormReading | TablesReading]:
        assert page.file
        picture = self._document(page.file).page(page.number, PAGE_SIDE)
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

    def _document(self, file: str) -> Document:
        if file not in self._open:
            self.close()
            self._open[file] = self.enter_context(Document(self._store.documents.file(file)))
            self.callback(self._open.clear)
        return self._open[file]

    def _load_engine(self, reference: str) -> ReaderEngine:
        version = self._store.models.find(*parse_reference(reference))
        return for_numbers(make_engine(version, self._store.models.weights(version)))


def _nothing(outcome: Outcome) -> PageReading[FormReading]:
    return PageReading(FormReading(regions={}), [], outcome)
