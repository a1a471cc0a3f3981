"""Uvicorn's protocol on httptools, with the limits that it lacks."""

import asyncio

import httptools
from starlette.exceptions import HTTPException
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from app.api.problems import MEDIA_TYPE, problem

MAX_HEAD_BYTES = 2**16
MAX_PIPELINED = 16  # requests that may wait behind the one in hand
CHECK_SECONDS = 5.0
MAX_STALLS_READING_HEAD = 2  # checks in a row with no progress
MAX_STALLS_SENDING = 12
REFUSAL = (
    b"HTTP/1.1 400 Bad Request\r\n"
    b"content-type: %s\r\ncontent-length: %d\r\nconnection: close\r\n\r\n%s"
)


class Connection(HttpToolsProtocol):
    """Aborts once it stalls. It has one timer, so that a request pays nothing for that."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._head_bytes = 0  # received since a head ended, or a piece of a body came
        self._takes_requests = True
        self._unanswered: list[RequestResponseCycle] = []
        self._schedule_check((None, 0), 0)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        for cycle in self._unanswered:  # uvicorn tells only the last
            cycle.disconnected = True
            cycle.message_event.set()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self.timeout_keep_alive_task:
            self.timeout_keep_alive_task.cancel()
            self.timeout_keep_alive_task = None
        self._head_bytes += len(data)
        try:
            while data and self._takes_requests:
                data = self._parse(data)
        except httptools.HttpParserError:
            self._refuse("Invalid HTTP request received.")
        if self._head_bytes > MAX_HEAD_BYTES:
            self._refuse(f"A request's head may have {MAX_HEAD_BYTES // 1024} KiB.")

    def on_message_begin(self) -> None:
        if len(self.pipeline) >= MAX_PIPELINED:
            # A client that pipelines sends again whatever a closed connection left unanswered.
            self._takes_requests = self.cycle.keep_alive = False
            raise ConnectionAbortedError  # which stops the parser
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        if self.parser.get_method() == b"CONNECT":
            raise ValueError("The service is no proxy.")
        self._head_bytes = 0
        if not self.parser.should_upgrade():
            super().on_headers_complete()
            self._unanswered.append(self.cycle)
            self.headers = []  # or a body's trailers would join the request's headers

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def on_response_complete(self) -> None:
        del self._unanswered[:1]
        super().on_response_complete()

    def _parse(self, data: bytes) -> bytes:
        """Returns what is still to be parsed.

        httptools drops the body of a request that offers another protocol, as Java's client does
        with `Upgrade: h2c`. So such a request is parsed again, without the offer.
        """
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as offer:
            method, version = self.parser.get_method(), self.parser.get_http_version().encode()
            self.parser = httptools.HttpRequestParser(self)
            headers = (b"%s: %s" % header for header in self.headers if header[0] != b"upgrade")
            start = b"%s %s HTTP/%s" % (method, self.url, version)
            return b"\r\n".join([start, *headers, b"", data[offer.args[0] :]])
        return b""

    def _refuse(self, why: str) -> None:
        if self._takes_requests:
            self._takes_requests = False
            self.logger.warning(why)
            # Uvicorn's own refusal is plain text, which a generated client cannot parse.
            body = problem(HTTPException(400, why)).model_dump_json().encode()
            self.transport.write(REFUSAL % (MEDIA_TYPE.encode(), len(body), body))
            self.transport.close()

    def _schedule_check(self, seen: tuple[object, int], stalls: int) -> None:
        self._timer = self.loop.call_later(CHECK_SECONDS, self._check, seen, stalls)

    def _check(self, seen: tuple[object, int], stalls: int) -> None:
        unsent = self.transport.get_write_buffer_size()
        # Neither at work nor at rest: half a head, or the rest of a body that was refused.
        waits_for_head = not self._unanswered and self.timeout_keep_alive_task is None
        now = self.cycle, unsent
        stalls = stalls + 1 if now == seen and (unsent or waits_for_head) else 0
        if stalls < (MAX_STALLS_SENDING if unsent else MAX_STALLS_READING_HEAD):
            self._schedule_check(now, stalls)
        else:
            self.transport.abort()
