"""The nearest-subspace classifiers of Shifat-E-Rabbi et al., "Radon cumulative distribution
transform subspace modeling for image classification"."""

import math
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags

from wasserlearn.classify.base import encode_labels
from wasserlearn.classify.staged import StagedClassifier
from wasserlearn.classify.subspace import NearestSubspace
from wasserlearn.core.validation import Batch, largest_shape
from wasserlearn.transforms.cdt import CDT, check_signals
from wasserlearn.transforms.projection import directions
from wasserlearn.transforms.radon_cdt import RadonCDT

_MOST_QUANTILES = 128  # By default. More only cost memory, and make the model file grow.


class _SubspaceClassifier(StagedClassifier):
    """Features are scaled so that distances are root mean squares, in pixels or samples."""

    translation: bool
    share: float
    max_rank: int

    def embed(self, X: Any) -> np.ndarray:
        """The features that the rule compares, without the shifts that it ignores."""
        features = super().embed(X)
        return self.rule_.without_ignored(features)

    def predict(self, X: Any) -> np.ndarray:
        """The label of the nearest class."""
        nearest = self._map(
            lambda block: self.rule_.block_nearest(self._features(block)),
            self._check_for_use(X),
            "Predicting",
        )
        return self.classes_[nearest]

    def _fit_rule(self, samples: Batch, codes: np.ndarray, shifts: np.ndarray | None) -> Self:
        spanning_set = shifts if self.translation else None
        rule = NearestSubspace(self.share, self.max_rank, spanning_set, self.n_jobs)
        self.rule_ = rule.fit(self._map(self._features, samples, "Learning"), codes)
        return self

    def _novelty(self, features: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """The least distance, against both the sample's size and the runner-up's distance.

        A distance grows with the object, and so do both of those.
        """
        sizes = np.linalg.norm(self.rule_.without_ignored(features), axis=1)
        nearest, second = np.partition(np.column_stack([distances, sizes]), 1)[:, :2].T
        return nearest / np.maximum(np.sqrt(sizes * second), np.finfo(float).tiny)


class RadonSubspaceClassifier(_SubspaceClassifier):
    """The published classifier: the nearest class subspace in Radon-CDT space.

    A class distance is the sliced Wasserstein distance, in pixels, to the class's subspace.
    Enlarging an object scales all its distances alike, so size never changes the answer.

    Parameters
    ----------
    n_angles : int
        Projections over the half circle.
    n_quantiles : int, optional
        Quantiles of each. By default the diagonal of the training images, up to 128.
    translation : bool
        Add the translation spanning set to every class, so that position does not matter.
    share, max_rank : float, int
        The rank rule of :class:`NearestSubspace`.
    background : {"auto", "dark", "light", "keep"}
        How :class:`Foreground` finds the object.
    image_shape : (int, int), optional
        The shape of the images, where they come as flat rows.
    n_jobs : int
        Threads; -1 uses all cores.
    verbose : bool
        Show progress bars.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    foreground_, transform_, rule_ : Foreground, RadonCDT, NearestSubspace
        The fitted stages.
    """

    def __init__(
        self,
        n_angles: int = 45,
        n_quantiles: int | None = None,
        translation: bool = True,
        share: float = 0.99,
        max_rank: int = 80,
        background: str = "auto",
        image_shape: tuple[int, int] | None = None,
        n_jobs: int | None = -1,
        verbose: bool = False,
    ) -> None:
        self.n_angles = n_angles
        self.n_quantiles = n_quantiles
        self.translation = translation
        self.share = share
        self.max_rank = max_rank
        self.background = background
        self.image_shape = image_shape
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any) -> Self:
        """Learn a subspace for each class of images."""
        images = self._check(X)
        self.classes_, codes = encode_labels(y, len(images))
        n_quantiles = self.n_quantiles
        if n_quantiles is None:
            n_quantiles = min(math.ceil(math.hypot(*largest_shape(images))), _MOST_QUANTILES)
        self.transform_ = RadonCDT(self.n_angles, n_quantiles).fit(self._survey(images, codes))
        return self._fit_rule(
            images, codes, directions(self.n_angles).T.repeat(n_quantiles, axis=1)
        )

    def _features(self, block: Batch) -> np.ndarray:
        features = self.transform_.transform_block(block)
        features /= math.sqrt(features.shape[1])
        return features


class SignalSubspaceClassifier(_SubspaceClassifier):
    """The published classifier for 1-D signals: the nearest class subspace in CDT space.

    Signals may go below zero. The positive and the negative part then each give their quantiles,
    weighted by the root of their share of the mass. Zero is the baseline: subtract any other.

    Parameters
    ----------
    n_quantiles : int, optional
        By default the length of the signals.
    translation : bool
        Add the translation spanning set to every class, so that timing does not matter.
    share, max_rank : float, int
        The rank rule of :class:`NearestSubspace`.
    n_jobs : int
        Threads; -1 uses all cores.
    verbose : bool
        Show progress bars.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    transform_, rule_ : CDT, NearestSubspace
        The fitted stages.
    """

    def __init__(
        self,
        n_quantiles: int | None = None,
        translation: bool = True,
        share: float = 0.99,
        max_rank: int = 80,
        n_jobs: int | None = -1,
        verbose: bool = False,
    ) -> None:
        self.n_quantiles = n_quantiles
        self.translation = translation
        self.share = share
        self.max_rank = max_rank
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any) -> Self:
        """Learn a subspace for each class of signals, given as rows of one length."""
        signals = check_signals(self, X, signed=True, reset=True)
        self.classes_, codes = encode_labels(y, len(signals))
        self.transform_ = CDT(self.n_quantiles, signed=True).fit(self._survey(signals, codes))
        # Each part's shift depends on its weight, so _features removes shifts itself.
        return self._fit_rule(signals, codes, None)

    def _check(self, X: Any) -> Batch:
        return check_signals(self, X, signed=True, reset=False)

    def _fit_cleaning(self, samples: Batch) -> None:
        """Signals are taken as they are."""

    def _clean(self, block: Batch) -> Batch:
        return block

    def _features(self, block: Any) -> np.ndarray:
        rows = self.transform_.transform_block(block)
        places, shares = rows[:, :-2].reshape(len(rows), 2, -1), rows[:, -2:, None]
        if self.translation:
            places = places - (shares * places).sum(axis=1).mean(axis=1)[:, None, None]
        return (places * np.sqrt(shares / places.shape[2])).reshape(len(rows), -1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = tags.input_tags.positive_only = False
        tags.classifier_tags.poor_score = True  # On blobs in a plane, which are no signals.
        return tags
