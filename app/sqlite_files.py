"""SQLite's files on the disk, which hold people's handwriting."""

from contextlib import suppress
from pathlib import Path

from app.errors import BadSettings

COMPANIONS = ("-wal", "-shm", "-journal")
HEADER_BYTES = 100
PRIVATE = 0o600


def prepare(file: Path) -> None:
    """Make it, if need be, for this account alone. SQLite gives its companions the same mode."""
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Never opened if it exists: closing a file drops every lock that the process has on it.
        with suppress(FileExistsError):
            file.touch(PRIVATE, exist_ok=False)
    except OSError as error:
        raise BadSettings(
            f"The database {file} cannot be made ({error.strerror}: {error.filename}). Set "
            "INKDIGIT_HOME, or INKDIGIT_DATABASE_URL, to a folder that you can write to."
        ) from None
    for each in (file, *companions(file.resolve())):
        with suppress(FileNotFoundError, PermissionError):
            # A group's access alone was somebody's choice. Everybody's was an earlier release's.
            if each.is_file() and each.stat().st_mode & 0o007:
                each.chmod(PRIVATE)


def companions(file: Path) -> list[Path]:
    return [Path(f"{file}{suffix}") for suffix in COMPANIONS]


def is_live_header(header: bytes) -> bool:
    """A working database writes ahead, and a backup does not."""
    return header.startswith(b"SQLite format 3\0") and header[18:19] == b"\2"


def belongs_to_a_database(path: Path) -> bool:
    """Whether it is a working database, or a name that one would use beside it."""
    name = str(path.resolve())
    for file in {Path(name.removesuffix(suffix)) for suffix in ("", *COMPANIONS)}:
        if file.is_file():
            with suppress(OSError), file.open("rb") as opened:
                if is_live_header(opened.read(HEADER_BYTES)):
                    return True
    return False
