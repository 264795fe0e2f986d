import numpy as np
import pytest
from scipy.spatial.distance import cdist

import wasserlearn as wl
from wasserlearn.distances.neighbors import nearest_vectors
from wasserlearn.distances.pairs import Pairs


@pytest.fixture(scope="module")
def images(handwriting):
    return handwriting[0][:150, 1::3, 1::3]


@pytest.fixture(scope="module")
def documents():
    rng = np.random.default_rng(0)
    words = rng.normal(size=(60, 10))
    sizes = rng.integers(1, 15, 70)
    return [wl.Measure(rng.choice(words, size, replace=False), rng.random(size)) for size in sizes]


def assert_nearest(found, matrix, own=False):
    distances, indices = found
    if own:
        matrix = matrix + np.diag(np.full(len(matrix), np.inf))
    np.testing.assert_allclose(distances, np.sort(matrix)[:, : indices.shape[1]], rtol=1e-12)
    np.testing.assert_allclose(distances, np.take_along_axis(matrix, indices, 1), rtol=1e-12)
    assert all(len(set(row)) == len(row) for row in indices)


@pytest.mark.parametrize("metric", ["wasserstein", "emd", "sinkhorn", "unbalanced", "sliced"])
@pytest.mark.parametrize("kind", ["images", "documents"])
def test_exact_search_matches_the_matrix(request, kind, metric):
    X = request.getfixturevalue(kind)[: 70 if metric in ("wasserstein", "emd") else 16]
    matrix = wl.pairwise_distances(X, metric=metric)
    assert_nearest(wl.nearest_neighbors(X, None, 2, metric), matrix, own=True)
    assert_nearest(wl.nearest_neighbors(X[:5], X[5:], 2, metric), matrix[:5, 5:])


def test_most_pairs_are_never_solved_and_none_twice(images, monkeypatch):
    solved, between = [], Pairs.between

    def watched(self, rows, columns):
        solved.extend(map(frozenset, zip(rows, columns, strict=True)))
        return between(self, rows, columns)

    monkeypatch.setattr(Pairs, "between", watched)
    wl.nearest_neighbors(images, n_neighbors=3)
    assert len(set(solved)) == len(solved) < 0.3 * 150 * 149 / 2


@pytest.mark.parametrize("metric", ["wasserstein", "emd"])
def test_approximate_search_finds_nearly_all(images, metric):
    true = wl.nearest_neighbors(images, None, 5, metric)[0]
    found = wl.nearest_neighbors(images, None, 5, metric, exact=False)[0]
    assert (found >= true).all()
    assert np.mean(found <= true[:, -1:]) >= 0.96


@pytest.mark.parametrize("metric", ["wasserstein", "sinkhorn", "euclidean"])
def test_a_duplicate_is_a_neighbour_but_the_sample_itself_is_not(images, metric):
    distances, indices = wl.nearest_neighbors(images[[0, 1] * 5], n_neighbors=1, metric=metric)
    assert not distances.any()
    assert (indices[:, 0] != np.arange(10)).all()
    assert (indices[:, 0] % 2 == np.arange(10) % 2).all()


def test_rounding_in_far_clusters_does_not_change_the_neighbours():
    rng = np.random.default_rng(0)
    x = (rng.normal(size=(600, 20)) + rng.choice([-1e4, 1e4], (600, 1))).astype(np.float32)
    assert_nearest(nearest_vectors(x, None, 4), cdist(x, x), own=True)
    assert_nearest(nearest_vectors(x[:9], x, 4), cdist(x[:9], x))


def test_all_the_others_can_be_asked_for_but_no_more(images):
    X = images[:4]
    assert_nearest(wl.nearest_neighbors(X, n_neighbors=3), wl.pairwise_distances(X), own=True)
    with pytest.raises(ValueError, match="only 3 to choose from"):
        wl.nearest_neighbors(X, n_neighbors=4)


def test_points_of_a_map_with_many_duplicates():
    x = np.random.default_rng(0).integers(0, 6, (150, 2)).astype(float)
    assert_nearest(nearest_vectors(x, None, 3), cdist(x, x), own=True)
    assert_nearest(nearest_vectors(x[:9], x, 1), cdist(x[:9], x))
