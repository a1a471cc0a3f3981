"""What FastAPI cannot infer for OpenAPI: the requests and replies that are files."""

from typing import Any

from fastapi import FastAPI, Response

Json = dict[str, Any]

BINARY = {"type": "string", "format": "binary"}
BARE_FILE = {"application/octet-stream": {"schema": BINARY}}
AS_SET: Json = {"response_model_exclude_unset": True}  # a route's option: see `replies`


def file_body(**form_fields: Json) -> Json:
    """The `openapi_extra` of a route that takes a file in a form, or as the whole body."""
    form = {"type": "object", "properties": {"file": BINARY} | form_fields, "required": ["file"]}
    content = {"multipart/form-data": {"schema": form}} | BARE_FILE
    return {"requestBody": {"required": True, "content": content}}


def file_reply(*media_types: str, json: object = None) -> Json:
    """The options of a download's route. A generated client parses it as the first type listed."""
    content = BARE_FILE | {media_type: Json() for media_type in media_types} | BARE_FILE
    described = {"description": "A file", "content": content, "model": json}
    return {"response_class": Response, "responses": {200: described}}


def also(media_type: str) -> dict[int | str, Json]:
    """The `responses` of a route that can answer with something other than its model."""
    return {200: {"content": {media_type: {}}}}


class Application(FastAPI):
    def openapi(self) -> Json:
        _plain_arrays(document := super().openapi())
        return document


def _plain_arrays(node: object) -> None:
    """Describe a tuple of one type as an array, since tools such as Schemathesis trip on it."""
    if isinstance(node, dict):
        if (places := node.get("prefixItems")) and all(each == places[0] for each in places):
            node["items"] = node.pop("prefixItems")[0]
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        _plain_arrays(child)
