from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.replies import ok, refused
from tests.support.samples import PIXELS, SEVEN, SEVENTY_ONE, always, picture, unique

FLAT = [value for row in PIXELS for value in row]
REQUESTS = {
    "/api/v1/predict": {"json": {"strokes": SEVEN}},
    "/api/v1/predict/batch": {"json": {"items": [{"pixels": PIXELS}, {}, {"strokes": SEVEN}]}},
    "/api/v1/read": {"json": {"strokes": SEVENTY_ONE}},
    "/api/v1/read?regions=%7B%22a%22:%7B%22box%22:[0,0,280,280]%7D%7D": {
        "files": {"file": picture()}
    },
    "/v2/models/lenet5/infer": {
        "json": {
            "inputs": [{"name": "pixels", "datatype": "UINT8", "shape": [1, 28, 28], "data": FLAT}]
        }
    },
}


def logged(http, batch):
    return len(ok(http.get("/api/v1/predictions", params={"batch": batch}))["items"])


@pytest.mark.parametrize("path", REQUESTS)
def test_a_request_that_is_sent_again_even_at_once_is_logged_once(http, path):
    batch = unique("once")

    def send(key):
        url = f"{path}{'&' if '?' in path else '?'}batch={batch}"
        return ok(http.post(url, headers={"Idempotency-Key": key}, **REQUESTS[path]))

    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(send, [batch] * 3)
    assert others == [first] * 2
    once = logged(http, batch)
    is_page = "regions" in path  # a batch has a page once, whatever the key
    assert (send(unique("another")) == first) == is_page
    assert logged(http, batch) == (1 if is_page else 2) * once > 0


def test_a_repeat_gets_the_answer_that_was_logged_and_another_request_is_refused(http):
    name, key = unique("moved"), {"Idempotency-Key": unique("key")}
    for digit in (3, 8):
        ok(http.post(f"/api/v1/models/{name}/versions", content=always(digit)), 201)

    def send(**ink):
        return http.post("/api/v1/predict", json={"model": name, **ink}, headers=key)

    first = ok(send(pixels=PIXELS))
    ok(http.post(f"/api/v1/models/{name}/promote", json={"version": 2}))
    assert ok(send(pixels=PIXELS)) == first
    assert refused(send(strokes=SEVEN), 422)["code"] == "idempotency_key_reused"

    http.delete(f"/api/v1/predictions/{first['id']}")
    assert ok(send(pixels=PIXELS))["digit"] == 8
