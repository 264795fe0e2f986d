"""Isomap: classical scaling of the shortest paths through the neighbour graph."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from wasserlearn.core.blocks import map_rows
from wasserlearn.embed.graphs import connected_graph
from wasserlearn.embed.layout import Layout, Options
from wasserlearn.embed.scaling import choose_landmarks, fit_nystrom, fit_scaling, scale
from wasserlearn.embed.spaces import Space

# Paths start from every sample up to this count, and beyond it from landmarks: no n × n matrix.
_LARGEST_EXACT = 2000
_DEFAULT_LANDMARKS = 500
_BLOCK_SOURCES = 32


def fit(space: Space, options: Options) -> Layout:
    size = len(space)
    graph = connected_graph(space, options.n_neighbors)
    count = options.n_landmarks or (size if size <= _LARGEST_EXACT else _DEFAULT_LANDMARKS)
    sources = choose_landmarks(size, count, options.random_state)
    caption = "Shortest paths" if options.verbose else None
    paths = map_rows(
        _paths, len(sources), _BLOCK_SOURCES, graph, sources, n_jobs=1, progress=caption
    ).T  # SciPy holds the GIL here, so threads would not help.
    if len(sources) < size:
        state = fit_nystrom(paths, sources, options.n_components)
    else:
        state = fit_scaling(paths, options.n_components)
    return Layout(scale(paths, state), {**state, "paths": np.ascontiguousarray(paths)})


def place(space: Space, layout: Layout, options: Options) -> np.ndarray:
    known = layout.state["paths"]
    distances, indices = space.neighbors(min(options.n_neighbors, len(known)))
    paths = np.full((len(space), known.shape[1]), np.inf)
    for step, neighbor in zip(distances.T, indices.T, strict=True):
        np.minimum(paths, step[:, None] + known[neighbor], out=paths)
    return scale(paths, layout.state)


def _paths(block: slice, graph: sparse.csr_array, sources: np.ndarray) -> np.ndarray:
    return dijkstra(graph, indices=sources[block])
