import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

import wasserlearn as wl

POINTS = np.random.default_rng(0).normal(size=(300, 6)) * [9, 5, 3, 1, 0.5, 0.2]


def mds(n_components, **options):
    return wl.WassersteinEmbedding("mds", n_components, "precomputed", **options)


@pytest.mark.parametrize("n_components", [3, 0.9, 0.995])
def test_euclidean_distances_give_the_principal_components(n_components):
    known, new = POINTS[:50], POINTS[50:60]
    embedding = mds(n_components).fit(cdist(known, known))
    expected = PCA(n_components).fit(known).transform(new)
    np.testing.assert_allclose(abs(embedding.transform(cdist(new, known))), abs(expected))


def test_the_iterative_solver_for_large_matrices_agrees(monkeypatch):
    matrix = cdist(POINTS, POINTS, "cityblock")
    expected = mds(3).fit(matrix)
    monkeypatch.setattr("wasserlearn.embed.eigen._LARGEST_DENSE", 10)
    monkeypatch.setattr("wasserlearn.embed.scaling._LARGEST_SPECTRUM", 150)
    embedding = mds(3).fit(matrix)
    np.testing.assert_allclose(embedding.embedding_, expected.embedding_, atol=1e-6)
    assert embedding.negative_share_ == pytest.approx(expected.negative_share_, abs=0.03)


def test_the_iterative_solver_takes_identical_samples(monkeypatch):
    monkeypatch.setattr("wasserlearn.embed.eigen._LARGEST_DENSE", 10)
    np.testing.assert_array_equal(mds(2).fit_transform(np.zeros((50, 50))), np.zeros((50, 2)))


def test_negative_eigenvalues_are_dropped_and_reported():
    # The paths round a square have the spectrum 2, 2, 0, -1.
    square = squareform([1.0, 2, 1, 1, 2, 1])
    embedding = mds(6).fit(square)
    np.testing.assert_allclose((embedding.embedding_**2).sum(axis=0), [2, 2, 0, 0, 0, 0])
    assert embedding.negative_share_ == pytest.approx(1 / 5)


@pytest.mark.parametrize("seed", range(5))
def test_landmarks_stay_stable_on_an_indefinite_matrix(seed):
    noise = np.random.default_rng(seed).normal(1, 0.03, len(pdist(POINTS)))
    distances = pdist(POINTS, "cityblock") * noise
    points = mds(1.0, n_landmarks=60, random_state=seed).fit_transform(squareform(distances))
    assert np.linalg.norm(pdist(points) - distances) < 0.12 * np.linalg.norm(distances)


def test_landmarks_are_exact_on_euclidean_distances():
    points = mds(1.0, n_landmarks=20, random_state=0).fit_transform(cdist(POINTS, POINTS))
    np.testing.assert_allclose(pdist(points), pdist(POINTS), rtol=1e-7)


def test_landmarks_are_accurate_on_transport_distances():
    matrix = wl.pairwise_distances(load_digits().images[:150])
    points = mds(1.0, n_landmarks=60, random_state=0).fit_transform(matrix)
    assert np.linalg.norm(cdist(points, points) - matrix) < 0.06 * np.linalg.norm(matrix)
