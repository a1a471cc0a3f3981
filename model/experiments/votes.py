"""The lecture's opening: what a vote among perceptrons can draw, with weights set by hand."""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from model.arrays import Mask
from model.evaluation.pictures import panels
from model.experiments.lab import Lab
from model.experiments.outcome import Outcome, ResultTable, Row
from model.experiments.plane import answers, draw_boundary, grid
from model.nets.architecture import NNet
from model.nets.layers import Params
from model.progress import Work, Working

Units = Sequence[Sequence[float]]  # for each unit, its bias and then its weights

_GAIN = 1e6  # at which tanh is the sign function
_RADIUS = 0.7


class Vote(NamedTuple):
    title: str
    layers: Sequence[Units]
    target: Mask  # over the grid


def votes(_: Lab) -> Work[Outcome]:
    figure, axes = panels(2, 5, size=(2, 2.2))
    rows: list[Row] = []
    for panel, (title, layers, target) in zip(axes, _votes(), strict=True):
        yield Working(title, len(rows), len(axes))
        net, params = _network(layers)
        agreement = float(np.mean(answers(net, params, grid()) == target))
        rows.append(
            {"Target": title, "Network": "-".join(map(str, net.layers)), "Drawn rightly": agreement}
        )
        draw_boundary(panel, title, net, params)
    return Outcome(
        "NNets whose weights are set by hand, so large that tanh acts as a sign. "
        "The share is of a grid over the square; blue is +1.",
        [ResultTable(rows=rows, formats={"Drawn rightly": ".1%"})],
        figure,
    )


def _votes() -> list[Vote]:
    g1, g2 = (0, 1, 0.4), (0, -0.4, 1)
    first, second = (grid() @ unit[1:] > 0 for unit in (g1, g2))
    either, both = (1, 1, 1), (-1, 1, 1)
    just_one = [(-1, 1, -1), (-1, -1, 1)]
    inside = np.hypot(*grid().T) < _RADIUS
    return [
        Vote("g₁", [[g1]], first),
        Vote("g₂", [[g2]], second),
        Vote("NOT g₁", [[g1], [(0, -1)]], ~first),
        Vote("g₁ AND g₂", [[g1, g2], [both]], first & second),
        Vote("g₁ OR g₂", [[g1, g2], [either]], first | second),
        Vote("XOR: one vote's best", [[g1, g2], just_one[:1]], first ^ second),
        Vote("XOR: another layer", [[g1, g2], just_one, [either]], first ^ second),
        *(Vote(f"Circle: {sides} votes", _polygon(sides), inside) for sides in (4, 8, 16)),
    ]


def _polygon(sides: int) -> list[Units]:
    """The AND of the half-planes that touch the circle."""
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    tangents = [(_RADIUS, np.cos(angle), np.sin(angle)) for angle in angles]
    return [tangents, [(1 - sides, *[1] * sides)]]


def _network(layers: Sequence[Units]) -> tuple[NNet, Params]:
    params: Params = {}
    for number, units in enumerate(layers, start=1):
        matrix = _GAIN * jnp.array(units)
        params |= {f"L{number}.bias": matrix[:, 0], f"L{number}.weights": matrix[:, 1:]}
    return NNet(layers=(2, *map(len, layers)), output="tanh"), params
