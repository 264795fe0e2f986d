"""Shrink the directions in which samples of one class already differ."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from wasserlearn.core.validation import check_count

_ROWS_FOR_AXES = 4000


class Whitening(TransformerMixin, BaseEstimator):
    """Project on the leading axes, then whiten by the pooled within-class covariance.

    Without labels, all samples are one class.

    Parameters
    ----------
    n_components : int
        The most axes to keep.
    shrinkage : float
        The share of the covariance's trace that is added to its diagonal.
    random_state : int or RandomState, optional
        Seeds the search for the axes.

    Attributes
    ----------
    mean_ : array of shape (n_features,)
    components_ : array of shape (n_features, n_axes)
    """

    def __init__(
        self, n_components: int = 200, shrinkage: float = 0.015, random_state: Any = 0
    ) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the axes and the covariance."""
        if not self.shrinkage > 0:
            raise ValueError(f"shrinkage must be above 0, not {self.shrinkage!r}.")
        rows = validate_data(self, X, dtype=np.float32)
        self.mean_ = rows.mean(axis=0, dtype=float).astype(np.float32)
        n_axes = check_count("n_components", self.n_components)
        axes = _leading_axes(rows, self.mean_, n_axes, check_random_state(self.random_state))
        scores = (rows @ axes).astype(float)
        labels = np.zeros(len(rows)) if y is None else np.asarray(y)
        check_consistent_length(rows, labels)
        codes = np.unique(labels, return_inverse=True)[1]
        means = one_hot(codes).T @ scores / np.bincount(codes)[:, None]
        scores -= means[codes]
        variances, turn = np.linalg.eigh(scores.T @ scores / len(rows))
        floor = self.shrinkage * variances.sum() or 1.0  # No class varies: nothing to shrink.
        self.components_ = axes @ (turn / np.sqrt(abs(variances) + floor)).astype(np.float32)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Whitened rows, as float32."""
        check_is_fitted(self)
        return self.transform_block(validate_data(self, X, dtype=np.float32, reset=False))

    def transform_block(self, rows: np.ndarray) -> np.ndarray:
        """``transform`` for float32 rows that are already checked."""
        return rows @ self.components_ - self.mean_ @ self.components_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def one_hot(codes: np.ndarray) -> sparse.csr_array:
    """A row for each sample, with a 1 in its class's column."""
    ones = np.ones(len(codes), np.float32)
    return sparse.csr_array((ones, codes, np.arange(len(codes) + 1)))


def _leading_axes(rows: np.ndarray, mean: np.ndarray, n_axes: int, rng: Any) -> np.ndarray:
    """Orthonormal columns near the span of the principal axes, by one power iteration."""
    centred = rows[np.sort(rng.permutation(len(rows))[:_ROWS_FOR_AXES])]
    centred -= mean
    mixtures = rng.standard_normal((len(centred), min(n_axes, *centred.shape)))
    axes = np.linalg.qr(centred.T @ mixtures.astype(np.float32)).Q
    return np.linalg.qr(centred.T @ (centred @ axes)).Q
