"""Small seeded data sets that need no download."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from wasserlearn.core.validation import as_batch, check_count


def place(
    images: Any,
    size: int = 84,
    shift: tuple[float, float] = (0, 7),
    scale: tuple[float, float] = (0.9, 1.2),
    random_state: Any = None,
) -> np.ndarray:
    """Put each image on a square canvas of zeros, scaled and moved at random.

    Parameters
    ----------
    images : array of shape (n, h, w), or list of 2-D arrays
    size : int
        The canvas's side. What falls outside it is cut off.
    shift : (float, float)
        The least and greatest move from the centre along each axis, in pixels, either way.
    scale : (float, float)
        The least and greatest enlargement.
    random_state : int, RandomState or None

    Returns
    -------
    ndarray of shape (n, size, size)
        uint8 for uint8 images, and otherwise float32.
    """
    batch, size = as_batch(images), check_count("size", size)
    if not (0 <= shift[0] <= shift[1] and 0 < scale[0] <= scale[1]):
        raise ValueError(
            f"shift={shift} and scale={scale} must be rising pairs, of scales above 0."
        )
    rng = check_random_state(random_state)
    moves = rng.uniform(*shift, (len(batch), 2)) * rng.choice([-1, 1], (len(batch), 2))
    scales = rng.uniform(*scale, len(batch))
    is_bytes = all(image.dtype == np.uint8 for image in batch)
    placed = np.empty((len(batch), size, size), np.uint8 if is_bytes else np.float32)
    for canvas, image, move, factor in zip(placed, batch, moves, scales, strict=True):
        rows, columns = (_weights(size, image.shape[k], move[k], factor) for k in range(2))
        values = rows @ image @ columns.T
        canvas[:] = values.round() if is_bytes else values
    return placed


def make_digits(size: int = 32, random_state: Any = 0) -> tuple[np.ndarray, np.ndarray]:
    """scikit-learn's 1,797 handwritten digits, enlarged from 8×8, moved and scaled at random.

    They are the test set of Alpaydin and Kaynak's "Optical Recognition of Handwritten Digits".

    Returns
    -------
    images : uint8 array of shape (1797, size, size)
    labels : int array of shape (1797,)
    """
    from sklearn.datasets import load_digits

    digits = load_digits()
    images = (digits.images * (255 / 16)).round().astype(np.uint8)
    # At the largest scale and move, a digit's 9 interpolated pixels still fit the canvas.
    placed = place(images, size, (0, size / 10), (size / 16, size / 12), random_state)
    return placed, digits.target


def _weights(size: int, side: int, move: float, scale: float) -> np.ndarray:
    """Linear interpolation from ``side`` pixels to ``size``, widened where it shrinks."""
    sources = (np.arange(size) - (size - 1) / 2 - move) / scale + (side - 1) / 2
    width = max(1, 1 / scale)
    weights = np.maximum(1 - np.abs(sources[:, None] - np.arange(side)) / width, 0)
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), width)
