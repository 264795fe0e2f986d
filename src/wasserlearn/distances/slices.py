"""Samples seen along lines: what the sliced metric and the lower bounds share."""

import math

import numpy as np

from wasserlearn.core.blocks import map_rows
from wasserlearn.data.measures import Images, Samples, as_measures, support_sizes
from wasserlearn.distances.metric import check_squarable
from wasserlearn.kernels.slices import quantile_means
from wasserlearn.transforms import projection


def n_dimensions(samples: Samples) -> int:
    return 2 if isinstance(samples, Images) else samples[0].points.shape[1]


def directions(n_dims: int, count: int, seed: int = 0) -> np.ndarray:
    """At least ``count`` unit vectors, whose squared projections of any vector have one mean.

    In the plane they are the Radon-CDT's angles, as (row, column). In more dimensions they are
    whole orthonormal bases, drawn at random.
    """
    if n_dims == 1:
        return np.ones((1, 1))
    if n_dims == 2:
        right, up = projection.directions(count).T
        return np.column_stack([-up, right])
    gaussians = np.random.default_rng(seed).normal(size=(math.ceil(count / n_dims), n_dims, n_dims))
    return np.linalg.qr(gaussians).Q.reshape(-1, n_dims)


def slice_means(
    samples: Samples,
    lines: np.ndarray,
    n_bins: int,
    n_jobs: int | None = -1,
    progress: str | None = None,
) -> np.ndarray:
    """The mean of each sample's exact quantile function over equal bins: (sample, line, bin)."""
    check_squarable(samples)
    per_block = min(2**21 // (len(lines) * int(support_sizes(samples).max())), 256)
    shared = samples, lines, n_bins
    return map_rows(_means, len(samples), per_block, *shared, n_jobs=n_jobs, progress=progress)


def _means(rows: slice, samples: Samples, lines: np.ndarray, n_bins: int) -> np.ndarray:
    means = []
    for measure in as_measures(samples[rows]):
        positions = lines @ measure.points.T
        means.append(quantile_means(positions, np.argsort(positions), measure.shares, n_bins))
    return np.array(means)
