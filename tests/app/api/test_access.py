import re

import httpx
import pytest
from fastapi.routing import APIRoute, iter_route_contexts

from app.api.factory import create_routes
from app.api.guards import GuardedRoute, Routes
from app.api.routers.inference import EXAMPLE
from app.logs import JsonFormatter
from app.serving.service import Service
from app.settings import Settings
from tests.support.in_process import LocalService
from tests.support.keys import NO_KEY, issue
from tests.support.replies import ok, refused
from tests.support.samples import PIXELS, SEVEN
from tests.support.waiting import until

KEYS = {"public": "not-a-key", "client": "ann-secret", "other": "bob-secret", "admin": "adm-secret"}
PARTNER = "https://partner.example"

# Written out, not derived from the code: a new route fails until someone decides who may call it.
RULES = {
    "public": """
        GET /healthz; GET /readyz; GET /api/v1/service; GET /docs; GET /docs/{name};
        GET /v2/health/live; GET /v2/health/ready""",
    "widget": "POST /api/v1/predict; POST /api/v1/read",
    "client": """
        POST /api/v1/predict/batch; DELETE /api/v1/predictions; GET /api/v1/changes;
        GET /api/v1/predictions/{id}; GET /api/v1/predictions/{id}/frame;
        GET /api/v1/predictions/{id}/ink; PUT /api/v1/predictions/{id}/label;
        DELETE /api/v1/predictions/{id}/label; GET /api/v1/models; GET /api/v1/models/{name};
        POST /api/v1/tables; GET /api/v1/predictions/{id}/labels; POST /api/v1/templates;
        GET /api/v1/templates; POST /api/v1/templates/proposals; GET /api/v1/templates/{name};
        DELETE /api/v1/templates/{name}; GET /api/v1/templates/{name}/file;
        GET /api/v1/templates/{name}/picture; POST /api/v1/templates/{name}/rosters;
        POST /api/v1/documents; GET /api/v1/documents; GET /api/v1/documents/{id};
        DELETE /api/v1/documents/{id}; GET /api/v1/documents/{id}/sheets; GET /api/v1/pages/{id};
        GET /api/v1/pages/{id}/picture; DELETE /api/v1/pages/{id};
        POST /api/v1/labels; POST /api/v1/review/claims;
        POST /api/v1/batches/{name:path}/spot-check; POST /api/v1/pages/{id}/replace;
        POST /api/v1/batches/{name:path}/reread; GET /api/v1/batches/{name:path}/reread;
        POST /api/v1/pages/{id}/reread;
        GET /api/v1/piles; GET /api/v1/templates/{name}/rosters; GET /api/v1/samples/{name};
        POST /api/v1/drafts/preview; POST /api/v1/drafts/roster; POST /api/v1/drafts/trial;
        POST /api/v1/drafts/design; POST /api/v1/templates/designs;
        GET /api/v1/templates/{name}/pdf;
        GET /v2; GET /v2/models/{name}; GET /v2/models/{name}/ready; POST /v2/models/{name}/infer;
        GET /v2/models/{name}/versions/{version}; GET /v2/models/{name}/versions/{version}/ready;
        POST /v2/models/{name}/versions/{version}/infer""",
    "reviewer": """
        GET /api/v1/predictions; GET /api/v1/predictions/count; GET /api/v1/review;
        GET /api/v1/batches; GET /api/v1/sheets; GET /api/v1/statistics""",
    "admin": """
        DELETE /api/v1/predictions/{id}; DELETE /api/v1/batches/{name:path};
        POST /api/v1/keys; GET /api/v1/keys; DELETE /api/v1/keys/{id};
        PUT /api/v1/default-model; DELETE /api/v1/default-model;
        POST /api/v1/models/{name}/promote; POST /api/v1/models/{name}/versions;
        GET /api/v1/models/{name}/versions/{version};
        GET /api/v1/models/{name}/versions/{version}/weights; GET /api/v1/recipes;
        POST /api/v1/jobs; GET /api/v1/jobs; GET /api/v1/jobs/{id}; POST /api/v1/jobs/{id}/cancel;
        POST /api/v1/datasets; GET /api/v1/datasets; GET /api/v1/datasets/{id};
        DELETE /api/v1/datasets/{id}; GET /metrics""",
}
ROUTES = {tuple(route.split()): role for role in RULES for route in RULES[role].split(";")}
REFUSALS = {
    "public": {},
    "widget": {"nobody": 401, "public": 401},
    "client": {"nobody": 401, "public": 401, "widget": 403},
    "reviewer": {"nobody": 401, "public": 401, "widget": 403, "client": 403},
    "admin": {"nobody": 401, "public": 401, "widget": 403, "client": 403, "reviewer": 403},
}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with LocalService(
        tmp_path_factory.mktemp("guarded"),
        api_keys=f"{KEYS['client']},{KEYS['other']}",
        admin_key=KEYS["admin"],
        cors_origins=PARTNER,
        store_ink="none",
    ) as service:
        until(lambda: service.http.get("/readyz").is_success, "the service to be ready")
        KEYS["widget"] = issue(service.http, role="public", origins=[PARTNER])["secret"]
        KEYS["reviewer"] = issue(service.http, role="reviewer")["secret"]
        yield service


def key(holder):
    return {"Authorization": f"Bearer {KEYS[holder]}" if holder in KEYS else "", "Origin": PARTNER}


def filled(path):
    return re.sub(r"\{[\w:]+\}", "1", path)


def test_every_route_has_a_rule():
    contexts = list(iter_route_contexts(create_routes(Service(Settings())).routes))
    guarded = [c for c in contexts if isinstance(c.original_route, GuardedRoute)]
    assert {(method, c.path) for c in guarded for method in c.methods} == ROUTES.keys()
    assert [c.path for c in contexts if c not in guarded] == ["/openapi.json"]
    assert not any(type(c.original_route) is APIRoute for c in contexts)


def test_a_route_without_a_rule_cannot_be_made():
    with pytest.raises(TypeError, match="rule"):
        Routes("", "new").get("/new")(lambda: None)


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_each_route_admits_whom_its_rule_names(guarded, method, path):
    statuses = {
        holder: guarded.http.request(method, filled(path), headers=key(holder)).status_code
        for holder in ("nobody", "public", "widget", "client", "reviewer", "admin")
    }
    assert {h: s for h, s in statuses.items() if s in (401, 403)} == REFUSALS[ROUTES[method, path]]


@pytest.mark.parametrize("path", [path for method, path in ROUTES if method == "GET"])
def test_head_is_answered_as_get_is_and_under_the_same_rule(guarded, path):
    for holder in ("nobody", "admin"):
        got, head = (
            guarded.http.request(method, filled(path), headers=key(holder))
            for method in ("GET", "HEAD")
        )
        assert head.status_code == got.status_code
        assert head.headers["content-type"] == got.headers["content-type"]


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_where_the_environment_sets_no_key_a_caller_with_none_may_only_recognise(
    local, method, path
):
    recognises = re.match(r"/v2|/api/v1/(predict|predict/batch|read|tables)$", path)
    is_open = ROUTES[method, path] == "public"
    for headers, admitted in ((NO_KEY, is_open or recognises), (key("public"), is_open)):
        status = local.http.request(method, filled(path), headers=headers).status_code
        assert status not in (401, 403) if admitted else status == 401


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_every_route_refuses_an_unknown_parameter(guarded, method, path):
    body = {"json": {"strokes": SEVEN}} if method == "POST" else {}
    if path.endswith("/infer"):
        body = {"json": {"inputs": [EXAMPLE]}}
    if path.endswith("/batch"):
        body = {"json": {"items": [{"strokes": SEVEN}]}}
    response = guarded.http.request(method, filled(path), params={"refrence": "alice"}, **body)
    assert response.status_code == 422
    assert "refrence" in response.text


def test_a_key_reaches_only_what_it_logged(guarded):
    http = guarded.http
    id = ok(http.post("/api/v1/predict", json={"pixels": PIXELS}, headers=key("client")))["id"]
    for method, tail in (
        ("GET", ""),
        ("GET", "/frame"),
        ("GET", "/labels"),
        ("PUT", "/label"),
        ("DELETE", "/label"),
    ):
        path, body = f"/api/v1/predictions/{id}{tail}", {"label": "1"}
        statuses = [
            http.request(method, path, json=body, headers=key(holder)).status_code
            for holder in ("other", "client", "reviewer", "admin")
        ]
        assert statuses == [404, 200, 200, 200]


def test_no_key_is_written_anywhere(guarded, caplog):
    caplog.set_level("DEBUG", "app")
    for holder in KEYS:
        guarded.http.post("/api/v1/predict", json={"pixels": PIXELS}, headers=key(holder))
    assert caplog.records
    lines = "".join(map(JsonFormatter().format, caplog.records))
    written = lines.encode() + b"".join(f.read_bytes() for f in guarded.home.iterdir())
    assert not any(secret.encode() in written for secret in KEYS.values())


def test_with_a_key_any_host_name_will_do_and_the_page_is_public(guarded):
    for path in ("/", "/docs", "/docs/swagger-ui-bundle.js", "/openapi.json"):
        headers = {"Host": "192.168.1.20:8000", **key("nobody")}
        assert guarded.http.get(path, headers=headers).status_code == 200


def test_the_service_tells_a_caller_what_it_may_do(guarded):
    for holder in ("public", "client", "reviewer", "admin"):
        assert ok(guarded.http.get("/api/v1/service", headers=key(holder)))["access"] == holder


def test_cors_is_opt_in(local, guarded):
    def allowed(running, origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        response = running.http.options("/api/v1/predict", headers=headers)
        return response.headers.get("access-control-allow-origin")

    assert allowed(guarded, PARTNER) == PARTNER
    assert allowed(guarded, "https://evil.example") is None
    assert allowed(local, PARTNER) is None


@pytest.mark.parametrize("path", ["/", "/docs", "/healthz", "/nothing"])
def test_every_reply_carries_a_strict_policy(local, path):
    headers = local.http.get(path).headers
    assert "default-src 'self'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]
    assert headers["x-content-type-options"] == "nosniff"


def test_only_the_pages_own_files_may_be_cached(guarded):
    for method, path in [*ROUTES, ("GET", "/api/v1/nothing")]:
        for holder in ("nobody", "admin"):
            response = guarded.http.request(method, filled(path), headers=key(holder))
            assert response.headers.get_list("cache-control") == ["no-store"], path
    assert guarded.http.get("/js/main.js").headers["cache-control"] == "no-cache"


@pytest.mark.parametrize(
    "path", ["/%2e%2e/pyproject.toml", "/docs/..%2fmain.py", "/%00", "/api/v1/x"]
)
def test_nothing_outside_the_page_is_served(local, path):
    refused(local.http.get(path), 404)


def test_ink_is_not_kept_when_the_operator_says_so(guarded):
    id = ok(guarded.http.post("/api/v1/predict", json={"strokes": SEVEN}))["id"]
    assert not ok(guarded.http.get(f"/api/v1/predictions/{id}"))["has_ink"]
    refused(guarded.http.get(f"/api/v1/predictions/{id}/ink"), 404)


def test_listening_beyond_loopback_needs_a_key(start_service):
    exposed = start_service(wait=False, host="0.0.0.0")
    assert exposed.popen.wait(120) != 0
    assert "INKDIGIT_ALLOW_KEYLESS_BIND" in exposed.output
    with pytest.raises(httpx.ConnectError):
        exposed.http.get("/healthz")
