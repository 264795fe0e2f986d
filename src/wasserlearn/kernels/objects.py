"""Tell objects from specks."""

import numpy as np

from wasserlearn.kernels.jit import kernel

_RUN = 8
_MAJOR_MASS = 0.1
_MAJOR_PEAK = 0.3
_MARGIN = 0.2


@kernel
def survey_zeros(filled: np.ndarray, empty_border: np.ndarray, specks: np.ndarray) -> None:
    """Given 1 for each pixel with mass, measure how cleanly the background is zero.

    ``empty_border`` gets the share of the border in runs of zeros too long for clipped noise.
    ``specks`` gets the number of lone pixels, counted only on pages that are nearly empty.
    """
    n, height, width = filled.shape
    for i in range(n):
        image = filled[i]
        empty = 0
        for side in range(4):
            length = width if side < 2 else height
            row, column = (height - 1) * (side == 1), (width - 1) * (side == 3)
            run = 0
            for k in range(length):
                run = 0 if (image[row, k] if side < 2 else image[k, column]) else run + 1
                empty += (run > min(_RUN, length)) + run * (run == min(_RUN, length))
        empty_border[i] = empty / (2 * (height + width))
        flat = image.reshape(-1)
        total = 0
        for k in range(len(flat)):
            total += flat[k]
        if 20 * total < len(flat) and height > 2:
            specks[i] = _count_lone(flat[: -2 * width], flat[width:-width], flat[2 * width :])


@kernel
def _count_lone(above: np.ndarray, middle: np.ndarray, below: np.ndarray) -> int:
    count = 0
    for k in range(len(middle) - 2):
        ends = above[k] | middle[k] | below[k] | above[k + 2] | middle[k + 2] | below[k + 2]
        count += middle[k + 1] & ~(ends | above[k + 1] | below[k + 1])
    return count


@kernel
def keep_objects(
    residuals: np.ndarray,
    smoothed: np.ndarray,
    signs: np.ndarray,
    floors: np.ndarray,
    contrasts: np.ndarray,
) -> None:
    """Turn residuals into mass in place, clearing noise and specks. ``smoothed`` is used up.

    A patch is a connected set of pixels whose smoothed value passes the floor. The major patches
    are kept, and with them whatever lies in or near their common box, such as the dot of an i.
    """
    n, height, width = residuals.shape
    pixels = np.empty(height * width, np.int32)
    ends = np.zeros(height * width // 2 + 2, np.int32)
    masses = np.zeros(len(ends), np.float32)
    for i in range(n):
        values, heights = residuals[i].reshape(-1), smoothed[i].reshape(-1)
        for k in range(len(values)):
            values[k] *= signs[i]
            heights[k] *= signs[i]
            values[k] = values[k] if min(values[k], heights[k]) > floors[i] else 0
        count, largest = 0, 0.0
        for k in range(len(values)):
            if heights[k] > floors[i]:
                end, mass, peak = _flood(values, heights, width, floors[i], k, pixels, ends[count])
                masses[count] = mass if peak >= _MAJOR_PEAK * contrasts[i] else 0
                largest = max(largest, masses[count])
                count += 1
                ends[count] = end
        if count > 1:
            _drop_specks(values, width, pixels, ends, masses[:count], _MAJOR_MASS * largest)


@kernel
def _flood(
    values: np.ndarray,
    heights: np.ndarray,
    width: int,
    floor: float,
    seed: int,
    pixels: np.ndarray,
    start: int,
) -> tuple[int, float, float]:
    """List the patch at ``seed`` from ``pixels[start]`` on. Return its end, mass and peak."""
    pixels[start], end = seed, start + 1
    mass, peak = 0.0, heights[seed]
    heights[seed] = 0
    while start < end:
        pixel = pixels[start]
        start += 1
        mass += values[pixel]
        column = np.uint32(pixel) % np.uint32(width)
        left, right = pixel - (column > 0), pixel + (column < width - 1)
        for other in (left, right, pixel - width, pixel + width):
            if 0 <= other < len(values) and heights[other] > floor:
                peak = max(peak, heights[other])
                heights[other] = 0
                pixels[end] = other
                end += 1
    return end, mass, peak


@kernel
def _drop_specks(
    values: np.ndarray,
    width: int,
    pixels: np.ndarray,
    ends: np.ndarray,
    masses: np.ndarray,
    least: float,
) -> None:
    top, left, bottom, right = len(values), width, 0, 0
    for patch in range(len(masses)):
        if masses[patch] >= least:
            for k in range(ends[patch], ends[patch + 1]):
                row, column = divmod(pixels[k], width)
                top, bottom = min(top, row), max(bottom, row)
                left, right = min(left, column), max(right, column)
    margin = _MARGIN * max(bottom - top, right - left)
    for patch in range(len(masses)):
        row, column = divmod(pixels[(ends[patch] + ends[patch + 1]) // 2], width)
        if max(top - row, row - bottom, left - column, column - right) > margin:
            for k in range(ends[patch], ends[patch + 1]):
                values[pixels[k]] = 0
