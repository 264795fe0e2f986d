"""Coarser copies of a measure, and the starting basis that a coarser solution gives."""

from typing import NamedTuple

import numpy as np

from .steps import ground_cost, lean_step, step
from .tree import Arcs


class Hierarchy(NamedTuple):
    """Level 0 is a measure, reordered. Point ``k`` of the next level merges ``2k`` and ``2k+1``."""

    chosen: np.ndarray  # Where each point of level 0 came from.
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
    points: np.ndarray, masses: np.ndarray, chosen: np.ndarray, scale: float, top: int
) -> Hierarchy:
    """Merge neighbours among the chosen points, times ``scale``, up to the level ``top``."""
    _order_by_cells(points, chosen)
    starts = np.empty(top + 2, np.int64)
    starts[0] = 0
    for level in range(top + 1):
        starts[level + 1] = starts[level] + ((len(chosen) - 1) >> level) + 1
    merged = np.empty((starts[top + 1], points.shape[1]), np.float64)
    totals = np.empty(starts[top + 1], np.int64)
    for row in range(len(chosen)):
        totals[row] = masses[chosen[row]]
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
    return Hierarchy(chosen, starts, merged, totals)


@step
def _order_by_cells(points: np.ndarray, chosen: np.ndarray) -> None:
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


@lean_step
def _partition(keys: np.ndarray, items: np.ndarray, start: int, middle: int, stop: int) -> None:
    """Move the items with the lowest keys before ``middle``, by Hoare's selection."""
    last = stop - 1
    while start < last:
        threshold, left, right = keys[middle], start, last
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


@step
def split_points(
    arcs: Arcs, points: np.ndarray, masses: np.ndarray, partners: np.ndarray, squared: bool
) -> None:
    """Replace each source of ``arcs`` by its two halves among ``points``, at the least cost.

    The first half takes the arcs that suit it best, and one arc is shared, so a tree stays a tree.
    """
    n_merged = (len(points) + 1) // 2
    n_arcs = n_merged + len(partners) - 1
    stops = np.empty(n_merged + 1, np.int64)
    for merged in range(n_merged + 1):
        stops[merged] = 0
    for arc in range(n_arcs):
        stops[arcs.source[arc] + 1] += 1
    for merged in range(n_merged):
        stops[merged + 1] += stops[merged]
    grouped, keys = np.empty(n_arcs, np.uint32), np.empty(n_arcs, np.float64)
    for arc in range(n_arcs):
        merged, partner = np.int64(arcs.source[arc]), np.int64(arcs.target[arc])
        first, second = 2 * merged, min(2 * merged + 1, len(points) - 1)
        grouped[stops[merged]] = arc
        keys[stops[merged]] = ground_cost(points, first, partners, partner, squared) - ground_cost(
            points, second, partners, partner, squared
        )
        stops[merged] += 1

    start = 0
    for merged in range(n_merged):
        _sort(keys, grouped, start, stops[merged])
        half, wanted = 2 * merged, masses[2 * merged]
        for rank in range(start, stops[merged]):
            arc = grouped[rank]
            arcs.source[arc] = half
            if arcs.flow[arc] > wanted:
                half += 1
                arcs.source[n_arcs], arcs.target[n_arcs] = half, arcs.target[arc]
                arcs.flow[n_arcs], arcs.flow[arc] = arcs.flow[arc] - wanted, wanted
                n_arcs += 1
                wanted += masses[half]
                wanted -= arcs.flow[n_arcs - 1]
            wanted -= arcs.flow[arc]
        start = stops[merged]


@lean_step
def _sort(keys: np.ndarray, items: np.ndarray, start: int, stop: int) -> None:
    """Shell's sort: most runs hold two or three items, but a heavy point can have thousands."""
    gap = stop - start
    while gap > 1:
        gap = gap // 3 | 1
        for row in range(start + gap, stop):
            key, item, place = keys[row], items[row], row
            while place - gap >= start and keys[place - gap] > key:
                keys[place], items[place] = keys[place - gap], items[place - gap]
                place -= gap
            keys[place], items[place] = key, item
