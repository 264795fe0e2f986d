"""Leading eigenvectors, and how many of them to keep."""

from functools import partial
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import ArpackNoConvergence, eigsh

_LARGEST_DENSE = 1000
_MOST_RESTARTS = 200


def leading_eigenpairs(
    matrix: Any, count: int, tolerance: float = 1e-10
) -> tuple[np.ndarray, np.ndarray]:
    """The ``count`` largest eigenvalues of a symmetric matrix, falling, and their vectors.

    A sparse matrix is a normalised graph, whose largest eigenvalue is 1.
    """
    size = matrix.shape[0]
    count = min(count, size)
    if size <= _LARGEST_DENSE or count > size // 10:
        dense = matrix.toarray() if sparse.issparse(matrix) else matrix
        values, vectors = linalg.eigh(dense, subset_by_index=(size - count, size - 1))
    else:
        values, vectors = _lanczos(matrix, count, tolerance)
    falling = np.argsort(values)[::-1]
    return values[falling], _with_fixed_signs(vectors[:, falling])


def _lanczos(matrix: Any, count: int, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    start = np.random.default_rng(0).standard_normal(matrix.shape[0])
    solve = partial(eigsh, matrix, count, v0=start, ncv=max(2 * count + 1, 40), tol=tolerance)
    if not sparse.issparse(matrix):
        # ARPACK cannot start on the zero matrix of identical samples.
        return solve(which="LA") if matrix.any() else (np.zeros(count), np.eye(len(start), count))
    try:
        return solve(which="LA", maxiter=_MOST_RESTARTS)
    except ArpackNoConvergence:
        # Only long, thin graphs converge this slowly, and just those are cheap to factorise.
        return solve(sigma=1 + 1e-9)


def _with_fixed_signs(vectors: np.ndarray) -> np.ndarray:
    """Make each column's largest entry positive, so that a map does not flip between machines."""
    return vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), range(vectors.shape[1])])


def count_for_share(values: np.ndarray, share: float) -> int:
    """How many of the falling ``values`` it takes to reach a share of the positive ones' sum."""
    totals = np.cumsum(np.maximum(values, 0))
    return int(np.searchsorted(totals, share * totals[-1] * (1 - 1e-10))) + 1


def with_columns(matrix: np.ndarray, count: int) -> np.ndarray:
    """Add columns of zeros for the dimensions that were asked for but do not exist."""
    return np.pad(matrix, [(0, 0), (0, count - matrix.shape[1])])
