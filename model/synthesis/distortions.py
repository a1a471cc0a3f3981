"""Random deformations of frames.

A deformation is a weighted sum of a few fixed displacement fields, so a whole batch's take one
`matmul` and one `cv2.remap`: a few microseconds a frame.
"""

from functools import cache

import cv2
import numpy as np

from model.arrays import FRAME_SIZE, Floats, Frames

_BUMPS = 6  # Gaussian bumps along each side of the frame
_FIELDS = 3 + _BUMPS**2  # shift, x, y, then the bumps
_PER_REMAP = 512  # remap addresses rows with 16 bits


def paper_warps(count: int, size: float, rng: np.random.Generator) -> Floats:
    """The paper's shift, scaling, squeezing and horizontal shear. It does not give their sizes."""
    shift_x, shift_y, scale, squeeze, shear = size * rng.uniform(-1, 1, (5, count))
    warps = np.zeros((count, 2, 3), np.float32)
    warps[:, 0] = np.stack([1.5 * shift_x, 0.1 * scale + 0.1 * squeeze, 0.2 * shear], axis=1)
    warps[:, 1, 0], warps[:, 1, 2] = 1.5 * shift_y, 0.1 * scale - 0.1 * squeeze
    return warps


def elastic_warps(count: int, size: float, rng: np.random.Generator) -> Floats:
    """Rotation and smooth random bending (Simard et al., 2003) on top of the paper's."""
    warps = rng.standard_normal((count, 2, _FIELDS), np.float32) * 0.9
    warps[:, :, :3] = paper_warps(count, 0.8, rng)
    turn = rng.uniform(-0.17, 0.17, count)
    warps[:, 0, 2] += turn
    warps[:, 1, 1] -= turn
    # Some frames stay close to what was written, as the ones to be read will be.
    warps *= size * rng.uniform(0.3, 1.2, (count, 1, 1))
    return warps


def distort(frames: Frames, warps: Floats) -> Frames:
    """`warps` is [n, 2, k]: each frame's weights on the first k fields, along x and along y."""
    starts = range(0, len(frames), _PER_REMAP)
    return np.concatenate(
        [_remap(frames[i : i + _PER_REMAP], warps[i : i + _PER_REMAP]) for i in starts]
    )


def _remap(frames: Frames, warps: Floats) -> Frames:
    count, tile = len(frames), FRAME_SIZE + 2
    # Frames are stacked into one tall image, with empty rows so that none samples its neighbour.
    tall = np.pad(frames, ((0, 0), (1, 1), (0, 0))).reshape(-1, FRAME_SIZE)
    fields, (rows, columns) = _fields()[: warps.shape[2]], _grid()
    # A small product for each frame: one large one wakes BLAS's threads, which compete with XLA's.
    moves = warps @ fields
    x, y = moves[:, 0] + columns, np.clip(moves[:, 1] + rows, -1, FRAME_SIZE)
    y += np.arange(1, count * tile, tile, dtype=np.float32)[:, None]
    return np.asarray(cv2.remap(tall, x, y, cv2.INTER_LINEAR), np.uint8).reshape(frames.shape)


def _grid() -> Floats:
    return np.indices((FRAME_SIZE, FRAME_SIZE), np.float32).reshape(2, -1)


@cache
def _fields() -> Floats:
    y, x = _grid() - (FRAME_SIZE - 1) / 2
    centres = np.linspace(-12, 12, _BUMPS)
    bumps = [np.exp(-((x - cx) ** 2 + (y - cy) ** 2) / 32) for cy in centres for cx in centres]
    return np.array([np.ones_like(x), x, y, *bumps], np.float32)
