"""Masses: whole numbers while the simplex runs, and the true ones for its answer."""

from typing import NamedTuple

import numpy as np

from .steps import helper, signed, step, two_sum
from .tree import Tree, parents_first

NOISE = 2.0**-50
"""Masses that differ by less than this share are equal but for rounding."""


class Side(NamedTuple):
    """One measure of a pair. ``chosen`` lists its points with mass, neighbours together."""

    points: np.ndarray
    shares: np.ndarray
    chosen: np.ndarray


class Moves(NamedTuple):
    """Each move takes a share of the whole mass from a source point to a target point."""

    source: np.ndarray
    target: np.ndarray
    share: np.ndarray


@step
def make_side(points: np.ndarray, shares: np.ndarray, order: np.ndarray) -> Side:
    """A side of its own, without the points that hold nothing."""
    own, chosen, count = np.zeros(len(shares), np.float64), np.empty(len(order), np.uint32), 0
    for rank in range(len(order)):
        chosen[count] = point = order[rank]
        own[point] = shares[point]
        count += shares[point] > 0
    return Side(points, own, chosen[:count])


@helper
def total_share(side: Side) -> float:
    """The mass of a side, to the last digit."""
    total = lost = 0.0
    for rank in range(len(side.chosen)):
        total, error = two_sum(total, side.shares[side.chosen[rank]])
        lost += error
    return total + lost


@step
def leave_shared_mass(a: Side, b: Side, moves: Moves, count: int) -> int:
    """Take out the mass that both have in one place: under W1, some best plan leaves it there.

    It is written to ``moves`` from ``count`` on, and the new count is returned.
    """
    table = np.zeros(2 * len(b.chosen) + 1, np.uint32)
    for rank in range(len(b.chosen)):
        table[_slot_of(table, b.points, b.points, b.chosen[rank])] = b.chosen[rank] + 1
    for rank in range(len(a.chosen)):
        source = a.chosen[rank]
        target = signed(table[_slot_of(table, b.points, a.points, source)]) - 1
        shared = min(a.shares[source], b.shares[target]) if target >= 0 else 0.0
        if shared > 0:
            supply, demand = a.shares[source] - shared, b.shares[target] - shared
            a.shares[source] = supply if supply > NOISE * shared else 0.0
            b.shares[target] = demand if demand > NOISE * shared else 0.0
            moves.source[count], moves.target[count], moves.share[count] = source, target, shared
            count += 1
    return count


@helper
def _slot_of(table: np.ndarray, listed: np.ndarray, points: np.ndarray, point: int) -> int:
    """Where a point is, or would go, in a hash table of row numbers of ``listed``, plus 1."""
    code = np.uint64(0)
    for axis in range(points.shape[1]):
        bits = np.float64(points[point, axis] + 0.0).view(np.uint64)  # -0.0 + 0.0 is 0.0.
        code += (bits ^ bits >> np.uint64(32)) * np.uint64(2654435761 * axis + 1)
    slot = signed(code * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) * len(table) >> 32
    while table[slot]:
        axis = 0
        while axis < points.shape[1] and listed[table[slot] - 1, axis] == points[point, axis]:
            axis += 1
        if axis == points.shape[1]:
            break
        slot = slot + 1 if slot + 1 < len(table) else 0
    return slot


@step
def whole_masses(a: Side, b: Side) -> tuple[np.ndarray, np.ndarray, int]:
    """Round both sides' chosen masses to one whole total, which no smaller sets of them share.

    Each source gains a crumb, and the heaviest target, whose rank is returned too, takes them
    all (Orden's perturbation). No arc of a basis is then empty, so the simplex cannot cycle.
    """
    unit = len(a.chosen) + 1
    supplies, demands = np.empty(len(a.chosen), np.int64), np.empty(len(b.chosen), np.int64)
    excess = heaviest = 0
    for side, masses, crumb, sign in ((a, supplies, 1, 1), (b, demands, 0, -1)):
        total, heaviest = total_share(side), 0
        for rank in range(len(masses)):
            units = side.shares[side.chosen[rank]] / total * (2.0**62 / unit)
            masses[rank] = max(int(units + 0.5), 1) * unit + crumb
            excess += sign * masses[rank]
            heaviest = rank if masses[rank] > masses[heaviest] else heaviest
    demands[heaviest] += excess
    return supplies, demands, heaviest


@step
def true_flows(tree: Tree, a: Side, b: Side) -> np.ndarray:
    """The flow on the arc above each node, summed anew from the unrounded masses."""
    nodes, size = parents_first(tree), len(tree.parent)
    surplus, errors = np.zeros(size, np.float64), np.zeros(size, np.float64)
    gross, flows = np.zeros(size, np.float64), np.zeros(size, np.float64)
    for rank in range(len(nodes) - 1, 0, -1):
        node, parent = nodes[rank], tree.parent[nodes[rank]]
        # Sources and targets alternate, so what a child lacks is what its parent must part with.
        if node > parent:
            own = a.shares[a.chosen[node - tree.first_source]]
        else:
            own = b.shares[b.chosen[node]]
        flow, error = two_sum(own, -surplus[node])
        error -= errors[node]
        surplus[parent], lost = two_sum(surplus[parent], flow)
        errors[parent] += error + lost
        gross[parent] += gross[node] + own
        flows[node] = flow + error if flow + error > NOISE * (gross[node] + own) / 2 else 0.0
    return flows
