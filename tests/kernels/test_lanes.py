import numba
import numpy as np
import pytest

from wasserlearn.kernels.lanes import LANES, astype, load, load_row, lowest, store_row, where


def test_rows_compute_as_numpy_does_with_a_scalar_on_either_side():
    @numba.njit
    def work(rows):
        row = load_row(rows, 0)
        whole = astype(astype(row, np.int32), np.float32)
        store_row(rows, 1, where(row < 0, 2 / row, 1 - whole * 3))

    rows = np.linspace(-4, 3, LANES, dtype=np.float32) * np.ones((2, 1), np.float32) + 0.75
    work(rows)
    expected = np.where(rows[0] < 0, 2 / rows[0], 1 - np.trunc(rows[0]) * 3)
    np.testing.assert_array_equal(rows[1], expected)


def test_bounds_checking_sees_the_last_lane():
    least = numba.njit(boundscheck=True)(lambda array, start: lowest(load(array, start, 4)))
    assert least(np.arange(6.0), 2) == 2
    with pytest.raises(IndexError):
        least(np.arange(6.0), 3)
