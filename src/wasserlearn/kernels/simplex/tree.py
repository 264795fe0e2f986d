"""The basis: a spanning tree of the arcs that carry mass, and the pivot that changes it."""

from typing import NamedTuple

import numpy as np

from wasserlearn.kernels.lanes import load, lowest, store, where

from .costs import TILE
from .steps import helper, round_up, signed, step, unsigned

OUTSIDE = 2**30
"""The entry time of a node that only pads the arrays."""

_CHUNK = 32  # Neighbouring nodes that a pivot passes over together if none of them moves.
_SMALL_TREE = 1024  # Up to this size, that test costs more than it saves.
_WRAP = 2**31


class Arcs(NamedTuple):
    """The first ``n + m - 1`` entries are a spanning tree on ``n`` sources and ``m`` targets."""

    source: np.ndarray
    target: np.ndarray
    flow: np.ndarray


class Tree(NamedTuple):
    """Targets are the first nodes, and sources start at ``first_source``.

    A walk around the tree enters a node at time ``enter`` and spends ``span`` steps in its
    subtree. A pivot cuts one stretch out of that walk, rotates it and puts it back elsewhere, so
    all times and potentials change in one vectorised pass, with no pointer to follow.
    """

    first_source: int
    parent: np.ndarray
    flow: np.ndarray  # On the arc to the parent.
    enter: np.ndarray
    span: np.ndarray
    potential: np.ndarray  # Source minus target is the cost, on each arc of the tree.


@step
def grow_tree(arcs: Arcs, n_sources: int, n_targets: int, root: int) -> Tree:
    """Hang arcs from the target ``root``. Potentials are left unset."""
    first_source = round_up(n_targets, TILE)
    size = round_up(first_source + n_sources, _CHUNK)
    parent, flow = np.empty(size, np.uint32), np.empty(size, np.int64)
    enter, span = np.empty(size, np.int32), np.empty(size, np.uint32)
    degree, peeled = np.empty(size, np.uint32), np.empty(size, np.uint32)
    for node in range(size):
        parent[node] = flow[node] = degree[node] = 0
        enter[node], span[node] = OUTSIDE, 2

    # A node holds the XOR of its neighbours and flows, so a leaf holds its parent and its flow.
    n_arcs = n_sources + n_targets - 1
    for arc in range(n_arcs):
        source, target = first_source + arcs.source[arc], signed(arcs.target[arc])
        for node, other in ((source, target), (target, source)):
            parent[node] ^= other
            flow[node] ^= arcs.flow[arc]
            degree[node] += 1
    degree[root] += 2
    n_leaves = 0
    for node in range(size):
        peeled[n_leaves] = node
        n_leaves += degree[node] == 1
    for rank in range(n_arcs):
        leaf = peeled[rank]
        above = parent[leaf]
        parent[above] ^= leaf
        flow[above] ^= flow[leaf]
        enter[leaf] = span[above] - 1  # Counted from the parent's, for now.
        span[above] += span[leaf]
        degree[above] -= 1
        peeled[n_leaves] = above
        n_leaves += degree[above] == 1

    enter[root] = 0
    for rank in range(n_arcs - 1, -1, -1):
        enter[peeled[rank]] += enter[parent[peeled[rank]]]
    return Tree(first_source, parent, flow, enter, span, np.empty(size, np.float64))


@step
def parents_first(tree: Tree) -> np.ndarray:
    """The nodes in the order of the walk, which starts at the root."""
    nodes = np.empty(2 * len(tree.enter), np.uint32)
    for time in range(len(nodes)):
        nodes[time] = OUTSIDE
    for node in range(len(tree.enter)):
        if tree.enter[node] != OUTSIDE:
            nodes[tree.enter[node]] = node
    count = 0
    for time in range(len(nodes)):
        nodes[count] = node = nodes[time]
        count += node != OUTSIDE
    return nodes[:count]


@helper
def arc_above(tree: Tree, node: int) -> tuple[int, int]:
    """The source and the target of the arc from a node to its parent."""
    node, parent = signed(node), signed(tree.parent[node])
    return max(node, parent) - tree.first_source, min(node, parent)


@helper
def pivot(tree: Tree, source: int, target: int, reduced_cost: float) -> None:
    """Send all the mass that can go round the cycle that a new arc closes."""
    start, end = unsigned(source), unsigned(target)
    start_flow, start_cut, apex = _bottleneck(tree, start, end)
    end_flow, end_cut, apex = _bottleneck(tree, end, start)
    amount = min(start_flow, end_flow)
    if start_flow < end_flow:
        cut, inner, outer, shift = start_cut, start, end, reduced_cost
    else:
        cut, inner, outer, shift = end_cut, end, start, -reduced_cost
    parent, flow, enter, span = tree.parent, tree.flow, tree.enter, tree.span
    first, length, pivot_time = signed(enter[cut]), signed(span[cut]), enter[inner]

    # The path from `inner` to `cut` turns over: a node is now entered where its child was left.
    node, change = inner, -amount
    new_parent, new_flow, new_enter, new_span = outer, amount, signed(pivot_time), length
    while new_parent != cut:
        above, old_flow, old_enter, old_span = parent[node], flow[node], enter[node], span[node]
        parent[node], flow[node] = new_parent, new_flow
        enter[node], span[node] = new_enter, new_span
        new_parent, new_flow = node, old_flow + change
        new_enter, new_span = signed(old_enter) + old_span - 1, length - old_span
        node, change = above, -change
    _push_up(tree, node, apex, change, -length)
    _push_up(tree, outer, apex, -amount, length)

    _move_stretch(tree, first, length, signed(pivot_time), signed(enter[outer]) + 1, shift)


@helper
def _bottleneck(tree: Tree, node: int, other: int) -> tuple[int, int, int]:
    """Climb until ``other`` is below. Every second arc on the way loses flow: find the least."""
    parent, flow, enter, span = tree.parent, tree.flow, tree.enter, tree.span
    time = enter[other]
    least, where = signed(2**63 - 1), node
    while unsigned(time - enter[node]) >= span[node]:
        where = node if flow[node] < least else where
        least = min(least, flow[node])
        node = parent[node]
        if unsigned(time - enter[node]) < span[node]:
            break
        node = parent[node]
    return least, where, node


@helper
def _push_up(tree: Tree, node: int, apex: int, change: int, growth: int) -> None:
    while node != apex:
        tree.flow[node] += change
        tree.span[node] += growth
        node, change = tree.parent[node], -change


@helper
def _move_stretch(tree: Tree, first: int, length: int, turn: int, place: int, shift: float) -> None:
    """Rotate ``length`` times from ``first`` on to start at ``turn``, and put them at ``place``.

    The potentials of their nodes change by ``shift``.
    """
    # Three runs of times move, between the bounds a, b, c and d: two of them are the stretch.
    if place <= first:
        a, b, c, d = place, first, turn, first + length
        ab, bc, cd = length, place + length - turn - 2, place - turn
    else:
        a, b, c, d = first, turn, first + length, place
        ab, bc, cd = place - turn - 2, place - length - turn, -length
    enter, potential = tree.enter, tree.potential
    small = len(enter) <= _SMALL_TREE
    for start in range(0, len(enter), _CHUNK):
        # Wrapping round 32 bits tests both ends of a range with one comparison.
        if small or lowest(load(enter, start, _CHUNK) - (a + _WRAP)) < d - a - _WRAP:
            for node in range(start, start + _CHUNK, 8):
                times = load(enter, node, 8)
                moves = where(times < c, np.int32(bc), where(times < d, np.int32(cd), 0))
                moves = where(times < a, np.int32(0), where(times < b, np.int32(ab), moves))
                store(enter, node, times + moves)
                shifts = where(times - (first + _WRAP) < length - _WRAP, shift, 0.0)
                store(potential, node, load(potential, node, 8) + shifts)


@step
def list_arcs(tree: Tree, arcs: Arcs) -> None:
    """Write the arcs of a tree."""
    count = 0
    for node in range(len(tree.enter)):
        if 0 < tree.enter[node] < OUTSIDE:
            arcs.source[count], arcs.target[count] = arc_above(tree, node)
            arcs.flow[count] = tree.flow[node]
            count += 1
