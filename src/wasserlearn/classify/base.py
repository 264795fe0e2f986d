"""What follows from ``class_distances``, for every classifier."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from wasserlearn.core.units import is_missing
from wasserlearn.core.validation import SampleError


class DistanceClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that answers with the nearest class."""

    classes_: np.ndarray

    def class_distances(self, X: Any) -> np.ndarray:
        """The distance of each sample to each of ``classes_``, of shape ``(n, n_classes)``."""
        raise NotImplementedError

    def distances_and_novelty(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """``class_distances``, and a score that is the higher the less a sample fits any class."""
        distances = self.class_distances(X)
        return distances, distances.min(axis=1)

    def clone_with_choices(self) -> Self:
        """An unfitted copy that keeps what ``fit`` chose, so that its scores are on one scale."""
        return clone(self)

    def predict(self, X: Any) -> np.ndarray:
        """The label of the nearest class."""
        nearest = self.class_distances(X).argmin(axis=1)
        return self.classes_[nearest]

    def decision_function(self, X: Any) -> np.ndarray:
        """Negated distances; for two classes, how much nearer the second is than the first."""
        distances = self.class_distances(X)
        return distances[:, 0] - distances[:, 1] if len(self.classes_) == 2 else -distances


def encode_labels(y: Any, n_samples: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each sample's place among them."""
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    if len(labels) != n_samples:
        raise ValueError(f"There are {n_samples} samples but {len(labels)} labels. Give one each.")
    if labels.dtype.kind == "f":
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
    if labels.dtype.kind in "OU":
        # NumPy turns a list that mixes text with numbers or NaN into text, so look at it first.
        given = np.asarray(y, dtype=object).ravel()
        for index, label in enumerate(given):
            if is_missing(label) or isinstance(label, str) != isinstance(given[0], str):
                problem = f"has the label {label!r}. Give each a label: all text, or all numbers."
                raise SampleError(index, problem)
    return np.unique(labels, return_inverse=True)


def class_members(codes: np.ndarray) -> list[np.ndarray]:
    """The sample indices of each class."""
    return np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])


def ranks_in_class(codes: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """Each sample's place in a shuffle of its own class."""
    ranks = np.empty(len(codes), int)
    for members in class_members(codes):
        ranks[members] = rng.permutation(len(members))
    return ranks
