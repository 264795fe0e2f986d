"""The distance of one pair, and the matrix of all pairs."""

from pathlib import Path
from typing import Any

import numpy as np

from wasserlearn.core.files import PathLike
from wasserlearn.distances.matrix import Journal, matrix_in_memory, write_npy
from wasserlearn.distances.names import get_metric
from wasserlearn.distances.pairs import Pairs


def distance(a: Any, b: Any, metric: Any = "wasserstein") -> float:
    """The distance between two images or measures.

    Parameters
    ----------
    a, b : 2-D array or Measure
        Images may differ in size: positions are taken from each one's centre.
    metric : str or Metric
        As for :func:`pairwise_distances`. One that learns from data must be fitted.

    Returns
    -------
    float
        In pixels, or in the units of the points. It is never a squared distance.
    """
    metric = get_metric(metric)
    if metric.learns and not metric.is_fitted:
        name = type(metric).__name__
        raise ValueError(
            f"{name} learns from a batch, which one pair is not. "
            f"Pass metric={name}().fit(X), or use pairwise_distances."
        )
    return float(pairwise_distances([a], [b], metric)[0, 0])


def pairwise_distances(
    X: Any,
    Y: Any = None,
    metric: Any = "wasserstein",
    n_jobs: int | None = -1,
    verbose: bool = False,
    output: PathLike | None = None,
) -> np.ndarray:
    """The distance from each sample of ``X`` to each sample of ``Y``.

    Parameters
    ----------
    X, Y : (n, h, w) array, list of images or of Measure, or Dataset
        Without ``Y``, the matrix is that of ``X`` with itself, and each pair is solved once.
    metric : str or Metric
        "wasserstein", "emd", "sinkhorn", "unbalanced", "sliced", "linear", "oriented" or
        "euclidean", or an object such as ``Sinkhorn(blur=2)``. One that learns from data and is
        not yet fitted learns from ``Y``, or else from ``X``.
    n_jobs : int
        Threads; -1 uses all cores.
    verbose : bool
        Show a progress bar.
    output : path, optional
        Write the matrix to this .npy file, and return a read-only memory map of it. It may
        exceed the memory, and after an interruption the same call goes on where it stopped.

    Returns
    -------
    ndarray of shape (len(X), len(Y))
    """
    if output is not None and Path(output).suffix.lower() != ".npy":
        raise ValueError(f"output is written in NumPy's format, so end {output} with .npy.")
    pairs = Pairs.of(X, Y, metric, n_jobs, verbose)
    if output is None:
        return matrix_in_memory(pairs, n_jobs, verbose)
    with Journal(pairs, output).rows(n_jobs, verbose) as rows:
        write_npy(rows, pairs.shape, output)
    return np.load(output, mmap_mode="r")
