"""Nearest neighbours without the matrix of all pairs."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from wasserlearn.core.blocks import map_rows, run_blocks
from wasserlearn.core.validation import check_count
from wasserlearn.data.measures import check_two_batches
from wasserlearn.distances.bounds import Bounds
from wasserlearn.distances.metric import FeatureMetric
from wasserlearn.distances.pairs import Pairs
from wasserlearn.kernels.vectors import row_distances

# A list of edges: rows, columns and distances.
Edges = tuple[np.ndarray, np.ndarray, np.ndarray]


def nearest_neighbors(
    X: Any,
    Y: Any = None,
    n_neighbors: int = 10,
    metric: Any = "wasserstein",
    exact: bool = True,
    n_jobs: int | None = -1,
    verbose: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """The nearest samples of ``Y`` to each sample of ``X``.

    Likely neighbours are picked by the sliced distance, and ranked by the metric itself. An exact
    search then solves each other pair that no lower bound rules out.

    Parameters
    ----------
    X, Y, metric, n_jobs, verbose
        As for :func:`pairwise_distances`. Without ``Y``, the neighbours are found in ``X``, and
        a sample is not its own neighbour.
    n_neighbors : int
    exact : bool
        If false, a few true neighbours may be missed; the distances given are still exact.
        Metrics that have feature vectors are always searched exactly.

    Returns
    -------
    distances, indices : ndarray of shape (len(X), n_neighbors)
        Nearest first.
    """
    first, second = check_two_batches(X, Y)
    n_others = _check_neighbors(n_neighbors, len(second) - (Y is None))
    pairs = Pairs.of(first, None if Y is None else second, metric, n_jobs, verbose)
    if isinstance(pairs.metric, FeatureMetric):
        y = None if Y is None else pairs.y
        return nearest_vectors(pairs.x, y, n_neighbors, n_jobs, verbose)

    bounds = Bounds.of(pairs, first, second, n_jobs)
    n_candidates = min(2 * n_neighbors + (0 if exact else 30), n_others)
    n_shortlisted = min(n_candidates * (6 if bounds.has_relaxation else 1), n_others)
    _, candidates = nearest_vectors(*bounds.guides(), n_shortlisted, n_jobs, verbose)
    if n_candidates < n_shortlisted:
        candidates = map_rows(
            _most_promising,
            len(candidates),
            bounds.per_block // n_shortlisted,
            *(bounds, candidates, n_candidates),
            n_jobs=n_jobs,
            progress="Lower bounds" if verbose else None,
        )
    edges = [_solve_candidates(pairs, candidates, n_jobs, verbose)]
    if exact and n_candidates < n_others:
        radii = _shortest(edges, n_neighbors, pairs.symmetric)[0][:, -1]
        starts = range(0, len(pairs), bounds.per_block)
        progress = "Checking neighbours" if verbose else None
        shared = bounds, candidates, radii
        edges += run_blocks(_missed_edges, starts, *shared, n_jobs=n_jobs, progress=progress)
    return _shortest(edges, n_neighbors, pairs.symmetric)


def nearest_vectors(
    x: np.ndarray,
    y: np.ndarray | None,
    n_neighbors: int,
    n_jobs: int | None = -1,
    verbose: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """:func:`nearest_neighbors` for the rows of float arrays, under the Euclidean distance."""
    among = x if y is None else y
    _check_neighbors(n_neighbors, len(among) - (y is None))
    if among.shape[1] <= 3:  # A map's points, among which a tree avoids most pairs.
        distances, indices = KDTree(among).query(x, range(1, n_neighbors + 1 + (y is None)))
        rows = np.arange(len(x)).repeat(indices.shape[1])
        others = (rows != indices.ravel()) | (y is not None)
        edges = rows[others], indices.ravel()[others], distances.ravel()[others]
        return _shortest([edges], n_neighbors, False)
    centre = among.mean(axis=0, dtype=np.float64).astype(among.dtype)
    centred = among - centre
    found = map_rows(
        _nearest_rows,
        len(x),
        int(np.clip(2**24 // len(among), 16, 256)),
        *(x, y, centre, centred, np.einsum("ij,ij->i", centred, centred), n_neighbors),
        n_jobs=n_jobs,
        progress="Neighbours" if verbose else None,
    )
    return found[:, 0].copy(), found[:, 1].astype(np.intp)


def _nearest_rows(
    block: slice,
    x: np.ndarray,
    y: np.ndarray | None,
    centre: np.ndarray,
    centred: np.ndarray,
    norms: np.ndarray,
    n_neighbors: int,
) -> np.ndarray:
    """Shortlist by a matrix product, with room for its rounding, then rank by true distances."""
    queries = x[block] - centre
    scores = (-2 * queries) @ centred.T  # The squared distances, less the query's own norm.
    scores += norms
    if y is None:
        np.fill_diagonal(scores[:, block], np.inf)
    last = np.array([np.partition(row, n_neighbors - 1)[n_neighbors - 1] for row in scores])
    magnitude = 5 * np.einsum("ij,ij->i", queries, queries) + 2 * abs(last)
    rounding = 4 * len(centre) ** 0.5 * np.finfo(centred.dtype).eps * magnitude
    rows, columns = np.divmod(np.flatnonzero(scores <= (last + rounding)[:, None]), len(centred))
    distances = row_distances(x[block], x if y is None else y, rows, columns)
    return np.stack(_shortest([(rows, columns, distances)], n_neighbors, False), axis=1)


def _most_promising(block: slice, bounds: Bounds, shortlists: np.ndarray, count: int) -> np.ndarray:
    columns = shortlists[block]
    rows = np.arange(block.start, block.stop).repeat(columns.shape[1])
    lower = bounds.relaxed(rows, columns.ravel()).reshape(columns.shape)
    return np.take_along_axis(columns, lower.argsort(kind="stable")[:, :count], axis=1)


def _solve_candidates(
    pairs: Pairs, candidates: np.ndarray, n_jobs: int | None, verbose: bool
) -> Edges:
    rows, columns = np.arange(len(candidates)).repeat(candidates.shape[1]), candidates.ravel()
    if pairs.symmetric:
        keys = np.minimum(rows, columns) * len(candidates) + np.maximum(rows, columns)
        rows, columns = np.divmod(np.unique(keys), len(candidates))
    return rows, columns, pairs.solve(rows, columns, n_jobs, "Distances" if verbose else None)


def _missed_edges(start: int, bounds: Bounds, candidates: np.ndarray, radii: np.ndarray) -> Edges:
    """The pairs of a block that are shorter than a neighbour found so far."""
    pairs = bounds.pairs
    rows, columns = pairs.numbered(start, bounds.per_block)
    limits = np.maximum(radii[rows], radii[columns]) if pairs.symmetric else radii[rows]
    wanted = bounds.may_be_below(rows, columns, limits)
    rows, columns, limits = rows[wanted], columns[wanted], limits[wanted]
    solved = (candidates[rows] == columns[:, None]).any(axis=1)
    if pairs.symmetric:
        solved |= (candidates[columns] == rows[:, None]).any(axis=1)
    rows, columns, limits = rows[~solved], columns[~solved], limits[~solved]
    distances = pairs.between(rows, columns)
    shorter = distances < limits
    return rows[shorter], columns[shorter], distances[shorter]


def _shortest(edges: list[Edges], count: int, symmetric: bool) -> tuple[np.ndarray, np.ndarray]:
    """The distances and columns of each row's shortest edges. Each row has enough of them."""
    if symmetric:
        edges = edges + [(columns, rows, distances) for rows, columns, distances in edges]
    rows, columns, distances = map(np.concatenate, zip(*edges, strict=True))
    order = np.lexsort([columns, distances, rows])
    firsts = np.searchsorted(rows[order], np.arange(rows.max() + 1))
    chosen = order[firsts[:, None] + np.arange(count)]
    return distances[chosen], columns[chosen]


def _check_neighbors(n_neighbors: int, n_others: int) -> int:
    if check_count("n_neighbors", n_neighbors) > n_others:
        raise ValueError(
            f"n_neighbors={n_neighbors}, but there are only {n_others} to choose from."
        )
    return n_others
