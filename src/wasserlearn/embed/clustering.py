"""Clusters of coordinates, and how well they match known labels."""

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import normalize
from sklearn.utils import check_array

from wasserlearn.core.threads import single_threaded_openmp
from wasserlearn.core.validation import check_choice, check_count
from wasserlearn.embed.graphs import neighbor_graph
from wasserlearn.embed.spaces import VectorSpace
from wasserlearn.embed.spectral import eigenmap

_METHODS = ("kmeans", "spectral")
_N_NEIGHBORS = 10


def cluster(
    coordinates: Any, n_clusters: int, method: str = "kmeans", random_state: Any = None
) -> np.ndarray:
    """Group the points of a map.

    Parameters
    ----------
    coordinates : array of shape (n, d)
    n_clusters : int
    method : {"kmeans", "spectral"}
        k-means suits round clusters. Spectral clustering cuts the graph of 10 nearest
        neighbours, and follows clusters of any shape.
    random_state : int or RandomState, optional

    Returns
    -------
    array of shape (n,)
        Each point's cluster, numbered from 0 for the largest.
    """
    points = check_array(coordinates, dtype=np.float64, order="C", input_name="coordinates")
    check_cluster_count(n_clusters, len(points))
    if check_choice("method", method, _METHODS) == "spectral":
        points = spectral_directions(points, n_clusters)
    if n_clusters == 1:
        return np.zeros(len(points), np.intp)
    # Lloyd's algorithm gives the same, but its own limit on BLAS outlasts it among threads.
    k_means = KMeans(n_clusters, n_init=10, algorithm="elkan", random_state=random_state)
    with single_threaded_openmp():
        clusters = k_means.fit_predict(points)
    return np.argsort(np.argsort(-np.bincount(clusters), kind="stable"))[clusters]


def spectral_directions(points: np.ndarray, n_clusters: int) -> np.ndarray:
    """What spectral clustering gives to k-means (Ng, Jordan and Weiss).

    These are the graph's leading eigenvectors, the constant one too, with rows of unit length.
    """
    graph, _ = neighbor_graph(VectorSpace(points, n_jobs=1), _N_NEIGHBORS)
    graph.data[:] = 1
    axes = eigenmap(graph, n_clusters - 1, tolerance=1e-6)
    return normalize(np.column_stack([np.ones(len(points)), axes]))


def check_cluster_count(n_clusters: Any, n_samples: int) -> None:
    """Refuse a number of clusters that the samples cannot fill."""
    if check_count("The number of clusters", n_clusters) > n_samples:
        raise ValueError(f"{n_samples} samples cannot form {n_clusters} clusters. Ask for fewer.")


def clustering_accuracy(labels: Any, clusters: Any) -> float:
    """The share of samples that are right when each cluster is given a label of its own.

    Clusters and labels are paired one to one, in the best way. Samples of a cluster or a label
    that is left over count as wrong.

    Parameters
    ----------
    labels, clusters : arrays of shape (n,)
        Numbers or strings.
    """
    labels, clusters = np.asarray(labels), np.asarray(clusters)
    if labels.ndim != 1 or labels.shape != clusters.shape or labels.size == 0:
        raise ValueError(
            "Give one label and one cluster for each sample, "
            f"not shapes {labels.shape} and {clusters.shape}."
        )
    counts = contingency_matrix(labels, clusters)
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / labels.size)
