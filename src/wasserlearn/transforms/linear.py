"""Linear optimal transport: a sample is described by where it sends the points of a reference."""

import numpy as np

from wasserlearn.core.blocks import map_rows
from wasserlearn.data.measures import Measure, Samples, as_measures, support_sizes, take_samples
from wasserlearn.solvers.exact import Clouds, check_sizes, exact_plans, pack

MAX_DEFAULT_POINTS = 256
_N_EXAMPLES = 64
_N_ROUNDS = 2
_JITTER = 1e-3  # Of the reference's extent.
_POINTS_PER_BLOCK = 30_000


def learn_reference(samples: Samples, n_points: int | None, n_jobs: int | None) -> np.ndarray:
    """Equally heavy points, shape ``(n_points, d)``, near the barycentre of the samples.

    They are drawn from some of the samples, then moved to the mean of where those send them.
    """
    check_sizes(samples)
    if n_points is None:
        n_points = min(int(np.median(support_sizes(samples))), MAX_DEFAULT_POINTS)
    rng = np.random.default_rng(0)
    examples = take_samples(samples, rng.permutation(len(samples))[:_N_EXAMPLES])
    measures = as_measures(examples)
    counts = np.bincount(np.arange(n_points) % len(measures), minlength=len(measures))
    drawn = [rng.choice(m.points, n, p=m.shares) for m, n in zip(measures, counts, strict=True)]
    reference = np.concatenate(drawn)
    for _ in range(_N_ROUNDS):
        reference = destinations(reference, examples, n_jobs).mean(axis=0)
    return reference


def destinations(
    reference: np.ndarray, samples: Samples, n_jobs: int | None, progress: str | None = None
) -> np.ndarray:
    """Where the W2 plan to each sample takes each reference point, on average: ``(n, k, d)``."""
    check_sizes(samples)
    size = int(_POINTS_PER_BLOCK / (len(reference) + support_sizes(samples).mean()))
    # On a grid many plans tie, and rounding would pick among them. A fixed jitter picks instead.
    jitter = np.random.default_rng(0).uniform(-_JITTER, _JITTER, reference.shape)
    shared = pack([Measure(reference + jitter * np.ptp(reference, axis=0).max())]), samples
    return map_rows(_destinations, len(samples), size, *shared, n_jobs=n_jobs, progress=progress)


def _destinations(rows: slice, reference: Clouds, samples: Samples) -> np.ndarray:
    block = pack(samples[rows])
    numbers = np.arange(rows.stop - rows.start)
    plans = exact_plans(reference, block, np.zeros_like(numbers), numbers, squared=True)
    means = np.zeros((len(plans), *reference.points.shape))
    for mean, start, moves in zip(means, block.starts, plans, strict=False):
        np.add.at(mean, moves.source, moves.share[:, None] * block.points[start + moves.target])
    return means * len(reference.points)
