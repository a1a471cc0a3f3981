"""What a network is, apart from its weights. Hashable, so that JAX can compile for one."""

import math
from enum import IntEnum
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import BaseModel, Field

from model.nets.reader_architecture import CHANNELS, Maps, ReaderNet

Shapes = dict[str, tuple[int, ...]]
Task = Literal["digit", "ink", "marks", "reader"]

MARK_SIDE = 32  # of the view of a check box or a bubble, in pixels
MARK_STRIDES = 2, 2, 1, 2  # of the convolutions over that view

# The paper's Table I: the S2 maps that each C3 map reads.
C3_TABLE = (
    *((0, 1, 2), (1, 2, 3), (2, 3, 4), (3, 4, 5), (0, 4, 5), (0, 1, 5)),
    *((0, 1, 2, 3), (1, 2, 3, 4), (2, 3, 4, 5), (0, 3, 4, 5), (0, 1, 4, 5), (0, 1, 2, 5)),
    *((0, 1, 3, 4), (1, 2, 4, 5), (0, 2, 3, 5)),
    (0, 1, 2, 3, 4, 5),
)


class LeNet5(BaseModel, frozen=True, extra="forbid"):
    """LeCun et al. (1998). The defaults are the paper; the options are what later CNNs changed."""

    task: ClassVar[Task] = "digit"
    kind: Literal["lenet5"] = "lenet5"
    pooling: Literal["subsampling", "max"] = "subsampling"
    c3: Literal["sparse", "full"] = "sparse"
    output: Literal["fixed_codes", "trainable_codes", "softmax"] = "fixed_codes"

    def c3_table(self) -> tuple[tuple[int, ...], ...]:
        return C3_TABLE if self.c3 == "sparse" else (tuple(range(6)),) * 16

    def shapes(self) -> Shapes:
        # C3 holds one kernel for each entry of its table, in the table's order.
        shapes: Shapes = {
            "C1.weights": (6, 1, 5, 5),
            "C1.bias": (6,),
            "C3.weights": (sum(map(len, self.c3_table())), 5, 5),
            "C3.bias": (16,),
            "C5.weights": (120, 16, 5, 5),
            "C5.bias": (120,),
            "F6.weights": (84, 120),
            "F6.bias": (84,),
        }
        if self.pooling == "subsampling":
            shapes |= {"S2.weights": (6,), "S2.bias": (6,), "S4.weights": (16,), "S4.bias": (16,)}
        if self.output == "trainable_codes":
            shapes |= {"output.codes": (10, 84)}
        if self.output == "softmax":
            shapes |= {"output.weights": (10, 84), "output.bias": (10,)}
        return shapes


class NNet(BaseModel, frozen=True, extra="forbid"):
    """A d⁰-d¹-…-dᴸ network with tanh hidden layers, as in Hsuan-Tien Lin's lecture 12."""

    task: ClassVar[Task] = "digit"
    kind: Literal["nnet"] = "nnet"
    layers: tuple[Annotated[int, Field(ge=1, le=4096)], ...] = Field(
        (784, 500, 150, 10), min_length=2, max_length=10
    )
    output: Literal["linear", "tanh", "softmax"] = "linear"

    @property
    def reads_digits(self) -> bool:
        return (self.layers[0], self.layers[-1]) == (784, 10)

    def shapes(self) -> Shapes:
        shapes: Shapes = {}
        for number, (inputs, outputs) in enumerate(pairwise(self.layers), start=1):
            shapes |= {f"L{number}.weights": (outputs, inputs), f"L{number}.bias": (outputs,)}
        return shapes


class LineVotes(NamedTuple):
    """What each 4×4 block of pixels says about the line of writing that runs through it."""

    on_line: Any  # the log-odds that there is one
    drop: Any  # from the block's middle down to the line's, in blocks
    size: Any  # the log of its digits' height, in units of 16 pixels
    printed: Any  # log-odds


class InkNet(BaseModel, frozen=True, extra="forbid"):
    """A U-Net. Each level has half the resolution of the one before.

    One that `finds_lines` is also shown a field's box. It keeps only that field's ink, and says
    where its lines run.
    """

    task: ClassVar[Task] = "ink"
    kind: Literal["ink"] = "ink"
    maps: tuple[Maps, Maps, Maps, Maps] = (16, 32, 48, 64)
    finds_lines: bool = False

    def shapes(self) -> Shapes:
        kernels: Shapes = {"down1": (4, 4, 4, self.maps[0]), "output": (1, 1, self.maps[0], 4)}
        if self.finds_lines:
            kernels |= {
                "down1": (4, 4, CHANNELS, self.maps[0]),
                "gather": (3, 3, self.maps[1], self.maps[1]),
                "lines": (1, 1, self.maps[1], len(LineVotes.__annotations__)),
            }
        for level, (finer, maps) in enumerate(pairwise(self.maps), start=2):
            kernels |= {
                f"down{level}": (3, 3, finer, maps),
                f"mix{level}": (3, 3, maps, maps),
                **{f"{name}{level}": (1, 1, maps, maps) for name in ("rows", "columns", "page")},
                f"narrow{level - 1}": (1, 1, maps, finer),
                f"up{level - 1}": (3, 3, finer, finer),
            }
        return _with_biases(kernels)


class Mark(IntEnum):
    """What a check box or a bubble may hold."""

    EMPTY = 0
    TICK = 1
    CROSS = 2
    OTHER = 3  # shading, a ring or a stroke
    DOUBTFUL = 4  # an erased or cancelled mark, writing, or a box that is hidden or out of place


class MarkNet(BaseModel, frozen=True, extra="forbid"):
    """A small convolutional network for one box, and a layer that compares it with the others."""

    task: ClassVar[Task] = "marks"
    kind: Literal["marks"] = "marks"
    maps: tuple[Maps, Maps, Maps, Maps] = (16, 32, 32, 48)
    width: Maps = 96  # of a box's embedding

    def shapes(self) -> Shapes:
        kernels: Shapes = {"conv1": (4, 4, 3, self.maps[0])}
        for number, maps in enumerate(pairwise(self.maps), start=2):
            kernels[f"conv{number}"] = (3, 3, *maps)
        kernels |= {
            "embed": ((MARK_SIDE // math.prod(MARK_STRIDES)) ** 2 * self.maps[-1], self.width),
            "alone": (self.width, len(Mark)),
            "compare": (4 * self.width + 3, self.width),
            "output": (self.width, len(Mark)),
        }
        return _with_biases(kernels)


def _with_biases(kernels: Shapes) -> Shapes:
    biases: Shapes = {f"{name}.bias": shape[-1:] for name, shape in kernels.items()}
    return {f"{name}.weights": shape for name, shape in kernels.items()} | biases


DigitNet = LeNet5 | NNet
Architecture = Annotated[LeNet5 | NNet | InkNet | MarkNet | ReaderNet, Field(discriminator="kind")]
