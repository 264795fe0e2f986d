"""The nearest-subspace rule, on any features."""

from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from wasserlearn.classify.base import DistanceClassifier, class_members, encode_labels
from wasserlearn.core.blocks import map_rows, run_blocks
from wasserlearn.core.validation import check_count

_ROUNDING = 1e-5  # Singular values below this share of the largest are float32 noise.
_ALWAYS_FAIR = 8
_NEAR_TIE = 1e-5  # Of a row's squared length: several times what float32 gets wrong.


class NearestSubspace(DistanceClassifier):
    """Span each class by its leading singular vectors, and answer with the nearest span.

    Parameters
    ----------
    share : float
        A class asks for the rank that holds this share of the sum of its singular values. All
        classes then use the largest rank asked for, but never more than their own.
    max_rank : int
        A cap on that rank. Without one, large classes grow to span each other. Above 8, the rank
        is also held to the size of the smallest quarter of the classes.
    spanning_set : array of shape (k, n_features), optional
        Directions that belong to every class. They are projected out before the rank is cut,
        so that moving a sample along them never changes its distances.
    n_jobs : int
        Threads; -1 uses all cores.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    bases_ : array of shape (n_classes, rank, n_features)
        Orthonormal rows, then rows of zeros for a class of lower rank.
    ignored_ : array of shape (k, n_features)
        An orthonormal basis of the spanning set.
    """

    bases_: np.ndarray
    ignored_: np.ndarray

    def __init__(
        self,
        share: float = 0.99,
        max_rank: int = 80,
        spanning_set: np.ndarray | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.share = share
        self.max_rank = max_rank
        self.spanning_set = spanning_set
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Find a basis for each class."""
        if not (isinstance(self.share, Real) and 0 < self.share <= 1):
            raise ValueError(f"share must be above 0 and at most 1, not {self.share!r}.")
        features = validate_data(self, X)
        self.classes_, codes = encode_labels(y, len(features))
        self.ignored_ = np.empty((0, features.shape[1]))
        if self.spanning_set is not None:
            self.ignored_, _ = _leading_vectors(self._checked_spanning_set(), features.shape[1])

        # A subspace that fills the whole space would be at distance 0 from everything.
        room = max(features.shape[1] - len(self.ignored_) - 1, 1)
        # A subspace of far higher rank than the small classes can have would win their samples.
        fair = max(int(np.quantile(np.bincount(codes), 0.25, method="lower")), _ALWAYS_FAIR)
        cap = min(check_count("max_rank", self.max_rank), room, fair)
        spans = list(
            run_blocks(
                lambda rows: _leading_vectors(self.without_ignored(features[rows]), cap),
                class_members(codes),
                n_jobs=self.n_jobs,
            )
        )
        rank = min(cap, max(_rank_holding(self.share, values) for _, values in spans))
        self.bases_ = np.zeros((len(spans), rank, features.shape[1]))
        for basis, (vectors, _) in zip(self.bases_, spans, strict=True):
            basis[: len(vectors)] = vectors[:rank]
        return self

    def class_distances(self, X: Any) -> np.ndarray:
        """The Euclidean distance of each row to each class's subspace."""
        check_is_fitted(self)
        features = validate_data(self, X, reset=False)
        return map_rows(
            lambda rows: self.block_distances(features[rows]),
            len(features),
            256,
            n_jobs=self.n_jobs,
        )

    def block_distances(self, features: np.ndarray) -> np.ndarray:
        """``class_distances`` for rows that are already checked, on the calling thread."""
        rows = features.astype(float)
        ignored = rows @ self.ignored_.T
        whole = np.vecdot(rows, rows)[:, None]
        squares = whole - np.vecdot(ignored, ignored)[:, None] - self._squares_within(rows)
        # What is left of a row inside a subspace is rounding, which must not break a tie.
        return np.sqrt(np.where(squares > 1e-14 * whole, squares, 0))

    def block_nearest(self, features: np.ndarray) -> np.ndarray:
        """The argmin of ``block_distances``, in half the time for float32: only ties need more."""
        within = self._squares_within(features)
        bar = within.max(axis=1) - _NEAR_TIE * np.vecdot(features, features)
        tied = np.flatnonzero((within >= bar[:, None]).sum(axis=1) > 1)
        nearest = within.argmax(axis=1)
        nearest[tied] = self.block_distances(features[tied]).argmin(axis=1)
        return nearest

    def without_ignored(self, features: np.ndarray) -> np.ndarray:
        """Rows with the spanning set projected out."""
        rows = features.astype(float)
        return rows - (rows @ self.ignored_.T) @ self.ignored_

    def _squares_within(self, rows: np.ndarray) -> np.ndarray:
        """The squared length of each row's projection on each class, in the rows' precision."""
        n_classes, rank, n_features = self.bases_.shape
        bases = self.bases_.reshape(-1, n_features).astype(rows.dtype, copy=False)
        along = (rows @ bases.T).reshape(len(rows), n_classes, rank)
        return np.vecdot(along, along)

    def _checked_spanning_set(self) -> np.ndarray:
        vectors = check_array(self.spanning_set, dtype=float, input_name="spanning_set")
        if vectors.shape[1] != self.n_features_in_:
            raise ValueError(
                f"spanning_set needs rows of {self.n_features_in_} values, not {vectors.shape[1]}."
            )
        return vectors

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # On blobs in a plane, which are no subspaces.
        return tags


def _leading_vectors(rows: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to ``most`` right singular vectors, and all singular values, by way of a Gram matrix."""
    wide = len(rows) < rows.shape[1]
    squares, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    values = np.sqrt(np.maximum(squares[::-1], 0))
    values = values[values > _ROUNDING * values[0]]
    vectors = np.ascontiguousarray(vectors.T[::-1][: min(most, len(values))])
    if wide:
        vectors = vectors / values[: len(vectors), None] @ rows
        # The Gram matrix squares the rounding errors, so make the rows orthonormal again.
        vectors = np.linalg.inv(np.linalg.cholesky(vectors @ vectors.T)) @ vectors
    return vectors, values


def _rank_holding(share: float, values: np.ndarray) -> int:
    return min(int(np.searchsorted(values.cumsum(), share * values.sum())) + 1, len(values))
