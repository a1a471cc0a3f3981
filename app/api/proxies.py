"""Forwarding headers, which count only from a proxy that the settings name."""

from collections.abc import Sequence
from functools import lru_cache
from ipaddress import IPv4Network, IPv6Network, ip_address

from starlette.types import Scope

FORWARDING_HEADERS = frozenset(
    {b"forwarded", b"via", b"x-real-ip", b"true-client-ip", b"cf-connecting-ip"}
    | {b"x-forwarded-" + end for end in (b"for", b"host", b"proto", b"port", b"prefix", b"server")}
)


class Proxies:
    def __init__(self, trusted: Sequence[IPv4Network | IPv6Network]) -> None:
        self._trusted = trusted
        self._is_trusted = lru_cache(maxsize=256)(self._look_up)

    def visitor(self, scope: Scope) -> str | None:
        """The address that a trusted proxy speaks for. None if the request came through none."""
        if not (self._trusted and scope.get("client") and self._is_trusted(scope["client"][0])):
            return None
        lines = (value for name, value in scope["headers"] if name == b"x-forwarded-for")
        hops = [hop.strip()[:64] for line in lines for hop in line.decode("latin-1").split(",")]
        # From the right, since a visitor can write what it likes to the left of its own address.
        strangers = (hop for hop in reversed(hops) if not self._is_trusted(hop))
        return next(strangers, hops[0] if hops else str(scope["client"][0]))

    def _look_up(self, address: str) -> bool:
        try:
            return any(ip_address(address) in network for network in self._trusted)
        except ValueError:
            return False
