"""Answer "unknown" for a class that was never seen, at a stated error rate."""

import math
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.special import ndtr
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags, check_random_state, get_tags
from sklearn.utils.validation import check_is_fitted

from wasserlearn.classify.base import DistanceClassifier, encode_labels
from wasserlearn.classify.cross_fit import held_out_scores
from wasserlearn.classify.transport import TransportClassifier
from wasserlearn.core.blocks import row_blocks
from wasserlearn.core.validation import as_real, check_choice

_ENOUGH_SCORES = 2_000  # They fix a 5% rate to within half a point.


class OpenSetClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that calls a sample unknown when its p-value is at most ``alpha``.

    The p-value compares the sample with training samples that were scored by cross-fitting, so
    none is lost to the final model. About ``alpha`` of the known samples are then called unknown.
    That rate is approximate, and an average over the classes.

    Parameters
    ----------
    estimator : a wasserlearn classifier, optional
        By default a :class:`TransportClassifier`.
    alpha : float
        The share of known samples that may be called unknown. It can be changed after fit.
    calibration : {"conformal", "kde"}
        ``"conformal"`` ranks a novelty score among those of all classes, and needs
        ``1 / alpha - 1`` of them. ``"kde"`` is the rule of Shifat-E-Rabbi et al., "A
        sliced-Wasserstein distance-based approach for out-of-class-distribution detection": the
        upper tail of a kernel density of the nearest class's distances. It needs two in each class.
    unknown_label : optional
        By default -1 for numeric labels, and ``"unknown"`` for text.
    random_state : int or RandomState, optional
        Seeds the folds.
    n_jobs : int
        Threads of the default estimator; -1 uses all cores.
    verbose : bool
        Show progress bars.

    Attributes
    ----------
    estimator_ : the classifier, fitted on every sample
    classes_ : array of shape (n_classes,)
    scores_, score_classes_ : arrays of shape (n_scores_,)
        The calibration scores in increasing order, and each one's index in ``classes_``.
    """

    def __init__(
        self,
        estimator: DistanceClassifier | None = None,
        alpha: float = 0.05,
        calibration: str = "conformal",
        unknown_label: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = -1,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.alpha = alpha
        self.calibration = calibration
        self.unknown_label = unknown_label
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit and calibrate. Samples of one of ``groups``, such as a patient, leave together."""
        _check_alpha(self.alpha)
        by_class = check_choice("calibration", self.calibration, ["conformal", "kde"]) == "kde"
        estimator = self._template()
        if not isinstance(estimator, DistanceClassifier):
            raise ValueError(
                f"estimator must be a wasserlearn classifier, not a {type(estimator).__name__}. "
                "In a Pipeline, make OpenSetClassifier the last step."
            )
        samples = X if isinstance(X, list | tuple) else as_real(X)
        classes, codes = encode_labels(y, len(samples))
        _answers(classes, self.unknown_label)
        if groups is not None and len(groups) != len(codes):
            raise ValueError(f"There are {len(codes)} samples but {len(groups)} group names.")
        final = clone(estimator).fit(X, classes[codes])

        estimator = final.clone_with_choices()
        if "verbose" in estimator.get_params():
            estimator.set_params(verbose=False)
        enough = len(codes) if by_class else max(_ENOUGH_SCORES, math.ceil(10 / self.alpha))
        rng = check_random_state(self.random_state)
        held_out = held_out_scores(estimator, samples, codes, groups, enough, rng, self.verbose)
        scores = held_out.distances if by_class else held_out.novelty
        order = np.argsort(scores, kind="stable")
        self.estimator_, self.classes_ = final, classes
        self.scores_, self.score_classes_ = scores[order], held_out.codes[order]
        return self

    @property
    def n_scores_(self) -> int:
        """How many training samples gave a calibration score."""
        return len(self.scores_)

    @property
    def n_features_in_(self) -> int:
        return self.estimator_.n_features_in_

    def can_calibrate(self, alpha: float) -> bool:
        """Whether there were enough training samples to reject at this rate."""
        return self._shortfall(alpha) is None

    def predict(self, X: Any) -> np.ndarray:
        """The nearest class, or the unknown label. Raises if ``alpha`` cannot be honoured."""
        if shortfall := self._shortfall(self.alpha):
            raise ValueError(f"{shortfall} For the nearest class alone, use estimator_.predict.")
        nearest, p_values = self._assess(X)
        return _answers(self.classes_, self.unknown_label)[
            np.where(p_values > self.alpha, nearest, -1)
        ]

    def assess(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The nearest class of each sample, known or not, and its p-value."""
        nearest, p_values = self._assess(X)
        return self.classes_[nearest], p_values

    def score_samples(self, X: Any) -> np.ndarray:
        """The p-value of each sample: small for one unlike every known class."""
        return self._assess(X)[1]

    def class_distances(self, X: Any) -> np.ndarray:
        """The estimator's distance of each sample to each class."""
        check_is_fitted(self, "scores_")
        return self.estimator_.class_distances(X)

    def _template(self) -> Any:
        if self.estimator is None:
            return TransportClassifier(n_jobs=self.n_jobs, verbose=self.verbose)
        return self.estimator

    def _assess(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self, "scores_")
        distances, novelty = self.estimator_.distances_and_novelty(X)
        nearest = distances.argmin(axis=1)
        if self.calibration == "conformal":
            at_least_as_novel = self.n_scores_ - self.scores_.searchsorted(novelty)
            # Junk among the training samples is no excuse for more junk.
            at_least_as_novel[np.isinf(novelty)] = 0
            return nearest, (1 + at_least_as_novel) / (1 + self.n_scores_)
        least = np.where(np.isinf(novelty), np.inf, distances.min(axis=1))
        p_values = np.empty(len(nearest))
        for code in np.unique(nearest):
            own = nearest == code
            p_values[own] = _kde_tail(self.scores_[self.score_classes_ == code], least[own])
        return nearest, p_values

    def _shortfall(self, alpha: float) -> str | None:
        check_is_fitted(self, "scores_")
        _check_alpha(alpha)
        if self.calibration == "kde":
            counts = np.bincount(self.score_classes_, minlength=len(self.classes_))
            if counts.min() >= 2:
                return None
            return (
                "The kernel density needs 2 calibration scores a class, but class "
                f"{self.classes_.tolist()[counts.argmin()]!r} gave {counts.min()}. Add samples."
            )
        if 1 / (1 + self.n_scores_) <= alpha:
            return None
        return (
            f"alpha={alpha} needs {scores_needed(alpha)} calibration scores, but the training "
            f"samples gave {self.n_scores_}: each distinct one gives a score if its class has "
            "another, outside its own group. Add samples, or raise alpha."
        )

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self._template())
        tags.input_tags, tags.classifier_tags = inner.input_tags, inner.classifier_tags
        return tags


def scores_needed(alpha: float) -> int:
    """The fewest calibration scores with which a conformal p-value can reach ``alpha``."""
    return math.ceil(1 / alpha) - 1


def _answers(classes: np.ndarray, unknown: Any) -> np.ndarray:
    """The classes, and last the unknown label, in a dtype that holds them all as they are."""
    labels = classes.tolist()
    if unknown is None:
        unknown = "unknown" if isinstance(labels[0], str) else -1
    if unknown in labels:
        raise ValueError(
            f"A class is named {unknown!r}, which is the answer for an unknown sample. "
            "Rename that class, or set unknown_label."
        )
    alike = classes.dtype.kind in ("U" if isinstance(unknown, str) else "iuf")
    return np.array([*labels, unknown], dtype=None if alike else object)


def _check_alpha(alpha: Any) -> None:
    if not (isinstance(alpha, Real) and 0 < float(alpha) < 1):
        raise ValueError(f"alpha must lie between 0 and 1, such as 0.05 for 5%, not {alpha!r}.")


def _kde_tail(scores: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """The mass above each distance, under a Gaussian kernel density with Scott's bandwidth."""
    if len(scores) < 2:
        return np.ones(len(distances))
    bandwidth = max(scores.std(ddof=1) * len(scores) ** -0.2, 1e-12)
    blocks = row_blocks(len(distances), 2**20 // len(scores))
    tails = [ndtr((scores - distances[rows, None]) / bandwidth).mean(axis=1) for rows in blocks]
    return np.concatenate(tails)
