"""The arcs that pivots are chosen from: for each source, a few groups of neighbouring targets."""

from typing import Any, NamedTuple

import numpy as np

from wasserlearn.kernels.lanes import first_lane, lane_bits, load, lowest, repeat, store, where

from .costs import GROUP, NEVER, TILE, Costs, cheapest, group_costs, offset, tile_costs
from .steps import helper, round_up, signed, step
from .tree import Tree

_MARGIN = 1e-12  # Far more than rounding can add to a bound.


class Shortlists(NamedTuple):
    """For each source, the first target of each of its groups, and the costs of their arcs."""

    groups: np.ndarray
    costs: np.ndarray


@step
def make_shortlists(costs: Costs, groups: np.ndarray) -> Shortlists:
    """Shortlists of the given groups, or of every arc if none is given."""
    n_sources, width = len(costs.sources), costs.columns.shape[1]
    complete = groups.size == 0 or groups.shape[1] * GROUP == width
    n_slots = width // GROUP if complete else groups.shape[1]
    listed = np.empty((n_sources, n_slots * GROUP), np.float64)
    if complete:
        groups = np.empty((n_sources, n_slots), np.uint32)
        for start in range(0, width, TILE):
            for source in range(n_sources):
                store(listed, source * width + start, tile_costs(costs, source, start))
                for target in range(start, start + TILE, GROUP):
                    groups[source, target // GROUP] = target
    else:
        for source in range(n_sources):
            for slot in range(n_slots):
                group = signed(groups[source, slot])
                store(listed, (source * n_slots + slot) * GROUP, group_costs(costs, source, group))
    return Shortlists(groups, listed)


@helper
def listed_prices(lists: Shortlists, source: int, slot: int, potential: np.ndarray) -> Any:
    """Cost plus the target's potential, for the arcs of one listed group."""
    costs = load(lists.costs, (source * lists.groups.shape[1] + slot) * GROUP, GROUP)
    return costs + load(potential, lists.groups[source, slot], GROUP)


@step
def inherit_groups(
    tree: Tree, coarse: Costs, shape: tuple[int, int], per_group: int, stop: np.ndarray
) -> np.ndarray:
    """Choose the next level's groups: those that were cheapest for the merged sources.

    ``per_group`` targets of the solved level make one group of the next.
    """
    groups, row = np.zeros(shape, np.uint32), np.empty(tree.first_source, np.float64)
    for merged in range(len(coarse.sources)):
        if stop[0]:
            break
        for start in range(0, len(row), TILE):
            store(row, start, tile_costs(coarse, merged, start) + load(tree.potential, start, TILE))
        for slot in range(shape[1]):
            first = cheapest(row, tree.potential[tree.first_source + merged]) & -per_group
            for target in range(first, first + per_group):
                row[target] = NEVER
            for source in range(merged * GROUP, min((merged + 1) * GROUP, shape[0])):
                groups[source, slot] = first * (GROUP // per_group)
    return groups


@step
def review(tree: Tree, costs: Costs, lists: Shortlists, tolerance: float, stop: np.ndarray) -> bool:
    """Look at all arcs, and list those that gain. If there are none, the tree is optimal.

    A tile of targets is passed over if even the nearest point of its ball is too dear.
    """
    to_centres, radii, floors = _tile_balls(costs, tree.potential)
    potential, found = tree.potential, False
    for source in range(len(costs.sources)):
        if stop[0]:
            break
        own = potential[tree.first_source + source]
        ceiling = own + offset(costs, tree.first_source + source)
        ceiling += _MARGIN * abs(ceiling)
        for first in range(0, len(radii), TILE):
            gaps = tile_costs(to_centres, source, first) - load(radii, first, TILE)
            gaps = where(gaps < 0.0, 0.0, gaps)
            bounds = (gaps * gaps if costs.squared else gaps) + load(floors, first, TILE)
            near = lane_bits(bounds < ceiling)
            while near:
                start = (first + first_lane(near)) * TILE
                near &= near - 1
                prices = tile_costs(costs, source, start) + load(potential, start, TILE)
                gaining = lane_bits(prices - own < -tolerance)
                while gaining:
                    group = first_lane(gaining) // GROUP * GROUP
                    gaining &= -1 << group + GROUP
                    _offer(costs, lists, potential, source, start + group)
                    found = True
    return found


@helper
def _offer(costs: Costs, lists: Shortlists, potential: np.ndarray, source: int, group: int) -> None:
    """List a group in place of the source's dearest, if it is cheaper than that."""
    n_slots = lists.groups.shape[1]
    arcs = group_costs(costs, source, group)
    dearest, highest = -1, lowest(arcs + load(potential, group, GROUP))
    for slot in range(n_slots):
        price = lowest(listed_prices(lists, source, slot, potential))
        dearest, highest = (slot, price) if price > highest else (dearest, highest)
    if dearest >= 0:
        lists.groups[source, dearest] = group
        store(lists.costs, (source * n_slots + dearest) * GROUP, arcs)


@step
def _tile_balls(costs: Costs, potential: np.ndarray) -> tuple[Costs, np.ndarray, np.ndarray]:
    """For each tile: distances to its centre, its radius, and its least potential with offset."""
    n_axes, width = costs.columns.shape
    padded = round_up(width // TILE, TILE)
    centres = np.empty((n_axes, padded), np.float64)
    radii, floors = np.empty(padded, np.float64), np.empty(padded, np.float64)
    for tile in range(padded):
        start = min(tile * TILE, width - TILE)
        squares = repeat(0.0, TILE)
        for axis in range(n_axes):
            places = load(costs.columns, axis * width + start, TILE)
            centres[axis, tile] = (lowest(places) - lowest(places * -1.0)) / 2
            gaps = places - centres[axis, tile]
            squares = squares - gaps * gaps
        radii[tile] = np.sqrt(-lowest(squares)) * (1 + _MARGIN)
        floor = NEVER
        for target in range(start, start + TILE):
            floor = min(floor, potential[target] + offset(costs, target))
        floors[tile] = floor - _MARGIN * abs(floor) if start == tile * TILE else NEVER
    return Costs(costs.sources, centres, np.empty(0, np.float64), False), radii, floors
