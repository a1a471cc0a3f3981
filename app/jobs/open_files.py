"""The uploads that a worker keeps open while batches take turns, since opening one is slow."""

from contextlib import ExitStack

from app.store.uploads import Uploads
from model.files.documents import Document

CAPACITY = 4


class OpenFiles:
    def __init__(self, uploads: Uploads) -> None:
        self._uploads = uploads
        self._open: dict[str, tuple[Document, ExitStack]] = {}

    def get(self, id: str) -> Document:
        if id not in self._open:
            if len(self._open) == CAPACITY:
                # The newest goes. In a round robin, dropping the oldest would miss every time.
                self._close(next(reversed(self._open)))
            stack = ExitStack()
            self._open[id] = stack.enter_context(Document(self._uploads.file(id))), stack
        return self._open[id][0]

    def close_finished(self) -> None:
        for id in list(self._open):
            if not self._uploads.has_queued_pages(id):
                self._close(id)

    def close(self) -> None:
        for id in list(self._open):
            self._close(id)

    def _close(self, id: str) -> None:
        self._open.pop(id)[1].close()
