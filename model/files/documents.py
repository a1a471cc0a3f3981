"""Any file that has pages: a PDF, a TIFF, or one image. Pages are decoded one at a time."""

from contextlib import AbstractContextManager

from model.errors import BadInput, TooLarge
from model.files.images import ImagePages, Picture
from model.files.pdf import PdfPages, is_pdf
from model.limits import MAX_DOCUMENT_BYTES, MAX_PAGES


class Document(AbstractContextManager["Document"]):
    """An open file of pages, for one thread at a time. Use it in a `with` block."""

    def __init__(self, data: bytes) -> None:
        if len(data) > MAX_DOCUMENT_BYTES:
            raise TooLarge(f"The file is over {MAX_DOCUMENT_BYTES // 10**6} MB. Split it.")
        self._pages = PdfPages(data) if is_pdf(data) else ImagePages(data)
        if len(self) > MAX_PAGES:
            self._pages.close()
            raise TooLarge(f"The file has over {MAX_PAGES:,} pages. Split it.")

    def __len__(self) -> int:
        return len(self._pages)

    def page(self, number: int | None = None, longest: int = 1024) -> Picture:
        """Pages count from 1, and only the page of a one-page file need not be named.

        A larger page is reduced, to no fewer than about `longest` pixels on its longer side.
        """
        if number is None and len(self) > 1:
            raise BadInput(
                f"The file has {len(self):,} pages. Name one with `page`, "
                "or send it as a document to have them all read.",
                code="several_pages",
            )
        index = 0 if number is None else number - 1
        if not 0 <= index < len(self):
            raise BadInput(
                f"There is no page {index + 1}. Pages count from 1, and the last is {len(self):,}.",
                code="no_such_page",
            )
        return self._pages.decode(index, longest)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._pages.close()


def decode_page(data: bytes, page: int | None = None, longest: int = 1024) -> Picture:
    with Document(data) as document:
        return document.page(page, longest)
