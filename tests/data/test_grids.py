import numpy as np
import pytest

from wasserlearn.data.grids import covering_grid, on_grid
from wasserlearn.data.measures import as_measures, check_samples


def centroids(images):
    return np.array([m.shares @ m.points for m in as_measures(images)])


def test_the_covering_grid_keeps_each_sum_and_place():
    rng = np.random.default_rng(0)
    pixels = [rng.random(shape) for shape in [(5, 8), (6, 3), (9, 9)]]
    images = check_samples(pixels, pixel_sizes=[1, 2, 1], offsets=[[0, 0], [0, 0], [7, -3]])
    shape, pixel_size = covering_grid(images)
    stack = on_grid(images, shape, pixel_size)
    assert (shape, pixel_size) == ((12, 8), 2)
    np.testing.assert_allclose(stack.sum(axis=(1, 2)), [image.sum() for image in pixels])
    moved = centroids(check_samples(stack, pixel_sizes=2)) - centroids(images)
    assert abs(moved).max() < 0.15


def test_an_image_beyond_the_grid_is_named():
    with pytest.raises(ValueError, match="Sample 1 reaches beyond"):
        on_grid(check_samples([np.ones((2, 2)), np.ones((5, 2))]), (4, 4), 1.0)
