"""A lower bound on W1 from dual potentials that need no solve."""

import numpy as np

from wasserlearn.kernels.jit import REORDER, kernel
from wasserlearn.kernels.simplex.solve import Clouds

# Larger pairs get the bound 0, so that no large matrix is made.
LARGEST_MATRIX = 2**22
# All values here are finite, which lets minima be vectorised.
FINITE = REORDER | {"nnan", "ninf"}


@kernel(fastmath=FINITE)
def relaxed_bounds(x: Clouds, y: Clouds, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The bound for each listed pair of two packed batches of clouds.

    It starts from a potential that slopes from one centroid to the other. On documents that
    leaves far fewer pairs to solve than the relaxed word mover's distance, which starts from 0.
    """
    bounds = np.zeros(len(rows))
    for pair in range(len(rows)):
        first = slice(x.starts[rows[pair]], x.starts[rows[pair] + 1])
        second = slice(y.starts[columns[pair]], y.starts[columns[pair] + 1])
        p, a, q, b = x.points[first], x.weights[first], y.points[second], y.weights[second]
        if len(a) * len(b) > LARGEST_MATRIX:
            continue
        slope = np.dot(b, q) - np.dot(a, p)
        slope *= 0.5 / max(np.sqrt(np.dot(slope, slope)), 1e-150)
        costs = _lengths(p, q)
        bounds[pair] = _dual_value(costs, a, b, np.dot(q, slope), np.dot(p, slope))
    return bounds


@kernel(fastmath=FINITE)
def _lengths(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """The distances between points, rounded down by more than the matrix product can err."""
    lengths = np.dot(p, q.T)
    norms = np.empty(len(q))
    for column in range(len(q)):
        norms[column] = _squared_norm(q[column])
    for row in range(len(p)):
        norm = _squared_norm(p[row])
        for column in range(len(q)):
            square = (norm + norms[column]) * (1 - 1e-11) - 2 * lengths[row, column]
            lengths[row, column] = np.sqrt(max(square, 0.0))
    return lengths


@kernel(fastmath=FINITE)
def _squared_norm(point: np.ndarray) -> float:
    total = 0.0
    for axis in range(len(point)):
        total += point[axis] * point[axis]
    return total


@kernel(fastmath=FINITE)
def _dual_value(
    costs: np.ndarray, a: np.ndarray, b: np.ndarray, on_columns: np.ndarray, on_rows: np.ndarray
) -> float:
    """The better dual value after two best replies, from ``on_columns`` or from ``-on_rows``.

    A potential and the best reply to it are feasible, so neither value exceeds the least cost.
    """
    values = np.zeros(2)
    replies = np.full((2, len(b)), 1e300)
    for row in range(len(a)):
        potential = _least_gap(costs[row], on_columns)
        values[0] += a[row] * potential
        for column in range(len(b)):
            replies[0, column] = min(replies[0, column], costs[row, column] - potential)
            replies[1, column] = min(replies[1, column], costs[row, column] + on_rows[row])
    for row in range(len(a)):
        values[1] += a[row] * _least_gap(costs[row], replies[1])
    return max(values[0] + np.dot(replies[0], b), values[1] + np.dot(replies[1], b))


@kernel(fastmath=FINITE)
def _least_gap(costs: np.ndarray, potential: np.ndarray) -> float:
    least = 1e300
    for column in range(len(costs)):
        least = min(least, costs[column] - potential[column])
    return least
