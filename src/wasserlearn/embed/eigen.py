"""Leading eigenvectors, and how many of them to keep."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh

_LARGEST_DENSE = 1500


def leading_eigenpairs(
    matrix: np.ndarray | sparse.sparray, count: int, tolerance: float = 1e-10
) -> tuple[np.ndarray, np.ndarray]:
    """The ``count`` largest eigenvalues of a symmetric matrix, falling, and their vectors."""
    size = matrix.shape[0]
    count = min(count, size)
    if size <= _LARGEST_DENSE or count > size // 10:
        dense = matrix.toarray() if sparse.issparse(matrix) else matrix
        values, vectors = linalg.eigh(dense, subset_by_index=(size - count, size - 1))
    else:
        start = np.random.default_rng(0).standard_normal(size)
        basis_size = max(2 * count + 1, 40)
        values, vectors = eigsh(matrix, count, which="LA", v0=start, ncv=basis_size, tol=tolerance)
    return values[::-1], with_fixed_signs(vectors[:, ::-1])


def with_fixed_signs(vectors: np.ndarray) -> np.ndarray:
    """Make each column's largest entry positive, so that a map does not flip between machines."""
    return vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), range(vectors.shape[1])])


def count_for_share(values: np.ndarray, share: float) -> int:
    """How many of the falling ``values`` it takes to reach a share of the positive ones' sum."""
    totals = np.cumsum(np.maximum(values, 0))
    return int(np.searchsorted(totals, share * totals[-1] * (1 - 1e-10))) + 1


def with_columns(matrix: np.ndarray, count: int) -> np.ndarray:
    """Add columns of zeros for the dimensions that were asked for but do not exist."""
    return np.pad(matrix, [(0, 0), (0, count - matrix.shape[1])])
