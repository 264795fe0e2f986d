"""The distance of one pair, and the matrix of all pairs."""

from typing import Any

import numpy as np

from wasserlearn.distances.names import get_metric
from wasserlearn.distances.pairs import Pairs


def distance(a: Any, b: Any, metric: Any = "wasserstein") -> float:
    """The distance between two images or measures."""
    metric = get_metric(metric)
    if metric.learns and not metric.is_fitted:
        raise ValueError(f"{type(metric).__name__} learns from data. Fit it on a batch first.")
    return float(pairwise_distances([a], [b], metric)[0, 0])


def pairwise_distances(
    X: Any,
    Y: Any = None,
    metric: Any = "wasserstein",
    n_jobs: int | None = -1,
    verbose: bool = False,
) -> np.ndarray:
    """The distance from each sample of ``X`` to each of ``Y``, or else of ``X``."""
    pairs = Pairs.of(X, Y, metric, n_jobs, verbose)
    wanted = np.ones(pairs.shape, bool)
    rows, columns = np.nonzero(np.triu(wanted, 1) if Y is None else wanted)
    matrix = np.zeros(pairs.shape)
    matrix[rows, columns] = pairs.solve(rows, columns, n_jobs, "Distances" if verbose else None)
    return matrix + matrix.T if Y is None else matrix
