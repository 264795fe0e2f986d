"""Starting bases: a greedy one for the coarsest level, and for each other its coarser solution."""

import numpy as np

from wasserlearn.kernels.lanes import load, store

from .costs import NEVER, TILE, cheapest
from .hierarchy import Hierarchy, level_of
from .steps import helper, signed, squared_length, stage, step
from .tree import Arcs, Tree, list_arcs


@stage
def refine(
    tree: Tree,
    arcs: Arcs,
    sources: Hierarchy,
    source_level: int,
    targets: Hierarchy,
    target_level: int,
    squared: bool,
) -> None:
    """Write to ``arcs`` a basis two levels below the tree's. Targets at level 0 stay there."""
    list_arcs(tree, arcs)
    turned = Arcs(arcs.target, arcs.source, arcs.flow)
    for _ in range(2):
        source_level -= 1
        points, masses = level_of(sources, source_level)
        _split_sources(arcs, points, masses, level_of(targets, target_level)[0], squared)
        if target_level:
            target_level -= 1
            _split_sources(turned, *level_of(targets, target_level), points, squared)


@step
def _split_sources(
    arcs: Arcs, points: np.ndarray, masses: np.ndarray, partners: np.ndarray, squared: bool
) -> None:
    """Replace each source of ``arcs`` by its two halves among ``points``.

    The first half takes the arcs that suit it best, and one arc is shared, so a tree stays a tree.
    """
    n_merged = (len(points) + 1) // 2
    n_arcs = n_merged + len(partners) - 1
    stops = np.zeros(n_merged + 1, np.uint32)
    for arc in range(n_arcs):
        stops[arcs.source[arc] + 1] += 1
    for merged in range(n_merged):
        stops[merged + 1] += stops[merged]
    queue, keys = np.empty(n_arcs, np.uint32), np.empty(n_arcs, np.float64)
    for arc in range(n_arcs):
        merged, partner = signed(arcs.source[arc]), signed(arcs.target[arc])
        to_first = squared_length(points, 2 * merged, partners, partner)
        to_second = squared_length(points, min(2 * merged + 1, len(points) - 1), partners, partner)
        if not squared:
            to_first, to_second = np.sqrt(to_first), np.sqrt(to_second)
        queue[stops[merged]], keys[stops[merged]] = arc, to_first - to_second
        stops[merged] += 1

    start = 0
    for merged in range(n_merged):
        _sort(keys, queue, start, signed(stops[merged]))
        half, wanted = 2 * merged, masses[2 * merged]
        for rank in range(start, stops[merged]):
            arc = queue[rank]
            flow, arcs.source[arc] = arcs.flow[arc], half
            if flow > wanted:
                half += 1
                arcs.source[n_arcs], arcs.target[n_arcs] = half, arcs.target[arc]
                arcs.flow[arc], arcs.flow[n_arcs] = wanted, flow - wanted
                n_arcs += 1
                wanted += masses[half]
            wanted -= flow
        start = signed(stops[merged])


@helper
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


@step
def greedy_arcs(arcs: Arcs, matrix: np.ndarray, supplies: np.ndarray, demands: np.ndarray) -> None:
    """Let each source in turn fill the targets that are nearer to it than they are to most."""
    n_sources, width = matrix.shape
    usual, row = np.zeros(width, np.float64), np.empty(width, np.float64)
    for source in range(n_sources):
        for start in range(0, width, TILE):
            share = load(matrix, source * width + start, TILE) * (1 / n_sources)
            store(usual, start, load(usual, start, TILE) + share)
    wanted = np.empty(len(demands), np.int64)
    for target in range(width):
        if target < len(demands):
            wanted[target] = demands[target]
        else:
            usual[target] = -NEVER
    count = 0
    for source in range(n_sources):
        for start in range(0, width, TILE):
            store(row, start, load(matrix, source * width + start, TILE) - load(usual, start, TILE))
        supply = supplies[source]
        while supply > 0:
            target = cheapest(row, 0.0)
            flow = min(supply, wanted[target])
            arcs.source[count], arcs.target[count], arcs.flow[count] = source, target, flow
            count += 1
            supply -= flow
            wanted[target] -= flow
            if wanted[target] == 0:
                row[target], usual[target] = NEVER, -NEVER
