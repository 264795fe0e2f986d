"""Exact transport between listed pairs of measures: its limit, its plans and its interruption."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial

import numpy as np

from wasserlearn.core.blocks import raise_if_cancelled
from wasserlearn.core.validation import SampleError
from wasserlearn.data.measures import Samples, as_measures, support_sizes
from wasserlearn.kernels.simplex.hierarchy import order_by_cells
from wasserlearn.kernels.simplex.masses import Moves
from wasserlearn.kernels.simplex.solve import Clouds, solve_pairs

MAX_POINTS = 2**17
"""The most points with mass in one measure. A dense 362×362 image has nearly that many."""

_BRIEF_WORK = 2e6  # The sum of squared sizes that is solved before anyone could press Ctrl-C.


def check_sizes(samples: Samples) -> None:
    """Refuse the first sample that is too large to solve exactly."""
    sizes = support_sizes(samples)
    for index in np.flatnonzero(sizes > MAX_POINTS).tolist():
        raise SampleError(
            index,
            f"has {sizes[index]:,} points with mass, and exact transport takes at most "
            f"{MAX_POINTS:,}. Reduce the images (--size 64), or use the metric 'sliced'.",
        )


def pack(samples: Samples) -> Clouds:
    """Checked samples in the solver's form. The points of an image are its non-empty pixels."""
    if isinstance(samples, list):
        sizes, n_axes = np.array([len(m.weights) for m in samples]), samples[0].points.shape[1]
    else:
        sizes, n_axes = support_sizes(samples), 2
    starts = np.concatenate([[0], np.cumsum(sizes)], dtype=np.int64)
    points, weights = np.empty((starts[-1], n_axes)), np.empty(starts[-1])
    order, largest = np.empty(starts[-1], np.uint32), np.empty(len(samples))
    for index in range(len(samples)):
        (measure,) = as_measures(samples[index : index + 1])
        rows = slice(starts[index], starts[index + 1])
        points[rows], weights[rows] = measure.points, measure.shares
        # Points without mass take no part, so they must not set the scale.
        points[rows][weights[rows] == 0] = 0
        largest[index] = np.abs(points[rows]).max()
        order[rows] = np.arange(sizes[index])
        order_by_cells(points[rows], order[rows])
    reach = np.ldexp(0.5, np.frexp(np.maximum(largest, 1e-300))[1])
    return Clouds(starts, points, weights, order, reach)


def exact_distances(
    x: Clouds, y: Clouds, rows: np.ndarray, columns: np.ndarray, squared: bool
) -> np.ndarray:
    """W2 (if ``squared``) or W1 from ``x[rows[k]]`` to ``y[columns[k]]``, for each ``k``."""
    return _solve(x, y, rows, columns, squared, np.zeros(len(rows), np.int64))[0]


def exact_plans(
    x: Clouds, y: Clouds, rows: np.ndarray, columns: np.ndarray, squared: bool
) -> list[Moves]:
    """An optimal plan for each of the same pairs. Points are numbered within their measure."""
    sizes = _pair_sizes(x, y, rows, columns)
    places = np.cumsum(sizes) - sizes
    moves = _solve(x, y, rows, columns, squared, places)[1]
    plans = []
    for place, size in zip(places, sizes, strict=True):
        used = place + np.flatnonzero(moves.share[place : place + size])
        plans.append(Moves(*(column[used] for column in moves)))
    return plans


def _pair_sizes(x: Clouds, y: Clouds, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return x.starts[rows + 1] - x.starts[rows] + y.starts[columns + 1] - y.starts[columns]


def _solve(
    x: Clouds, y: Clouds, rows: np.ndarray, columns: np.ndarray, squared: bool, places: np.ndarray
) -> tuple[np.ndarray, Moves]:
    if x.points.shape[1] != y.points.shape[1]:
        dimensions = x.points.shape[1], y.points.shape[1]
        raise ValueError(
            "Points in {} and in {} dimensions cannot be compared.".format(*dimensions)
        )
    sizes = _pair_sizes(x, y, rows, columns)
    room = (places + sizes).max(initial=0)
    moves = Moves(np.zeros(room, np.int64), np.zeros(room, np.int64), np.zeros(room))
    stop = np.zeros(1, bool)
    work = partial(solve_pairs, x, y, rows, columns, squared, moves, places, stop)
    is_compiled = bool(solve_pairs.overloads)
    is_brief = is_compiled and np.square(sizes, dtype=float).sum() < _BRIEF_WORK
    return work() if is_brief else _watch(work, stop), moves


def _watch(work: Callable[[], np.ndarray], stop: np.ndarray) -> np.ndarray:
    """Compiled code is deaf to Ctrl-C. Run it aside, and raise its ``stop`` flag on leaving."""
    outcome: Future[np.ndarray] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    try:
        threading.Thread(target=run, name="simplex", daemon=True).start()
        while not wait([outcome], timeout=0.1).done:
            raise_if_cancelled()
        return outcome.result()
    finally:
        stop[0] = True
