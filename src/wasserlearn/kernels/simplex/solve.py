"""Exact transport for many pairs of measures in one call, each solved from coarse to fine."""

from typing import NamedTuple

import numpy as np

from wasserlearn.kernels.jit import kernel

from .costs import GROUP, Costs, make_costs, with_offsets
from .hierarchy import Hierarchy, build_hierarchy, level_of, order_by_cells
from .masses import Moves, Side, leave_shared_mass, make_side, total_share, true_flows, whole_masses
from .pivoting import optimise
from .shortlists import Shortlists, inherit_groups, make_shortlists
from .starts import greedy_arcs, refine
from .steps import squared_length, stage, step
from .tree import OUTSIDE, Arcs, Tree, arc_above, grow_tree

ACCURACY = 1e-10
"""The cost found may exceed the least by this share, or by 1e-28 of the dearest arc's."""

_MANY_AXES = 8  # From here on, neighbouring points say little about each other.
_MATRIX_SIZE = 2**22  # With many axes, problems of up to this many arcs skip the coarse levels.
_SLOTS = 8  # Groups on a shortlist.
_FEW_POINTS = 32  # The coarsest level has at most this many.
_MAX_SHARPENINGS = 3


class Clouds(NamedTuple):
    """Measures end to end: number ``k`` is the rows from ``starts[k]`` to ``starts[k + 1]``."""

    starts: np.ndarray
    points: np.ndarray
    weights: np.ndarray  # Each measure's sum to 1.
    order: np.ndarray  # Each measure's own point numbers, from `order_by_cells`.
    reach: np.ndarray  # For each measure, a power of two near its largest coordinate.


@kernel(no_cfunc_wrapper=True)
def solve_pairs(
    x: Clouds,
    y: Clouds,
    rows: np.ndarray,
    columns: np.ndarray,
    squared: bool,
    moves: Moves,
    places: np.ndarray,
    stop: np.ndarray,
) -> np.ndarray:
    """W2 (if ``squared``) or W1 from ``x[rows[k]]`` to ``y[columns[k]]``, for each ``k``.

    The plan goes to ``moves`` from ``places[k]`` on, with at most one move for each point of the
    two measures. Once ``stop[0]`` is set, the call soon returns, and its results mean nothing.
    """
    distances = np.zeros(len(rows), np.float64)
    for pair in range(len(rows)):
        if stop[0]:
            break
        a, b, place = _side(x, rows[pair]), _side(y, columns[pair]), places[pair]
        if not squared:
            a, b, place = _without_shared_mass(a, b, moves, place)
        plan = moves
        if len(a.chosen) < len(b.chosen):  # A short list suits a source that feeds few targets.
            a, b, plan = b, a, Moves(moves.target, moves.source, moves.share)
        if len(b.chosen):
            reach = max(x.reach[rows[pair]], y.reach[columns[pair]])
            cost = _solve(a, b, 1 / reach, squared, plan, place, stop)
            distances[pair] = reach * (np.sqrt(cost) if squared else cost)
    return distances


@step
def _side(clouds: Clouds, number: int) -> Side:
    start, stop = clouds.starts[number], clouds.starts[number + 1]
    return make_side(
        clouds.points[start:stop], clouds.weights[start:stop], clouds.order[start:stop]
    )


@stage
def _without_shared_mass(a: Side, b: Side, moves: Moves, place: int) -> tuple[Side, Side, int]:
    rest_a, rest_b = make_side(*a), make_side(*b)
    end = leave_shared_mass(rest_a, rest_b, moves, place)
    rest_a, rest_b = make_side(*rest_a), make_side(*rest_b)
    left_a, left_b = total_share(rest_a), total_share(rest_b)
    if abs(left_a - left_b) > ACCURACY / 100 * left_a:
        return a, b, place  # So little is left that the subtraction has spoilt it.
    if end > place and a.points.shape[1] < _MANY_AXES:
        order_by_cells(rest_a.points, rest_a.chosen)
        order_by_cells(rest_b.points, rest_b.chosen)
    return rest_a, rest_b, end


@stage
def _solve(
    a: Side, b: Side, scale: float, squared: bool, plan: Moves, place: int, stop: np.ndarray
) -> float:
    """Write the best plan between the points times ``scale``, and return its cost."""
    top = _coarsest_level(a, b)
    supplies, demands, root = whole_masses(a, b)
    sources = build_hierarchy(a.points, a.chosen, supplies, scale, top)
    targets = build_hierarchy(b.points, b.chosen, demands, scale, top)
    tree, costs, lists, tolerance = _coarse_to_fine(sources, targets, top, root, squared, stop)
    cost = _write_plan(tree, a, b, costs, targets.points, plan, place)
    # Potentials that dwarf the cost, as between far clusters, leave too few digits to prove it.
    for _ in range(_MAX_SHARPENINGS):
        if cost == 0 or tolerance <= ACCURACY * cost:
            break
        costs = with_offsets(costs, tree.potential)
        lists = make_shortlists(costs, lists.groups)
        tolerance = optimise(tree, costs, lists, ACCURACY * cost / 100, stop)
        cost = _write_plan(tree, a, b, costs, targets.points, plan, place)
    return cost


@stage
def _coarsest_level(a: Side, b: Side) -> int:
    level = 0
    if a.points.shape[1] < _MANY_AXES or len(a.chosen) * len(b.chosen) > _MATRIX_SIZE:
        while len(a.chosen) > _FEW_POINTS << level:
            level += 2
    return level


@stage
def _coarse_to_fine(
    sources: Hierarchy, targets: Hierarchy, top: int, root: int, squared: bool, stop: np.ndarray
) -> tuple[Tree, Costs, Shortlists, float]:
    """Solve every second level of the sources, each from the solution of the last.

    Targets that are far fewer reach their own points sooner, and wait there.
    """
    n_sources, n_targets, lead = sources.starts[1], targets.starts[1], 0
    while n_targets << lead + 2 <= n_sources:
        lead += 2
    size = n_sources + n_targets
    arcs = Arcs(np.empty(size, np.uint32), np.empty(size, np.uint32), np.empty(size, np.int64))
    groups, level = np.zeros((0, 0), np.uint32), top
    while True:
        target_level = max(level - lead, 0)
        here, supplies = level_of(sources, level)
        there, demands = level_of(targets, target_level)
        costs = make_costs(here, there, squared)
        lists = make_shortlists(costs, groups)
        if level == top:
            greedy_arcs(arcs, lists.costs, supplies, demands)
        tree = grow_tree(arcs, len(here), len(there), root >> target_level)
        tolerance = optimise(tree, costs, lists, 0.0, stop)
        if level == 0:
            return tree, costs, lists, tolerance
        refine(tree, arcs, sources, level, targets, target_level, squared)
        level -= 2
        n_slots = _SLOTS if there.shape[1] < _MANY_AXES else 4 * _SLOTS
        per_group = 1 if target_level else GROUP
        if len(there) > 2 * n_slots * per_group:  # Otherwise listing every arc is as quick.
            shape = len(level_of(sources, level)[0]), n_slots
            groups = inherit_groups(tree, costs, shape, per_group, stop)


@step
def _write_plan(
    tree: Tree, a: Side, b: Side, costs: Costs, targets: np.ndarray, plan: Moves, place: int
) -> float:
    """Write a move for each arc of the tree, with the true masses. Return their cost."""
    flows, cost = true_flows(tree, a, b), 0.0
    for node in range(len(flows)):
        if 0 < tree.enter[node] < OUTSIDE:
            source, target = arc_above(tree, node)
            square = squared_length(costs.sources, source, targets, target)
            cost += flows[node] * (square if costs.squared else np.sqrt(square))
            plan.source[place], plan.target[place] = a.chosen[source], b.chosen[target]
            plan.share[place] = flows[node]
            place += 1
    return cost
