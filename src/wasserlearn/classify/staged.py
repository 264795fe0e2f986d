"""Classifiers that take raw samples through three stages: clean, describe, compare."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from wasserlearn.classify.base import DistanceClassifier, ranks_in_class
from wasserlearn.classify.structure import least_structure, structure
from wasserlearn.core.blocks import map_rows
from wasserlearn.core.validation import Batch, check_images, take
from wasserlearn.data.foreground import Foreground
from wasserlearn.transforms.projection import images_per_block

_SURVEYED = 256


class StagedClassifier(DistanceClassifier):
    """Takes one block at a time through every stage, so that memory stays small.

    The stages suit images; a subclass fits ``rule_``, and defines ``_features``.
    """

    background: str
    image_shape: tuple[int, int] | None
    n_jobs: int | None
    verbose: bool
    rule_: Any

    def embed(self, X: Any) -> np.ndarray:
        """The features that the rule compares: near rows are samples that look alike to it."""
        return self._map(self._features, self._check_for_use(X), "Describing")

    def class_distances(self, X: Any) -> np.ndarray:
        """The distance of each sample to each of ``classes_``, of shape ``(n, n_classes)``."""
        return self._map(
            lambda block: self.rule_.block_distances(self._features(block)),
            self._check_for_use(X),
            "Predicting",
        )

    def distances_and_novelty(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """``class_distances``, and a novelty score that is infinite for noise and flat samples."""
        table = self._map(self._distances_then_novelty, self._check_for_use(X), "Predicting")
        return table[:, :-1], table[:, -1]

    def _distances_then_novelty(self, block: Batch) -> np.ndarray:
        features = self._features(block)
        distances = self.rule_.block_distances(features)
        novelty = self._novelty(features, distances)
        novelty[(structure(block) < self.least_structure_).any(axis=1)] = np.inf
        return np.column_stack([distances, novelty])

    def _map(self, work: Callable[[Batch], np.ndarray], samples: Batch, caption: str) -> np.ndarray:
        return map_rows(
            lambda rows: work(self._clean(samples[rows])),
            len(samples),
            images_per_block(samples),
            n_jobs=self.n_jobs,
            progress=caption if self.verbose else None,
        )

    def _survey(self, samples: Batch, codes: np.ndarray) -> Batch:
        """Learn how to clean, and what noise is. Returns some of each class, cleaned."""
        self._fit_cleaning(samples)
        ranks = ranks_in_class(codes, np.random.RandomState(0))
        rows = np.flatnonzero(ranks <= _SURVEYED // len(self.classes_))
        cleaned = self._clean(take(samples, rows))
        self.least_structure_ = least_structure(cleaned, codes[rows])
        return cleaned

    def _check_for_use(self, X: Any) -> Batch:
        check_is_fitted(self, "rule_")
        return self._check(X)

    def _check(self, X: Any) -> Batch:
        shape: tuple[int, ...] = getattr(X, "shape", ())
        if len(shape) == 3 and shape[2] in (3, 4) and min(shape[:2]) >= 8:
            raise ValueError(
                f"An array of shape {shape} looks like one colour image. "
                "Make it grey, and put it in a list."
            )
        return check_images(X, self.image_shape)

    def _fit_cleaning(self, samples: Batch) -> None:
        self.foreground_ = Foreground(self.background).fit(samples)

    def _clean(self, block: Batch) -> Batch:
        return self.foreground_.clean(block)

    def _features(self, block: Batch) -> np.ndarray:
        raise NotImplementedError

    def _novelty(self, features: np.ndarray, distances: np.ndarray) -> np.ndarray:
        return distances.min(axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = tags.input_tags.positive_only = True
        return tags
