"""Coarser copies of a measure, made by merging neighbouring points."""

from typing import NamedTuple

import numpy as np

from wasserlearn.kernels.jit import kernel

from .steps import helper, step


class Hierarchy(NamedTuple):
    """Level 0 is a measure, reordered. Point ``k`` of the next level merges ``2k`` and ``2k+1``."""

    starts: np.ndarray  # Level `k` is the rows from starts[k] to starts[k + 1].
    points: np.ndarray
    masses: np.ndarray


@step
def level_of(hierarchy: Hierarchy, level: int) -> tuple[np.ndarray, np.ndarray]:
    """The points and the masses of one level."""
    start, stop = hierarchy.starts[level], hierarchy.starts[level + 1]
    return hierarchy.points[start:stop], hierarchy.masses[start:stop]


@step
def build_hierarchy(
    points: np.ndarray, chosen: np.ndarray, masses: np.ndarray, scale: float, top: int
) -> Hierarchy:
    """Merge neighbours among the chosen points, times ``scale``, up to the level ``top``."""
    starts = np.empty(top + 2, np.int64)
    starts[0] = 0
    for level in range(top + 1):
        starts[level + 1] = starts[level] + ((len(chosen) - 1) >> level) + 1
    merged = np.empty((starts[top + 1], points.shape[1]), np.float64)
    totals = np.empty(starts[top + 1], np.int64)
    for row in range(len(chosen)):
        totals[row] = masses[row]
        for axis in range(points.shape[1]):
            merged[row, axis] = points[chosen[row], axis] * scale
    for level in range(top):
        stop = starts[level + 1]
        for row in range(stop, starts[level + 2]):
            left = starts[level] + 2 * (row - stop)
            right = min(left + 1, stop - 1)
            totals[row] = totals[left] + (totals[right] if right > left else 0)
            share = totals[left] / totals[row]
            for axis in range(points.shape[1]):
                gap = merged[left, axis] - merged[right, axis]
                merged[row, axis] = merged[right, axis] + share * gap
    return Hierarchy(starts, merged, totals)


@kernel(no_cfunc_wrapper=True)
def order_by_cells(points: np.ndarray, chosen: np.ndarray) -> None:
    """Order points so that each aligned run of 2, 4, 8... is a cell of a k-d tree."""
    count, n_axes = len(chosen), points.shape[1]
    keys = np.empty(count, np.float64)
    half = 1
    while 2 * half < count:
        half *= 2
    while half > 1:
        for start in range(0, count - half, 2 * half):
            stop = min(start + 2 * half, count)
            widest, width = 0, -1.0
            for axis in range(n_axes):
                low = high = points[chosen[start], axis]
                for row in range(start + 1, stop):
                    value = points[chosen[row], axis]
                    low, high = min(low, value), max(high, value)
                if high - low > width:
                    widest, width = axis, high - low
            # A slight tilt keeps a cut through a row of pixels in one piece.
            across = widest - 1 if widest else n_axes - 1
            for row in range(start, stop):
                keys[row] = points[chosen[row], widest] + 1e-6 * points[chosen[row], across]
            _partition(keys, chosen, start, start + half, stop)
        half //= 2


@helper
def _partition(keys: np.ndarray, items: np.ndarray, start: int, middle: int, stop: int) -> None:
    """Move the items with the lowest keys before ``middle``, by Hoare's selection."""
    last, draw = stop - 1, 1
    while start < last:
        draw = (draw * 48271 + 12345) % 2**31  # Fixed places make points on a curve quadratic.
        threshold, left, right = keys[start + (draw * (last - start) >> 31)], start, last
        while left <= right:
            while keys[left] < threshold:
                left += 1
            while threshold < keys[right]:
                right -= 1
            if left <= right:
                keys[left], keys[right] = keys[right], keys[left]
                items[left], items[right] = items[right], items[left]
                left, right = left + 1, right - 1
        if right < middle:
            start = left
        if middle < left:
            last = right
