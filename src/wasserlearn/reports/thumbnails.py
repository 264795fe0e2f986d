"""Small pictures of samples, to be shown inside a page."""

import io

import numpy as np
from PIL import Image

from wasserlearn.reports.page import data_uri

# PNG keeps small images sharp; larger ones are photographs, on which JPEG is several times smaller.
_LARGEST_PNG = 40


def thumbnail(image: np.ndarray, size: int = 96) -> str:
    """A 2-D array as an inline picture, black to white over its range, at most ``size`` a side."""
    values = np.asarray(image, dtype=np.float64)
    values = values - values.min()
    grey = np.rint(values / (values.max() or 1.0) * 255).astype(np.uint8)
    picture = Image.fromarray(grey)
    picture.thumbnail((size, size))
    kind = "png" if max(picture.size) <= _LARGEST_PNG else "jpeg"
    encoded = io.BytesIO()
    picture.save(encoded, kind, quality=85)
    return data_uri(encoded.getvalue(), f"image/{kind}")
