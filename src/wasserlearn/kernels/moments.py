"""Where an image's mass lies and how it spreads, unmoved by far specks."""

import numpy as np

from wasserlearn.kernels.jit import REORDER, kernel


@kernel
def _bulk(masses: np.ndarray) -> tuple[int, int]:
    """The range of bins that leaves at most a tenth of the mass on each side."""
    tail = masses.sum() / 10
    start, stop, before, after = 0, len(masses), masses[0], masses[-1]
    while before <= tail:
        start += 1
        before += masses[start]
    while after <= tail:
        stop -= 1
        after += masses[stop - 1]
    return start, stop


@kernel(fastmath=REORDER)
def moments(images: np.ndarray) -> np.ndarray:
    """Sums of mass times ``1, y, x, y*y, y*x, x*x``, from each image's centre, with y down.

    Mass further from the bulk than the bulk is long is left out: one far pixel would otherwise
    outweigh the object in the second moments. No image may be blank.
    """
    n, height, width = images.shape
    out = np.zeros((n, 6))
    for image in range(n):
        rows, columns = np.zeros(height), np.zeros(width)
        for row in range(height):
            mass = 0.0
            for column in range(width):
                mass += images[image, row, column]
                columns[column] += images[image, row, column]
            rows[row] = mass
        (top, bottom), (left, right) = _bulk(rows), _bulk(columns)
        reach = max(bottom - top, right - left)
        for row in range(max(top - reach, 0), min(bottom + reach, height)):
            y = row - (height - 1) / 2
            mass = first = second = 0.0
            for column in range(max(left - reach, 0), min(right + reach, width)):
                x, pixel = column - (width - 1) / 2, images[image, row, column]
                mass, first, second = mass + pixel, first + pixel * x, second + pixel * x * x
            for k, term in enumerate((mass, mass * y, first, mass * y * y, first * y, second)):
                out[image, k] += term
    return out
