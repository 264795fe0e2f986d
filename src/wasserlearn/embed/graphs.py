"""The graph of nearest neighbours, and the weights that place a new sample among them."""

import warnings

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from wasserlearn.embed.spaces import Neighbors, Space


class DisconnectedWarning(UserWarning):
    """The neighbour graph fell into pieces, which were joined."""


def neighbor_graph(space: Space, n_neighbors: int) -> tuple[sparse.csr_array, int]:
    """A connected, symmetric graph of distances, and how many pieces it was joined from.

    Each piece is joined to the nearest sample outside it, at their true distance, until one is
    left. An edge between duplicates is a stored zero, which SciPy's graph routines respect.
    """
    size = len(space)
    distances, indices = space.neighbors(min(n_neighbors, size - 1))
    edges = [np.repeat(np.arange(size), indices.shape[1]), indices.ravel(), distances.ravel()]
    graph = _undirected(size, *edges)
    n_pieces, pieces = connected_components(graph, directed=False)
    while pieces.any():
        smaller = np.argsort(np.bincount(pieces))[:-1]
        bridges = zip(*(_bridge(space, pieces == piece) for piece in smaller), strict=True)
        edges = [np.append(known, new) for known, new in zip(edges, bridges, strict=True)]
        graph = _undirected(size, *edges)
        pieces = connected_components(graph, directed=False)[1]
    return graph, n_pieces


def connected_graph(space: Space, n_neighbors: int) -> sparse.csr_array:
    """The graph alone, with a warning if it had to be joined."""
    graph, n_pieces = neighbor_graph(space, n_neighbors)
    if n_pieces > 1:
        warnings.warn(
            f"The graph of {n_neighbors} neighbours fell into {n_pieces} pieces, which were joined "
            "by their shortest true distances. More neighbours give firmer links between them.",
            DisconnectedWarning,
            stacklevel=2,
        )
    return graph


def neighbor_weights(neighbors: Neighbors) -> np.ndarray:
    """Inverse-square weights that sum to 1, so that a training sample lands on its own place."""
    distances = neighbors.distances
    ratios = np.ones(distances.shape)
    np.divide(distances[:, :1], distances, out=ratios, where=distances > 0)
    return ratios**2 / np.sum(ratios**2, axis=1, keepdims=True)


def _bridge(space: Space, inside: np.ndarray) -> tuple[int, int, float]:
    """The shortest edge that leaves a piece."""
    members, others = np.flatnonzero(inside), np.flatnonzero(~inside)
    distances, indices = space.part(members, others).neighbors(1)
    closest = distances.argmin()
    return members[closest], others[indices[closest, 0]], distances[closest, 0]


def _undirected(
    size: int, starts: np.ndarray, ends: np.ndarray, lengths: np.ndarray
) -> sparse.csr_array:
    """Each edge once in each direction. Sparse arithmetic would drop those of length zero."""
    keys = np.concatenate([starts * size + ends, ends * size + starts])
    keys, first = np.unique(keys, return_index=True)
    rows, columns = np.array(np.divmod(keys, size), np.int32)
    return sparse.csr_array((np.tile(lengths, 2)[first], (rows, columns)), shape=(size, size))
