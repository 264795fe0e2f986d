import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.manifold import spectral_embedding
from sklearn.neighbors import kneighbors_graph

import wasserlearn as wl

POINTS = np.random.default_rng(0).normal(size=(120, 3))


def eigenmap(points, **options):
    embedding = wl.WassersteinEmbedding("spectral", metric="precomputed", **options)
    return embedding.fit_transform(cdist(points, points))


@pytest.mark.parametrize("largest_dense", [1000, 10])
def test_it_agrees_with_scikit_learn(largest_dense, monkeypatch):
    monkeypatch.setattr("wasserlearn.embed.eigen._LARGEST_DENSE", largest_dense)
    graph = kneighbors_graph(POINTS, 10)
    graph = graph.maximum(graph.T)
    expected = spectral_embedding(graph, n_components=2, random_state=0) * np.sqrt(graph.sum())
    np.testing.assert_allclose(abs(eigenmap(POINTS)), abs(expected), atol=1e-6)


def test_the_unit_of_distance_does_not_matter():
    np.testing.assert_array_equal(eigenmap(1000 * POINTS), eigenmap(POINTS))


def test_far_clusters_are_joined_and_keep_their_insides():
    line = np.concatenate([np.arange(8.0), 1e6 + np.arange(8.0)])[:, None]
    with pytest.warns(UserWarning, match="2 pieces"):
        first = eigenmap(line, n_neighbors=3)[:, 0]
    assert len(set(np.sign(first[:8]))) == len(set(np.sign(first[8:]))) == 1
    assert first[0] * first[-1] < 0
    assert abs(first[0]) > 1.2 * abs(first[7])


def test_a_long_ring_becomes_a_circle(monkeypatch):
    monkeypatch.setattr("wasserlearn.embed.eigen._MOST_RESTARTS", 2)
    angles = np.linspace(0, 2 * np.pi, 1100, endpoint=False)
    points = eigenmap(np.column_stack([np.cos(angles), np.sin(angles)]))
    np.testing.assert_allclose(np.sum(points**2, axis=1), 2, atol=1e-6)
