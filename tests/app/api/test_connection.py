"""Replies leave as uvicorn itself would send them, only in fewer writes."""

import asyncio
from unittest.mock import Mock

import pytest
import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.server import ServerState

from app.api.connection import OnePacketProtocol

POST = b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n{}"
LENGTH = (b"content-length", b"2")


def start(*headers, status=200):
    return {"type": "http.response.start", "status": status, "headers": list(headers)}


def body(data=b"ok", more=False):
    return {"type": "http.response.body", "body": data, "more_body": more}


def writes(protocol_class, request, messages):
    async def app(scope, receive, send):
        for message in messages:
            await send(message)

    async def scenario():
        transport = Mock(**{"is_closing.return_value": False, "get_extra_info.return_value": None})
        state = ServerState()
        state.default_headers = [(b"date", b"today")]
        protocol = protocol_class(uvicorn.Config(app, log_config=None), state, {})
        protocol.connection_made(transport)
        protocol.data_received(request)
        while state.tasks:
            await asyncio.sleep(0)
        return [call.args[0] for call in transport.write.call_args_list], transport.close.called

    return asyncio.run(scenario())


@pytest.mark.parametrize(
    ("request_", "messages", "count"),
    [
        pytest.param(POST, [start(LENGTH), body()], 1, id="plain"),
        pytest.param(POST * 2, [start(LENGTH), body()], 2, id="pipelined"),
        pytest.param(POST.replace(b"1.1", b"1.0"), [start(LENGTH), body()], 2, id="no keep-alive"),
        pytest.param(POST, [start(LENGTH, status=422), body()], 2, id="refusal"),
        pytest.param(POST, [start(), body(more=True), body()], 3, id="streamed"),
        pytest.param(POST, [start(LENGTH), body(b"too long")], 1, id="wrong length"),
        pytest.param(POST, [start(LENGTH, (b"a", b"b\r\nc: d")), body()], 0, id="broken header"),
    ],
)
def test_the_bytes_are_uvicorns_own(request_, messages, count):
    ours, closed = writes(OnePacketProtocol, request_, messages)
    theirs, they_closed = writes(HttpToolsProtocol, request_, messages)
    assert (b"".join(ours), closed) == (b"".join(theirs), they_closed)
    assert len(ours) == count


def test_a_reply_that_breaks_off_before_its_body_is_an_error():
    [head, _], _ = writes(OnePacketProtocol, POST, [start(LENGTH)])
    assert head.startswith(b"HTTP/1.1 500 ")
