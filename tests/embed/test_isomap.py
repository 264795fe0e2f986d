import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import make_s_curve
from sklearn.manifold import Isomap

import wasserlearn as wl

SHEET = make_s_curve(400, random_state=0)[0]


def isomap(n_components=2, **options):
    return wl.WassersteinEmbedding("isomap", n_components, "precomputed", **options)


def test_it_agrees_with_scikit_learn():
    known, new = SHEET[:300], SHEET[300:]
    embedding, oracle = isomap().fit(cdist(known, known)), Isomap(n_neighbors=10).fit(known)
    np.testing.assert_allclose(abs(embedding.embedding_), abs(oracle.embedding_), atol=1e-8)
    placed = embedding.transform(cdist(new, known))
    np.testing.assert_allclose(abs(placed), abs(oracle.transform(new)), atol=1e-8)


def test_landmarks_unroll_the_same_sheet():
    matrix = cdist(SHEET, SHEET)
    full = pdist(isomap().fit_transform(matrix))
    sparse = pdist(isomap(n_landmarks=40, random_state=0).fit_transform(matrix))
    assert np.linalg.norm(sparse - full) < 0.05 * np.linalg.norm(full)


def test_far_clusters_are_joined_by_true_distances():
    line = np.concatenate([start + np.arange(5.0) for start in (0, 100, 130, 500, 520)])[:, None]
    with pytest.warns(UserWarning, match="5 pieces"):
        points = isomap(1, n_neighbors=3).fit_transform(cdist(line, line))
    np.testing.assert_allclose(pdist(points), pdist(line))


@pytest.mark.filterwarnings("error")
def test_a_zero_distance_stays_an_edge():
    line = np.array([0.0, 0, 0, 1, 3])[:, None]
    points = isomap(1, n_neighbors=1).fit_transform(cdist(line, line))
    np.testing.assert_allclose(pdist(points), pdist(line), atol=1e-9)
