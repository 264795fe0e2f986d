"""The simplex itself: pivot on listed arcs, review the others, and go on until none gains."""

from typing import Any

import numpy as np

from wasserlearn.kernels.lanes import (
    folded,
    lane_bits,
    lesser,
    load,
    lowest,
    repeat,
    tag_of,
    tagged,
)

from .costs import GROUP, NEVER, TILE, Costs, arc_cost
from .shortlists import Shortlists, listed_prices, review
from .steps import helper, stage, step, two_sum
from .tree import Tree, arc_above, parents_first, pivot

ROUNDING = 2.0**-42
"""A gain under this share of the largest potential may be rounding error."""


@stage
def optimise(tree: Tree, costs: Costs, lists: Shortlists, floor: float, stop: np.ndarray) -> float:
    """Pivot until no arc gains more than the returned tolerance, which is above ``floor``."""
    complete = lists.costs.shape[1] == tree.first_source
    settled, tolerance = False, 0.0
    while not stop[0]:
        if not settled:
            tolerance = max(_set_potentials(tree, costs), floor)
        settled, tolerance = _descend(tree, lists, tolerance, stop)
        if settled and (complete or not review(tree, costs, lists, 2 * tolerance, stop)):
            break
    return 2 * tolerance


@step
def _set_potentials(tree: Tree, costs: Costs) -> float:
    """Compute potentials afresh from the tree. Return the least gain that they can vouch for."""
    nodes, potential = parents_first(tree), tree.potential
    errors = np.empty(len(potential), np.float64)
    for node in range(len(potential)):
        potential[node] = NEVER
    potential[nodes[0]] = errors[nodes[0]] = largest = 0.0
    for rank in range(1, len(nodes)):
        node, parent = nodes[rank], tree.parent[nodes[rank]]
        source, target = arc_above(tree, node)
        cost = lowest(arc_cost(costs, source, target))
        total, error = two_sum(potential[parent], cost if node > parent else -cost)
        potential[node], errors[node] = two_sum(total, error + errors[parent])
        largest = max(largest, abs(total))
    return ROUNDING * largest


@step
def _descend(
    tree: Tree, lists: Shortlists, tolerance: float, stop: np.ndarray
) -> tuple[bool, float]:
    """Pivot until no listed arc gains (True), or until potentials may have drifted (False).

    Each pivot takes the best arc of the next few sources. They are neighbours, which keeps
    cycles short: the best arc of many scattered sources needs twice the pivots, each dearer.
    """
    potential, n_sources = tree.potential, len(lists.groups)
    end, n_quiet, pivots_left = 0, 0, 2 * len(potential)
    while n_quiet < n_sources and pivots_left and not stop[0]:
        start = end if end < n_sources else 0
        end = min(start + GROUP, n_sources)
        n_quiet += end - start
        best = repeat(0.0, GROUP)
        for source in range(start, end):
            own = potential[tree.first_source + source]
            best = lesser(best, tagged(_least_prices(tree, lists, source) - own, source * GROUP))
        if lane_bits(best < -tolerance):
            source = tag_of(lowest(best)) // GROUP
            target, reduced_cost = _best_arc(tree, lists, source)
            pivot(tree, tree.first_source + source, target, reduced_cost)
            tolerance = max(tolerance, -ROUNDING * reduced_cost)
            n_quiet, pivots_left = 0, pivots_left - 1
    return n_quiet >= n_sources, tolerance


@helper
def _least_prices(tree: Tree, lists: Shortlists, source: int) -> Any:
    """Lanes whose minimum is the least price on a source's list."""
    width = lists.costs.shape[1]
    least = repeat(NEVER, GROUP)
    if width == tree.first_source:  # A complete list is in order, which is quicker to read.
        for start in range(0, width, TILE):
            prices = load(lists.costs, source * width + start, TILE)
            least = lesser(least, folded(prices + load(tree.potential, start, TILE), GROUP))
    else:
        for slot in range(width // GROUP):
            least = lesser(least, listed_prices(lists, source, slot, tree.potential))
    return least


@helper
def _best_arc(tree: Tree, lists: Shortlists, source: int) -> tuple[int, float]:
    """The target and the reduced cost of the best arc on a source's list."""
    own, best = tree.potential[tree.first_source + source], repeat(0.0, GROUP)
    for slot in range(lists.groups.shape[1]):
        prices = listed_prices(lists, source, slot, tree.potential)
        best = lesser(best, tagged(prices - own, slot * GROUP))
    arc = tag_of(lowest(best))
    target = lists.groups[source, arc // GROUP] + arc % GROUP
    return target, lists.costs[source, arc] + tree.potential[target] - own
