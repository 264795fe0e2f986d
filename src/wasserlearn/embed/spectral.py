"""Laplacian eigenmaps. Every edge counts the same, so there is no kernel width to get wrong."""

import numpy as np
from scipy import sparse

from wasserlearn.embed.eigen import leading_eigenpairs, with_columns
from wasserlearn.embed.graphs import connected_graph, neighbor_weights
from wasserlearn.embed.layout import Layout, Options
from wasserlearn.embed.spaces import Space


def fit(space: Space, options: Options) -> Layout:
    graph = connected_graph(space, options.n_neighbors)
    graph.data[:] = 1
    return Layout(eigenmap(graph, int(options.n_components)), {})


def place(space: Space, layout: Layout, options: Options) -> np.ndarray:
    neighbors = space.neighbors(min(options.n_neighbors, len(layout.coordinates)))
    around = layout.coordinates[neighbors.indices]
    return np.einsum("nk,nkd->nd", neighbor_weights(neighbors), around)


def eigenmap(affinities: sparse.sparray, count: int, tolerance: float = 1e-10) -> np.ndarray:
    """The smoothest solutions of ``L y = λ D y`` after the constant one, with unit variance."""
    degrees = affinities.sum(axis=1)
    inverse_root = sparse.diags_array(degrees**-0.5)
    _, vectors = leading_eigenpairs(inverse_root @ affinities @ inverse_root, count + 1, tolerance)
    return with_columns(inverse_root @ vectors[:, 1:] * np.sqrt(degrees.sum()), count)
