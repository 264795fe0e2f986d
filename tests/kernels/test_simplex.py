"""The parts of the simplex whose faults would cost time rather than change a distance."""

import numpy as np
import pytest

from wasserlearn.kernels.simplex.hierarchy import order_by_cells


def ordered(points):
    order = np.arange(len(points), dtype=np.uint32)
    order_by_cells(np.ascontiguousarray(points, np.float64), order)
    return order


@pytest.mark.parametrize("side", [2, 4, 8])
def test_runs_of_a_square_grid_are_square_cells(side):
    pixels = np.random.default_rng(0).permutation(np.argwhere(np.ones((16, 16))))
    runs = pixels[ordered(pixels)].reshape(-1, side**2, 2)
    assert (np.ptp(runs, axis=1) == side - 1).all()


@pytest.mark.parametrize("count", [1, 2, 3, 37, 1000])
def test_points_on_a_line_are_paired_with_their_neighbours(count):
    points = np.random.default_rng(0).permutation(count)[:, None]
    np.testing.assert_array_equal(points[ordered(points), 0] // 2, np.arange(count) // 2)


def test_coincident_points_are_all_kept():
    np.testing.assert_array_equal(np.sort(ordered(np.ones((500, 3)))), np.arange(500))
