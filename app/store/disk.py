"""The free space under a SQLite database. Deleting needs some too, for the write-ahead log."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

RESERVE_BYTES = 64 * 2**20  # twice the write-ahead log's size at a checkpoint
LOW_BYTES = 96 * 2**20  # over the reserve, so that nothing but deleting can use a released one


class Disk:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._reserve: IO[bytes] | None = None

    @property
    def free(self) -> int:
        return shutil.disk_usage(self._folder).free

    def keep_reserve(self) -> None:
        """Hold space that another program cannot fill. The file has no name, and ends with us."""
        if self._reserve or not hasattr(os, "posix_fallocate"):
            return
        if self.free > RESERVE_BYTES + LOW_BYTES:
            with suppress(OSError):
                self._reserve = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
                os.posix_fallocate(self._reserve.fileno(), 0, RESERVE_BYTES)

    def release_reserve(self) -> None:
        reserve, self._reserve = self._reserve, None
        if reserve:
            reserve.close()
