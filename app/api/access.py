"""Who may do what."""

import hashlib
import hmac
from enum import IntEnum
from typing import NamedTuple

from app.api.keyless import Headers, ThisComputer
from app.errors import Forbidden, Unauthorised, Unavailable
from app.serving.keyring import Keyring
from app.settings import Settings
from app.store.keys import Key
from app.store.record import Reach


class Role(IntEnum):
    """Each may do all that those before it may."""

    ANYONE = 0
    PUBLIC = 1
    CLIENT = 2
    REVIEWER = 3
    ADMIN = 4


class Caller(NamedTuple):
    role: Role
    owner: str | None = None  # stands for the key in the log, and cannot be turned back into it
    key: Key | None = None  # if it was made at run time

    @property
    def sight(self) -> Reach:
        """Whose entries and pages it may look at and label."""
        return Reach(self.owner, everyones=self.role >= Role.REVIEWER)

    @property
    def reach(self) -> Reach:
        """Whose it may delete, and whose templates it may use."""
        return Reach(self.owner, everyones=self.role is Role.ADMIN)


STRANGER = Caller(Role.ANYONE)
UNDECIDED = Caller(Role.ANYONE)  # whether the service needs a key is not yet known
LOCAL_USER = Caller(Role.ADMIN)


class Access:
    def __init__(self, settings: Settings, keyring: Keyring) -> None:
        self._keyring, self._this_computer = keyring, ThisComputer(settings)
        roles = {key.get_secret_value().encode(): Role.CLIENT for key in settings.api_keys}
        if settings.admin_key:
            roles[settings.admin_key.get_secret_value().encode()] = Role.ADMIN
        self._keys = [(_hash(key), Caller(role, _fingerprint(key))) for key, role in roles.items()]

    async def identify(self, method: str, headers: Headers, *, via_proxy: bool) -> Caller:
        """`via_proxy`: it came through one that the settings name."""
        scheme, _, secret = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() == b"bearer":
            offered = _hash(secret.strip())  # of one length, so that the comparison hides that too
            for known, holder in self._keys:
                if hmac.compare_digest(offered, known):
                    return holder
            if key := await self._keyring.find(secret.strip()):
                return _holder(key, headers.get(b"origin", b"").decode("latin-1"))
        if self._keys or self._keyring.is_empty is False:
            return STRANGER
        if self._keyring.is_empty is None:
            return UNDECIDED
        self._this_computer.require(method, headers, via_proxy=via_proxy)
        return LOCAL_USER


def require(role: Role, caller: Caller) -> None:
    if caller.role >= role:
        return
    if caller is UNDECIDED:
        raise Unavailable("The keys cannot be read from the database yet. Try again shortly.")
    if caller.role is Role.ANYONE and caller.key:
        what = "has been revoked" if caller.key.revoked_at else "has expired"
        raise Unauthorised(f"This key {what}. Ask for a new one.", code=f"key_{caller.key.state}")
    if caller.role is Role.ANYONE:
        raise Unauthorised("This needs a valid key. Send it as `Authorization: Bearer KEY`.")
    if caller.role is Role.PUBLIC:
        raise Forbidden(
            "A public key can only use POST /api/v1/predict and /api/v1/read.", code="role_too_low"
        )
    needed = "an admin's key" if role is Role.ADMIN else "a reviewer's or an admin's key"
    raise Forbidden(f"This needs {needed}, such as INKDIGIT_ADMIN_KEY.", code="admin_key_required")


def _holder(key: Key, origin: str) -> Caller:
    if key.state != "active":
        return Caller(Role.ANYONE, key=key)
    if key.role == "public" and origin not in key.origins:
        raise Forbidden(
            f"This public key is not for {origin[:100] or 'requests with no Origin header'}. "
            "Use it from a page of one of its origins.",
            code="origin_not_allowed",
        )
    return Caller(Role[key.role.upper()], key.id, key)


def _hash(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()


def _fingerprint(key: bytes) -> str:
    """Slow on purpose, so that a copy of the database is no cheap way to guess keys."""
    return hashlib.pbkdf2_hmac("sha256", key, b"inkdigit owner", 50_000, 12).hex()
