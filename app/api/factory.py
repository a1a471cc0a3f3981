"""Putting the application together."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from starlette.exceptions import HTTPException

from app.api import openapi
from app.api.gate import Gate
from app.api.guards import Shortcut
from app.api.problems import problem_response
from app.api.routers import (
    datasets,
    docs,
    health,
    inference,
    jobs,
    models,
    predictions,
    recognition,
    review,
)
from app.serving.service import Service
from app.settings import Settings

WEB = Path(__file__).parents[2] / "web"
RESOURCES = (recognition, predictions, review, models, jobs, datasets, health, inference, docs)


def create_app(settings: Settings) -> FastAPI:
    """The API, over a database that `app.bootstrap` has prepared."""
    service = Service(settings)
    app = FastAPI(
        title="inkdigit",
        version=version("inkdigit"),
        summary="Reads handwritten digits and numbers, and says when it is unsure.",
        lifespan=lambda _: service.running(),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _as_problem, RequestValidationError: _as_problem},
    )
    for resource in RESOURCES:
        app.include_router(resource.router)
    mimetypes.add_type("text/javascript", ".js")  # Windows's registry may say otherwise
    app.frontend("/", directory=WEB, fallback=None, check_dir=False)
    openapi.complete(app, bodies=(*recognition.BODIES, *inference.BODIES))

    # The last one added sees a request first.
    app.add_middleware(Shortcut, path="/api/v1/predict", endpoint=recognition.predict)
    app.add_middleware(Gate, service=service)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=("GET", "POST", "PUT", "DELETE"),
            allow_headers=("Authorization", "Content-Type", "X-Request-ID"),
            expose_headers=("Content-Disposition", "Retry-After", "X-Request-ID"),
        )
    return app


async def _as_problem(request: Request, error: Exception) -> Response:
    return problem_response(error, request.scope["path"])
