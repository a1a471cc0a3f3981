"""The parts of the OpenAPI document that FastAPI cannot infer."""

from collections.abc import Iterable
from typing import Any

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from app.api.access import Role
from app.api.guards import GuardedRoute, rule_of
from app.api.problems import MEDIA_TYPE, Problem

Json = dict[str, Any]

REFERENCE = "#/components/schemas/{model}"
BINARY = {"type": "string", "format": "binary"}
BYTES = {"application/octet-stream": {"schema": BINARY}}
A_FILE = "A file"
OPTIONS_FIELD = {"type": "string", "description": "Options, as a JSON object.", "default": "{}"}
ENVIRONMENT_KEYS = {  # the least of them that has a role's rights
    Role.ANYONE: "public",
    Role.PUBLIC: "client",
    Role.CLIENT: "client",
    Role.REVIEWER: "admin",
    Role.ADMIN: "admin",
}
IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "The same request under the same key is logged once.",
    "schema": {"type": "string"},
}


def reference(model: type[BaseModel]) -> Json:
    return {"$ref": REFERENCE.format(model=model.__name__)}


def query_parameters(options: type[BaseModel], leave_out: Iterable[str] = ()) -> list[Json]:
    fields = options.model_json_schema()["properties"]
    return [
        {
            "name": name,
            "in": "query",
            "description": schema.get("description", ""),
            "schema": schema["anyOf"][0] if "anyOf" in schema else schema,
        }
        for name, schema in fields.items()
        if name not in leave_out and "$ref" not in str(schema)
    ]


def takes_files(
    options: type[BaseModel],
    json: type[BaseModel],
    examples: Json | None = None,
    *,
    several: bool = False,
    raw: bool = True,
    leave_out: Iterable[str] = (),
) -> Json:
    """The `openapi_extra` of a route that parses its own body."""
    file = {"type": "array", "items": BINARY} if several else BINARY
    form = {"file": file, "options": OPTIONS_FIELD}
    logs = "log" in options.model_fields and "log" not in leave_out
    return {
        "parameters": query_parameters(options, leave_out) + [IDEMPOTENCY_KEY] * logs,
        "requestBody": request_body(json=json, examples=examples, form=form, raw=raw),
    }


def request_body(
    *,
    json: type[BaseModel] | None = None,
    examples: Json | None = None,
    form: Json | None = None,
    raw: bool = False,
) -> Json:
    content: Json = {}
    if json:
        shown = {name: {"value": value} for name, value in (examples or {}).items()}
        content["application/json"] = {"schema": reference(json), "examples": shown}
    if form:
        schema = {"type": "object", "properties": form, "required": ["file"]}
        content["multipart/form-data"] = {"schema": schema}
    if raw:
        content |= BYTES
    return {"required": True, "content": content}


def files(*media_types: str) -> dict[int | str, Json]:
    """The `responses` of a download."""
    return {200: {"description": A_FILE, "content": {media_type: {} for media_type in media_types}}}


def also(media_type: str) -> dict[int | str, Json]:
    """The `responses` of a route that can answer with something other than its model."""
    return {200: {"content": {media_type: {}}}}


def complete(app: FastAPI, bodies: Iterable[type[BaseModel]]) -> None:
    """Add the hand-parsed `bodies`, each route's access rule, and errors as they are sent."""
    inferred = app.openapi

    def openapi() -> Json:
        document = inferred()  # FastAPI keeps it, and so keeps these changes
        if "securitySchemes" not in document["components"]:
            _add_schemas(document["components"], (*bodies, Problem))
            _add_rules(document, app)
            _plain_arrays(document)
        return document

    app.openapi = openapi  # type: ignore[method-assign]


def _add_schemas(components: Json, models: Iterable[type[BaseModel]]) -> None:
    _, added = models_json_schema([(m, "validation") for m in models], ref_template=REFERENCE)
    for schema in added["$defs"].values():
        for field in schema.get("properties", {}).values():
            field.pop("default", None)  # a generated client would send it, and override the query
    components["schemas"] = added["$defs"] | components["schemas"]
    for unused in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(unused, None)
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}


def _add_rules(document: Json, app: FastAPI) -> None:
    inference_error = {"type": "object", "properties": {"error": {"type": "string"}}}
    for context in iter_route_contexts(app.routes):
        route = context.original_route
        if not isinstance(route, GuardedRoute) or not route.include_in_schema:
            continue
        error: Json = {MEDIA_TYPE: {"schema": reference(Problem)}}
        if route.path.startswith("/v2"):
            error = {"application/json": {"schema": inference_error | {"required": ["error"]}}}
        for method in route.methods or ():
            operation = document["paths"][route.path_format][method.lower()]
            responses = operation["responses"]
            responses.pop("422", None)
            if (download := responses.get("200", {})).get("description") == A_FILE:
                # First, since a generated client parses every reply as the first type it knows.
                download["content"] = BYTES | download["content"] | BYTES
            responses["4XX"] = {"description": "Refused, with cause and remedy", "content": error}
            responses["503"] = {"description": "Try again after Retry-After", "content": error}
            rule = rule_of(route.endpoint)
            operation["x-access"] = ENVIRONMENT_KEYS[rule.role]
            if rule.role is not Role.ANYONE:
                operation["x-roles"] = [each.name.lower() for each in Role if each >= rule.role]
                operation["security"] = [{"key": []}, {}] if rule.keyless else [{"key": []}]


def _plain_arrays(node: object) -> None:
    """A tuple of one type as an array of that length, since many tools trip on `prefixItems`."""
    if isinstance(node, dict):
        if (places := node.get("prefixItems")) and all(each == places[0] for each in places):
            node["items"] = node.pop("prefixItems")[0]
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        _plain_arrays(child)
