"""The three ways to know distances: as a matrix, as vectors, or by solving transport problems.

A space holds some samples and the reference samples that they are measured against. While an
embedding is fitted the two are the same, and a sample is not its own neighbour.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils import check_array

from wasserlearn.core.blocks import row_blocks
from wasserlearn.data.measures import Samples, take_samples
from wasserlearn.distances.metric import Metric
from wasserlearn.distances.neighbors import nearest_neighbors, nearest_vectors
from wasserlearn.distances.pairwise import pairwise_distances

_BLOCK_ROWS = 256
# Rounding, even of a matrix kept in float32, stays below this share of the largest distance.
_TOLERANCE = 1e-6


class Neighbors(NamedTuple):
    """Each sample's nearest reference samples, nearest first, as two ``(n, k)`` arrays."""

    distances: np.ndarray
    indices: np.ndarray


@dataclass(frozen=True, eq=False)
class MatrixSpace:
    """Distances that are already known."""

    distances: np.ndarray
    is_own_reference: bool = False

    def __len__(self) -> int:
        return len(self.distances)

    def matrix(self) -> np.ndarray:
        return self.distances

    def neighbors(self, count: int) -> Neighbors:
        indices = np.empty((len(self), count), np.intp)
        for rows in row_blocks(len(self), _BLOCK_ROWS):
            block = self.distances[rows].copy()
            if self.is_own_reference:
                np.fill_diagonal(block[:, rows], np.inf)
            indices[rows] = np.argsort(block, axis=1, kind="stable")[:, :count]
        return Neighbors(np.take_along_axis(self.distances, indices, axis=1), indices)

    def part(self, rows: np.ndarray, columns: np.ndarray) -> "MatrixSpace":
        return MatrixSpace(self.distances[np.ix_(rows, columns)])


@dataclass(frozen=True, eq=False)
class VectorSpace:
    """Euclidean distances between vectors."""

    vectors: np.ndarray
    reference: np.ndarray | None = None
    n_jobs: int | None = -1
    verbose: bool = False

    def __len__(self) -> int:
        return len(self.vectors)

    def neighbors(self, count: int) -> Neighbors:
        found = nearest_vectors(self.vectors, self.reference, count, self.n_jobs, self.verbose)
        return Neighbors(*found)

    def part(self, rows: np.ndarray, columns: np.ndarray) -> Self:
        vectors, reference = self.vectors[rows], self.vectors[columns]
        return replace(self, vectors=vectors, reference=reference, verbose=False)


@dataclass(frozen=True, eq=False)
class TransportSpace:
    """Distances that cost a solve each, and are computed only when asked for."""

    metric: Metric
    samples: Samples
    reference: Samples | None = None
    n_jobs: int | None = -1
    verbose: bool = False

    def __len__(self) -> int:
        return len(self.samples)

    def matrix(self) -> np.ndarray:
        return pairwise_distances(
            self.samples, self.reference, self.metric, n_jobs=self.n_jobs, verbose=self.verbose
        )

    def neighbors(self, count: int) -> Neighbors:
        found = nearest_neighbors(
            self.samples,
            self.reference,
            count,
            self.metric,
            n_jobs=self.n_jobs,
            verbose=self.verbose,
        )
        return Neighbors(*found)

    def part(self, rows: np.ndarray, columns: np.ndarray) -> Self:
        samples, reference = (take_samples(self.samples, side) for side in (rows, columns))
        return replace(self, samples=samples, reference=reference)


Space = MatrixSpace | VectorSpace | TransportSpace


def check_distances(matrix: Any) -> np.ndarray:
    """A float64 matrix of finite, non-negative values."""
    distances = check_array(matrix, dtype=np.float64, input_name="distance matrix")
    if distances.min() < 0:
        row, column = np.unravel_index(distances.argmin(), distances.shape)
        raise ValueError(
            f"Negative values in data: entry ({row}, {column}) is {distances[row, column]:.3g}. "
            "A precomputed matrix holds distances."
        )
    return distances


def check_square_distances(matrix: Any) -> np.ndarray:
    """The distances of samples to each other: symmetric with a zero diagonal, up to rounding."""
    distances = check_distances(matrix)
    if distances.shape[0] != distances.shape[1]:
        raise ValueError(
            f"A precomputed matrix must be square, not of shape {distances.shape}. "
            "Give the distances of the training samples to each other."
        )
    tolerance = _TOLERANCE * distances.max()
    for rows in row_blocks(len(distances), _BLOCK_ROWS):
        gaps = np.abs(distances[rows] - distances[:, rows].T)
        if gaps.max() > tolerance:
            row, column = np.unravel_index(gaps.argmax(), gaps.shape)
            raise ValueError(
                f"The matrix is not symmetric: entry ({rows.start + row}, {column}) differs from "
                f"its mirror image by {gaps.max():.3g}. If that is noise, give (D + D.T) / 2."
            )
    if distances.diagonal().max() > tolerance:
        raise ValueError(
            f"Sample {distances.diagonal().argmax()} is not at distance 0 from itself. "
            "A precomputed matrix holds distances, not similarities."
        )
    return distances
