from contextlib import suppress
from importlib.metadata import version
from typing import Literal

from fastapi import Response, Security
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST

from app.api.access import KEYLESS, Role
from app.api.guards import ADMIN, ANYONE, Routes, TheCaller, TheService
from app.api.openapi import also
from app.errors import Unavailable
from app.serving.metrics import Gauges
from app.serving.requests import MAX_BATCH_ITEMS
from app.store.record import Record
from model.limits import MAX_BYTES, MAX_PIXELS, MAX_POINTS, MAX_STROKES

routes = Routes("", "service")

# One route defines the scheme `key` for all. On every route it would cost time.
KEY_SCHEME = Security(HTTPBearer(scheme_name="key", auto_error=False))


class Health(Record):
    status: Literal["alive", "ready"]


class Limits(Record):
    image_bytes: int = MAX_BYTES
    image_pixels: int = MAX_PIXELS
    strokes: int = MAX_STROKES
    points: int = MAX_POINTS
    batch_items: int = MAX_BATCH_ITEMS


class About(Record):
    version: str
    access: str
    """What this request may do: `admin`, `reviewer`, `client`, or else `public`."""
    key_name: str | None
    """Of a valid key that was made at run time."""
    rate_limit: int | None
    """The requests a minute that this key may make, if it is limited."""
    keyless: bool
    """This request has no key, and may recognise all the same."""
    default_model: str
    limits: Limits


@routes.get("/healthz", ANYONE)
async def alive() -> Health:
    return Health(status="alive")


@routes.get("/readyz", ANYONE)
async def ready(service: TheService) -> Health:
    """503 until the default model is warm, and while a live model or the log is failing."""
    service.health.require_ready()
    return Health(status="ready")


@routes.get("/api/v1/service", ANYONE, dependencies=[KEY_SCHEME])
async def about(service: TheService, caller: TheCaller) -> About:
    return About(
        version=version("inkdigit"),
        access=max(caller.role, Role.PUBLIC).name.lower(),
        key_name=caller.key.name if caller.key and caller.role > Role.ANYONE else None,
        rate_limit=caller.key.rate_limit if caller.key and caller.role > Role.ANYONE else None,
        keyless=caller is KEYLESS,
        default_model=service.default_model,
        limits=Limits(),
    )


@routes.get("/metrics", ADMIN, response_class=Response, responses=also("text/plain"))
async def metrics(service: TheService) -> Response:
    gauges, jobs = Gauges(service.models.live), service.store.jobs
    with suppress(Unavailable):
        gauges.trainings = await service.database.run(jobs.count_by_state, "training")
        gauges.pages = await service.database.run(jobs.backlog, "page")
        gauges.database_up = not service.health.outage
    return Response(service.metrics.render(gauges), media_type=CONTENT_TYPE_LATEST)
