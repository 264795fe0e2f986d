"""What a metric must do. Matrices, neighbours, resuming and clusters are built on this alone."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from wasserlearn.core.validation import SampleError
from wasserlearn.data.measures import Samples, check_samples, support_sizes
from wasserlearn.kernels.vectors import row_distances


class ConvergenceError(ValueError):
    """A solver failed on one pair. ``pair`` holds its row and column in the matrix."""

    def __init__(self, pair: tuple[int, int], problem: str) -> None:
        super().__init__(pair, problem)
        self.pair = pair
        self.problem = problem

    def __str__(self) -> str:
        return "Samples {} and {}: ".format(*self.pair) + self.problem


def check_squarable(samples: Samples) -> None:
    """Refuse clouds whose squared lengths would overflow, or all vanish."""
    if isinstance(samples, list):
        check_peaks(np.array([abs(m.points[m.weights > 0]).max() for m in samples]))


def check_peaks(peaks: np.ndarray) -> None:
    """The same, given the largest magnitude in each sample."""
    index = int(peaks.argmax())
    if (peak := float(peaks[index])) and not 1e-100 < peak < 1e100:
        problem = f"has values of about {peak:.0e}, whose squares leave the range of floats."
        raise SampleError(index, f"{problem} Scale all the samples nearer to 1.")


class Metric(BaseEstimator):
    """A distance between samples. The constructor only stores its options.

    A subclass defines :meth:`between`, and :meth:`prepare` for work needed once a sample.
    """

    learns = False
    """Whether distances depend on the samples that the metric was fitted on."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from a batch of images or a list of measures, if there is anything to learn."""
        self.learn(check_samples(X))
        return self

    def learn(self, samples: Samples, n_jobs: int | None = -1, verbose: bool = False) -> None:
        """Set the fitted attributes from checked samples."""

    def prepare(self, samples: Samples, n_jobs: int | None = -1, verbose: bool = False) -> Any:
        """Put checked samples in the form that :meth:`between` reads, or refuse them."""
        return samples

    def between(self, x: Any, y: Any, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The float64 distance from ``x[rows[k]]`` to ``y[columns[k]]``, for each ``k``.

        ``x`` and ``y`` come from :meth:`prepare`. Threads call this at once, so it releases the
        GIL and changes nothing. A pair's result does not depend on the other pairs.
        """
        raise NotImplementedError

    def seconds_per_pair(self, samples: Samples) -> float:
        """A guess, good to a factor of ten, from which short blocks of work are cut."""
        return 2e-8 * float(np.mean(support_sizes(samples) ** 2.0))

    @property
    def is_fitted(self) -> bool:
        return any(name.endswith("_") and not name.startswith("_") for name in vars(self))


class FeatureMetric(Metric):
    """A metric that is the Euclidean distance between vectors, so that no matrix is needed.

    A subclass defines :meth:`prepare`, which returns those vectors as an ``(n, d)`` array.
    """

    def transform(self, X: Any) -> np.ndarray:
        """One vector for each sample. Their Euclidean distances are this metric."""
        if self.learns and not self.is_fitted:
            raise NotFittedError(f"{type(self).__name__} learns from data. Call fit first.")
        return self.prepare(check_samples(X))

    def between(self, x: Any, y: Any, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        order = np.argsort(columns, kind="stable")  # Each row of y is then fetched only once.
        distances = np.empty(len(rows))
        distances[order] = row_distances(x, y, rows[order], columns[order])
        return distances

    def seconds_per_pair(self, samples: Samples) -> float:
        return 1e-6
