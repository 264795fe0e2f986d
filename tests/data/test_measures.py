import numpy as np
import pytest

import wasserlearn as wl
from wasserlearn.data.measures import (
    as_measures,
    check_samples,
    check_two_batches,
    image_measure,
    join_samples,
)


def test_weights_are_equal_by_default_and_a_line_needs_no_second_axis():
    measure = wl.Measure([3, 1, 2, 0])
    assert measure.points.shape == (4, 1)
    assert measure.weights.tolist() == [0.25] * 4


def test_shares_survive_weights_whose_sum_overflows():
    assert wl.Measure([0, 1], [1e308, 1e308]).shares.tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([],), "non-empty"),
        (([[0, np.nan]],), "NaN"),
        (([0, 1], [1]), "one weight a point"),
        (([0, 1], [1, -1]), "negative"),
        (([0, 1], [0, 0]), "zero"),
        (([0, 1], [1, np.inf]), "inf"),
        (([0, 1], None, ["a"]), "one name a point"),
    ],
)
def test_a_bad_measure_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        wl.Measure(*arguments)


def test_positions_are_rows_and_columns_from_the_centre():
    image = np.zeros((3, 4))
    image[0, 3] = 7
    measure = image_measure(image, pixel_size=2, offset=(10, 20))
    assert measure.points.tolist() == [[8, 23]]
    assert measure.weights.tolist() == [7]


def test_a_dataset_keeps_its_geometry_through_indexing_and_joining():
    data = wl.Dataset(
        np.ones((2, 1, 2)),
        None,
        ["a", "b"],
        pixel_sizes=np.array([1.0, 4.0]),
        offsets=np.array([[0.0, 0.0], [5.0, 0.0]]),
    )
    images = check_samples(data)
    joined = as_measures(join_samples(images[np.array([1])], images[:1]))
    assert [m.points.tolist() for m in joined] == [[[5, -2], [5, 2]], [[0, -0.5], [0, 0.5]]]


@pytest.mark.parametrize(
    ("X", "Y", "cause"),
    [
        ([np.ones((2, 2)), np.zeros((2, 2))], None, "Sample 1 is blank"),
        ([np.ones((2, 2))], [-np.ones((2, 2))], "Sample 0 of Y has negative"),
        ([wl.Measure([0]), np.ones((2, 2))], None, "Sample 1 is not a Measure"),
        ([wl.Measure([0]), wl.Measure([[0, 0]])], None, "Sample 1 has points in 2"),
        ([np.ones((2, 2))], [wl.Measure([0])], "in 2 and in 1 dimensions"),
        (wl.Measure([0]), None, "Put it in a list"),
        (["some text"], None, "DocumentMeasures"),
    ],
)
def test_a_bad_batch_names_its_cause(X, Y, cause):
    with pytest.raises(ValueError, match=cause):
        check_two_batches(X, Y)
