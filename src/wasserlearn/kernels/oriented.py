"""Resample an image, split its gradient into eight directions, and take local Radon-CDTs.

The eight directions ride in the vector lanes that hold eight images in the plain transform.
"""

import numpy as np

from wasserlearn.kernels.jit import REORDER, kernel
from wasserlearn.kernels.lanes import LANES, load_row, repeat, store_row, where
from wasserlearn.kernels.radon import invert, project, zeros

SIDE = 32
"""The height and width to which every image is resampled."""

_COMPASS = np.array([f(np.arange(LANES) * np.pi / 4) for f in (np.cos, np.sin)], np.float32)


@kernel(fastmath=REORDER)
def _reduce(image: np.ndarray, tall: int, wide: int, extend: bool) -> np.ndarray:
    """Means over blocks of pixels, inside a rim of zeros. The last blocks may overhang."""
    height, width = image.shape
    out = np.zeros((-(-height // tall) + 3, -(-width // wide) + 3), np.float32)
    line = np.empty(width, np.float32)
    for row in range(len(out) - 3):
        top, bottom = row * tall, min((row + 1) * tall, height)
        line[:] = 0
        for y in range(top, bottom):
            for x in range(width):
                line[x] += image[y, x]
        for column in range(out.shape[1] - 3):
            left, right = column * wide, min((column + 1) * wide, width)
            total = np.float32(0)
            for x in range(left, right):
                total += line[np.uint64(x)]
            area = (bottom - top) * (right - left) if extend else tall * wide
            out[row + 1, column + 1] = total / area
    return out


@kernel(fastmath=REORDER)
def _resample(source: np.ndarray, view: np.ndarray, extend: bool, out: np.ndarray) -> None:
    """The root of the brightness, interpolated. The root evens out lighting and pen pressure."""
    first = 1.0 if extend else 0.0
    last_row, last_column = source.shape[0] - 2 - first, source.shape[1] - 2 - first
    one = np.uint64(1)
    for y in range(SIDE + 2):
        for x in range(SIDE + 2):
            down, right = y - (SIDE + 1) / 2, x - (SIDE + 1) / 2
            v = min(max(view[0, 0] * down + view[0, 1] * right + view[0, 2], first), last_row)
            u = min(max(view[1, 0] * down + view[1, 1] * right + view[1, 2], first), last_column)
            row, column = np.uint64(int(v)), np.uint64(int(u))
            across, between = np.float32(u - int(u)), np.float32(v - int(v))
            upper, lower = source[row, column], source[row + one, column]
            upper += across * (source[row, column + one] - upper)
            lower += across * (source[row + one, column + one] - lower)
            out[y, x] = np.sqrt(max(upper + between * (lower - upper), np.float32(0)))


@kernel
def _split_gradient(image: np.ndarray, channels: np.ndarray) -> None:
    """Share each pixel's gradient among the directions within 45 degrees of it."""
    cos, sin = load_row(_COMPASS, 0), load_row(_COMPASS, 1)
    zero = repeat(np.float32(0), LANES)
    for y in range(SIDE):
        for x in range(SIDE):
            right = image[y + 1, x + 2] - image[y + 1, x]
            up = image[y, x + 1] - image[y + 2, x + 1]
            share = cos * right + sin * up - np.sqrt((right * right + up * up) * np.float32(0.5))
            store_row(channels, y * SIDE + x, where(zero < share, share, zero))


@kernel
def _describe(channels: np.ndarray, taper: np.ndarray, angles: np.ndarray, out: np.ndarray) -> None:
    """For each window: a row of the channels' masses, then the rows of their quantiles."""
    n_windows, size = out.shape[0], len(taper)
    stride = (SIDE - size) // max(n_windows - 1, 1)
    window = zeros(size * size)
    for row in range(n_windows):
        for column in range(n_windows):
            corner, mass = (row * SIDE + column) * stride, repeat(np.float32(0), LANES)
            for y in range(size):
                for x in range(size):
                    pixel = load_row(channels, corner + y * SIDE + x) * (taper[y] * taper[x])
                    store_row(window, y * size + x, pixel)
                    mass = mass + pixel
            masses, edges = project(window, size, size, angles)
            quantiles = invert(masses, edges, angles, (out.shape[2] - 1) // len(angles))
            rows = out[row, column]
            store_row(rows, 0, mass)
            for k in range(len(quantiles)):
                store_row(rows, k + 1, load_row(quantiles, k))


@kernel
def oriented_radon_cdt(
    images: np.ndarray,
    views: np.ndarray,
    blocks: np.ndarray,
    extend: bool,
    taper: np.ndarray,
    angles: np.ndarray,
    out: np.ndarray,
) -> np.ndarray:
    """Fill ``out``, of shape ``(image, view, window row, window column, 1 + quantiles, 8)``.

    Each image is first reduced by its ``blocks``. A view is a 2×3 map from the resampled square
    to indices of that reduced image. With ``extend``, its border continues outwards.
    Returns the resampled squares, each with a rim of one pixel.
    """
    squares = np.empty((len(images), views.shape[1], SIDE + 2, SIDE + 2), np.float32)
    channels = zeros(SIDE * SIDE)
    for image in range(len(images)):
        source = _reduce(images[image], blocks[image, 0], blocks[image, 1], extend)
        for view in range(views.shape[1]):
            _resample(source, views[image, view], extend, squares[image, view])
            _split_gradient(squares[image, view], channels)
            _describe(channels, taper, angles, out[image, view])
    return squares
