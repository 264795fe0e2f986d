import numpy as np
import pytest
from scipy import sparse

import wasserlearn as wl
from wasserlearn.data.measures import check_samples

both_metrics = pytest.mark.parametrize("metric", ["wasserstein", "emd"])


@pytest.fixture
def digits(handwriting):
    return np.pad(handwriting[0][:12], [(0, 0), (4, 4), (4, 4)])


@both_metrics
def test_a_shift_of_three_and_four_is_five_long(metric, digits):
    assert wl.distance(digits[0], np.roll(digits[0], (3, 4), (0, 1)), metric) == pytest.approx(5)


def test_w2_is_the_root_mean_square_move_and_w1_the_mean():
    a, b = wl.Measure([0.0]), wl.Measure([1.0, -7.0])
    assert wl.distance(a, b, wl.Wasserstein()) == 5
    assert wl.distance(a, b, wl.EMD()) == 4


@both_metrics
def test_dtype_brightness_and_layout_make_no_difference(metric, digits):
    mask = digits[0] > 100
    frozen = mask * 1e300
    frozen.setflags(write=False)
    strided = np.repeat(mask * 255.0, 2, axis=1)[:, ::2]
    copies = [
        mask.astype(np.uint8) * 255,
        mask.astype(np.float32),
        strided,
        frozen,
        mask.T.copy().T,
    ]
    for copy in copies:
        assert wl.distance(copy, digits[1], metric) == wl.distance(mask, digits[1], metric)
    assert wl.distance(digits[0], digits[0] / 255, metric) == 0


@both_metrics
def test_a_pair_does_not_depend_on_its_batch(metric, digits):
    matrix = wl.pairwise_distances(digits, metric=metric)
    assert matrix[3, 7] == wl.distance(digits[3], digits[7], metric)


def test_reduced_images_are_measured_in_original_pixels(digits):
    reduced = check_samples(digits[:2], pixel_sizes=4)
    assert wl.pairwise_distances(reduced)[0, 1] == pytest.approx(4 * wl.distance(*digits[:2]))


@both_metrics
def test_a_plan_between_images_is_indexed_by_flat_pixel(metric, digits):
    a, b = digits[0], digits[1].T[3:, :]
    plan = wl.transport_plan(a, b, metric)
    assert sparse.issparse(plan)
    np.testing.assert_allclose(plan.sum(axis=1), a.ravel() / a.sum(), atol=1e-15)
    np.testing.assert_allclose(plan.sum(axis=0), b.ravel() / b.sum(), atol=1e-15)


def test_a_plan_keeps_the_numbers_of_points_without_mass():
    image = [[0, 1, 0, 0, 3]]
    cloud = wl.Measure([[0, 9], [5, 5], [0, -9]], [3, 0, 1])
    expected = np.zeros((5, 3))
    expected[1, 2], expected[4, 0] = 0.25, 0.75
    np.testing.assert_array_equal(wl.transport_plan(image, cloud).toarray(), expected)


@pytest.mark.parametrize(
    ("a", "b", "metric", "message"),
    [
        (np.ones((2, 2)), np.ones((2, 2)), "sliced", "exact plan, not 'sliced'"),
        (np.ones((2, 2)), np.zeros((2, 2)), "emd", "blank"),
        (np.ones((2, 2)), wl.Measure(np.ones((2, 3))), "emd", "2 and in 3 dimensions"),
    ],
)
def test_a_plan_that_cannot_be_made_is_refused(a, b, metric, message):
    with pytest.raises(ValueError, match=message):
        wl.transport_plan(a, b, metric)
