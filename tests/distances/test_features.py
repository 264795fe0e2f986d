import numpy as np
import pytest
from scipy.spatial.distance import cdist

import wasserlearn as wl
from wasserlearn.data.measures import check_samples, image_measure


@pytest.mark.parametrize("n_dims", [1, 2, 3, 50])
def test_a_shifted_cloud_is_as_far_as_its_shift(n_dims):
    rng = np.random.default_rng(n_dims)
    points, weights, shift = rng.normal(size=(7, n_dims)), rng.random(7), rng.normal(size=n_dims)
    distance = wl.distance(
        wl.Measure(points, weights), wl.Measure(points + shift, weights), "sliced"
    )
    assert distance == pytest.approx(np.linalg.norm(shift))


def test_on_a_line_sliced_matches_sorted_points():
    a, b = np.random.default_rng(0).normal(size=(2, 16))
    expected = np.sqrt(np.mean((np.sort(a) - np.sort(b)) ** 2))
    assert wl.distance(wl.Measure(a), wl.Measure(b), "sliced") == pytest.approx(expected)


def test_an_image_and_its_measure_have_like_vectors(handwriting):
    image, metric = handwriting[0][0], wl.Sliced()
    gap = metric.transform([image]) - metric.transform([image_measure(image)])
    assert np.linalg.norm(gap) < 0.2


@pytest.mark.parametrize("kind", [wl.Sliced, wl.Euclidean])
def test_vectors_give_the_metric(handwriting, kind):
    images = handwriting[0][:6]
    vectors = kind().fit(images).transform(images)
    np.testing.assert_allclose(
        wl.pairwise_distances(images, metric=kind()), cdist(vectors, vectors)
    )


def test_euclidean_does_not_wrap_bytes_and_pads_around_the_centre():
    small, large = np.full((1, 1), 10, np.uint8), np.zeros((3, 3), np.uint8)
    large[1, 1], large[0, 0] = 13, 4
    assert wl.distance(small, large, "euclidean") == wl.distance(large, small, "euclidean") == 5


def test_euclidean_counts_original_pixels():
    coarse = np.random.default_rng(0).random((2, 3, 3))
    fine = np.kron(coarse, np.ones((2, 2)))
    mixed = check_samples([coarse[0], fine[1]], pixel_sizes=[2, 1])
    distance = wl.pairwise_distances(mixed, metric="euclidean")[0, 1]
    assert distance == pytest.approx(np.linalg.norm(fine[0] - fine[1]))


def test_euclidean_matches_points_by_name():
    a = wl.Measure([0, 1], [3, 1], ["cat", "dog"])
    b = wl.Measure([1, 2], [1, 4], ["dog", "eel"])
    assert wl.distance(a, b, "euclidean") == 5
    with pytest.raises(ValueError, match="has no names"):
        wl.distance(a, wl.Measure([0]), "euclidean")


def test_a_second_fit_forgets_the_first():
    words = [wl.Measure([0], [2], ["cat"])]
    assert wl.Euclidean().fit(np.ones((1, 2, 2))).fit(words).transform(words).tolist() == [[2]]


@pytest.mark.parametrize("other", [(6, 6), (7, 8), (9, 9)])
def test_euclidean_does_not_depend_on_the_other_sizes_in_the_batch(other):
    rng = np.random.default_rng(0)
    a, b, c = rng.random((5, 5)), rng.random((5, 5)), rng.random((4, 6))
    matrix = wl.pairwise_distances([a, b, c, np.ones(other)], metric="euclidean")
    assert matrix[0, 1] == pytest.approx(np.linalg.norm(a - b))
    assert matrix[0, 2] == pytest.approx(wl.distance(a, c, "euclidean"))


@pytest.mark.parametrize("scale", [np.float32(1e30), np.float32(1e-30), np.longdouble(1)])
def test_euclidean_neighbours_at_any_brightness(handwriting, scale):
    images = handwriting[0][:9]
    expected = wl.nearest_neighbors(images, None, 2, "euclidean")[0]
    found = wl.nearest_neighbors(images * scale, None, 2, "euclidean")[0]
    np.testing.assert_allclose(found / float(scale), expected, 1e-6)
