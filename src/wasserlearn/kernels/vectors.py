"""Euclidean distances between feature vectors."""

import numpy as np

from wasserlearn.kernels.jit import REORDER, kernel


@kernel(fastmath=REORDER)
def row_distances(
    x: np.ndarray, y: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """``|x[rows[k]] - y[columns[k]]|`` for each ``k``, from differences, so that twins give 0."""
    distances = np.empty(len(rows))
    for pair in range(len(rows)):
        first, second = x[rows[pair]], y[columns[pair]]
        total = 0.0
        for feature in range(len(first)):
            gap = np.float64(first[feature]) - np.float64(second[feature])
            total += gap * gap
        distances[pair] = np.sqrt(total)
    return distances
