"""The cumulative distribution transform of 1-D signals."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from wasserlearn.core.blocks import map_rows
from wasserlearn.core.validation import SampleError, check_count, check_mass
from wasserlearn.kernels.quantiles import quantiles
from wasserlearn.transforms.levels import (
    check_features,
    check_reference,
    reference_levels,
    to_histograms,
    uniform_levels,
)


class CDT(TransformerMixin, BaseEstimator):
    """Describe a signal by its quantiles, in samples from its centre.

    With no reference, the root mean square difference of two rows is the Wasserstein distance
    between their signals.

    Parameters
    ----------
    n_quantiles : int, optional
        By default the length of the signals.
    reference : 1-D array, optional
        The features are then the map that carries this signal to the sample, at evenly spaced
        points across its support. By default the levels are ``(k + 1/2) / n``.
    signed : bool
        Accept negative values. A row is then the quantiles of the positive part, those of the
        negative part, and the two parts' shares of the absolute mass. An empty part sits at
        the centre of the other's quantiles.
    n_jobs : int
        Threads; -1 uses all cores.

    Attributes
    ----------
    levels_ : array of shape (n_quantiles,)
    """

    def __init__(
        self,
        n_quantiles: int | None = None,
        reference: np.ndarray | None = None,
        signed: bool = False,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_quantiles = n_quantiles
        self.reference = reference
        self.signed = signed
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fix the levels and the length of the signals."""
        length = check_signals(self, X, self.signed, reset=True).shape[1]
        n_levels = length if self.n_quantiles is None else self.n_quantiles
        n_levels = check_count("n_quantiles", n_levels)
        if self.reference is None:
            self.levels_ = uniform_levels(n_levels)
        else:
            self.levels_ = reference_levels(check_reference(self.reference, ndim=1), n_levels)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Features of shape ``(n, n_quantiles)``, or ``(n, 2 * n_quantiles + 2)`` if signed."""
        check_is_fitted(self)
        signals = check_signals(self, X, self.signed, reset=False)
        return map_rows(
            lambda rows: self.transform_block(signals[rows]),
            len(signals),
            2**17 // signals.shape[1],
            n_jobs=self.n_jobs,
        )

    def transform_block(self, signals: np.ndarray) -> np.ndarray:
        """``transform`` for signals that are already checked, on the calling thread."""
        signals = np.array(signals, dtype=float, order="C")
        signals /= abs(signals).max(axis=1, keepdims=True)
        parts = np.maximum([signals, -signals], 0) if self.signed else signals[None]
        places = np.array([quantiles(part, self.levels_[None]) for part in parts])
        places -= signals.shape[1] / 2
        if not self.signed:
            return places[0]
        shares = parts.sum(axis=2, keepdims=True) / parts.sum(axis=(0, 2))[:, None]
        places = np.where(shares > 0, places, places[::-1].mean(axis=2, keepdims=True))
        return np.hstack([*places, *shares])

    def inverse_transform(self, X: Any) -> np.ndarray:
        """Signals whose absolute values sum to 1."""
        check_is_fitted(self)
        n_levels = len(self.levels_)
        features = check_features(X, 2 * n_levels + 2 if self.signed else n_levels)
        return map_rows(
            lambda rows: self._invert(features[rows]),
            len(features),
            2**17 // features.shape[1],
            n_jobs=self.n_jobs,
        )

    def _invert(self, features: np.ndarray) -> np.ndarray:
        if not self.signed:
            return to_histograms(features, self.levels_, self.n_features_in_)
        places = features[:, :-2].reshape(len(features), 2, -1)
        parts = to_histograms(places, self.levels_, self.n_features_in_)
        return parts[:, 0] * features[:, -2:-1] - parts[:, 1] * features[:, -1:]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = not self.signed
        return tags


def check_signals(estimator: BaseEstimator, X: Any, signed: bool, reset: bool) -> np.ndarray:
    """Rows of one length, each finite, not blank and, unless ``signed``, not negative."""
    if isinstance(X, list | tuple):
        for index in (k for k, row in enumerate(X) if np.shape(row) != np.shape(X[0])):
            raise SampleError(index, "differs in length from the first. Resample or pad them.")
    signals = validate_data(
        estimator, X, reset=reset, ensure_all_finite=False, ensure_min_features=1 + reset
    )
    extremes = np.column_stack([signals.min(axis=1), signals.max(axis=1)])
    if not signed:
        for index in np.flatnonzero(extremes[:, 0] < 0).tolist():
            raise SampleError(index, "goes below zero. Negative values in data need signed=True.")
    check_mass(np.abs(extremes, dtype=float))
    return signals
