"""Kernel ridge regression onto the classes, read as distances."""

from typing import Any, Self

import numpy as np
from scipy import linalg
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from wasserlearn.classify.base import DistanceClassifier, encode_labels, ranks_in_class
from wasserlearn.core.blocks import map_rows, row_blocks
from wasserlearn.core.validation import check_count
from wasserlearn.transforms.whitening import one_hot

_SHARPNESS = 0.75  # Similarity is exp(-_SHARPNESS * squared distance / total variance).
_RIDGE = 0.03
_FAINTEST = -10.0


class KernelClassifier(DistanceClassifier):
    """Regress each class's indicator on Gaussian similarities to the training samples.

    The distance to a class has two parts: how far the regression's output lies from that class's
    indicator, and the squared distance to the nearest centre, as a share of the total variance.
    The first picks the class; the second grows for a sample unlike any that was seen.

    Parameters
    ----------
    max_centres : int
        Past this many samples, all are still fitted, but only this many serve as centres.
    random_state : int or RandomState, optional
        Seeds the choice of those centres.
    n_jobs : int
        Threads for prediction; -1 uses all cores.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    mean_, scale_ : array of shape (n_features,), and float
        They bring the training samples to mean 0 and total variance 1.
    centres_ : array of shape (n_centres, n_features)
    weights_ : array of shape (n_centres, n_classes)
    """

    def __init__(
        self, max_centres: int = 4000, random_state: Any = 0, n_jobs: int | None = -1
    ) -> None:
        self.max_centres = max_centres
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Solve for the weights, in closed form."""
        features = validate_data(self, X, dtype=[np.float64, np.float32])
        self.classes_, codes = encode_labels(y, len(features))
        self.mean_, self.scale_ = _mean_and_spread(features)
        rows = self._standardised(features)
        n_centres = max(check_count("max_centres", self.max_centres), len(self.classes_))
        if len(rows) <= n_centres:
            self.centres_ = rows
            self.weights_ = _solve(_ridged_gram(rows), one_hot(codes).toarray())
        else:
            turns = ranks_in_class(codes, check_random_state(self.random_state))
            # Dealt class by class, so that a rare class keeps all its samples.
            self.centres_ = rows[np.argsort(turns, kind="stable")[:n_centres]]
            self.weights_ = _weights_on_centres(rows, codes, self.centres_)
        return self

    def class_distances(self, X: Any) -> np.ndarray:
        """The distance of each row to each class: near 0 for a training sample's own."""
        check_is_fitted(self)
        features = validate_data(self, X, dtype=[np.float64, np.float32], reset=False)
        return map_rows(
            lambda rows: self.block_distances(features[rows]),
            len(features),
            256,
            n_jobs=self.n_jobs,
        )

    def block_distances(self, features: np.ndarray) -> np.ndarray:
        """``class_distances`` for rows that are already checked, on the calling thread."""
        exponents = _log_similarities(self._standardised(features), self.centres_)
        nearest = exponents.max(axis=1, keepdims=True)
        if nearest.min() < _FAINTEST:  # Far outputs must not vanish, or all classes would tie.
            exponents += np.maximum(_FAINTEST - nearest, 0)
        gap = np.maximum(-nearest / _SHARPNESS, 0)
        outputs = (np.exp(exponents, out=exponents) @ self.weights_).astype(float)
        squares = np.vecdot(outputs, outputs)[:, None] - 2 * outputs + 1
        return np.sqrt(np.maximum(squares, 0)) + gap

    def _standardised(self, features: np.ndarray) -> np.ndarray:
        return (features - self.mean_) / self.scale_


def left_out_margins(features: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """By how much each sample's class would lead had it been left out of the fit.

    ``features`` has the shape ``(sample, copy, feature)``. A sample's copies leave with it.
    """
    n_samples, n_each, _ = features.shape
    rows, own = features.reshape(n_samples * n_each, -1), np.arange(n_samples)
    mean, spread = _mean_and_spread(rows)
    inverse = np.linalg.inv(_ridged_gram((rows - mean) / spread))
    targets = one_hot(codes).toarray()
    weights = (inverse @ targets.repeat(n_each, axis=0)).reshape(n_samples, n_each, -1)
    blocks = inverse.reshape(n_samples, n_each, n_samples, n_each)[own, :, own]
    outputs = targets - np.linalg.solve(blocks, weights)[:, 0]
    return np.vecdot(outputs, targets) - np.where(targets, -np.inf, outputs).max(axis=1)


def _mean_and_spread(features: np.ndarray) -> tuple[np.ndarray, float]:
    return features.mean(axis=0), float(np.sqrt(features.var(axis=0).sum())) or 1.0


def _log_similarities(rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    exponents = (2 * _SHARPNESS * rows) @ centres.T
    exponents -= _SHARPNESS * np.vecdot(rows, rows)[:, None]
    exponents -= _SHARPNESS * np.vecdot(centres, centres)
    return exponents


def _ridged_gram(rows: np.ndarray) -> np.ndarray:
    gram = _log_similarities(rows, rows)
    np.exp(gram, out=gram)
    np.fill_diagonal(gram, 1 + _RIDGE)
    return gram


def _solve(symmetric: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Overwrites the matrix, of which only the lower triangle is read."""
    factor = linalg.cho_factor(symmetric.T, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, targets, check_finite=False)


def _weights_on_centres(rows: np.ndarray, codes: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Nyström's normal equations. They square the condition number, and so need float64."""
    normal = (_RIDGE * _ridged_gram(centres).astype(float)).T
    targets = one_hot(codes)
    moments = np.zeros((targets.shape[1], len(centres)))
    for block in row_blocks(len(rows), 2048):
        similarities = np.exp(_log_similarities(rows[block], centres)).astype(float)
        normal = linalg.blas.dsyrk(1.0, similarities.T, beta=1.0, c=normal, overwrite_c=True)
        moments += targets[block].T @ similarities
    return _solve(normal.T, moments.T).astype(rows.dtype)
