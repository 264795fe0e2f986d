"""Quantiles of histograms at any levels, and the way back to signals and images."""

import numpy as np

from wasserlearn.kernels.jit import kernel


@kernel
def quantiles(masses: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Quantiles of each row of unit bins, from its left edge. Rows cycle through ``levels``."""
    n_rows, n_bins = masses.shape
    out = np.empty((n_rows, levels.shape[1]))
    for row in range(n_rows):
        total, last = 0.0, 0
        for i in range(n_bins):
            total += masses[row, i]
            if masses[row, i] > 0:
                last = i
        i, below = 0, 0.0
        for k, level in enumerate(levels[row % len(levels)]):
            while i < last and below + masses[row, i] <= level * total:
                below += masses[row, i]
                i += 1
            out[row, k] = i + min((level * total - below) / masses[row, i], 1.0)
    return out


@kernel
def histograms(knots: np.ndarray, levels: np.ndarray, n_bins: int) -> np.ndarray:
    """Masses of centred unit bins, under the distribution function through each row's knots.

    Rows cycle through ``levels``, which run from 0 to 1. Mass past an end goes to the end bin.
    """
    n_rows, n_knots = knots.shape
    out = np.empty((n_rows, n_bins))
    for row in range(n_rows):
        place, level = knots[row], levels[row % len(levels)]
        k, below = 0, 0.0
        for i in range(n_bins):
            edge = i + 1 - n_bins / 2
            while k < n_knots and place[k] <= edge:
                k += 1
            if k == n_knots or i == n_bins - 1:
                above = 1.0
            elif k == 0:
                above = 0.0
            else:
                share = (edge - place[k - 1]) / (place[k] - place[k - 1])
                above = level[k - 1] + share * (level[k] - level[k - 1])
            out[row, i] = above - below
            below = above
    return out


@kernel
def back_project(
    sinograms: np.ndarray, directions: np.ndarray, height: int, width: int
) -> np.ndarray:
    """Smear each projection back along its rays. Its centred unit bins overhang the image."""
    n_images, n_angles, n_bins = sinograms.shape
    out = np.zeros((n_images, height, width))
    for image in range(n_images):
        for angle in range(n_angles):
            cos, sin = directions[angle, 0], directions[angle, 1]
            for y in range(height):
                start = (n_bins - 1 - (width - 1) * cos + (height - 1 - 2 * y) * sin) / 2
                for x in range(width):
                    place = start + x * cos
                    i = np.uint64(int(place))
                    left = sinograms[image, angle, i]
                    right = sinograms[image, angle, i + np.uint64(1)]
                    out[image, y, x] += left + (place - i) * (right - left)
    return out
