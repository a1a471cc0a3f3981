"""Read pages through a `concurrent.futures` executor: this computer's cores, or a cluster."""

import multiprocessing
import uuid
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import loky
from pydantic import TypeAdapter

from model.errors import BadInput
from model.files.documents import decode_page
from model.files.images import Picture
from model.files.pdf import is_pdf
from model.limits import PAGE_SIDE
from model.pages.files import OpenFile
from model.pages.layouts import Layouts
from model.pages.reader import PageReader
from model.schema import Page, Reading

Contents = bytes | Picture | None  # of a page: its image file, its pixels, or nothing if it failed
KeptReadings = list[tuple[tuple[int, int] | None, Reading]]  # each field's span and reading

_MOST_AHEAD = 64  # pages that a caller's executor has at a time, and so the most cores that it uses
_MOST_FOR_THREADS = 24  # pages; more of them repay the seconds that processes take to start
_MOST_CORES = 8  # each process takes about 400 MB
_KEPT = TypeAdapter(KeptReadings)


class OwnCores(NamedTuple):
    """This computer's cores, in place of an executor."""

    number: int
    prepare: Callable[[], None] | None = None  # runs first in each process that is started


class PackedPage(NamedTuple):
    """A page with no pictures. Its readings are compressed, since an archive has millions."""

    page: Page
    data: bytes

    @classmethod
    def of(cls, page: Page) -> "PackedPage":
        kept = [(f.span, replace(f.reading, frame=None, original=None)) for f in page.fields]
        return cls(page.replace(fields=(), picture=None), zlib.compress(_KEPT.dump_json(kept)))

    def readings(self) -> KeptReadings:
        return _KEPT.validate_json(zlib.decompress(self.data))


@dataclass(frozen=True)
class ReadPage:
    """An executor's task. It carries its networks and templates, so a worker needs no files."""

    reader: PageReader
    layouts: Layouts
    id: uuid.UUID = field(default_factory=uuid.uuid4)

    def __call__(self, page: Page, contents: Contents) -> PackedPage:
        try:
            if isinstance(contents, bytes):
                contents = decode_page(contents, longest=PAGE_SIDE)
        except BadInput as error:
            return PackedPage.of(page.failed(error))
        return PackedPage.of(
            page if contents is None else self.reader.read_into(page, contents, self.layouts)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _received, (self.reader, self.layouts, self.id)


_latest: deque[ReadPage] = deque(maxlen=1)


def _received(reader: PageReader, layouts: Layouts, id: uuid.UUID) -> ReadPage:
    """A worker keeps its first copy of a task, whose templates have their keypoints by now."""
    task = next((each for each in [*_latest] if each.id == id), ReadPage(reader, layouts, id))
    _latest.append(task)
    return task


def contents_of(file: OpenFile, page: Page) -> tuple[Page, Contents]:
    """An image travels as its file. A document's page is decoded here, to send no other page."""
    if file.document is None:
        return page, None
    if page.number is None and not is_pdf(file.data):
        return page, file.data
    try:
        return page, file.document.page(page.number, PAGE_SIDE)
    except BadInput as error:
        return page.failed(error), None


def read_pages(
    task: ReadPage,
    pages: Iterable[tuple[Page, Contents]],
    expected: int,
    executor: Executor | OwnCores,
) -> Iterator[PackedPage]:
    """The pages in order, of which there are about `expected`."""
    if isinstance(executor, Executor):
        yield from read_in_order(executor, task, pages, _MOST_AHEAD)
        return
    cores = min(executor.number, _MOST_CORES)
    may_start_processes = not multiprocessing.current_process().daemon
    if expected > _MOST_FOR_THREADS and cores > 1 and may_start_processes:
        # Half of a page's work holds Python's lock. loky, unlike `multiprocessing`, does not run
        # the caller's script again in each process.
        with loky.ProcessPoolExecutor(cores, initializer=executor.prepare) as processes:
            yield from read_in_order(processes, task, pages, 2 * cores)
        return
    # A page waits for its fields, so the two cannot share their threads.
    with ThreadPoolExecutor(cores) as for_fields, ThreadPoolExecutor(cores) as for_pages:
        reader = replace(task.reader, recogniser=task.reader.recogniser.on_threads(for_fields))
        yield from read_in_order(for_pages, replace(task, reader=reader), pages, 2 * cores)


def read_in_order(
    executor: Executor, task: ReadPage, pages: Iterable[tuple[Page, Contents]], ahead: int
) -> Iterator[PackedPage]:
    """As `Executor.map`, but with at most `ahead` pages in hand, so that memory stays flat."""
    waiting: deque[Future[PackedPage]] = deque()
    try:
        for page in pages:
            waiting.append(executor.submit(task, *page))
            if len(waiting) >= ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()
