"""Exact transport for many pairs of measures in one call, each solved from coarse to fine."""

import math
from typing import NamedTuple

import numpy as np

from wasserlearn.kernels.jit import kernel

from .hierarchy import Hierarchy, build_hierarchy, level_of, split_points
from .masses import NOISE, find_twins, support, to_shares, true_flows, whole_masses
from .pricing import Costs, inherit_groups, make_costs, optimise
from .steps import ground_cost, lean_step, step
from .tree import OUTSIDE, Arcs, Tree, arc_above, grow_tree, list_arcs

ACCURACY = 1e-10
"""The cost found is proved to exceed the least by no more than this share."""


class Clouds(NamedTuple):
    """Measures end to end: number ``k`` is the rows from ``starts[k]`` to ``starts[k + 1]``."""

    points: np.ndarray
    weights: np.ndarray
    starts: np.ndarray


class Moves(NamedTuple):
    """Each move takes a share of the whole mass from a source point to a target point."""

    source: np.ndarray
    target: np.ndarray
    share: np.ndarray


@kernel
def solve_pairs(x, y, rows, columns, squared, distances, moves, places, stop) -> None:
    for pair in range(len(rows)):
        a, b = slice(x.starts[rows[pair]], x.starts[rows[pair] + 1]), slice(y.starts[columns[pair]], y.starts[columns[pair] + 1])
        source_points, target_points = x.points[a], y.points[b]
        supplies, demands = to_shares(x.weights[a]), to_shares(y.weights[b])
        plan, count = moves, places[pair]
        if not squared:
            count = _cancel_shared(source_points, target_points, supplies, demands, moves, count)
        senders, receivers = support(supplies), support(demands)
        if len(senders) < len(receivers):
            source_points, supplies, senders, target_points, demands, receivers = (
                target_points, demands, receivers, source_points, supplies, senders)
            plan = Moves(moves.target, moves.source, moves.share)
        distances[pair] = 0.0
        if len(receivers) and not stop[0]:
            given, taken, heaviest = whole_masses(supplies, demands, len(senders))
            scale = _scale(source_points, senders, target_points, receivers)
            top = 0
            while len(senders) > 1 << top:
                top += 2
            sources = build_hierarchy(source_points, given, senders, scale, top)
            targets = build_hierarchy(target_points, taken, receivers, scale, top)
            root = 0
            while receivers[root] != heaviest:
                root += 1

            size = len(senders) + len(receivers)
            arcs = Arcs(np.empty(size, np.uint32), np.empty(size, np.uint32), np.empty(size, np.int64))
            arcs.source[0], arcs.target[0], arcs.flow[0] = 0, 0, level_of(sources, top)[1][0]
            level = top
            groups = np.empty((0, 0), np.uint32)
            while True:
                here, there = level_of(sources, level)[0], level_of(targets, level)[0]
                tree = grow_tree(arcs, len(here), len(there), root >> level)
                costs = make_costs(tree, here, there, squared)
                tolerance = optimise(tree, costs, groups, 0.0, stop)
                if level == 0:
                    break
                level -= 2
                if len(there) > 16 and here.shape[1] < 8 or len(there) > 256:
                    groups = inherit_groups(tree, costs, len(level_of(sources, level)[0]), 8)
                list_arcs(tree, arcs)
                turned = Arcs(arcs.target, arcs.source, arcs.flow)
                for half in (level + 1, level):
                    points, masses = level_of(sources, half)
                    split_points(arcs, points, masses, level_of(targets, half + 1)[0], squared)
                    split_points(turned, *level_of(targets, half), points, squared)

            cost = _write_plan(tree, costs, supplies, demands, senders, receivers, plan, count)
            if tolerance > ACCURACY * cost > 0:
                for node in range(len(tree.potential)):
                    costs.offsets[node] = tree.potential[node] if tree.enter[node] != OUTSIDE else 0.0
                optimise(tree, costs, groups, ACCURACY * cost / 100, stop)
                cost = _write_plan(tree, costs, supplies, demands, senders, receivers, plan, count)
            distances[pair] = (np.sqrt(cost) if squared else cost) / scale


@step
def _write_plan(tree, costs, supplies, demands, senders, receivers, plan, count):
    surplus = np.empty(len(tree.enter), np.float64)
    for node in range(len(surplus)):
        surplus[node] = -demands[receivers[node]] if node < len(receivers) else 0.0
    for source in range(len(senders)):
        surplus[tree.first_source + source] = supplies[senders[source]]
    flows, cost = true_flows(tree, surplus), 0.0
    for node in range(len(flows)):
        if 0 < tree.enter[node] < OUTSIDE:
            source, target = arc_above(tree, node)
            cost += flows[node] * ground_cost(costs.sources, source, costs.targets, target, costs.squared)
            plan.source[count], plan.target[count] = senders[source], receivers[target]
            plan.share[count] = flows[node]
            count += 1
    return cost


@step
def _cancel_shared(a, b, supplies, demands, moves, count):
    twins = find_twins(a, b)
    for source in range(len(a)):
        target = twins[source]
        shared = min(supplies[source], demands[target]) if target >= 0 else 0.0
        if shared > 0:
            supply, demand = supplies[source] - shared, demands[target] - shared
            supplies[source] = supply if supply > NOISE * shared else 0.0
            demands[target] = demand if demand > NOISE * shared else 0.0
            moves.source[count], moves.target[count], moves.share[count] = source, target, shared
            count += 1
    return count


@lean_step
def _scale(a, senders, b, receivers):
    largest = 1e-300
    for points, chosen in ((a, senders), (b, receivers)):
        for row in range(len(chosen)):
            for axis in range(points.shape[1]):
                largest = max(largest, abs(points[chosen[row], axis]))
    return math.ldexp(1.0, -math.frexp(largest)[1])
