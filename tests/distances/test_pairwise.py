import pickle

import numpy as np
import pytest
from sklearn.base import clone

import wasserlearn as wl
from wasserlearn.data.measures import check_samples
from wasserlearn.distances import pairs
from wasserlearn.distances.names import METRICS, get_metric

LEARNED = ["linear", "oriented"]
FIXED = [name for name in METRICS if name not in LEARNED]
GEOMETRIC = ["wasserstein", "emd", "sinkhorn", "sliced"]


@pytest.fixture(scope="module")
def images(handwriting):
    return handwriting[0][:7, ::2, ::2]


@pytest.mark.parametrize("metric", GEOMETRIC)
def test_a_shift_by_3_and_4_is_5_whatever_the_page(images, metric):
    a, b = np.pad(images[0], 1), np.pad(images[0], [(9, 3), (10, 2)])
    assert wl.distance(a, b, metric) == pytest.approx(5, rel=1e-5)


@pytest.mark.parametrize("metric", GEOMETRIC)
def test_distances_stay_in_original_pixels(images, metric):
    placed = check_samples(images[[0, 0, 1]], pixel_sizes=4, offsets=[[0, 0], [3, -4], [0, 0]])
    expected = [0, 5, 4 * wl.distance(*images[:2], metric)]
    np.testing.assert_allclose(wl.pairwise_distances(placed, metric=metric)[0], expected, 1e-5)


@pytest.mark.parametrize("metric", [*GEOMETRIC, "unbalanced"])
@pytest.mark.parametrize("scale", [1e-8, 1e8])
def test_distances_scale_with_the_coordinates(metric, scale):
    points = np.random.default_rng(0).normal(size=(2, 9, 3))
    expected = wl.distance(*map(wl.Measure, points), metric)
    assert wl.distance(*map(wl.Measure, points * scale), metric) / scale == pytest.approx(expected)


@pytest.mark.parametrize("metric", [*GEOMETRIC, "unbalanced"])
def test_coincident_points_with_zero_weights_give_zero(metric):
    a, b = wl.Measure([[1, 2]] * 3, [0, 1, 0]), wl.Measure([[1, 2]] * 2, [0.5, 0.5])
    assert wl.distance(a, b, metric) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("metric", [*GEOMETRIC, "unbalanced"])
def test_dtype_scale_and_layout_do_not_matter(images, metric):
    masks = images[:3] > images.max() / 2
    expected = wl.pairwise_distances(masks, metric=metric)
    strided = np.asfortranarray(masks * 255.0).repeat(2, axis=2)[:, :, ::2]
    for same in [masks * np.uint8(255), masks.astype(np.float32), strided]:
        same.setflags(write=False)
        np.testing.assert_allclose(wl.pairwise_distances(same, metric=metric), expected, 1e-6)


@pytest.mark.parametrize("metric", FIXED)
def test_a_distance_depends_on_its_pair_alone(images, metric, monkeypatch):
    matrix = wl.pairwise_distances(images, metric=metric, n_jobs=1)
    np.testing.assert_array_equal(matrix, matrix.T)
    assert not np.diag(matrix).any()
    assert wl.distance(images[5], images[2], metric) == pytest.approx(matrix[5, 2], rel=1e-6)
    monkeypatch.setattr(pairs, "BLOCK_SECONDS", 0)
    block = wl.pairwise_distances(images[:3], images[1:], metric, n_jobs=2)
    np.testing.assert_allclose(block, matrix[:3, 1:], rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("name", LEARNED)
def test_a_learned_metric_is_fitted_on_y_and_never_in_place(images, name):
    metric = get_metric(name)
    matrix = wl.pairwise_distances(images[:2], images[2:], metric)
    with pytest.raises(ValueError, match="learns from a batch"):
        wl.distance(images[0], images[2], metric)
    metric.fit(images[2:])
    assert wl.distance(images[0], images[2], metric) == pytest.approx(matrix[0, 0], rel=1e-4)


@pytest.mark.parametrize("name", METRICS)
def test_metrics_clone_pickle_and_save(images, name, tmp_path):
    metric = clone(get_metric(name)).fit(images)
    wl.save(metric, tmp_path / "metric")
    for copy in [pickle.loads(pickle.dumps(metric)), wl.load(tmp_path / "metric")]:
        assert wl.distance(*images[:2], copy) == wl.distance(*images[:2], metric)


def test_one_sample_has_a_matrix(images):
    assert wl.pairwise_distances(images[:1]).tolist() == [[0]]


def test_an_unknown_name_lists_the_known_ones(images):
    with pytest.raises(ValueError, match=r"'sinkhorn'.*not 'sinkorn'"):
        wl.pairwise_distances(images, metric="sinkorn")


@pytest.mark.parametrize("metric", [*FIXED, "linear"])
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_values_that_cannot_be_squared_are_refused(metric, scale):
    values = np.arange(1.0, 13).reshape(3, 2, 2) * scale
    X = values if metric == "euclidean" else list(map(wl.Measure, values))
    with pytest.raises(ValueError, match=r"Sample 2 has values of about.*Scale"):
        wl.nearest_neighbors(X, None, 1, metric)


def test_a_refused_sample_of_y_is_named_as_such(images):
    with pytest.raises(ValueError, match="Sample 1 of Y has 160,000 points"):
        wl.pairwise_distances(images, [images[0], np.ones((400, 400))])


def test_likely_slips_are_named(tmp_path):
    clouds, images = np.random.default_rng(0).random((2, 50, 3)), np.ones((2, 4, 4))
    with pytest.warns(UserWarning, match="Measure"):
        wl.distance(*clouds)
    with pytest.raises(ValueError, match="metric='emd'"):
        wl.pairwise_distances(images, "emd")
    with pytest.raises(ValueError, match=r"with \.npy"):
        wl.pairwise_distances(images, output=tmp_path / "matrix.csv")
