import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import wasserlearn as wl


@pytest.fixture(scope="module")
def digits(handwriting):
    return np.pad(handwriting[0][:30], [(0, 0), (4, 4), (4, 4)])


@pytest.fixture(scope="module")
def fitted(digits):
    return wl.Linear().fit(digits)


def test_it_is_close_to_exact_w2(digits, fitted):
    ratios = pdist(fitted.transform(digits)) / squareform(wl.pairwise_distances(digits))
    assert np.median(abs(ratios - 1)) < 0.05


def test_a_shift_has_its_true_length(digits, fitted):
    assert wl.distance(digits[0], np.roll(digits[0], (3, 4), (0, 1)), fitted) == pytest.approx(5)


def test_it_is_exact_on_a_line():
    clouds = [wl.Measure(points) for points in np.random.default_rng(0).normal(size=(6, 40))]
    linear = wl.pairwise_distances(clouds, metric="linear")
    np.testing.assert_allclose(linear, wl.pairwise_distances(clouds), rtol=1e-9)


def test_the_reference_of_shifted_copies_is_the_copy_at_their_mean():
    rng = np.random.default_rng(0)
    shape, shifts = np.arange(20.0), rng.normal(size=8)
    reference = wl.Linear().fit([wl.Measure(shape + shift) for shift in shifts]).reference_
    np.testing.assert_allclose(np.sort(reference[:, 0]), shape + shifts.mean())


def test_features_depend_on_neither_batch_nor_threads(digits, fitted):
    many = fitted.transform(np.concatenate([digits] * 3))
    np.testing.assert_array_equal(many[-1], fitted.transform(digits[-1:])[0])
    one, two = (wl.pairwise_distances(digits, metric="linear", n_jobs=n) for n in (1, 2))
    np.testing.assert_array_equal(one, two)


def test_n_points_sets_the_number_of_features(digits):
    assert wl.Linear(n_points=7).fit(digits[:1]).transform(digits).shape == (30, 14)
    for n_points in (0, 2.5, 10**9):
        with pytest.raises(ValueError, match="n_points"):
            wl.Linear(n_points=n_points).fit(digits)


def test_points_of_another_dimension_are_refused(fitted):
    with pytest.raises(ValueError, match="2 and in 3 dimensions"):
        fitted.transform([wl.Measure(np.eye(3))])


def test_brightness_and_dtype_do_not_decide_ties(handwriting):
    images = handwriting[0][:5]
    expected = wl.pairwise_distances(images, metric="linear")
    for same in [images / 255, images * np.float32(0.7)]:
        np.testing.assert_allclose(wl.pairwise_distances(same, metric="linear"), expected, 1e-5)
