from tests.support.replies import ok
from tests.support.samples import unique

NO_KEY = {"Authorization": ""}  # in place of the admin's, which `.http` sends


def issue(http, **asked):
    return ok(http.post("/api/v1/keys", json={"name": unique("key"), **asked}), 201)


def bearing(key, origin=None):
    return {"Authorization": f"Bearer {key['secret']}"} | ({"Origin": origin} if origin else {})
