"""Masses: whole numbers while the simplex runs, and the true ones for its answer."""

import numpy as np

from .steps import lean_step, step, two_sum
from .tree import Tree, parents_first

NOISE = 2.0**-50
"""Masses that differ by less than this share are equal but for rounding."""


@step
def to_shares(weights: np.ndarray) -> np.ndarray:
    """Weights scaled to sum to 1, to the last digit."""
    peak = total = lost = 0.0
    for point in range(len(weights)):
        peak = max(peak, weights[point])
    shares = np.empty(len(weights), np.float64)
    for point in range(len(weights)):
        shares[point] = weights[point] / peak
        total, error = two_sum(total, shares[point])
        lost += error
    for point in range(len(weights)):
        shares[point] /= total + lost
    return shares


@step
def support(shares: np.ndarray) -> np.ndarray:
    """The points that hold mass."""
    chosen, count = np.empty(len(shares), np.uint32), 0
    for point in range(len(shares)):
        chosen[count] = point
        count += shares[point] > 0
    return chosen[:count]


@step
def find_twins(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For each point of ``a``, a point of ``b`` at the same place, or else -1."""
    table = np.empty(2 * len(b) + 1, np.int64)
    for slot in range(len(table)):
        table[slot] = -1
    for point in range(len(b)):
        table[_slot_of(table, b, b, point)] = point
    twins = np.empty(len(a), np.int64)
    for point in range(len(a)):
        twins[point] = table[_slot_of(table, b, a, point)]
    return twins


@lean_step
def _slot_of(table: np.ndarray, listed: np.ndarray, points: np.ndarray, point: int) -> int:
    """Where a point is, or would go, in a hash table of rows of ``listed``."""
    code = np.uint64(0)
    for axis in range(points.shape[1]):
        code ^= np.float64(points[point, axis] + 0.0).view(np.uint64)
        code = (code ^ code >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    slot = np.int64(code >> np.uint64(32)) * len(table) >> 32
    while table[slot] >= 0:
        axis = 0
        while axis < points.shape[1] and listed[table[slot], axis] == points[point, axis]:
            axis += 1
        if axis == points.shape[1]:
            break
        slot = slot + 1 if slot + 1 < len(table) else 0
    return slot


@step
def whole_masses(
    supplies: np.ndarray, demands: np.ndarray, n_sources: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """Round both sides to one whole total, which no smaller sets of points share.

    Each source gains a crumb, and the heaviest target takes them all (Orden's perturbation). No
    arc of a basis is then empty, so every pivot gains and the simplex cannot cycle.
    """
    unit = n_sources + 1
    given, given_total = _rounded(supplies, unit, 1)
    taken, taken_total = _rounded(demands, unit, 0)
    heaviest = 0
    for target in range(len(demands)):
        heaviest = target if demands[target] > demands[heaviest] else heaviest
    taken[heaviest] += given_total - taken_total
    return given, taken, heaviest


@step
def _rounded(shares: np.ndarray, unit: int, crumb: int) -> tuple[np.ndarray, int]:
    scaled, masses, total = to_shares(shares), np.empty(len(shares), np.int64), 0
    for point in range(len(shares)):
        units = max(int(scaled[point] * (2.0**62 / unit) + 0.5), 1)
        masses[point] = units * unit + crumb if shares[point] > 0 else 0
        total += masses[point]
    return masses, total


@step
def true_flows(tree: Tree, surplus: np.ndarray) -> np.ndarray:
    """Turn each node's supply, or minus its demand, into the flow on the arc to its parent."""
    nodes = parents_first(tree)
    errors, gross = np.empty(len(surplus), np.float64), np.empty(len(surplus), np.float64)
    for node in range(len(surplus)):
        errors[node], gross[node] = 0.0, abs(surplus[node])
    for rank in range(len(nodes) - 1, 0, -1):
        node, parent = nodes[rank], tree.parent[nodes[rank]]
        surplus[parent], error = two_sum(surplus[parent], surplus[node])
        errors[parent] += error + errors[node]
        gross[parent] += gross[node]
        flow = surplus[node] + errors[node]
        flow = flow if node > parent else -flow
        surplus[node] = flow if flow > NOISE * gross[node] / 2 else 0.0
    surplus[nodes[0]] = 0.0
    return surplus
