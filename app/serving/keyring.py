"""The run-time keys as this process knows them, following the database."""

import asyncio
import time

from app.errors import RateLimited
from app.serving.executors import DatabaseExecutor
from app.store.keys import PREFIX, Key, Keys
from model.digests import digest_of


class Keyring:
    def __init__(self, keys: Keys, database: DatabaseExecutor) -> None:
        # Those of revoked keys too, so that their pages can read why they are refused.
        self.origins = frozenset[str]()
        self.is_locked: bool | None = None  # to callers with no key; None until the first poll
        self._keys, self._database = keys, database
        self._by_digest: dict[str, Key] = {}
        self._change_count: int | None = None
        self._polling = asyncio.Lock()
        self._polled = 0.0
        self._failure: Exception | None = None
        self._refused_until: dict[str, float] = {}

    async def find(self, secret: bytes) -> Key | None:
        if not secret.startswith(PREFIX.encode()):
            return None
        if (digest := digest_of(secret)) not in self._by_digest:
            await self.poll()  # another process may have made it just now
        return self._by_digest.get(digest)

    async def poll(self) -> None:
        """Callers share one query, so that a flood of wrong keys cannot tie up the store."""
        asked = time.perf_counter()
        async with self._polling:
            if self._polled < asked:
                self._polled, self._failure = time.perf_counter(), None
                try:
                    await self._load()
                except Exception as error:
                    self._failure = error
            if self._failure:
                raise self._failure

    async def check_rate(self, key: Key) -> None:
        """Count a request against the key's rate. Once that is spent, refusals cost no query."""
        if key.rate_limit is None:
            return
        wait = self._refused_until.get(key.id, 0) - time.monotonic()
        if wait <= 0:
            requests, wait = await self._database.run(self._keys.count_request, key.id)
            if requests <= key.rate_limit:
                return
            self._refused_until[key.id] = time.monotonic() + wait
        raise RateLimited(key.rate_limit, wait)

    async def _load(self) -> None:
        change_count = await self._database.run(self._keys.change_count)
        if change_count != self._change_count:
            keys = await self._database.run(self._keys.all)
            self._change_count, self._by_digest = change_count, {key.digest: key for key in keys}
            self.is_locked = any(key.locks_service for key in keys)
            self.origins = frozenset(origin for key in keys for origin in key.origins)
