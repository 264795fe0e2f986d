"""What arcs cost. Costs are computed from the points when needed, never kept for all arcs."""

from typing import Any, NamedTuple

import numpy as np

from wasserlearn.kernels.lanes import lesser, load, lowest, repeat, square_root, tag_of, tagged

from .steps import helper, round_up, step

GROUP = 4
"""Neighbouring targets that are shortlisted together, and merge into one coarser point."""

TILE = 16
"""Targets that are priced together when all arcs are."""

NEVER = 1e300
"""The potential of a target that must not be chosen. It is finite, so that it can be tagged."""


class Costs(NamedTuple):
    """An arc costs its length, or the square, less its source's offset, plus its target's.

    Offsets add the same to every plan. Moving potentials into them frees digits for finer ones,
    provided that an arc's cost is rounded alike wherever it is computed.
    """

    sources: np.ndarray
    columns: np.ndarray  # The targets, one axis a row, padded to whole tiles.
    offsets: np.ndarray  # For the padded targets, then for the sources. Empty if all are 0.
    squared: bool


@step
def make_costs(sources: np.ndarray, targets: np.ndarray, squared: bool) -> Costs:
    """The costs between two sets of points, with no offsets."""
    width = round_up(len(targets), TILE)
    columns = np.empty((targets.shape[1], width), np.float64)
    for target in range(width):
        for axis in range(targets.shape[1]):
            columns[axis, target] = targets[min(target, len(targets) - 1), axis]
    return Costs(sources, columns, np.empty(0, np.float64), squared)


@helper
def offset(costs: Costs, node: int) -> float:
    """The offset of one node."""
    return costs.offsets[node] if len(costs.offsets) else 0.0


@step
def with_offsets(costs: Costs, potential: np.ndarray) -> Costs:
    """The costs, with potentials moved into their offsets."""
    offsets = np.zeros(len(potential), np.float64)
    for node in range(len(offsets)):
        if potential[node] != NEVER:
            offsets[node] = offset(costs, node) + potential[node]
    return Costs(costs.sources, costs.columns, offsets, costs.squared)


def _cost_function(count: int) -> Any:
    @helper
    def costs_from(costs: Costs, source: int, start: int) -> Any:
        n_axes, width = costs.columns.shape
        gaps = load(costs.columns, start, count) - costs.sources[source, 0]
        total = gaps * gaps
        for axis in range(1, n_axes):
            gaps = load(costs.columns, axis * width + start, count) - costs.sources[source, axis]
            total = total + gaps * gaps
        total = total if costs.squared else square_root(total)
        if len(costs.offsets):
            total = total + (load(costs.offsets, start, count) - costs.offsets[width + source])
        return total

    return costs_from


# The lanes of costs from a source to one target, to a group and to a tile.
arc_cost, group_costs, tile_costs = map(_cost_function, (1, GROUP, TILE))


@helper
def cheapest(row: np.ndarray, level: float) -> int:
    """Where the least value of a row is. Values near ``level`` are told apart most finely."""
    least = repeat(np.inf, TILE)
    for start in range(0, len(row), TILE):
        least = lesser(least, tagged(load(row, start, TILE) - level, start))
    return tag_of(lowest(least))
