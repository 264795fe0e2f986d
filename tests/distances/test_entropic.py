import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wasserlearn as wl
from wasserlearn.data.measures import check_samples, image_measure


@pytest.fixture(scope="module")
def digits(handwriting):
    return handwriting[0][:8]


def test_the_default_is_close_to_exact(digits):
    above = np.triu_indices(len(digits), 1)
    blurred, exact = (wl.pairwise_distances(digits, metric=m) for m in ("sinkhorn", "wasserstein"))
    assert np.median(abs(blurred[above] / exact[above] - 1)) < 0.05


def test_the_default_blur_follows_the_size(digits):
    large = np.kron(digits[:2], np.ones((4, 4)))
    expected = 4 * wl.distance(*digits[:2], "sinkhorn")
    assert wl.distance(*large, "sinkhorn") == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("blur", [0.1, 0.005])
def test_a_tiny_blur_on_sparse_images_gives_the_exact_distance(digits, blur):
    a, b = digits[:2, ::2, ::2]
    assert wl.distance(a, b, wl.Sinkhorn(blur)) == pytest.approx(wl.distance(a, b), rel=0.01)
    assert 0 < wl.distance(a, b, wl.Unbalanced(blur=blur)) < wl.distance(a, b) * 2


@pytest.mark.parametrize("kind", [wl.Sinkhorn, wl.Unbalanced])
@pytest.mark.parametrize("blur", [None, 0.05])
def test_duplicates_give_zero_and_near_duplicates_nearly(digits, kind, blur):
    image = digits[0, ::2, ::2].astype(float)
    twins = [image, image * (1 + 1e-9 * np.random.default_rng(0).random(image.shape))]
    matrix = wl.pairwise_distances(twins, twins, kind(blur=blur))
    assert np.diag(matrix).tolist() == [0, 0]
    assert 0 <= matrix[0, 1] < 0.02


@given(st.integers(0, 999), st.integers(1, 9), st.integers(1, 9), st.integers(1, 4))
def test_clouds_tend_to_the_exact_distance(seed, n, m, n_dims):
    rng = np.random.default_rng(seed)
    a, b = (wl.Measure(rng.integers(0, 4, (k, n_dims)), rng.random(k) + 0.01) for k in (n, m))
    assert wl.distance(a, b, wl.Sinkhorn(0.05)) == pytest.approx(wl.distance(a, b), abs=0.05)


@pytest.mark.parametrize("metric", ["sinkhorn", wl.Unbalanced(reach=5)])
def test_an_image_equals_its_measure(digits, metric):
    expected = wl.distance(*digits[:2], metric)
    assert wl.distance(*map(image_measure, digits[:2]), metric) == pytest.approx(expected, rel=1e-3)


def test_far_clouds_are_no_trouble():
    points = np.random.default_rng(0).normal(size=(20, 2))
    a, b = wl.Measure(points), wl.Measure(points + [3e7, 4e7])  # noqa: RUF005
    assert wl.distance(a, b, "sinkhorn") == pytest.approx(5e7)
    assert wl.distance(a, b, wl.Unbalanced(2, blur=0.05)) == pytest.approx(2 * 2**0.5, rel=0.01)


@pytest.mark.parametrize(("gap", "mass"), [(0, 3), (2, 1), (5, 0.2)])
def test_two_points_follow_the_closed_form(gap, mass):
    reach = 3
    transported = mass**0.5 * np.exp(-(gap**2) / (2 * reach**2))
    expected = reach * np.sqrt((1 + mass - 2 * transported) / ((1 + mass) / 2))
    a, b = wl.Measure([0], [1]), wl.Measure([gap], [mass])
    assert wl.distance(a, b, wl.Unbalanced(reach, blur=0.02)) == pytest.approx(expected, rel=1e-3)


def test_only_the_ratio_of_masses_matters(digits):
    a, b = digits[:2].astype(float)
    usual = wl.distance(a, b, "unbalanced")
    assert wl.distance(a / 255, b / 255, "unbalanced") == pytest.approx(usual)
    assert wl.distance(a * 1e305, b * 1e305, "unbalanced") == pytest.approx(usual)
    assert wl.distance(a, 3 * b, "unbalanced") > 1.1 * usual


def test_a_long_reach_with_equal_masses_is_sinkhorn(digits):
    a, b = (image / image.sum() for image in digits[:2])
    expected = wl.distance(a, b, "sinkhorn")
    assert wl.distance(a, b, wl.Unbalanced(reach=1e4)) == pytest.approx(expected, rel=1e-3)


def test_a_reduced_image_keeps_its_mass(digits):
    images = check_samples([np.kron(digits[0], np.ones((2, 2))), digits[0]], pixel_sizes=[1, 2])
    assert wl.pairwise_distances(images, metric="unbalanced")[0, 1] < 0.2


def test_a_pair_that_does_not_converge_is_named(digits):
    metric = wl.Sinkhorn(tolerance=1e-12, max_iter=4)
    with pytest.raises(ValueError, match="Samples 0 and 2: Sinkhorn did not converge"):
        wl.pairwise_distances(digits[[0, 0, 1]], metric=metric)


@pytest.mark.parametrize(
    "option", [{"blur": 0}, {"reach": -1}, {"tolerance": "a"}, {"max_iter": 0}, {"device": "gpu"}]
)
def test_a_bad_option_is_named(digits, option):
    with pytest.raises(ValueError, match=f"{next(iter(option))} must be"):
        wl.distance(*digits[:2], wl.Unbalanced(**option))


def test_a_missing_gpu_library_is_named(digits, monkeypatch):
    for library in ("cupy", "torch"):
        monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ValueError, match="CuPy or PyTorch"):
        wl.distance(*digits[:2], wl.Sinkhorn(device="cuda"))


def test_a_huge_cloud_is_refused():
    with pytest.raises(ValueError, match=r"Sample 1 has 6,000 points.*sliced"):
        wl.pairwise_distances([wl.Measure([0]), wl.Measure(np.arange(6000))], metric="sinkhorn")


def test_small_clouds_against_a_large_one_take_the_memory_of_one_pair():
    rng = np.random.default_rng(0)
    small, large = list(map(wl.Measure, rng.random((40, 2)))), wl.Measure(rng.normal(size=500))
    tracemalloc.start()
    try:
        wl.pairwise_distances(small, [large], "sinkhorn", n_jobs=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 10 * 500**2 * 8
