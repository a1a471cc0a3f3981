"""Whatever arrives, the parsers return what was sent or refuse it, and never fail."""

import asyncio
import json
from contextlib import suppress

import httpx
import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pydantic import ValidationError
from starlette.requests import Request

from app.api.request_context import Budget, RequestContext
from app.api.schemas import BatchRequest, ReadRequest
from app.api.tensors import InferenceRequest, decode_frames
from model.allowance import Allowance
from model.errors import BadInput

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)

KEYS = ["image", "strokes", "pixels", "items", "files", "reference", "regions", "length", "log"]
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3)
    ),
    max_leaves=8,
)
file_names = st.text(st.characters(categories=("L", "N"), include_characters=" .;=-"), min_size=1)


MULTIPART = "multipart/form-data; boundary=boundary"


def request(body, query=b"", **headers):
    async def receive():
        return {"type": "http.request", "body": body}

    encoded = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    context = RequestContext(None, Budget(2**30), None, Allowance(60))
    scope = {"type": "http", "headers": encoded, "query_string": query, "inkdigit": context}
    return Request(scope, receive)


def form(files):
    parts, headers = [("file", file) for file in files], {"Content-Type": MULTIPART}
    return httpx.Request("POST", "http://localhost", files=parts, headers=headers).read()


def parsed(model, request):
    return model.model_validate(asyncio.run(model.as_json(request)))


def parse_every_way(body, query=b"", **headers):
    for model in (ReadRequest, BatchRequest):
        with suppress(BadInput, ValidationError):
            parsed(model, request(body, query, **headers)).submissions()


@seeded
@example([(None, "ÿ".encode()), (None, b"\xff")])
@given(st.lists(st.tuples(st.none() | file_names, st.binary(max_size=200)), min_size=1, max_size=4))
def test_a_form_gives_back_its_files_and_their_names(files):
    items = parsed(BatchRequest, request(form(files), content_type=MULTIPART)).submissions()
    assert [(item.reference, item.content) for item in items] == files


@seeded
@given(st.integers(0, 150), st.integers(0, 20), st.binary(max_size=12))
def test_a_mangled_form_is_at_worst_bad_input(start, cut, patch):
    sent = form([("seven.png", b"image")])
    parse_every_way(sent[:start] + patch + sent[start + cut :], content_type=MULTIPART)


@seeded
@given(st.text("multipar/; boundy=\"*'%0", max_size=30))
def test_any_content_type_is_at_worst_bad_input(parameters):
    body = form([("seven.png", b"image")])
    parse_every_way(body, content_type=f"multipart/form-data;{parameters}")


@seeded
@given(st.dictionaries(st.sampled_from(KEYS), values), st.binary(max_size=20))
def test_any_json_and_query_are_at_worst_bad_input(body, query):
    parse_every_way(json.dumps(body).encode(), query)


def tensor_header(**fields):
    tensor = {"name": "pixels", "datatype": "UINT8", "shape": [2, 28, 28], **fields}
    return json.dumps({"inputs": [tensor]}).encode()


@seeded
@given(arrays(np.uint8, (2, 28, 28)))
def test_a_tensor_is_the_same_flat_nested_or_binary(frames):
    header = tensor_header(parameters={"binary_data_size": frames.nbytes})
    for sent in (
        request(tensor_header(data=frames.ravel().tolist())),
        request(tensor_header(data=frames.tolist())),
        request(header + frames.tobytes(), inference_header_content_length=str(len(header))),
    ):
        np.testing.assert_array_equal(decode_frames(parsed(InferenceRequest, sent)), frames)


@seeded
@given(
    st.dictionaries(st.sampled_from(["data", "shape", "parameters"]), values), st.text(max_size=3)
)
def test_any_tensor_is_at_worst_bad_input(fields, length):
    for headers in ({}, {"inference_header_content_length": length}):
        with suppress(BadInput, ValidationError):
            decode_frames(parsed(InferenceRequest, request(tensor_header(**fields), **headers)))
