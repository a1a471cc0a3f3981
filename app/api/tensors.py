"""The Open Inference Protocol's wire format, with its binary tensor extension."""

import operator
from functools import reduce
from typing import Any, Literal

import numpy as np
import orjson
from numpy.typing import NDArray
from pydantic import BaseModel, Field, SkipValidation
from pydantic.json_schema import SkipJsonSchema
from starlette.requests import Request
from starlette.responses import Response

from app.api.bodies import Body, parse_json
from app.serving.requests import MAX_BATCH_ITEMS
from model.arrays import Frames
from model.errors import BadInput, TooLarge

HEADER_LENGTH = "Inference-Header-Content-Length"
DATATYPES = {"distances": "FP32", "digit": "INT64"}

Parameters = dict[str, bool | int | float | str]


class InputTensor(BaseModel):
    name: Literal["pixels"]
    datatype: Literal["UINT8"]
    shape: tuple[int, Literal[28], Literal[28]]
    parameters: Parameters = {}
    data: SkipValidation[list[Any] | None] = Field(None, description="Flat or nested.")


class WantedOutput(BaseModel):
    name: Literal["distances", "digit"]
    parameters: Parameters = {}


class InferenceRequest(Body):
    """Binary tensors may follow the JSON."""

    id: str | None = None
    parameters: Parameters = Field({}, description="`log`, `batch` and `reference` are used.")
    inputs: tuple[InputTensor]
    outputs: list[WantedOutput] | None = Field(None, max_length=len(DATATYPES))
    binary: SkipJsonSchema[bytes] = b""

    @classmethod
    async def as_json(cls, request: Request) -> dict[str, Any]:
        body = await request.body()
        length = request.headers.get(HEADER_LENGTH, str(len(body)))
        if not (length.isdecimal() and len(length) < 12 and int(length) <= len(body)):
            raise BadInput(f"{HEADER_LENGTH} must give the length of the JSON that opens the body.")
        return parse_json(body[: int(length)], request) | {"binary": body[int(length) :]}


class Tensor(BaseModel):
    name: str
    datatype: str
    shape: list[int]


class OutputTensor(Tensor):
    parameters: Parameters = {}
    data: list[float] | None = None


class InferenceReply(BaseModel):
    model_name: str
    model_version: str
    id: str | None = None
    parameters: Parameters = Field({}, description="`ids`: the log's entries, joined by commas.")
    outputs: list[OutputTensor]


def encode_reply(
    request: InferenceRequest, head: dict[str, Any], tensors: dict[str, NDArray[Any]]
) -> Response:
    all_binary = request.parameters.get("binary_data_output", False)
    wanted: dict[str, Parameters] = {
        output.name: output.parameters for output in request.outputs or ()
    }
    outputs: list[dict[str, Any]] = []
    blobs = []
    for name, parameters in (wanted or {name: {} for name in tensors}).items():
        tensor = tensors[name]
        output = {"name": name, "datatype": DATATYPES[name], "shape": tensor.shape}
        if parameters.get("binary_data", all_binary):
            blobs.append(tensor.tobytes())
            outputs.append(output | {"parameters": {"binary_data_size": tensor.nbytes}})
        else:
            outputs.append(output | {"data": tensor.ravel()})
    reply = head | {"outputs": outputs} | ({"id": request.id} if request.id else {})
    json = orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY)
    if not blobs:
        return Response(json, media_type="application/json")
    headers = {HEADER_LENGTH: str(len(json))}
    return Response(json + b"".join(blobs), 200, headers, "application/octet-stream")


def decode_frames(request: InferenceRequest) -> Frames:
    [tensor], binary = request.inputs, request.binary
    count = tensor.shape[0]
    if not 1 <= count <= MAX_BATCH_ITEMS:
        fault = TooLarge if count > 0 else BadInput
        raise fault(f"`pixels` holds from 1 to {MAX_BATCH_ITEMS:,} digits, not {count}.")
    in_binary = "binary_data_size" in tensor.parameters
    try:
        values = np.frombuffer(binary, np.uint8) if in_binary else _integers(tensor.data)
    except (ValueError, TypeError, OverflowError):
        raise BadInput("The `data` of `pixels` must be whole numbers from 0 to 255.") from None
    if values.size != count * 28 * 28:
        raise BadInput(
            f"The shape of `pixels` calls for {count * 28 * 28} values, and {values.size} came."
        )
    return values.reshape(count, 28, 28)


def _integers(data: Any) -> NDArray[np.uint8]:
    """The values of a flat list, or of lists that are nested evenly."""
    while isinstance(data, list) and data and isinstance(data[0], list):
        if len(set(map(list.__len__, data))) > 1:
            raise ValueError("The rows differ in length.")
        data = reduce(operator.iadd, data, list[Any]())
    if not isinstance(data, list):
        raise TypeError("It is no list.")
    return np.frombuffer(bytearray(data), np.uint8)
