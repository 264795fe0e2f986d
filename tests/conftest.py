import numpy as np
import pytest
from hypothesis import settings

from wasserlearn.data.synthetic import make_digits

# Seeded, so that a failure repeats; no deadline, since a first call compiles.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def handwriting():
    """Read-only images and labels of 1,797 digits."""
    images, labels = make_digits()
    images.setflags(write=False)
    return images, labels


@pytest.fixture(scope="session")
def few_shot(handwriting):
    """A function from a count a class to ``(X_train, y_train, X_test, y_test)``."""
    images, labels = handwriting

    def split(per_class, n_test=400):
        order = np.random.default_rng(0).permutation(len(labels))
        test, rest = order[:n_test], order[n_test:]
        train = np.concatenate([rest[labels[rest] == digit][:per_class] for digit in range(10)])
        return images[train], labels[train], images[test], labels[test]

    return split


@pytest.fixture(scope="session")
def gaussian():
    """A function that draws a Gaussian, given in pixels from the centre with x right and y up."""

    def draw(shape, mean=(0, 0), covariance=((9, 0), (0, 9))):
        down, right = np.indices(shape) - (np.array(shape)[:, None, None] - 1) / 2
        offsets = np.stack([right - mean[0], -down - mean[1]], axis=-1)
        return np.exp(-np.vecdot(offsets @ np.linalg.inv(covariance), offsets) / 2)

    return draw
