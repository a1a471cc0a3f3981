"""Putting the application together."""

import mimetypes
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from app.api.cors import Cors
from app.api.middleware import Middleware
from app.api.openapi import Application
from app.api.problems import problem_response
from app.serving.service import Service
from app.settings import Settings
from model.errors import InkdigitError

WEB = Path(__file__).parents[2] / "web"
RESOURCES = (  # the modules of app.api.routers, in the order that /docs shows them
    *("recognition", "templates", "drafts", "designs", "uploads", "batches", "predictions"),
    *("changes", "review", "sheets", "models", "jobs", "datasets", "keys", "health"),
    *("inference", "docs"),
)


def create_app(settings: Settings) -> ASGIApp:
    """The whole service, over a database that `app.bootstrap` has prepared."""
    service = Service(settings)
    return Cors(Middleware(create_routes(service), service), service)


def create_routes(service: Service) -> FastAPI:
    failures = (InkdigitError, HTTPException, RequestValidationError, Exception)
    app = Application(
        title="inkdigit",
        version=version("inkdigit"),
        summary="Reads handwritten digits and numbers, and says when it is unsure.",
        lifespan=lambda _: service.running(),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys(failures, _as_problem),
    )
    for resource in RESOURCES:
        app.include_router(import_module(f"app.api.routers.{resource}").routes.router)
    mimetypes.add_type("text/javascript", ".js")  # Windows's registry may say otherwise
    app.frontend("/", directory=WEB, fallback=None, check_dir=False)
    return app


async def _as_problem(request: Request, error: Exception) -> Response:
    return problem_response(error, request.scope["path"])
