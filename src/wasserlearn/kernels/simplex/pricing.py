"""Finding arcs that lower the cost, with no matrix of all costs.

Each source has a shortlist of a few groups of four neighbouring targets. Pivots come from the
shortlists; a review of all arcs then adds what they lack, or proves that nothing is left to gain.
"""

from typing import NamedTuple

import numpy as np

from .lanes import LANES, lesser, load, lowest, spread, square_root, store, tag_of, tagged
from .steps import ground_cost, lean_step, step, two_sum
from .tree import Tree, arc_above, parents_first, pivot

NEVER = 1e300
"""The potential of targets that only pad a group. It is finite, so that it can be tagged."""

ROUNDING = 2.0**-43
"""A reduced cost under this share of the largest potential may be rounding error."""


class Costs(NamedTuple):
    """An arc costs its length, or the square, less the difference of its ends' offsets.

    Offsets change no plan's rank. Moving potentials into them frees digits for finer ones.
    """

    sources: np.ndarray
    targets: np.ndarray
    columns: np.ndarray  # The targets, one axis a row, padded.
    offsets: np.ndarray
    squared: bool


class Shortlists(NamedTuple):
    """For each source, the first target of each of its groups, and the costs of their arcs."""

    groups: np.ndarray
    costs: np.ndarray


@step
def make_costs(tree: Tree, sources: np.ndarray, targets: np.ndarray, squared: bool) -> Costs:
    """The costs of one level, with no offsets."""
    columns = np.empty((targets.shape[1], tree.first_source), np.float64)
    for axis in range(targets.shape[1]):
        for target in range(tree.first_source):
            columns[axis, target] = targets[min(target, len(targets) - 1), axis]
    offsets = np.empty(len(tree.potential), np.float64)
    for node in range(len(offsets)):
        offsets[node] = 0.0
    return Costs(sources, targets, columns, offsets, squared)


@step
def set_potentials(tree: Tree, costs: Costs) -> float:
    """Compute potentials afresh from the tree. Return the least gain that they can vouch for."""
    nodes, potential = parents_first(tree), tree.potential
    errors = np.empty(len(potential), np.float64)
    for node in range(len(potential)):
        potential[node] = NEVER
    potential[nodes[0]] = errors[nodes[0]] = largest = 0.0
    for rank in range(1, len(nodes)):
        node, parent = nodes[rank], tree.parent[nodes[rank]]
        source, target = arc_above(tree, node)
        cost = ground_cost(costs.sources, source, costs.targets, target, costs.squared)
        cost -= costs.offsets[tree.first_source + source] - costs.offsets[target]
        total, error = two_sum(potential[parent], cost if node > parent else -cost)
        potential[node], errors[node] = two_sum(total, error + errors[parent])
        largest = max(largest, abs(total))
    return ROUNDING * largest


@lean_step
def list_group(costs: Costs, lists: Shortlists, source: int, slot: int, group: int) -> None:
    """Put the group of targets that starts at ``group`` on a source's shortlist."""
    n_axes, width = costs.columns.shape
    total = spread(0.0)
    for axis in range(n_axes):
        gap = spread(costs.sources[source, axis]) - load(costs.columns, axis * width + group)
        total = total + gap * gap
    total = total if costs.squared else square_root(total)
    offsets = spread(costs.offsets[width + source]) - load(costs.offsets, group)
    lists.groups[source, slot] = group
    store(lists.costs, (source * lists.groups.shape[1] + slot) * LANES, total - offsets)


@lean_step
def price_row(costs: Costs, source: int, potential: np.ndarray, row: np.ndarray, at: int) -> float:
    """Write cost plus the target's potential for all arcs of a source. Return the least."""
    columns, offsets = costs.columns, costs.offsets
    n_axes, width = columns.shape
    own, least = spread(offsets[width + source]), spread(NEVER)
    for start in range(0, width, 4 * LANES):
        a = b = c = d = spread(0.0)  # Four sums at once, so that none waits for the last.
        for axis in range(n_axes):
            place, column = spread(costs.sources[source, axis]), axis * width + start
            gap_a, gap_b = place - load(columns, column), place - load(columns, column + 4)
            gap_c, gap_d = place - load(columns, column + 8), place - load(columns, column + 12)
            a, b, c, d = a + gap_a * gap_a, b + gap_b * gap_b, c + gap_c * gap_c, d + gap_d * gap_d
        if not costs.squared:
            a, b, c, d = square_root(a), square_root(b), square_root(c), square_root(d)
        a = a - (own - load(offsets, start)) + load(potential, start)
        b = b - (own - load(offsets, start + 4)) + load(potential, start + 4)
        c = c - (own - load(offsets, start + 8)) + load(potential, start + 8)
        d = d - (own - load(offsets, start + 12)) + load(potential, start + 12)
        store(row, at + start, a)
        store(row, at + start + 4, b)
        store(row, at + start + 8, c)
        store(row, at + start + 12, d)
        least = lesser(least, lesser(lesser(a, b), lesser(c, d)))
    return lowest(least)


@lean_step
def _cheapest(row: np.ndarray, level: float) -> int:
    """Where the least value of a row is. Values near ``level`` are told apart most finely."""
    least = spread(np.inf)
    for start in range(0, len(row), LANES):
        least = lesser(least, tagged(load(row, start) - spread(level), start))
    return tag_of(lowest(least))


@step
def inherit_groups(tree: Tree, coarse: Costs, n_sources: int, n_slots: int) -> np.ndarray:
    """Each point of a coarser level is a group of the next. List the most promising."""
    groups = np.empty((n_sources, n_slots), np.uint32)
    row = np.empty(tree.first_source, np.float64)
    for merged in range(len(coarse.sources)):
        least = price_row(coarse, merged, tree.potential, row, 0)
        for slot in range(n_slots):
            target = _cheapest(row, least)
            row[target] = NEVER
            for source in range(merged * LANES, min((merged + 1) * LANES, n_sources)):
                groups[source, slot] = target * LANES
    return groups


@step
def review(tree: Tree, costs: Costs, lists: Shortlists, tolerance: float, stop: np.ndarray) -> None:
    """Price every arc, and give groups that would lower the cost the places of the dearest."""
    n_sources, n_slots = lists.groups.shape
    row = np.empty(tree.first_source, np.float64)
    for source in range(n_sources):
        own = tree.potential[tree.first_source + source]
        if stop[0] or price_row(costs, source, tree.potential, row, 0) - own >= -tolerance:
            continue
        for _ in range(n_slots // 2):
            target = _cheapest(row, own)
            if row[target] - own >= -tolerance:
                break
            group = target - target % LANES
            dearest, highest = 0, -np.inf
            for slot in range(n_slots):
                listed = lists.groups[source, slot]
                price = np.inf if listed == group else lowest(load(row, listed))
                price = -np.inf if price == NEVER else price
                if price > highest:
                    dearest, highest = slot, price
            list_group(costs, lists, source, dearest, group)
            store(row, group, spread(NEVER))


@lean_step
def descend(tree: Tree, lists: Shortlists, tolerance: float, stop: np.ndarray) -> int:
    """Pivot on the best arc of a few shortlists at a time, until none helps. Count the pivots."""
    groups, costs, potential = lists.groups, lists.costs, tree.potential
    n_sources, n_slots = groups.shape
    block = min(1 + len(potential) // (5 * n_slots), n_sources)
    n_blocks = (n_sources + block - 1) // block
    n_pivots = n_quiet = first = 0
    while n_quiet < n_blocks and n_pivots < 4 * len(potential) and not stop[0]:
        first = first + 1 if first + 1 < n_blocks else 0
        best = spread(0.0)
        source = first
        while source < n_sources:
            least = spread(NEVER)
            for slot in range(n_slots):
                at = (source * n_slots + slot) * LANES
                least = lesser(least, load(costs, at) + load(potential, groups[source, slot]))
            least = least - spread(potential[tree.first_source + source])
            best = lesser(best, tagged(least, source * LANES))
            source += n_blocks
        if lowest(best) >= -tolerance:
            n_quiet += 1
            continue
        source, lane = divmod(tag_of(lowest(best)), LANES)
        price, target = NEVER, 0
        for slot in range(n_slots):
            other = groups[source, slot] + lane
            other_price = costs[source, slot * LANES + lane] + potential[other]
            target = other if other_price < price else target
            price = min(price, other_price)
        reduced_cost = price - potential[tree.first_source + source]
        pivot(tree, tree.first_source + source, target, reduced_cost)
        tolerance = max(tolerance, -ROUNDING * reduced_cost)
        n_pivots, n_quiet = n_pivots + 1, 0
    return n_pivots


@step
def optimise(tree: Tree, costs: Costs, groups: np.ndarray, floor: float, stop: np.ndarray) -> float:
    """Pivot until no arc gains more than the tolerance, and return that tolerance."""
    n_sources = len(costs.sources)
    complete = len(groups) == 0
    if complete:
        groups = np.empty((n_sources, tree.first_source // LANES), np.uint32)
        for node in range(tree.first_source):
            tree.potential[node] = 0.0
    lists = Shortlists(groups, np.empty((n_sources, groups.shape[1] * LANES), np.float64))
    for source in range(n_sources):
        if complete:
            price_row(costs, source, tree.potential, lists.costs[source], 0)
            for slot in range(groups.shape[1]):
                groups[source, slot] = slot * LANES
        else:
            for slot in range(groups.shape[1]):
                list_group(costs, lists, source, slot, np.int64(groups[source, slot]))
    n_rounds = 0
    while True:
        tolerance = max(set_potentials(tree, costs), floor)
        if n_rounds and not complete:
            review(tree, costs, lists, 2 * tolerance, stop)
        if descend(tree, lists, tolerance, stop) == 0 and (n_rounds or complete):
            return 2 * tolerance
        n_rounds += 1
