"""uvicorn's HTTP protocol, made quicker for small requests."""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


class OnePacketProtocol(HttpToolsProtocol):
    """Sends each reply's head and body together, and tells the gate what else is in hand."""

    def on_message_complete(self) -> None:
        super().on_message_complete()
        # The live set, since requests that arrive in one turn of the loop all start in the next.
        cast(dict[str, Any], self.scope)["arrived_among"] = self.tasks

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(cast(asyncio.Transport, _HeadHolder(transport, self.loop)))


class _HeadHolder:
    """A transport that keeps a head back for the next write, but no longer than one loop turn.

    uvicorn writes head and body apart, which costs a system call and wakes the client twice.
    """

    def __init__(self, transport: asyncio.Transport, loop: asyncio.AbstractEventLoop) -> None:
        self._transport, self._loop = transport, loop
        self._head = b""
        self.is_closing = transport.is_closing

    def write(self, data: bytes) -> None:
        if self._head or not data.startswith(b"HTTP/1.1 200 "):
            self._transport.write(self._head + data)
            self._head = b""
        else:
            self._head = data
            self._loop.call_soon(self._flush)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        if self._head and not self.is_closing():
            self.write(b"")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)
