"""The Open Inference Protocol over REST, as KServe, Triton and MLServer speak it."""

from importlib.metadata import version as release
from typing import Annotated, Any

import numpy as np
from fastapi import Body, Query, Request, Response
from pydantic import BaseModel, ValidationError

from app.api.guards import ANYONE, CLIENT_OR_KEYLESS, MIB, Routes, TheService
from app.api.openapi import also
from app.api.problems import invalid
from app.api.request_context import context_of
from app.api.routers.models import ModelName, Number
from app.api.submissions import merge_options
from app.api.tensors import InferenceReply, InferenceRequest, Tensor, decode_frames, encode_reply
from app.names import Name
from app.serving.answering import predict_many
from app.serving.requests import PredictOptions, Submission
from app.serving.service import Service
from model.errors import InkdigitError


class InferenceError(BaseModel):
    error: str


routes = Routes("/v2", "open inference protocol", {"model": InferenceError})

NO_DIGIT = -1

STROKE = [255 if 4 <= y < 24 and 13 <= x < 16 else 0 for y in range(28) for x in range(28)]
EXAMPLE = {"name": "pixels", "datatype": "UINT8", "shape": [1, 28, 28], "data": STROKE}
INFERENCE: dict[str, Any] = {
    "rule": CLIENT_OR_KEYLESS.up_to(16 * MIB),
    "response_model": InferenceReply,
    "responses": also("application/octet-stream"),
}


class LogOptions(BaseModel):
    log: bool = True
    batch: Name | None = None
    reference: Name | None = None


LogQuery = Annotated[LogOptions, Query()]
Inference = Annotated[
    InferenceRequest, Body(openapi_examples={"a 1": {"value": {"inputs": [EXAMPLE]}}})
]


class ServerMetadata(BaseModel):
    name: str
    version: str
    extensions: list[str]


class ModelMetadata(BaseModel):
    name: str
    versions: list[str]
    platform: str
    inputs: list[Tensor]
    outputs: list[Tensor]


@routes.get("", CLIENT_OR_KEYLESS)
async def server_metadata() -> ServerMetadata:
    extensions = ["binary_tensor_data"]
    return ServerMetadata(name="inkdigit", version=release("inkdigit"), extensions=extensions)


@routes.get("/health/live", ANYONE)
async def server_live() -> dict[str, bool]:
    return {"live": True}


@routes.get("/health/ready", ANYONE)
async def server_ready(service: TheService) -> dict[str, bool]:
    service.health.require_ready()
    return {"ready": True}


@routes.get("/models/{name}", CLIENT_OR_KEYLESS)
async def model_metadata(service: TheService, name: ModelName) -> ModelMetadata:
    return await _metadata(service, name)


@routes.get("/models/{name}/versions/{version}", CLIENT_OR_KEYLESS)
async def version_metadata(service: TheService, name: ModelName, version: Number) -> ModelMetadata:
    return await _metadata(service, f"{name}:{version}")


@routes.get("/models/{name}/ready", CLIENT_OR_KEYLESS)
async def model_ready(service: TheService, name: ModelName) -> dict[str, str | bool]:
    await service.digit_engine(name)
    return {"name": name, "ready": True}


@routes.get("/models/{name}/versions/{version}/ready", CLIENT_OR_KEYLESS)
async def version_ready(
    service: TheService, name: ModelName, version: Number
) -> dict[str, str | bool]:
    await service.digit_engine(f"{name}:{version}")
    return {"name": name, "ready": True}


@routes.post("/models/{name}/infer", **INFERENCE)
async def infer(request: Request, name: ModelName, query: LogQuery, body: Inference) -> Response:
    """`digit` is -1 for a blank frame."""
    return await _infer(request, name, query, body)


@routes.post(
    "/models/{name}/versions/{version}/infer",
    **INFERENCE,
)
async def infer_with_version(
    request: Request, name: ModelName, version: Number, query: LogQuery, body: Inference
) -> Response:
    return await _infer(request, f"{name}:{version}", query, body)


async def _metadata(service: Service, reference: str) -> ModelMetadata:
    engine = await service.digit_engine(reference)
    model = await service.database.run(service.store.models.get, engine.version.name)
    return ModelMetadata(
        name=model.name,
        versions=[str(version.version) for version in reversed(model.versions)],
        platform="jax",
        inputs=[Tensor(name="pixels", datatype="UINT8", shape=[-1, 28, 28])],
        outputs=[
            Tensor(name="distances", datatype="FP32", shape=[-1, 10]),
            Tensor(name="digit", datatype="INT64", shape=[-1]),
        ],
    )


async def _infer(
    request: Request, reference: str, query: LogOptions, asked: InferenceRequest
) -> Response:
    context = context_of(request)
    given = [pair for pair in asked.parameters.items() if pair[0] in LogOptions.model_fields]
    try:
        options = PredictOptions(**merge_options([*query, *given], request), model=reference)
    except ValidationError as error:
        raise invalid(error.errors()) from None
    items = [Submission("pixels", frame) for frame in decode_frames(asked)]
    engine = await context.service.digit_engine(reference)
    outcomes = await predict_many(context.service, engine, items, options, context.requester)

    distances, digits, ids = [], [], []
    for reply in outcomes:
        if isinstance(reply, InkdigitError):
            raise reply
        distances.append(reply.distances or engine.blank_distances)
        digits.append(NO_DIGIT if reply.digit is None else reply.digit)
        ids.append(reply.id or "")
    head = {
        "model_name": engine.version.name,
        "model_version": str(engine.version.version),
        "parameters": {"ids": ",".join(ids)} if any(ids) else {},
    }
    tensors = {"distances": np.array(distances, "<f4"), "digit": np.array(digits, "<i8")}
    return encode_reply(asked, head, tensors)
