"""A pile of pages in this process, with no service."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from app.bootstrap import open_store
from app.compilation_cache import keep_compiled_networks
from app.exports.downloads import Style, sheets_file
from app.jobs.attempt import Attempt
from app.jobs.documents import submit
from app.jobs.page_reading import PageTask
from app.serving.engines import DEFAULT_READER
from app.serving.requests import DocumentOptions, Submission
from app.serving.template_cache import TemplateCache
from app.settings import Settings
from app.store import Store
from app.store.migrate import upgrade
from app.store.models import parse_reference
from app.store.record import EVERYONES
from model.pages.templates.template import Template
from model.progress import Work, Working


class ScratchService(ExitStack):
    """The service's own way with documents, on a database that is thrown away afterwards."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        keep_compiled_networks(settings)
        home = Path(self.enter_context(TemporaryDirectory(prefix="inkdigit-")))
        self._own = settings
        self._scratch = settings.model_copy(
            update={"home": home, "database_url": None, "store_ink": "none"}
        )
        self._store = self.enter_context(closing(Store(self._scratch.database)))
        upgrade(self._store.database)

    def add_template(self, name: str, file: bytes) -> str:
        return self._store.templates.add(name, None, Template.from_bytes(file), file).id

    def read(
        self, files: Iterable[Submission], options: DocumentOptions, batch: str
    ) -> Work[Sequence[str]]:
        """Returns the names of the files that repeat others."""
        store, self._batch = self._store, batch
        with closing(open_store(self._own)) as own:
            model = own.models.find(*parse_reference(options.model or DEFAULT_READER))
            model = store.models.register(model.name, own.models.file(model), "uploaded")
        options = options.model_copy(update={"model": str(model)})
        yield Working("opening the files", 0, 0)
        document = submit(store, TemplateCache(store.templates), files, options, batch, EVERYONES)
        with PageTask(store) as task:
            for done in range(document.done, document.total):
                yield Working("reading pages", done, document.total)
                if lease := store.jobs.claim("page", "here", self._scratch.job_lease_seconds):
                    Attempt(store, self._scratch, lease, Event()).run(task)
        return document.duplicates or ()

    def download(self, style: Style) -> Iterator[bytes]:
        return sheets_file(self._store, self._batch, EVERYONES, style)
