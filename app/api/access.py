"""Who may do what."""

import hashlib
import hmac
from enum import IntEnum
from typing import NamedTuple

from app.admin_key import ensure_admin_key
from app.errors import Forbidden, Unauthorised, Unavailable
from app.serving.keyring import Keyring
from app.settings import Settings
from app.store.keys import KEYLESS_OWNER, Key
from app.store.record import Scope

Headers = dict[bytes, bytes]

HOW_TO_SEND_A_KEY = (
    "Send it as `Authorization: Bearer KEY`. On the service's computer, `inkdigit keys link` "
    "shows the admin's."
)


class Role(IntEnum):
    """Each role may do all that the roles before it may."""

    ANYONE = 0
    PUBLIC = 1
    CLIENT = 2
    REVIEWER = 3
    ADMIN = 4


class Caller(NamedTuple):
    role: Role
    # Stands for the key in the log, and cannot be turned back into it. None is `admin.key`.
    owner: str | None = KEYLESS_OWNER
    key: Key | None = None  # if it was made at run time

    @property
    def read_scope(self) -> Scope:
        """The owners whose entries and pages this caller may look at and label."""
        return Scope(self.owner, everyones=self.role >= Role.REVIEWER)

    @property
    def write_scope(self) -> Scope:
        """The owners whose data this caller may delete, and whose templates it may use."""
        return Scope(self.owner, everyones=self.role is Role.ADMIN)

    @property
    def batch_prefix(self) -> str:
        """Anyone may be this caller, so its batches have names of their own."""
        if self is KEYLESS:
            return "keyless/"
        return f"{self.key.name}/" if self.key and self.role is Role.PUBLIC else ""


STRANGER = Caller(Role.ANYONE)  # a wrong key, or none where one is needed
KEYLESS = Caller(Role.ANYONE)  # no key, where that is enough to recognise
UNDECIDED = Caller(Role.ANYONE)  # no key, and the database has yet to say whether one is needed


class Access:
    def __init__(self, settings: Settings, keyring: Keyring) -> None:
        self._settings, self._keyring = settings, keyring
        clients = (key.get_secret_value().encode() for key in settings.api_keys)
        callers = {key: Caller(Role.CLIENT, _fingerprint(key)) for key in clients}
        admin = ensure_admin_key(settings).encode()
        callers[admin] = Caller(Role.ADMIN, _fingerprint(admin) if settings.admin_key else None)
        self._keys = [(_hash(key), caller) for key, caller in callers.items()]

    async def identify(self, method: str, headers: Headers) -> Caller:
        origin = headers.get(b"origin", b"").decode("latin-1")
        scheme, _, secret = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() == b"bearer":
            offered = _hash(secret.strip())  # of one length, so that the comparison hides that too
            for known, caller in self._keys:
                if hmac.compare_digest(offered, known):
                    return caller
            key = await self._keyring.find(secret.strip())
            return _caller_with(key, origin) if key else STRANGER
        if not self._settings.keyless or self._keyring.is_locked:
            return STRANGER
        if self._keyring.is_locked is None:
            return UNDECIDED
        is_foreign = origin not in self._settings.cors_origins and _is_cross_origin(origin, headers)
        if is_foreign and method == "POST":  # or any site that the user visits could fill the log
            raise Forbidden(
                "A page from another origin needs a key. Give it a public one, or name that "
                "origin in INKDIGIT_CORS_ORIGINS.",
                code="cross_origin",
            )
        return KEYLESS


def require(role: Role, caller: Caller) -> None:
    if caller.role >= role:
        return
    if caller is UNDECIDED:
        raise Unavailable("The keys cannot be read from the database yet. Try again shortly.")
    if caller.role is Role.ANYONE and caller.key:
        what = "has been revoked" if caller.key.revoked_at else "has expired"
        raise Unauthorised(f"This key {what}. Ask for a new one.", code=f"key_{caller.key.state}")
    if caller.role is Role.ANYONE:
        raise Unauthorised(f"This needs a valid key. {HOW_TO_SEND_A_KEY}")
    if caller.role is Role.PUBLIC:
        raise Forbidden(
            "A public key can only use POST /api/v1/predict and /api/v1/read.", code="role_too_low"
        )
    needed = "an admin's key" if role is Role.ADMIN else "a reviewer's or an admin's key"
    raise Forbidden(f"This needs {needed}.", code="admin_key_required")


def _caller_with(key: Key, origin: str) -> Caller:
    if key.state != "active":
        return Caller(Role.ANYONE, key=key)
    if key.role == "public" and origin not in key.origins:
        raise Forbidden(
            f"This public key is not for {origin[:100] or 'requests with no Origin header'}. "
            "Use it from a page of one of its origins.",
            code="origin_not_allowed",
        )
    return Caller(Role[key.role.upper()], key.id, key)


def _is_cross_origin(origin: str, headers: Headers) -> bool:
    """Browsers send Sec-Fetch-Site only to localhost and over HTTPS, and Origin everywhere."""
    if site := headers.get(b"sec-fetch-site"):
        return site not in (b"same-origin", b"none")
    host = headers.get(b"host", b"").decode("latin-1").lower()
    return bool(origin) and origin.partition("://")[2] != host


def _hash(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()


def _fingerprint(key: bytes) -> str:
    """Slow on purpose, so that a copy of the database is no cheap way to guess keys."""
    return hashlib.pbkdf2_hmac("sha256", key, b"inkdigit owner", 50_000, 12).hex()
