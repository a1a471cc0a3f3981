"""Labelled points in the square [−1, 1]², and NNets on them: small enough to draw whole."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from model.arrays import Floats, Ints, Mask
from model.data.digits import Digits
from model.errors import MissingData
from model.nets.architecture import DigitNet, NNet
from model.nets.classifier import forward_pass
from model.nets.layers import Params
from model.progress import Work, Working
from model.training.catalogue import RECIPES
from model.training.events import PassDone
from model.training.loop import fit
from model.training.recipe import Recipe
from model.training.tasks.classify import Classify

COURSE_FILES = ("hw4_nnet_train.dat", "hw4_nnet_test.dat")
_GRID_SIDE = 200


def generated(count: int, seed: int, noise: float = 0) -> Digits:
    """Random points, where class 0 is a disc. `noise` is each label's chance of being flipped."""
    rng = np.random.default_rng(seed)
    points = rng.uniform(-1, 1, (count, 2))
    outside = np.hypot(*(points - (0.3, 0.2)).T) > 0.8
    return _labelled(points, outside ^ (rng.random(count) < noise))


def course_points(folder: Path | None) -> tuple[Digits, Digits]:
    """The exercise's training and test points or, without its files, as many generated ones."""
    if folder is None:
        return generated(25, seed=1), generated(250, seed=2)
    training, test = (_read(folder / name) for name in COURSE_FILES)
    return training, test


def _read(path: Path) -> Digits:
    try:
        lines = path.read_text("utf-8").splitlines()
        rows = np.array([line.split() for line in lines if line.strip()], float)
        if rows.shape[1:] != (3,) or not np.isfinite(rows).all() or (abs(rows[:, 2]) != 1).any():
            raise ValueError
    except OSError as error:
        raise MissingData(
            f"{path} cannot be read: {error.strerror}. Name the folder that holds "
            f"{' and '.join(COURSE_FILES)}, or none, to use generated points."
        ) from error
    except ValueError as error:
        raise MissingData(f"{path} must hold rows of `x1 x2 y`, with y either 1 or -1.") from error
    return _labelled(rows[:, :2], rows[:, 2] > 0)


def _labelled(points: Floats, positive: Mask) -> Digits:
    return Digits(points.astype(np.float32), positive.astype(np.int32))


def lecture_recipe(*hidden: int, **options: Any) -> Recipe:
    """The lecture's algorithm for a 2-…-1 network with a tanh output."""
    net = NNet(layers=(2, *hidden, 1), output="tanh")
    return Recipe.model_validate(dict(RECIPES["nnet-lecture"]) | {"architecture": net} | options)


def learn(label: str, task: Classify) -> Work[tuple[Params, list[PassDone]]]:
    history: list[PassDone] = []
    events = fit(task, task.recipe)
    while True:
        try:
            event = next(events)
        except StopIteration as stop:
            return stop.value, history
        if isinstance(event, PassDone):
            history.append(event)
            yield Working(label, event.number, event.passes)


def answers(net: DigitNet, params: Params, points: Floats) -> Ints:
    return np.asarray(forward_pass(net, params, points).argmin(axis=1))


def grid() -> Floats:
    side = np.linspace(-1, 1, _GRID_SIDE, dtype=np.float32)
    return np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)


def draw_boundary(
    panel: Axes, title: str, net: DigitNet, params: Params, points: Digits | None = None
) -> None:
    """Draw the network's answers over the square, and any points. Blue is +1 and red is −1."""
    regions = answers(net, params, grid()).reshape(_GRID_SIDE, _GRID_SIDE)
    panel.imshow(regions, "RdBu", vmin=-1.5, vmax=2.5, origin="lower", extent=(-1, 1, -1, 1))
    if points is not None:
        for label, style in enumerate(("rx", "bo")):
            panel.plot(*points.frames[points.labels == label].T, style, markersize=3.5)
    panel.set_title(title, fontsize=10)
    panel.set_axis_off()
