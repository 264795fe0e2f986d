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
def largest_gaps(
    x: np.ndarray, y: np.ndarray, rows: np.ndarray, columns: np.ndarray, squared: bool
) -> np.ndarray:
    """For each pair, the largest sum of gaps, or their squares, of ``x[row, k] - y[column, k]``."""
    largest = np.zeros(len(rows))
    for pair in range(len(rows)):
        first, second = x[rows[pair]], y[columns[pair]]
        for group in range(first.shape[0]):
            total = 0.0
            for entry in range(first.shape[1]):
                gap = first[group, entry] - second[group, entry]
                total += gap * gap if squared else abs(gap)
            largest[pair] = max(largest[pair], total)
    return largest
