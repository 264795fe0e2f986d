import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.manifold import trustworthiness

import wasserlearn as wl
from wasserlearn.embed.spaces import MatrixSpace
from wasserlearn.embed.tsne import affinities
from wasserlearn.kernels.tsne import tsne_gradient

POINTS, LABELS = make_blobs(200, n_features=8, centers=4, random_state=0)
MATRIX = cdist(POINTS, POINTS)


def tsne(n_components=2, **options):
    return wl.WassersteinEmbedding("tsne", n_components, "precomputed", random_state=0, **options)


def joint(matrix):
    return affinities(MatrixSpace(matrix, is_own_reference=True).neighbors(30), 10).toarray()


@pytest.mark.parametrize("unit", [1e-8, 1000, 1e8])
def test_the_unit_of_distance_does_not_change_the_affinities(unit):
    np.testing.assert_allclose(joint(unit * MATRIX), joint(MATRIX), atol=1e-12)


@pytest.mark.parametrize("n_axes", [1, 2, 5])
def test_the_gradient_is_a_quarter_of_the_slope_of_the_divergence(n_axes):
    rng = np.random.default_rng(0)
    target, points = joint(MATRIX), rng.normal(size=(len(MATRIX), n_axes))

    def divergence(points):
        closeness = 1 / (1 + cdist(points, points, "sqeuclidean"))
        return np.log(closeness.sum() - len(points)) - np.sum(target * np.log(closeness))

    lower = sparse.csr_array(np.tril(target), dtype=np.float32)
    edges = lower.indptr.astype(np.uint32), lower.indices.astype(np.uint32), lower.data
    gradient = tsne_gradient(points.T.astype(np.float32, "C"), *edges).T
    step = 1e-5 * rng.normal(size=points.shape)
    slope = (divergence(points + step) - divergence(points - step)) / 2
    assert 4 * np.sum(gradient * step) == pytest.approx(slope, rel=1e-3)


@pytest.mark.parametrize("n_components", [2, 4])
def test_neighbours_stay_near_and_new_samples_join_their_cluster(n_components):
    embedding = tsne(n_components).fit(MATRIX[:150, :150])
    assert trustworthiness(POINTS[:150], embedding.embedding_) > 0.95
    nearest = cdist(embedding.transform(MATRIX[150:, :150]), embedding.embedding_).argmin(axis=1)
    np.testing.assert_array_equal(LABELS[nearest], LABELS[150:])


def test_the_grid_for_large_maps_separates_clusters_too(monkeypatch):
    monkeypatch.setattr("wasserlearn.embed.tsne._LARGEST_EXACT", 10)
    monkeypatch.setattr("wasserlearn.embed.tsne._EARLY_STEPS", 25)
    monkeypatch.setattr("wasserlearn.embed.tsne._LATE_STEPS", 50)
    points = tsne(n_jobs=1).fit_transform(MATRIX)
    assert wl.clustering_accuracy(LABELS, wl.cluster(points, 4, random_state=0)) == 1


def test_it_repeats_exactly_and_leaves_its_input_alone(capsys):
    matrix = MATRIX.copy()
    first, second = (tsne(n_jobs=n_jobs).fit_transform(matrix) for n_jobs in (1, 2))
    np.testing.assert_array_equal(first, second)
    np.testing.assert_array_equal(matrix, MATRIX)
    assert capsys.readouterr() == ("", "")
