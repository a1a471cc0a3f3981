"""A service with no key makes every caller its admin, and so must answer this computer alone."""

from app.api.proxies import FORWARDING_HEADERS
from app.errors import Forbidden
from app.settings import Settings

Headers = dict[bytes, bytes]

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


class ThisComputer:
    def __init__(self, settings: Settings) -> None:
        self._hosts = {host.lower() for host in settings.allowed_hosts}
        self._origins = set(settings.cors_origins)

    def require(self, method: str, headers: Headers, *, via_proxy: bool) -> None:
        """Keep out proxies' visitors, pages that point their own name here, and pages that post."""
        host = headers.get(b"host", b"")
        if via_proxy:
            host = headers.get(b"x-forwarded-host", host)
        elif not FORWARDING_HEADERS.isdisjoint(headers):
            raise Forbidden(
                "This came through a proxy, and with no key set every visitor would be the admin. "
                "Set INKDIGIT_ADMIN_KEY or, if the proxy itself keeps strangers out, name it in "
                "INKDIGIT_TRUSTED_PROXIES.",
                code="proxy_not_trusted",
            )
        self._require_host(name := host.decode("latin-1").lower())
        if method not in SAFE_METHODS:
            self._require_origin(name, headers)

    def _require_host(self, host: str) -> None:
        name = host if host.endswith("]") or ":" not in host else host.rpartition(":")[0]
        if name not in self._hosts and "*" not in self._hosts:
            raise Forbidden(
                "With no key set, the service answers only under the names in "
                "INKDIGIT_ALLOWED_HOSTS. Use localhost, or set INKDIGIT_ADMIN_KEY.",
                code="host_not_allowed",
            )

    def _require_origin(self, host: str, headers: Headers) -> None:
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
