"""The shape of the network that reads whole numbers."""

from typing import Annotated, ClassVar, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, field_validator

from model.nets.alphabet import BASIC, FULL

STRIP_HEIGHT = 32
DIGIT_HEIGHT = 21  # what a line's digits are scaled to, within the strip
TRACE_HEIGHT = 24  # twelve measures of each of two steps of the pen
STRIDE = 4  # pixels between two outputs
CODE_SIZE = 84
CHANNELS = 5  # of a field's picture: two of darkness, two of hue, and where its box lies

# What a network slides along: a picture of a line, or the path of the pen that drew it.
View = Literal["strip", "trace"]
HEIGHTS: dict[View, int] = {"strip": STRIP_HEIGHT, "trace": TRACE_HEIGHT}

Maps = Annotated[int, Field(ge=1, le=256)]


class Layer(NamedTuple):
    name: str
    kernel: tuple[int, int]
    stride: tuple[int, int]
    maps: int
    spacing: int = 0  # between the three outputs that a context layer reads; 0 for a convolution


class ReaderNet(BaseModel):
    """A wider, deeper LeNet-5 that is convolutional throughout, so that it slides along a strip.

    Where LeNet-5 follows a convolution with a sub-sampling layer, this takes every second step of
    the convolution, at a quarter of the cost. C5 spans the strip's height, as in the paper.

    Its `context` layers then let each output consult others further along the line.

    A reader that `follows_pen` has a second network of the same form, for the pen's path.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    task: ClassVar[Literal["reader"]] = "reader"
    kind: Literal["reader"] = "reader"
    maps: tuple[Maps, Maps, Maps, Maps, Maps, Maps] = (24, 64, 64, 80, 192, 192)
    follows_pen: bool = False
    alphabet: str = BASIC
    channels: int = Field(1, ge=1, le=CHANNELS)
    context: tuple[Annotated[int, Field(ge=1, le=8)], ...] = Field((), max_length=3)

    @field_validator("alphabet")
    @classmethod
    def _check_symbols(cls, alphabet: str) -> str:
        extra = alphabet.removeprefix(BASIC)
        if extra == alphabet or len(set(alphabet)) < len(alphabet) or set(extra) - set(FULL):
            raise ValueError(f"must be {BASIC!r}, and then any of {FULL.removeprefix(BASIC)!r}")
        return alphabet

    def layers(self, view: View = "strip") -> tuple[Layer, ...]:
        if view == "trace":
            wide = 2 * self.maps[2]
            return (
                Layer("P1", (TRACE_HEIGHT, 4), (TRACE_HEIGHT, 2), self.maps[1]),
                Layer("P2", (1, 4), (1, 2), wide),
                *(Layer(f"P{number}", (1, 5), (1, 1), wide) for number in range(3, 7)),
                Layer("P7", (1, 1), (1, 1), CODE_SIZE),
            )
        return (
            Layer("C1", (6, 6), (2, 2), self.maps[0]),
            Layer("C2", (4, 4), (2, 2), self.maps[1]),
            Layer("C3", (3, 3), (1, 1), self.maps[2]),
            Layer("C4", (4, 3), (2, 1), self.maps[3]),
            Layer("C5", (4, 3), (4, 1), self.maps[4]),
            Layer("C6", (1, 5), (1, 1), self.maps[5]),
            *(
                Layer(f"C{number}", (1, 3), (1, 1), self.maps[5], spacing)
                for number, spacing in enumerate(self.context, start=7)
            ),
            Layer("F6", (1, 1), (1, 1), CODE_SIZE),
        )

    def channels_of(self, view: View) -> int:
        return self.channels if view == "strip" else 1

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return self.shapes_of("strip") | (self.shapes_of("trace") if self.follows_pen else {})

    def shapes_of(self, view: View) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        inputs = self.channels_of(view)
        for layer in self.layers(view):
            shapes[f"{layer.name}.weights"] = (layer.maps, *layer.kernel, inputs)
            shapes[f"{layer.name}.bias"] = (layer.maps,)
            inputs = layer.maps
        return shapes
