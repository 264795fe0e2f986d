"""Projections of point clouds on lines, and the lower bounds on transport that they give."""

import numpy as np

from wasserlearn.kernels.jit import REORDER, kernel


@kernel
def quantile_means(
    positions: np.ndarray, order: np.ndarray, shares: np.ndarray, n_bins: int
) -> np.ndarray:
    """The mean position of each of ``n_bins`` equal parts of the mass, along each line.

    ``positions`` has shape (line, point), ``order`` sorts its rows and ``shares`` sum to 1.
    """
    means = np.zeros((len(positions), n_bins))
    for line in range(len(positions)):
        part, room = 0, 1.0
        for point in order[line]:
            position, mass = positions[line, point], shares[point] * n_bins
            while mass > room and part < n_bins - 1:
                means[line, part] += room * position
                mass -= room
                part, room = part + 1, 1.0
            means[line, part] += mass * position
            room -= mass
    return means


@kernel(fastmath=REORDER)
def best_frame(x: np.ndarray, y: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each pair, the largest Euclidean distance between ``x[row, k]`` and ``y[column, k]``."""
    bounds = np.empty(len(rows))
    for pair in range(len(rows)):
        first, second = x[rows[pair]], y[columns[pair]]
        best = 0.0
        for frame in range(first.shape[0]):
            total = 0.0
            for entry in range(first.shape[1]):
                gap = first[frame, entry] - second[frame, entry]
                total += gap * gap
            best = max(best, total)
        bounds[pair] = np.sqrt(best)
    return bounds


@kernel(fastmath=REORDER)
def best_line(x: np.ndarray, y: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each pair, the largest mean absolute gap between ``x[row, k]`` and ``y[column, k]``."""
    bounds = np.empty(len(rows))
    for pair in range(len(rows)):
        first, second = x[rows[pair]], y[columns[pair]]
        best = 0.0
        for line in range(first.shape[0]):
            total = 0.0
            for part in range(first.shape[1]):
                total += abs(first[line, part] - second[line, part])
            best = max(best, total)
        bounds[pair] = best / first.shape[1]
    return bounds
