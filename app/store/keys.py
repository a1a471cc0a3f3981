"""Keys that are made at run time. Only a digest of each secret is kept."""

import secrets
from datetime import UTC, datetime
from typing import Literal, Self

import sqlalchemy as sa
from pydantic import BaseModel, Field, computed_field, model_validator

from app.errors import Conflict, NotFound
from app.origins import Origin
from app.store.database import Condition, Repository
from app.store.entries import Time
from app.store.ids import new_id
from app.store.record import Record
from app.store.tables import keys
from model.digests import digest_of

PREFIX = "ink_"
KEYLESS_OWNER = "0" * 24  # stands for every caller with no key, as a fingerprint does for a key
WINDOW_SECONDS = 60
PUBLIC_RATE_LIMIT = 600

RoleName = Literal["admin", "reviewer", "client", "public"]


class NewKey(BaseModel, extra="forbid", use_attribute_docstrings=True):
    name: str = Field(pattern=r"^[^\x00-\x20\x7f/][^\x00-\x1f\x7f/]{0,63}$", examples=["shop"])
    """Up to 64 characters, with no `/`."""
    role: RoleName = "client"
    origins: list[Origin] = Field([], max_length=100)
    """For a public key: the sites whose pages may use it."""
    expires_at: Time | None = None
    """UTC unless it says otherwise."""
    rate_limit: int | None = Field(None, ge=1, le=1_000_000)
    """Requests a minute, over all processes. By default none, or 600 for a public key."""

    @model_validator(mode="after")
    def _be_usable(self) -> Self:
        if bool(self.origins) != (self.role == "public"):
            raise ValueError("a public key needs at least one origin, and no other key takes any")
        if self.expires_at:
            if not datetime.now(UTC) < self.expires_at < datetime(9999, 1, 1, tzinfo=UTC):
                raise ValueError("the expiry must be in the future, and before the year 9999")
            self.expires_at = self.expires_at.astimezone(UTC)
        if self.role == "public":
            self.rate_limit = self.rate_limit or PUBLIC_RATE_LIMIT
        return self


class Key(Record):
    id: str
    """The `key` of the entries that it logs."""
    name: str
    role: RoleName
    origins: list[str]
    rate_limit: int | None
    """Requests a minute."""
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None
    digest: str = Field(exclude=True)
    locks_service: bool = Field(exclude=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def state(self) -> Literal["active", "expired", "revoked"]:
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at and self.expires_at <= datetime.now(UTC) else "active"


class IssuedKey(Key):
    secret: str
    """Send it as `Authorization: Bearer SECRET`. It cannot be shown again."""


class Keys(Repository):
    """A key is never deleted: the log names it, and no backup may bring it back unrevoked."""

    def add(self, new: NewKey) -> IssuedKey:
        secret = PREFIX + secrets.token_hex(24)  # too long to guess, so a fast digest will do
        row = vars(new) | {
            "id": new_id(),
            "digest": digest_of(secret.encode()),
            "created_at": datetime.now(UTC),
            "revoked_at": None,
            "locks_service": False,
        }
        with self._database.write() as connection:
            self._database.lock(connection, "keys")
            if connection.scalar(sa.select(sa.exists().where(_named(new.name)))):
                raise Conflict(
                    f"There is a key named {new.name!r}. Revoke it, or choose another name.",
                    code="name_taken",
                )
            connection.execute(keys.insert().values(**row, window_ends=0, window_requests=0))
        return IssuedKey.model_validate(row | {"secret": secret})

    def all(self) -> list[Key]:
        rows = self._database.rows(keys.select().order_by(keys.c.id.desc()))
        return [Key.model_validate(row) for row in rows]

    def change_count(self) -> int:
        """The number of keys made, plus the number revoked. Cheap enough to poll."""
        changes = sa.select(sa.func.count() + sa.func.count(keys.c.revoked_at))
        return int(self._database.scalar(changes))

    def revoke(self, id_or_name: str) -> None:
        which = (keys.c.id == id_or_name) | _named(id_or_name)
        when = sa.func.coalesce(
            keys.c.revoked_at, sa.literal(datetime.now(UTC), keys.c.revoked_at.type)
        )
        with self._database.write() as connection:
            if not connection.execute(keys.update().where(which).values(revoked_at=when)).rowcount:
                raise NotFound(
                    f"There is no key {id_or_name!r} to revoke. "
                    "GET /api/v1/keys and `inkdigit keys list` show them."
                )

    def count_request(self, id: str) -> tuple[int, float]:
        """The requests in the key's minute, which began with the first, and its seconds left."""
        now = self._database.clock
        running = keys.c.window_ends > now
        count = keys.update().where(keys.c.id == id)
        count = count.values(
            window_ends=sa.case((running, keys.c.window_ends), else_=now + WINDOW_SECONDS),
            window_requests=sa.case((running, keys.c.window_requests + 1), else_=1),
        )
        with self._database.write() as connection:
            use = count.returning(keys.c.window_requests, keys.c.window_ends - now)
            return connection.execute(use).one()[:]


def _named(name: str) -> Condition:
    return (keys.c.name == name) & keys.c.revoked_at.is_(None)
