"""The shape of the network that reads whole numbers."""

from typing import Annotated, ClassVar, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

DIGITS = "0123456789"
MARKS = ".,-"
OTHER = "?"  # ink that is no part of a number: a letter, a currency sign, a scribble
BLANK = " "  # no character is centred here
CLASSES = DIGITS + MARKS + OTHER + BLANK

STRIP_HEIGHT = 32
DIGIT_HEIGHT = 21  # what a line's digits are scaled to, within the strip
STRIDE = 4  # pixels between two outputs
CODE_SIZE = 84

Maps = Annotated[int, Field(ge=1, le=256)]


class Layer(NamedTuple):
    name: str
    kernel: tuple[int, int]
    stride: tuple[int, int]
    maps: int


class ReaderNet(BaseModel):
    """A wider, deeper LeNet-5 that is convolutional throughout, so that it slides along a strip.

    Where LeNet-5 follows a convolution with a sub-sampling layer, this takes every second step of
    the convolution, at a quarter of the cost. C5 spans the strip's height, as in the paper.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    task: ClassVar[Literal["reader"]] = "reader"
    kind: Literal["reader"] = "reader"
    maps: tuple[Maps, Maps, Maps, Maps, Maps, Maps] = (24, 64, 64, 80, 192, 192)

    def layers(self) -> tuple[Layer, ...]:
        return (
            Layer("C1", (6, 6), (2, 2), self.maps[0]),
            Layer("C2", (4, 4), (2, 2), self.maps[1]),
            Layer("C3", (3, 3), (1, 1), self.maps[2]),
            Layer("C4", (4, 3), (2, 1), self.maps[3]),
            Layer("C5", (4, 3), (4, 1), self.maps[4]),
            Layer("C6", (1, 5), (1, 1), self.maps[5]),
            Layer("F6", (1, 1), (1, 1), CODE_SIZE),
        )

    def shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        inputs = 1
        for layer in self.layers():
            shapes[f"{layer.name}.weights"] = (layer.maps, *layer.kernel, inputs)
            shapes[f"{layer.name}.bias"] = (layer.maps,)
            inputs = layer.maps
        return shapes
