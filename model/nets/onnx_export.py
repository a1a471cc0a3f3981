"""The digit networks as ONNX graphs: `pixels` in, `distances` and `digit` out.

The graph is the network alone. Intake and the verdict stay with inkdigit.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from onnx import NodeProto, TensorProto, checker, helper, numpy_helper

from model.arrays import FRAME_SIZE, Floats
from model.errors import BadInput
from model.nets import nnet
from model.nets.architecture import LeNet5, NNet
from model.nets.layers import AMPLITUDE, SLOPE
from model.nets.lenet5 import published
from model.nets.weights import Weights

OPSET = helper.make_opsetid("", 17)  # old enough for every runtime in use


class _Graph:
    """Nodes in order. A value is known by its name."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: ArrayLike, dtype: DTypeLike = np.float32) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def add(self, op: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"{op}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [output], name=output, **attributes))
        return output

    def dense(self, x: str, weights: Floats, bias: Floats) -> str:
        matrix = self.constant(weights.reshape(len(weights), -1))
        return self.add("Gemm", x, matrix, self.constant(bias), transB=1)

    def squared_distances(self, x: str, codes: ArrayLike) -> str:
        rows = self.add("Unsqueeze", x, self.constant([1], np.int64))
        differences = self.add("Sub", rows, self.constant(codes))
        return self.add("ReduceSumSquare", differences, axes=[2], keepdims=0, output="distances")


def to_onnx(weights: Weights) -> bytes:
    net, graph = weights.card.architecture, _Graph()
    pixels = graph.add("Cast", "pixels", to=TensorProto.FLOAT)
    if isinstance(net, LeNet5):
        distances = _lenet5(graph, net, weights, pixels)
    elif isinstance(net, NNet):
        distances = _nnet(graph, net, weights, pixels)
    else:
        raise BadInput(
            f"Only the digit networks export to ONNX, and this is a {net.task} model. "
            "Export it as safetensors."
        )
    graph.add("ArgMin", distances, axis=1, keepdims=0, output="digit")

    tensor = helper.make_tensor_value_info
    inputs = [tensor("pixels", TensorProto.UINT8, ["batch", FRAME_SIZE, FRAME_SIZE])]
    outputs = [
        tensor("distances", TensorProto.FLOAT, ["batch", 10]),
        tensor("digit", TensorProto.INT64, ["batch"]),
    ]
    model = helper.make_model_gen_version(
        helper.make_graph(graph.nodes, net.kind, inputs, outputs, graph.constants),
        opset_imports=[OPSET],
        producer_name="inkdigit",
    )
    card = weights.card.model_dump_json(exclude={"evaluation"})
    helper.set_model_props(model, {"inkdigit": card})
    checker.check_model(model, full_check=True)
    return bytes(model.SerializeToString())


def _lenet5(graph: _Graph, net: LeNet5, weights: Weights, pixels: str) -> str:
    """Every scale is folded into weights, which leaves sums and plain tanh for a runtime to fuse.

    Values between layers are therefore the paper's divided by AMPLITUDE.
    """
    params = weights.params

    def squashed(x: str, name: str, kernels: Floats, **attributes: Any) -> str:
        constants = graph.constant(SLOPE * kernels), graph.constant(SLOPE * params[f"{name}.bias"])
        return graph.add("Tanh", graph.add("Conv", x, *constants, output=name, **attributes))

    def pooled(x: str, name: str) -> str:
        if net.pooling == "max":
            return graph.add("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2], output=name)
        kernels = np.tile(AMPLITUDE * params[f"{name}.weights"][:, None, None, None], (2, 2))
        return squashed(x, name, kernels, group=len(kernels), strides=[2, 2])

    x = graph.add("Unsqueeze", pixels, graph.constant([1], np.int64))
    x = graph.add("Mul", x, graph.constant(published.INK_PER_LEVEL))
    x = graph.add("Pad", x, graph.constant([0, 0, 2, 2] * 2, np.int64))
    x = graph.add("Add", x, graph.constant(published.BACKGROUND))

    on_device = weights.on_device()
    c3_kernels = np.asarray(published.c3_kernels(net, on_device["C3.weights"]))
    x = pooled(squashed(x, "C1", params["C1.weights"]), "S2")
    x = pooled(squashed(x, "C3", AMPLITUDE * c3_kernels), "S4")
    x = graph.add("Flatten", x)
    for name in ("C5", "F6"):
        matrix, bias = AMPLITUDE * params[f"{name}.weights"], params[f"{name}.bias"]
        x = graph.add("Tanh", graph.dense(x, SLOPE * matrix, SLOPE * bias))
    x = graph.add("Mul", x, graph.constant(AMPLITUDE))

    if net.output == "softmax":
        scores = graph.dense(x, params["output.weights"], params["output.bias"])
        return graph.add("Neg", graph.add("LogSoftmax", scores), output="distances")
    return graph.squared_distances(x, published.codes(net, on_device))


def _nnet(graph: _Graph, net: NNet, weights: Weights, pixels: str) -> str:
    last = {"linear": "Identity", "tanh": "Tanh", "softmax": "Softmax"}[net.output]
    x = graph.add("Div", graph.add("Flatten", pixels), graph.constant(255))
    for number, squash in enumerate(["Tanh"] * (len(net.layers) - 2) + [last], start=1):
        matrix, bias = weights.params[f"L{number}.weights"], weights.params[f"L{number}.bias"]
        x = graph.add(squash, graph.dense(x, matrix, bias))
    return graph.squared_distances(x, nnet.codes(net))
