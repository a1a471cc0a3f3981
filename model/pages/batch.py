"""A batch: pages that belong together, as the exports take them from a database or from memory."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from pydantic import BaseModel

from model.pages.dispatch import Contents, OwnCores, PackedPage, ReadPage, contents_of, read_pages
from model.pages.files import File, open_files
from model.pages.form import Form
from model.pages.layouts import Layouts
from model.pages.reader import PageReader
from model.pages.spot_check import SpotCheck
from model.progress import Work, Working
from model.schema import Field, Page
from model.verdict import Verdict


class FieldText(NamedTuple):
    """What has to be known of every field of a batch before any of its sheets can be checked."""

    page: str
    name: str
    text: str
    label: str | None
    verdict: Verdict
    printed: bool


class RepeatedFile(BaseModel, frozen=True, use_attribute_docstrings=True):
    """A file that added nothing, since the batch had it already."""

    reference: str
    same_as: str | None
    """The name under which the batch has it."""


class Batch(ABC):
    """A list of pages, whose fields are fetched a few pages at a time."""

    name: str
    pages: Sequence[Page]  # in the order of their ids, without their fields
    forms: Mapping[str, Form]  # by digest
    # The names of fields that were logged with no page, by the id of the first of each.
    loose_names: Mapping[str, str] = {}
    entry_count: int = 0  # in the log; counted only if some have no page
    repeated_files: Sequence[RepeatedFile] = ()
    spot_check: SpotCheck | None = None

    @abstractmethod
    def with_fields(self, pages: Sequence[Page]) -> list[Page]: ...

    def texts(self, pages: Sequence[Page]) -> Iterator[FieldText]:
        for page in self.with_fields(pages):
            for field in page.fields:
                read, label = field.reading, field.label.text if field.label else None
                yield FieldText(page.id, field.name, read.text, label, read.verdict, read.printed)

    def loose_pages(self) -> Iterator[Page]:
        """A page for each lone field, and each form that an earlier release logged without one."""
        return iter(())


class LocalBatch(Batch):
    """Pages that are read with no database, and kept in this process."""

    def __init__(self, name: str, layouts: Layouts, pages_per_sheet: int | None = None) -> None:
        self._layouts, self._form = layouts, Form.of(layouts, pages_per_sheet)
        self._packed: dict[str, PackedPage] = {}
        self.name, self.forms = name, {self._form.digest: self._form}
        self.pages: list[Page] = []
        self._expected = 0  # pages, of which each file that is still unopened counts as one

    def read(
        self,
        reader: PageReader,
        files: Sequence[File],
        only: int | None,
        executor: Executor | OwnCores,
    ) -> Work[list[str]]:
        """Read the files, and return the names of those that repeat others and so add nothing."""
        task, pages = ReadPage(reader, self._layouts), self._unread(files, only)
        yield Working("reading pages", 0, len(files))
        first = [*islice(pages, 1)]  # a PDF has to be opened to show how long the batch is
        for packed in read_pages(task, chain(first, pages), self._expected, executor):
            id = f"{len(self.pages):032x}"
            self._packed[id] = packed
            self.pages.append(packed.page.replace(id=id, form=self._form.digest))
            yield Working("reading pages", len(self.pages), self._expected)
        return [each.reference for each in self.repeated_files]

    def with_fields(self, pages: Sequence[Page]) -> list[Page]:
        return [page.replace(fields=self._fields(page)) for page in pages]

    def _unread(self, files: Sequence[File], only: int | None) -> Iterator[tuple[Page, Contents]]:
        seen: dict[str, str | None] = {}  # each file's name, by its digest
        repeats: list[RepeatedFile] = []
        self.repeated_files, count = repeats, 0
        for opened, file in enumerate(open_files(files, only), start=1):
            name, digest = file.pages[0].reference, file.pages[0].digest
            if digest in seen:
                repeats.append(RepeatedFile(reference=name or "", same_as=seen[digest]))
                continue
            seen[digest], count = name, count + len(file.pages)
            self._expected = count + max(len(files) - opened, 0)
            yield from (contents_of(file, page) for page in file.pages)

    def _fields(self, page: Page) -> list[Field]:
        kept = self._packed[page.id].readings()
        return [
            replace(field, corners=reading.corners, span=span, reading=reading)
            for field, (span, reading) in zip(self._form.fields_of(page), kept, strict=True)
        ]
