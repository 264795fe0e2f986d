"""Two batches made ready for one metric, from which any pairs can be solved."""

import time
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from wasserlearn.core.blocks import map_rows, raise_if_cancelled, row_blocks, run_blocks
from wasserlearn.core.threads import count_threads
from wasserlearn.data.measures import Samples, check_two_batches, join_samples, naming_y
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
    """A fitted metric with two prepared batches.

    The pairs are numbered row by row. Without ``Y`` the matrix is symmetric, and only those
    above its diagonal count.
    """

    metric: Metric
    x: Any
    y: Any
    shape: tuple[int, int]
    symmetric: bool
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
        with naming_y():
            y = x if Y is None else metric.prepare(second, n_jobs, verbose)
        per_block = np.clip(BLOCK_SECONDS / metric.seconds_per_pair(both), 1, 2**17)
        return cls(metric, x, y, (len(first), len(second)), Y is None, int(per_block))

    def __len__(self) -> int:
        return int(self.first_number(self.shape[0]))

    def first_number(self, row: Any) -> Any:
        """How many pairs come before a row."""
        return row * self.shape[1] - (row * (row + 1) // 2 if self.symmetric else 0)

    def locate(self, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The row and the column of each numbered pair."""
        firsts = self.first_number(np.arange(self.shape[0]))
        rows = np.searchsorted(firsts, numbers, side="right") - 1
        return rows, numbers - firsts[rows] + (rows + 1 if self.symmetric else 0)

    def numbered(self, start: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows and columns of up to ``count`` pairs, from number ``start`` on."""
        return self.locate(np.arange(start, min(start + count, len(self))))

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The distances of the listed pairs, solved in this thread."""
        rows, columns = (np.ascontiguousarray(side, np.int64) for side in (rows, columns))
        distances = np.empty(len(rows))
        for part in row_blocks(len(rows), self.per_block):
            raise_if_cancelled()
            distances[part] = self.metric.between(self.x, self.y, rows[part], columns[part])
        return distances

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

    def solve_all(
        self, start: int = 0, n_jobs: int | None = -1, verbose: bool = False
    ) -> Generator[np.ndarray, None, None]:
        """Yield the distances of the pairs from number ``start`` on, block by block."""
        starts = range(start, len(self), self.per_block)
        progress = "Distances" if verbose else None
        return run_blocks(_consecutive, starts, self, n_jobs=n_jobs, progress=progress)

    def estimate_seconds(self, n_jobs: int | None = -1) -> float:
        """How long all the pairs will take, from timing a random block of them."""
        count = min(len(self), max(self.per_block, 3))
        if count == 0:
            return 0.0
        rows, columns = self.locate(np.sort(np.random.default_rng(0).integers(0, len(self), count)))
        self.between(rows[:1], columns[:1])  # Compilation is no part of the estimate.
        start = time.perf_counter()
        self.between(rows, columns)
        return (time.perf_counter() - start) / count * len(self) / count_threads(n_jobs)


def _consecutive(start: int, pairs: Pairs) -> np.ndarray:
    return pairs.between(*pairs.numbered(start, pairs.per_block))


def _listed(block: slice, pairs: Pairs, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return pairs.between(rows[block], columns[block])
