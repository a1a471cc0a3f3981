"""The admin's key on this computer: INKDIGIT_ADMIN_KEY, or else `admin.key` in the home folder."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from app.errors import BadSettings
from app.settings import Settings

FILE_NAME = "admin.key"
LOCAL_HOSTS = ("127.0.0.1", "0.0.0.0", "::1", "::")  # `localhost` reaches a service on these


def find_admin_key(settings: Settings) -> str | None:
    """None if there is none yet, or this account may not read it."""
    with suppress(OSError):
        return _read(settings)
    return None


def ensure_admin_key(settings: Settings) -> str:
    """The key, made now if there is none. Many processes may call this at once."""
    file = settings.home / FILE_NAME
    try:
        if not settings.admin_key and not file.exists():
            _make(file)
        return _read(settings)
    except OSError as error:
        raise BadSettings(
            f"The admin's key cannot be kept in {file} ({error.strerror}). Set INKDIGIT_HOME to "
            "a folder of your own, or set INKDIGIT_ADMIN_KEY."
        ) from None


def local_url(host: str, port: int) -> str:
    """The page of a service that listens there, for a browser on the same computer."""
    name = "localhost" if host in LOCAL_HOSTS else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"


def sign_in_link(url: str, key: str) -> str:
    """The key is in the fragment, which a browser sends to no server."""
    return f"{url.rstrip('/')}/#key={quote(key, safe='')}"


def _make(file: Path) -> None:
    """The file appears whole, with mode 0600, and never replaces another process's."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=file.parent) as draft:
        print(secrets.token_hex(24), file=draft, flush=True)
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            file.hardlink_to(draft.name)


def _read(settings: Settings) -> str:
    if settings.admin_key:
        return settings.admin_key.get_secret_value()
    file = settings.home / FILE_NAME
    key = file.read_text("latin-1").strip()
    if file.stat().st_mode & 0o007:
        raise BadSettings(
            f"Every account may open {file}. Delete it, and the next start makes a new key; or "
            "keep it with `chmod 600`."
        )
    if not (key and key.isascii() and key.isprintable()):
        raise BadSettings(f"{file} holds no key. Delete it, and the next start makes a new one.")
    return key
