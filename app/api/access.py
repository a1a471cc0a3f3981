"""Who may do what."""

import hashlib
import hmac
from enum import IntEnum
from typing import NamedTuple

from app.errors import Forbidden, Unauthorised
from app.settings import Settings
from app.store.record import Reach

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


class Role(IntEnum):
    PUBLIC = 0
    CLIENT = 1
    ADMIN = 2


class Caller(NamedTuple):
    role: Role
    owner: str | None = None  # stands for the key in the log, and cannot be turned back into it

    @property
    def reach(self) -> Reach:
        return Reach(self.owner, everyones=self.role is Role.ADMIN)


STRANGER = Caller(Role.PUBLIC)
LOCAL_USER = Caller(Role.ADMIN)


class Access:
    def __init__(self, settings: Settings) -> None:
        self._keyless = settings.keyless
        self._hosts = {host.lower() for host in settings.allowed_hosts}
        self._origins = set(settings.cors_origins)
        roles = {key.get_secret_value().encode(): Role.CLIENT for key in settings.api_keys}
        if settings.admin_key:
            roles[settings.admin_key.get_secret_value().encode()] = Role.ADMIN
        self._keys = [(_hash(key), Caller(role, _fingerprint(key))) for key, role in roles.items()]

    def identify(self, method: str, headers: dict[bytes, bytes]) -> Caller:
        if self._keyless:
            self._require_this_computer(method, headers)
            return LOCAL_USER
        scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
        caller = STRANGER
        if scheme.lower() == b"bearer":
            offered = _hash(key.strip())  # of one length, so that the comparison hides that too
            for known, holder in self._keys:
                if hmac.compare_digest(offered, known):
                    caller = holder
        return caller

    def _require_this_computer(self, method: str, headers: dict[bytes, bytes]) -> None:
        """Keep out web pages: those that point their own name here, and those that post here."""
        host = headers.get(b"host", b"").decode("latin-1").lower()
        name = host if host.endswith("]") or ":" not in host else host.rpartition(":")[0]
        if name not in self._hosts and "*" not in self._hosts:
            raise Forbidden(
                "With no key set, the service answers only under the names in "
                "INKDIGIT_ALLOWED_HOSTS. Use localhost, or set INKDIGIT_ADMIN_KEY.",
                code="host_not_allowed",
            )
        if method in SAFE_METHODS:
            return
        if b"origin" in headers:
            origin = headers[b"origin"].decode("latin-1")
            trusted = origin.partition("://")[2].lower() == host or origin in self._origins
        else:
            trusted = headers.get(b"sec-fetch-site", b"none") in (b"none", b"same-origin")
        if not trusted:
            raise Forbidden(
                "A page from another origin may not write to a service that has no key. "
                "Name that origin in INKDIGIT_CORS_ORIGINS, or set a key.",
                code="cross_origin",
            )


def require(role: Role, caller: Caller) -> None:
    if caller.role >= role:
        return
    if caller.role is Role.PUBLIC:
        raise Unauthorised("This needs a valid key. Send it as `Authorization: Bearer KEY`.")
    raise Forbidden("This needs the admin key, INKDIGIT_ADMIN_KEY.", code="admin_key_required")


def _hash(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()


def _fingerprint(key: bytes) -> str:
    """Slow on purpose, so that a copy of the database is no cheap way to guess keys."""
    return hashlib.pbkdf2_hmac("sha256", key, b"inkdigit owner", 50_000, 12).hex()
