"""Projections of image stacks and their quantiles: the geometry around the Radon kernels."""

import numpy as np

from wasserlearn.core.validation import Batch
from wasserlearn.kernels import radon
from wasserlearn.kernels.lanes import LANES
from wasserlearn.kernels.quantiles import quantiles


def images_per_block(images: Batch) -> int:
    """Enough images to fill the vector lanes, and few enough to stay near the cache."""
    size = images[0].size if isinstance(images, np.ndarray) else max(x.size for x in images)
    return int(np.clip(2**21 // size, 8, 512))


def directions(n_angles: int) -> np.ndarray:
    """Unit vectors ``(cos, sin)`` at ``k * 180 / n_angles`` degrees: x to the right, y up."""
    theta = np.arange(n_angles) * np.pi / n_angles
    # Rounding makes the axes exact, and the two parts of a diagonal equal.
    return np.column_stack([np.cos(theta), np.sin(theta)]).round(14)


def angle_table(n_angles: int) -> np.ndarray:
    """The angles as the kernels take them: rows of ``(sums columns, shear, step)``."""
    right, up = directions(n_angles).T
    # The two diagonals take different routes, so that a quarter turn swaps them exactly.
    by_columns = (up > abs(right)) | (up == -right)
    step = np.where(by_columns, -up, right)
    return np.column_stack([by_columns, np.where(by_columns, right, -up) / step, step])


def uniform_quantiles(stack: np.ndarray, n_angles: int, n_levels: int) -> np.ndarray:
    """Quantiles ``(image, angle, level)`` at uniform levels, of images from ``unit_peak``."""
    boxes, centres = _locate(stack, n_angles)
    parity = boxes[:, 2] % 2 * 2 + boxes[:, 3] % 2
    order = np.lexsort([boxes[:, 3], parity])  # Boxes of like size waste the fewest lanes.
    place_in_run = np.arange(len(stack)) - np.searchsorted(parity[order], parity[order])
    groups = np.append(np.flatnonzero(place_in_run % LANES == 0), len(stack))
    out = np.empty((len(stack), n_angles, n_levels), np.float32)
    radon.radon_cdt(stack, boxes, groups, order, angle_table(n_angles), centres, out)
    return out


def quantiles_at(stack: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Like :func:`uniform_quantiles`, at any increasing levels of shape ``(angle, level)``."""
    out = np.empty((len(stack), *levels.shape), np.float32)
    for index, image in enumerate(stack):
        masses, edges, widths = projections(image, len(levels))
        out[index] = edges[:, None] + widths[:, None] * quantiles(masses, levels)
    return out


def projections(image: np.ndarray, n_angles: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each angle: the masses of equal bins, their first edge, and their width."""
    boxes, centres = _locate(image[None], n_angles)
    angles = angle_table(n_angles)
    masses, edges = radon.project_group(image[None], boxes, np.zeros(1, np.intp), angles)
    masses, step = masses[:, 0].reshape(n_angles, -1).astype(float), angles[:, 2]
    masses[step < 0] = masses[step < 0, ::-1]
    return masses, centres[0] + step * (edges + (step < 0) * masses.shape[1]), abs(step)


def _locate(stack: np.ndarray, n_angles: int) -> tuple[np.ndarray, np.ndarray]:
    """The box around each image's mass, and where its centre projects at each angle."""
    boxes = radon.bounding_boxes(stack.view(np.uint32))
    down, right = (boxes[:, :2] + (boxes[:, 2:] - stack.shape[1:]) / 2).T
    cos, sin = directions(n_angles).T
    return boxes, (np.outer(right, cos) - np.outer(down, sin)).astype(np.float32)
