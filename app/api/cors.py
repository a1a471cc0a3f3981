"""Which other sites' pages may call: those in the settings, and those of public keys."""

from fastapi.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from app.serving.service import Service

REQUEST_HEADERS = ("Authorization", "Content-Type", "Idempotency-Key", "If-Match", "X-Request-ID")


class Cors(CORSMiddleware):
    def __init__(self, app: ASGIApp, service: Service) -> None:
        super().__init__(
            app,
            allow_origins=service.settings.cors_origins,
            allow_methods=("GET", "HEAD", "POST", "PUT", "DELETE"),
            allow_headers=REQUEST_HEADERS,
            expose_headers=("Content-Disposition", "ETag", "Retry-After", "X-Request-ID"),
        )
        self._keyring = service.keyring

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_origins = self.allow_origins or self._keyring.origins
        await (super().__call__ if has_origins else self.app)(scope, receive, send)

    def is_allowed_origin(self, origin: str) -> bool:
        return origin in self._keyring.origins or super().is_allowed_origin(origin)
