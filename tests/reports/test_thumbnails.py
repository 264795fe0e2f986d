import base64
import io

import numpy as np
import pytest
from PIL import Image

from wasserlearn.reports.thumbnails import thumbnail


def decoded(uri):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(uri.partition(",")[2]))))


@pytest.mark.parametrize("image", [np.eye(8, dtype=bool), np.eye(8) * 1e-9, np.eye(8) * 9 + 1000])
def test_any_range_runs_from_black_to_white(image):
    np.testing.assert_array_equal(decoded(thumbnail(image)), np.eye(8) * 255)


def test_a_large_image_is_reduced_and_keeps_its_proportions():
    assert decoded(thumbnail(np.zeros((300, 600)), size=64)).shape == (32, 64)
