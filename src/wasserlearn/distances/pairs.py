"""Two batches made ready for one metric, from which any pairs can be solved."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from wasserlearn.core.blocks import map_rows
from wasserlearn.data.measures import Samples, check_two_batches, join_samples
from wasserlearn.distances.metric import Metric
from wasserlearn.distances.names import get_metric

BLOCK_SECONDS = 0.25


def fitted_metric(
    metric: Any, samples: Samples, n_jobs: int | None = -1, verbose: bool = False
) -> Metric:
    """A copy of a metric, or of the one so named, fitted on checked samples.

    A metric that is already fitted is returned as it is.
    """
    metric = get_metric(metric)
    if not metric.is_fitted:
        metric = clone(metric)
        metric.learn(samples, n_jobs, verbose)
    return metric


@dataclass(frozen=True, eq=False)
class Pairs:
    """A fitted metric with two prepared batches, which are one object where there is no ``Y``."""

    metric: Metric
    x: Any
    y: Any
    shape: tuple[int, int]
    per_block: int

    @classmethod
    def of(
        cls, X: Any, Y: Any, metric: Any, n_jobs: int | None = -1, verbose: bool = False
    ) -> "Pairs":
        """Check the batches, fit the metric on ``Y`` (else ``X``) and prepare each sample."""
        first, second = check_two_batches(X, Y)
        both = first if Y is None else join_samples(first, second)
        metric = get_metric(metric)
        metric = fitted_metric(metric, second if metric.learns else both, n_jobs, verbose)
        x = metric.prepare(first, n_jobs, verbose)
        y = x if Y is None else metric.prepare(second, n_jobs, verbose)
        per_block = np.clip(BLOCK_SECONDS / metric.seconds_per_pair(both), 1, 2**16)
        return cls(metric, x, y, (len(first), len(second)), int(per_block))

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The distances of the listed pairs, solved in this thread."""
        rows, columns = (np.ascontiguousarray(side, np.int64) for side in (rows, columns))
        return self.metric.between(self.x, self.y, rows, columns)

    def solve(
        self,
        rows: np.ndarray,
        columns: np.ndarray,
        n_jobs: int | None = -1,
        progress: str | None = None,
    ) -> np.ndarray:
        """The distances of the listed pairs, solved in parallel."""
        shared = self, rows, columns
        return map_rows(
            _listed, len(rows), self.per_block, *shared, n_jobs=n_jobs, progress=progress
        )


def _listed(block: slice, pairs: Pairs, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return pairs.between(rows[block], columns[block])
