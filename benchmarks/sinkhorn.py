"""Sinkhorn and unbalanced on COIL-20 at 64×64, beside POT's solvers, on one core.

Each solver gets the least effort that brings every distance within 0.1%. POT's cost matrix and
the two debiasing problems of each pair are left out of its time, and are part of ours.
"""

import time
import warnings
from functools import partial

import numpy as np
import ot
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

import wasserlearn as wl
from benchmarks import datasets, timing

SIDE, BLUR, REACH, ERROR = 64, 3.0, 16.0, 1e-3
EPSILON = 2 * BLUR**2
AXIS_KERNEL = np.exp(-(np.subtract.outer(np.arange(SIDE), np.arange(SIDE)) ** 2) / EPSILON)
ITERATIONS = [12, 16, 24, 32, 48, 64, 80, 96, 128]
TOLERANCES = [0.1, 0.05, 0.03, 0.02, 0.01, 0.003]


class Problem:
    """One image against several, with a plain iteration that gives the reference values.

    Plans are ``u * exp(-cost / ε) * v``. Masses are divided by the pair's mean, or to 1 each.
    """

    def __init__(self, images, penalty):
        masses = images.reshape(len(images), -1).astype(float)
        totals = masses.sum(axis=1, keepdims=True)
        self.penalty = penalty
        self.power = 1 / (1 + EPSILON / penalty)
        self.masses = masses / (totals if np.isinf(penalty) else totals[0])
        totals = self.masses.sum(axis=1)
        self.means = (totals[0] + totals[1:]) / 2

    def pair(self, k):
        return self.masses[0] / self.means[k], self.masses[k + 1] / self.means[k]

    def reply(self, scaling):
        return (AXIS_KERNEL @ scaling.reshape(SIDE, SIDE) @ AXIS_KERNEL).ravel() ** -self.power

    def value(self, a, b, v):
        """The dual value of a scaling and the best reply to it."""
        logs = np.log(self.reply(v)), np.log(np.divide(v, b, np.ones_like(b), where=b > 0))
        if np.isinf(self.penalty):
            return EPSILON * (a @ logs[0] + b @ logs[1])
        kept_a, kept_b = (np.exp(-EPSILON / self.penalty * log) for log in logs)
        return self.penalty * (a @ (1 - kept_a) + b @ (1 - kept_b)) - EPSILON * a @ kept_a

    def solved(self, a, b):
        v = b
        for _ in range(400):
            v = b * self.reply(a * self.reply(v))
        return self.value(a, b, v)

    def references(self):
        """For each pair, its transport value and its distance."""
        pairs = map(self.pair, range(len(self.means)))
        values = np.array([[self.solved(*p) for p in [(a, b), (a, a), (b, b)]] for a, b in pairs])
        return values[:, 0], np.sqrt(values @ [1, -0.5, -0.5])


def one_by_one(solver, problem, cost, iterations):
    """Two pairs in a loop, each on its non-empty pixels."""
    scalings = np.zeros((2, SIDE**2))
    for k, v in enumerate(scalings):
        a, b = problem.pair(k)
        costs = cost[a > 0][:, b > 0]
        v[b > 0] = solver(a[a > 0], b[b > 0], costs, problem.penalty, iterations)
    return scalings


def knopp(a, b, cost, penalty, iterations):
    return ot.sinkhorn(a, b, cost, EPSILON, numItermax=iterations, log=True)[1]["v"]


def unbalanced(a, b, cost, penalty, iterations):
    method = "sinkhorn_translation_invariant"
    _, log = ot.sinkhorn_unbalanced(
        a, b, cost, EPSILON, penalty, method=method, numItermax=iterations, log=True
    )
    return b * np.exp(log["logv"])


def all_at_once(dtype, problem, cost, iterations):
    """POT's form for one histogram against many, which shares the kernel between the pairs."""
    a, others = problem.masses[0], problem.masses[1:].T
    used = others.any(axis=1)
    costs, a, others = (x.astype(dtype) for x in (cost[a > 0][:, used], a[a > 0], others[used]))
    scalings = np.zeros((others.shape[1], SIDE**2))
    if np.isinf(problem.penalty):
        scalings[:, used] = knopp(a, others, costs, None, iterations).T
        return scalings
    # This form regularises by plain entropy; these powers make it the same problem.
    a, others = (mass ** (1 / problem.power) for mass in (a, others))
    _, log = ot.sinkhorn_unbalanced(
        a, others, costs, EPSILON, problem.penalty, numItermax=iterations, log=True
    )
    scalings[:, used] = np.exp(log["logv"]).T
    return scalings * problem.means[:, None] ** (-1 / (1 + problem.power))


def time_peer(solver, problem, cost, values, distances):
    """Seconds a pair, iterations and the largest error, at the first count that is enough."""
    for iterations in ITERATIONS:
        start = time.perf_counter()
        scalings = solver(problem, cost, iterations)
        seconds = time.perf_counter() - start
        found = np.array([problem.value(*problem.pair(k), v) for k, v in enumerate(scalings)])
        error = np.max(abs(found - values[: len(found)]) / (2 * distances[: len(found)] ** 2))
        if error <= ERROR:
            break
    return seconds / len(found), iterations, error


def main():
    options = timing.arguments(__doc__).parse_args()
    images = datasets.sample(options.data, "COIL-20", 33)[0]
    images = images.reshape(-1, SIDE, 2, SIDE, 2).mean(axis=(2, 4))
    pixels = np.argwhere(np.ones((SIDE, SIDE)))
    cost = cdist(pixels, pixels, "sqeuclidean")
    at_once = {"32 pairs at once": partial(all_at_once, np.float64)}
    balanced_peers = {"a loop": partial(one_by_one, knopp)} | at_once
    unbalanced_peers = {"a translation-invariant loop": partial(one_by_one, unbalanced)} | at_once
    unbalanced_peers["32 pairs at once, float32"] = partial(all_at_once, np.float32)
    timing.print_header("Problem", "Solver", "ms a pair", "Largest error", "Ratio")
    for name, metric, penalty, peers in [
        ("Balanced", wl.Sinkhorn(BLUR), np.inf, balanced_peers),
        ("Unbalanced", wl.Unbalanced(REACH, BLUR), REACH**2, unbalanced_peers),
    ]:
        problem = Problem(images, penalty)
        values, distances = problem.references()
        run = partial(wl.pairwise_distances, images[:1], images[1:], metric, n_jobs=1)
        for tolerances in [[metric.tolerance], TOLERANCES]:
            for metric.tolerance in tolerances:
                if (error := abs(run()[0] / distances - 1).max()) <= ERROR:
                    break
            ours = timing.best_seconds(run) / len(values)
            label = f"wasserlearn, tolerance {metric.tolerance}"
            timing.print_row(name, label, f"{ours * 1e3:.1f}", f"{error:.0e}", "")
        for peer, solver in peers.items():
            seconds, iterations, error = time_peer(solver, problem, cost, values, distances)
            cells = f"{seconds * 1e3:.0f}", f"{error:.0e}", f"{seconds / ours:.0f}×"
            timing.print_row(name, f"POT, {peer}, {iterations} iterations", *cells)


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
