"""The metrics and baselines of a comparison, each as a matrix of distances for each round."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import euclidean_distances, linear_kernel
from sklearn.preprocessing import normalize

from wasserlearn.data.measures import Images, Samples, as_measures, take_samples
from wasserlearn.distances.features import Euclidean
from wasserlearn.distances.metric import FeatureMetric, Metric
from wasserlearn.distances.names import get_metric
from wasserlearn.distances.pairs import fitted_metric
from wasserlearn.distances.pairwise import pairwise_distances
from wasserlearn.embed.eigen import count_for_share
from wasserlearn.embed.scaling import fit_nystrom, scale
from wasserlearn.embed.spaces import check_square_distances
from wasserlearn.studies.comparison.subject import Subject
from wasserlearn.studies.splits import listed

TFIDF, MEAN_VECTOR = "tfidf", "mean-vector"
_PAPER_SHARE = 0.95

Contender = Metric | np.ndarray | str
"""A metric, a precomputed matrix, or the name of one of the two baselines for text."""


def choose_contenders(
    subject: Subject, metrics: Any, baselines: Any
) -> tuple[dict[str, Contender], dict[str, Contender]]:
    """The metrics and the baselines by name, with defaults that suit the kind of samples."""
    if isinstance(subject.samples, Images):
        defaults = ["oriented", "sliced"], ["euclidean"]
    else:
        defaults = ["emd"], [MEAN_VECTOR] if subject.texts is None else [TFIDF, MEAN_VECTOR]
    ours = _named(defaults[0] if metrics is None else metrics, len(subject))
    theirs = _named(defaults[1] if baselines is None else baselines, len(subject))
    if both := ours.keys() & theirs.keys():
        raise ValueError(f"{listed(sorted(both))} cannot be both a metric and a baseline.")
    return ours, theirs


def needs_samples(contender: Contender) -> bool:
    """Whether it reads images or measures, and not a matrix or the raw texts."""
    return not isinstance(contender, np.ndarray) and contender != TFIDF


def _named(given: Any, n_samples: int) -> dict[str, Contender]:
    """Check a metric, a sequence of metrics, or a mapping from names to metrics or matrices."""
    if not isinstance(given, Mapping):
        metrics = [given] if isinstance(given, str | Metric) else list(given)
        if not all(isinstance(metric, str | Metric) for metric in metrics):
            raise ValueError('Give names or metric objects, or matrices by name: {"mine": D}.')
        given = {str(metric): metric for metric in metrics}
    if not given:
        raise ValueError("Give at least one metric and one baseline.")
    return {str(name): _checked(contender, n_samples) for name, contender in given.items()}


def _checked(contender: Any, n_samples: int) -> Contender:
    if isinstance(contender, str) and contender in (TFIDF, MEAN_VECTOR):
        return contender
    if isinstance(contender, str | Metric):
        return get_metric(contender)
    matrix = check_square_distances(contender)
    if len(matrix) != n_samples:
        raise ValueError(f"A matrix has {len(matrix):,} rows, but there are {n_samples:,} labels.")
    return matrix


@dataclass(frozen=True, eq=False)
class Material:
    """What the matrices are computed from."""

    subject: Subject
    landmarks: np.ndarray | None
    n_jobs: int | None
    verbose: bool

    def matrices(self, contender: Contender, fits: list[np.ndarray]) -> list[np.ndarray]:
        """A matrix for each set of rows to fit on: the same one, unless the contender learns."""
        if isinstance(contender, np.ndarray):
            return [contender[np.ix_(self.subject.rows, self.subject.rows)]] * len(fits)
        if contender == TFIDF:
            return [euclidean_distances(self._tfidf(rows)) for rows in fits]
        if isinstance(contender, str):
            return [euclidean_distances(self._mean_vectors())] * len(fits)
        if contender.learns:
            return [self._solved(self._fitted(contender, rows), [rows], False)[0] for rows in fits]
        return self._solved(contender, fits, self.verbose)

    def paper_dimension(self) -> int:
        """How many of the data matrix's squared singular values make 95% of their sum."""
        if self.subject.texts is None and not isinstance(self.subject.samples, Images):
            raise ValueError("The paper's dimension needs images or texts. Give n_components.")
        if self.subject.texts is None:
            data = Euclidean().transform(self.subject.samples).astype(np.float64)
        else:
            data = self._tfidf(np.arange(len(self.subject.texts)))
        values = np.linalg.eigvalsh(linear_kernel(data))
        return count_for_share(values[::-1], _PAPER_SHARE)

    def _solved(self, metric: Metric, fits: list[np.ndarray], verbose: bool) -> list[np.ndarray]:
        if self.landmarks is None or isinstance(metric, FeatureMetric):
            matrix = pairwise_distances(self._samples, None, metric, self.n_jobs, verbose)
            return [matrix] * len(fits)
        landmarks = take_samples(self._samples, self.landmarks)
        columns = pairwise_distances(self._samples, landmarks, metric, self.n_jobs, verbose)
        maps = (fit_nystrom(columns[rows], np.searchsorted(rows, self.landmarks)) for rows in fits)
        return [euclidean_distances(scale(columns, state)) for state in maps]

    def _fitted(self, metric: Metric, rows: np.ndarray) -> Metric:
        # A clone forgets any earlier fit, which may have seen the test rows.
        return fitted_metric(clone(metric), take_samples(self._samples, rows), self.n_jobs)

    def _tfidf(self, rows: np.ndarray) -> Any:
        if self.subject.texts is None:
            raise ValueError(f'The "{TFIDF}" baseline needs documents, given as texts.')
        vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
        return vectorizer.fit(take_samples(self.subject.texts, rows)).transform(self.subject.texts)

    def _mean_vectors(self) -> np.ndarray:
        means = np.array(
            [measure.shares @ measure.points for measure in as_measures(self._samples)]
        )
        return means if self.subject.texts is None else normalize(means)

    @property
    def _samples(self) -> Samples:
        if self.subject.samples is None:
            raise ValueError("Without samples, every metric and baseline must be a matrix.")
        return self.subject.samples
