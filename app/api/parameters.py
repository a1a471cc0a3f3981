"""Parameters that a route does not take: a misspelt filter must not pass for no filter."""

from collections import Counter
from difflib import get_close_matches

from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.requests import Request

from model.errors import BadInput


class QueryCheck:
    def __init__(self, route: APIRoute) -> None:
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
                raise refusal(f"This route has no parameter {name[:60]!r}. {advice}")
            if times > 1:
                raise refusal(f"`{name}` is given {times} times. Give it once.")


def refusal(why: str) -> BadInput:
    return BadInput(why, code="invalid_request")
