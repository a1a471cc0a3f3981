import json

from app import logs
from app.settings import Settings


def test_many_lines_go_in_few_writes_that_a_shared_pipe_keeps_whole(monkeypatch):
    writes = []
    monkeypatch.setattr(logs.os, "write", lambda _, text: writes.append(text))
    requests = [logs.Finished(0, str(n), "GET", "/é\n", "other", 404, 0.001) for n in range(100)]
    logs.AccessLog(Settings(log_format="json")).write(requests)

    lines = [json.loads(line) for text in writes for line in text.splitlines()]
    assert [(line["request_id"], line["path"]) for line in lines] == [
        (request.request_id, request.path) for request in requests
    ]
    assert len(writes) < len(lines)
    assert max(map(len, writes)) <= logs.WHOLE_WRITE_BYTES
