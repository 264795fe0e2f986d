"""Affine maps from a square around the object to its image, and small changes to them.

A map is a 2×3 matrix. It takes ``(down, right, 1)``, on a square of side 1, to pixels from the
image's centre.
"""

import numpy as np
from scipy.linalg import hadamard

from wasserlearn.kernels.moments import moments

POSES = ("upright", "scaled", "centred", "frame")
"""From the pose that removes the most to the one that removes nothing."""

_SPREADS_ACROSS = 4.4  # The square's side, in standard deviations of the object's mass.
_MOST_SLANT = 0.7  # Beyond 35 degrees a stroke does not lean: it points another way.
_MARGIN = 1.1  # Room for the outline of an object that touches the frame.
_NUDGE = np.array([0.17, 0.09, 0.09, 0.06, 0.04, 0.04])  # Spin, stretch, shear, zoom and shifts.


def object_sides(stack: np.ndarray) -> np.ndarray:
    """The side, in pixels, of the square that the ``"scaled"`` pose puts around each object."""
    return _side(*_statistics(stack)[2:])


def pose_maps(stack: np.ndarray, pose: str, side: float, segmented: bool) -> np.ndarray:
    """One map for each image. ``side`` is the one size that the ``"centred"`` pose uses."""
    maps = np.zeros((len(stack), 2, 3))
    if pose == "frame":
        sides = [_MARGIN * max(stack.shape[1:])] * 2 if segmented else stack.shape[1:]
        maps[:, 0, 0], maps[:, 1, 1] = sides
        return maps
    maps[:, 0, 2], maps[:, 1, 2], yy, yx, xx = _statistics(stack)
    if pose == "upright":
        slant = np.clip(yx / yy, -_MOST_SLANT, _MOST_SLANT)
        variances = np.array([yy, xx - 2 * slant * yx + slant**2 * yy])
        # The aspect ratio goes only halfway to 1, so that a bar stays unlike a block.
        height, width = _SPREADS_ACROSS * (variances * variances.max(axis=0)) ** 0.25
        maps[:, 0, 0], maps[:, 1, 0], maps[:, 1, 1] = height, slant * height, width
    else:
        maps[:, 0, 0] = maps[:, 1, 1] = side if pose == "centred" else _side(yy, yx, xx)
    return maps


def vary(maps: np.ndarray, nudges: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Maps ``(n, copy, 2, 3)`` for copies of each image, nudged in the square and then turned."""
    copies = maps[:, None] @ nudges
    cos, sin = np.cos(turns), np.sin(turns)
    rotations = np.stack([cos, -sin, sin, cos], axis=-1).reshape(*turns.shape, 2, 2)
    copies[..., :2] = rotations @ copies[..., :2]
    return copies


def affine_copies(n_images: int, n_copies: int, rotation: float) -> tuple[np.ndarray, np.ndarray]:
    """Nudges and turns for :func:`vary`: each image itself, then ``n_copies`` changed copies.

    The nudges are 16 small affine maps in opposite pairs. Images that get fewer copies take
    them in turn. The turns cover ``rotation`` degrees either way, in golden-ratio steps, so
    that any run of them is evenly spread.
    """
    spin, stretch, shear, zoom, down, right = hadamard(8)[1:7] * _NUDGE[:, None]
    steps = np.zeros((8, 3, 3))
    steps[:, 0] = np.column_stack([zoom + stretch, shear + spin, down])
    steps[:, 1] = np.column_stack([shear - spin, zoom - stretch, right])
    steps = np.stack([steps, -steps], axis=1).reshape(16, 3, 3)
    table = np.eye(3) + steps + steps @ steps / 2

    serial = np.arange(n_images * n_copies).reshape(n_images, n_copies)
    nudges = np.concatenate([np.tile(np.eye(3), (n_images, 1, 1, 1)), table[serial % 16]], axis=1)
    turns = np.radians(rotation) * (2 * (serial * (np.sqrt(5) - 1) / 2 % 1) - 1)
    return nudges, np.pad(turns, [(0, 0), (1, 0)])


def _statistics(stack: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each image's centre of mass ``(y, x)`` and covariances ``(yy, yx, xx)``."""
    sums = moments(stack).T
    y, x, yy, yx, xx = sums[1:] / sums[0]
    return y, x, yy - y * y + 1 / 12, yx - y * x, xx - x * x + 1 / 12  # A pixel has a width.


def _side(yy: np.ndarray, yx: np.ndarray, xx: np.ndarray) -> np.ndarray:
    """From the spread along the longest axis, which no rotation changes."""
    return _SPREADS_ACROSS * np.sqrt((yy + xx) / 2 + np.hypot((yy - xx) / 2, yx))
