"""Parameters that a route does not take: a misspelt filter must not pass for no filter."""

from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches
from urllib.parse import quote

from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.requests import Request

from app.api.request_context import context_of
from model.errors import BadInput

IGNORED_HEADER = "X-Ignored-Parameters"
MOST_NAMED = 10

# Programs were written against these while they ignored unknown parameters, so they name them in
# a header and go on. The list must not grow.
LENIENT_ROUTES = frozenset(
    {
        *("predict", "predict_batch", "read"),  # in a form; they always checked their query
        *("list_predictions", "get_prediction", "set_label", "get_frame", "get_ink"),
        *("review_queue", "list_batches", "export_sheets", "statistics"),
        *("list_models", "get_model", "promote", "upload_version", "get_version"),
        *("download_weights", "list_recipes", "post_job", "list_jobs", "get_job", "cancel_job"),
        *("upload_dataset", "list_datasets", "get_dataset", "alive", "ready", "about", "metrics"),
        *("server_metadata", "server_live", "server_ready", "model_metadata", "version_metadata"),
        *("model_ready", "version_ready", "docs_page", "docs_asset"),
    }
)


class QueryCheck:
    def __init__(self, route: APIRoute) -> None:
        self.lenient = route.name in LENIENT_ROUTES
        self._checks_its_own = "parameters" in (route.openapi_extra or {})
        self._known: set[str] = set()
        for parameter in route.dependant.query_params:
            kind = parameter.field_info.annotation
            is_group = isinstance(kind, type) and issubclass(kind, BaseModel)
            self._known.update(kind.model_fields if kind and is_group else [parameter.alias])

    def __call__(self, request: Request) -> None:
        if self._checks_its_own or not request.scope["query_string"]:
            return
        given = Counter(name for name, _ in request.query_params.multi_items())
        for name, times in given.items():
            if name not in self._known:
                meant = get_close_matches(name[:60], self._known, 1)
                advice = f"Did you mean `{meant[0]}`?" if meant else "/docs lists its parameters."
                pass_over(request, name, f"This route has no parameter {name[:60]!r}. {advice}")
            elif times > 1:
                pass_over(request, name, f"`{name}` is given {times} times. Give it once.")


def pass_over(request: Request, name: str, why: str) -> None:
    """Refuse the request or, on a lenient route, have the reply name what was ignored."""
    context = context_of(request)
    if not context.lenient:
        raise BadInput(why, code="invalid_request")
    context.ignored = (*context.ignored, name)[:MOST_NAMED]


def ignored_header(names: Iterable[str]) -> tuple[bytes, bytes]:
    listed = ", ".join(quote(name[:60], safe="", errors="replace") or "%20" for name in names)
    return IGNORED_HEADER.lower().encode(), listed.encode()
