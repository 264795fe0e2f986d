import numpy as np
import pytest
from scipy import ndimage

from wasserlearn.data.synthetic import make_digits, place


@pytest.mark.parametrize("scale", [0.5, 1, 2])
def test_place_moves_and_scales(scale):
    placed = place(np.ones((20, 12, 8)), 60, (5, 5), (scale, scale), random_state=0)
    centres = np.array([ndimage.center_of_mass(image) for image in placed]) - 29.5
    np.testing.assert_allclose(abs(centres), 5, atol=1e-4)
    assert len(np.unique(np.sign(centres), axis=0)) == 4
    np.testing.assert_allclose(placed.sum(axis=(1, 2)), 96 * scale**2, rtol=1e-4)


def test_digits_are_seeded_and_clear_of_the_border():
    images, labels = make_digits()
    assert (images.shape, images.dtype, len(set(labels))) == ((1797, 32, 32), np.uint8, 10)
    np.testing.assert_array_equal(images, make_digits()[0])
    assert not images[:, [0, -1]].any()
