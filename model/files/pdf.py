"""A PDF's pages as pictures.

A small PDF can ask for endless time or memory, and PDFium can be neither interrupted nor shared
between threads. So each open file has a process of its own, which may die without harm to ours.
"""

import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from model.errors import BadInput, TooLarge
from model.files.images import Picture, excess
from model.limits import MAX_PDF_MEMORY, MAX_PDF_SECONDS, MAX_PIXELS

_RENDERER = Path(__file__).with_name("pdf_renderer.py")
_PAGES_PER_RENDERER = 50  # PDFium keeps all that it has parsed


def is_pdf(data: bytes) -> bool:
    """Whether the data is a PDF, perhaps after lines of text from a mailer or web server."""
    before, found, _ = data[:1024].partition(b"%PDF-")
    return bool(found) and b"\0" not in before


class PdfPages:
    def __init__(self, data: bytes) -> None:
        # PDFium would open what is left of a cut file, without its later pages or pictures.
        if data.rfind(b" 0 obj") > max(data.rfind(b"startxref"), data.rfind(b"%%EOF")):
            raise _refusal("damaged", "The PDF")
        # On disk, so that memory does not grow with the file; unnamed, so that none is left behind.
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._renderer: subprocess.Popen[bytes] | None = None
        self._asked = 0
        try:
            self._file.write(data)
            self._file.flush()
            self._count = self._start()
        except BaseException:
            self.close()
            raise

    def __len__(self) -> int:
        return self._count

    def decode(self, index: int, longest: int) -> Picture:
        self._asked += 1
        if self._asked % _PAGES_PER_RENDERER == 0:
            self._stop()
        if self._renderer is None:  # also after a page that failed
            self._start()
        what = f"Page {index + 1} of the PDF"
        with self._deadline() as renderer:
            size = _ask(renderer, f"{index}\n", what)["size"]
            height, width = _ask(renderer, f"{excess(size, longest)}\n", what)["shape"]
            assert renderer.stdout
            rgb = np.frombuffer(renderer.stdout.read(height * width * 3), np.uint8)
            if rgb.size < height * width * 3:
                raise _refusal("died", what)
        return Picture(rgb.reshape(height, width, 3), max(size) / max(width, height))

    def close(self) -> None:
        self._stop()
        self._file.close()

    def _stop(self) -> None:
        if renderer := self._renderer:
            self._renderer = None
            with suppress(OSError), renderer:
                renderer.kill()

    def _start(self) -> int:
        arguments = json.dumps([self._file.fileno(), MAX_PDF_SECONDS, MAX_PDF_MEMORY, MAX_PIXELS])
        self._renderer = subprocess.Popen(
            [sys.executable, "-P", _RENDERER, arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pass_fds=[self._file.fileno()],
        )
        with self._deadline() as renderer:
            return int(_ask(renderer, "", "The PDF")["pages"])

    @contextmanager
    def _deadline(self) -> Iterator[subprocess.Popen[bytes]]:
        """Kills a renderer that is late, even a frozen one, and drops one that failed."""
        assert self._renderer
        timer = threading.Timer(MAX_PDF_SECONDS, self._renderer.kill)
        timer.daemon = True
        timer.start()
        try:
            yield self._renderer
        except BaseException:
            self._stop()
            raise
        finally:
            timer.cancel()


def _ask(renderer: subprocess.Popen[bytes], request: str, what: str) -> dict[str, Any]:
    assert renderer.stdin and renderer.stdout
    with suppress(OSError):  # then there is no answer either
        renderer.stdin.write(request.encode())
        renderer.stdin.flush()
    header: dict[str, Any] = json.loads(renderer.stdout.readline() or '{"fault": "died"}')
    if "fault" in header:
        raise _refusal(header["fault"], what)
    return header


def _refusal(fault: str, what: str) -> BadInput:
    match fault:
        case "encrypted":
            return BadInput(
                "The PDF is encrypted. Save a copy without the password.", code="encrypted_pdf"
            )
        case "damaged":
            return BadInput(
                f"{what} is truncated or damaged. Save or scan it again.", code="damaged_pdf"
            )
        case "too_many_pixels":
            return TooLarge(
                f"{what} holds an image of over {MAX_PIXELS // 10**6} megapixels. "
                "Scan it at 300 dots an inch."
            )
    return TooLarge(
        f"{what} could not be drawn within {MAX_PDF_SECONDS} seconds and "
        f"{MAX_PDF_MEMORY // 10**6:,} MB of memory. Export it as an image."
    )
