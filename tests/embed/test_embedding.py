import pickle
import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import wasserlearn as wl
from wasserlearn.distances.metric import Metric

pytestmark = pytest.mark.filterwarnings("ignore::wasserlearn.embed.graphs.DisconnectedWarning")
METHODS = ["mds", "isomap", "tsne", "spectral"]
IMAGES, LABELS = load_digits().images[:150], load_digits().target[:150]


class CountedCentres(Metric):
    """The distance between first points, which counts how many pairs it is asked for."""

    solved = 0

    def between(self, x, y, rows, columns):
        CountedCentres.solved += len(rows)
        gaps = [x[i].points[0] - y[j].points[0] for i, j in zip(rows, columns, strict=True)]
        return np.linalg.norm(gaps, axis=1)


@parametrize_with_checks(
    [wl.WassersteinEmbedding(m, metric="precomputed", random_state=0) for m in METHODS]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_shifted_copies_of_an_image_map_to_their_shifts():
    shifts = np.array([(row, column) for row in range(0, 9, 2) for column in range(0, 9, 3)])
    image = np.pad(IMAGES[0], (0, 9))
    images = [np.roll(image, shift, axis=(0, 1)) for shift in shifts]
    embedding = wl.WassersteinEmbedding().fit(images[:-3])
    points = np.vstack([embedding.embedding_, embedding.transform(images[-3:])])
    np.testing.assert_allclose(pdist(points), pdist(shifts), atol=1e-6)
    assert embedding.negative_share_ < 1e-9


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("metric", "n_landmarks"), [("wasserstein", None), ("wasserstein", 20), ("sliced", None)]
)
def test_new_samples_are_placed_one_by_one_and_after_saving(method, metric, n_landmarks, tmp_path):
    embedding = wl.WassersteinEmbedding(method, 2, metric, n_landmarks=n_landmarks, random_state=0)
    fitted = embedding.fit_transform(IMAGES[:60])
    tolerance = 1e-4 * np.ptp(fitted)
    np.testing.assert_allclose(embedding.transform(IMAGES[:5]), fitted[:5], atol=tolerance)
    together = embedding.transform(IMAGES[60:64])
    np.testing.assert_allclose(embedding.transform(IMAGES[62:63])[0], together[2], atol=tolerance)
    wl.save(embedding, tmp_path / "map.model")
    for copy in wl.load(tmp_path / "map.model"), pickle.loads(pickle.dumps(embedding)):
        np.testing.assert_array_equal(copy.transform(IMAGES[60:64]), together)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("metric", ["wasserstein", "euclidean"])
def test_samples_and_their_matrix_give_the_same_map(method, metric):
    images = IMAGES[:60] + np.random.default_rng(0).random((60, 8, 8))  # No ties.
    direct = wl.WassersteinEmbedding(method, metric=metric, background="keep", random_state=0)
    from_matrix = clone(direct).set_params(metric="precomputed")
    expected = pdist(from_matrix.fit_transform(wl.pairwise_distances(images, metric=metric)))
    np.testing.assert_allclose(pdist(direct.fit_transform(images)), expected, atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_in_a_pipeline_it_classifies_flat_rows(method):
    dimension = 2 if method == "tsne" else 12
    embedding = wl.WassersteinEmbedding(
        method, dimension, "sliced", image_shape=(8, 8), random_state=0
    )
    pipeline = make_pipeline(embedding, KNeighborsClassifier(1))
    assert cross_val_score(pipeline, IMAGES.reshape(-1, 64), LABELS, cv=3).mean() > 0.75


def test_a_learned_metric_keeps_its_fit_on_the_training_samples():
    embedding = wl.WassersteinEmbedding(n_components=1.0, metric="linear").fit(IMAGES[:30])
    expected = wl.pairwise_distances(IMAGES[:5], IMAGES[:30], metric="linear")
    placed = embedding.transform(IMAGES[:5])
    np.testing.assert_allclose(cdist(placed, embedding.embedding_), expected, atol=1e-5)


def test_dark_ink_on_paper_maps_like_light_ink_on_black():
    images = np.pad(IMAGES[:20], [(0, 0), (4, 4), (4, 4)])
    light, dark = (wl.WassersteinEmbedding().fit_transform(x) for x in (images, 16 - images))
    np.testing.assert_allclose(pdist(dark), pdist(light), atol=0.05 * pdist(light).max())


@pytest.mark.parametrize("method", METHODS)
def test_landmarks_solve_only_their_own_columns(method):
    centres = np.random.default_rng(0).normal(size=(100, 3))
    measures = [wl.Measure([centre]) for centre in centres]
    CountedCentres.solved = 0
    embedding = wl.WassersteinEmbedding(method, 3, CountedCentres(), n_landmarks=8, n_jobs=1)
    points = embedding.fit_transform(measures)
    assert CountedCentres.solved == 100 * 8
    assert len(embedding.samples_) == 8
    if method == "mds":
        np.testing.assert_allclose(pdist(points), pdist(centres), atol=1e-8)


@pytest.mark.parametrize("method", ["mds", "isomap", "spectral"])
def test_a_feature_metric_forms_no_square_matrix(method, monkeypatch):
    monkeypatch.setattr("wasserlearn.embed.isomap._DEFAULT_LANDMARKS", 50)
    images = np.random.default_rng(0).random((4000, 2, 2))
    embedding = wl.WassersteinEmbedding(method, metric="euclidean", background="keep", n_jobs=1)
    embedding.fit(images[:20])
    tracemalloc.start()
    embedding.fit(images)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * len(images) ** 2


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("images", [IMAGES[:2], IMAGES[:3], IMAGES[[0] * 15]], ids=len)
@pytest.mark.parametrize("metric", ["wasserstein", "sliced"])
def test_very_few_or_identical_samples_give_finite_maps(method, images, metric):
    embedding = wl.WassersteinEmbedding(method, 3, metric).fit(images)
    assert embedding.embedding_.shape == (len(images), 3)
    assert np.isfinite(embedding.embedding_).all()
    assert np.isfinite(embedding.transform(IMAGES[5:7])).all()


def test_a_second_fit_is_a_fresh_fit():
    embedding = wl.WassersteinEmbedding(n_landmarks=12, random_state=0).fit(IMAGES[:30])
    expected = clone(embedding).fit(IMAGES[40:50]).transform(IMAGES[:3])
    np.testing.assert_array_equal(embedding.fit(IMAGES[40:50]).transform(IMAGES[:3]), expected)


def test_slight_asymmetry_is_accepted_and_real_asymmetry_refused():
    matrix = cdist(IMAGES[:9, 3], IMAGES[:9, 3])
    embedding = wl.WassersteinEmbedding(metric="precomputed")
    expected = embedding.fit_transform(matrix)
    matrix[1, 2] += 1e-12
    np.testing.assert_allclose(embedding.fit_transform(matrix), expected, atol=1e-9)
    matrix[1, 2] += 0.1
    with pytest.raises(ValueError, match=r"not symmetric: entry \(1, 2\)"):
        embedding.fit(matrix)


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({"method": "umap"}, IMAGES, "method must be one of"),
        ({"metric": "cosine"}, IMAGES, "metric must be one of"),
        ({"n_components": 0}, IMAGES, "n_components must be"),
        ({"n_components": 2.5}, IMAGES, "n_components must be"),
        ({"method": "tsne", "n_components": 0.9}, IMAGES, "Only mds and isomap"),
        ({"perplexity": 0}, IMAGES, "perplexity must be"),
        ({"n_landmarks": 1}, IMAGES, "n_landmarks must be"),
        ({}, IMAGES[:1], "1 sample"),
        ({}, [IMAGES[0], 0 * IMAGES[0]], "Sample 1 is blank"),
        ({"metric": "precomputed"}, np.ones((3, 4)), "must be square"),
        ({"metric": "precomputed"}, np.ones((3, 3)), "not similarities"),
        ({"metric": "precomputed"}, np.eye(3) - 1, "Negative values"),
    ],
)
def test_bad_input_is_named(options, X, message):
    with pytest.raises(ValueError, match=message):
        wl.WassersteinEmbedding(**options).fit(X)


def test_transform_needs_a_fit():
    with pytest.raises(NotFittedError):
        wl.WassersteinEmbedding().transform(IMAGES)
