"""The exact transport distances, and the plans behind them."""

from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from wasserlearn.data.measures import Images, Samples, check_two_batches, support_sizes
from wasserlearn.distances.metric import Metric
from wasserlearn.distances.names import get_metric
from wasserlearn.solvers.exact import Clouds, check_sizes, exact_distances, exact_plans, pack


class ExactMetric(Metric):
    """The least cost of moving one distribution of mass onto another."""

    squared: ClassVar[bool]
    """Whether a move costs the square of its length."""

    def prepare(self, samples: Samples, n_jobs: int | None = -1, verbose: bool = False) -> Clouds:
        check_sizes(samples)
        return pack(samples)

    def between(self, x: Clouds, y: Clouds, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return exact_distances(x, y, rows, columns, self.squared)

    def seconds_per_pair(self, samples: Samples) -> float:
        sizes = support_sizes(samples).astype(float)
        n_axes = 2 if isinstance(samples, Images) else samples[0].points.shape[1]
        return float(np.mean(5e-6 + 9e-7 * sizes + (1.5e-9 + 2e-10 * n_axes) * sizes**2))


class Wasserstein(ExactMetric):
    """Exact W2: the root mean square of the lengths moved, under the best plan.

    It is the metric ``"wasserstein"``. Each sample is first scaled to a total mass of 1.
    """

    squared = True


class EMD(ExactMetric):
    """Exact W1: the mean of the lengths moved, under the best plan.

    It is the metric ``"emd"``: the earth mover's distance, and on documents the word mover's.
    Each sample is first scaled to a total mass of 1.
    """

    squared = False


def transport_plan(a: Any, b: Any, metric: Any = "wasserstein") -> sparse.csr_array:
    """The cheapest way to move the mass of ``a`` onto ``b``.

    Parameters
    ----------
    a, b : 2-D array or Measure
    metric : "wasserstein" or "emd"

    Returns
    -------
    scipy.sparse.csr_array
        Entry ``(i, j)`` is the share of the mass that goes from point ``i`` of ``a`` to point
        ``j`` of ``b``. Pixels are numbered as in ``image.ravel()``, empty ones included. Rows sum
        to the weights of ``a`` and columns to those of ``b``, each scaled to a total of 1. Where
        several plans are equally cheap, this is one of them.
    """
    exact = get_metric(metric)
    if not isinstance(exact, ExactMetric):
        raise ValueError(f"Only 'wasserstein' and 'emd' have an exact plan, not {metric!r}.")
    x, y = map(exact.prepare, check_two_batches([a], [b]))
    only = np.zeros(1, np.int64)
    (moves,) = exact_plans(x, y, only, only, exact.squared)
    (rows, n_rows), (columns, n_columns) = _numbered(a, moves.source), _numbered(b, moves.target)
    return sparse.csr_array((moves.share, (rows, columns)), shape=(n_rows, n_columns))


def _numbered(sample: Any, points: np.ndarray) -> tuple[np.ndarray, int]:
    """The user's numbers for the solver's points, and how many numbers there are."""
    if hasattr(sample, "weights"):
        return points, len(sample.weights)
    return np.flatnonzero(sample)[points], np.size(sample)
