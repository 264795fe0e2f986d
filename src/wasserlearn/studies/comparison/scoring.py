"""The accuracy of each classifier and clustering on one embedding of one matrix."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from wasserlearn.core.blocks import raise_if_cancelled
from wasserlearn.embed.clustering import cluster, clustering_accuracy, spectral_directions
from wasserlearn.embed.embedding import WassersteinEmbedding
from wasserlearn.studies.splits import Split

# For coordinates of unit size, where each class may be a single point.
_LEAST_VARIANCE = 1e-12


class Round(NamedTuple):
    """The rows that an embedding is fitted on, and the repeats that are scored on it."""

    fitted_rows: np.ndarray
    classified: dict[int, Split]
    clustered: Sequence[int]


class Score(NamedTuple):
    embedding: str
    task: str
    learner: str
    repeat: int
    accuracy: float


class ShrunkLDA:
    """LDA whose pooled covariance is shrunk to its diagonal, by dimensions / (dimensions + n).

    Unshrunk, it falls to chance as the dimensions near the samples in number. scikit-learn's
    shrinks each class by itself, which takes several samples a class.
    """

    def fit(self, points: np.ndarray, labels: np.ndarray) -> Self:
        self.classes_, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
        means = np.array([points[labels == label].mean(axis=0) for label in self.classes_])
        residuals = points - means[codes]
        covariance = residuals.T @ residuals / sum(points.shape)
        np.fill_diagonal(covariance, residuals.var(axis=0) + _LEAST_VARIANCE)
        self.weights_ = np.linalg.solve(covariance, means.T)
        self.offsets_ = np.log(counts) - np.sum(means.T * self.weights_, axis=0) / 2
        return self

    def predict(self, points: np.ndarray) -> np.ndarray:
        return self.classes_[np.argmax(points @ self.weights_ + self.offsets_, axis=1)]


def classifiers(seed: int) -> dict[str, Any]:
    """The eight classifiers, set up for coordinates of unit size."""
    return {
        "LDA": ShrunkLDA(),
        "1-NN": KNeighborsClassifier(1, algorithm="ball_tree"),
        "3-NN": KNeighborsClassifier(3, algorithm="ball_tree"),
        "5-NN": KNeighborsClassifier(5, algorithm="ball_tree"),
        "linear SVM": SVC(kernel="linear", C=10),
        "RBF SVM": SVC(C=10),
        "random forest": RandomForestClassifier(random_state=seed),
        "logistic regression": make_pipeline(
            FunctionTransformer(_stretched), LogisticRegression(max_iter=2000)
        ),
    }


def _stretched(points: np.ndarray) -> np.ndarray:
    """Does what C = 10 does, an option that scikit-learn 1.10 renames."""
    return np.sqrt(10) * points


def score_round(
    block: tuple[dict[str, Any], int],
    rounds: list[Round],
    matrices: list[np.ndarray],
    labels: np.ndarray,
) -> list[Score]:
    """Fit an embedding on a round's rows of its matrix, place the others, and score it."""
    options, index = block
    fitted_rows, classified, clustered = rounds[index]
    embedding = WassersteinEmbedding(**options, metric="precomputed", n_jobs=1)
    points = _unit_coordinates(embedding, matrices[index], fitted_rows)
    method, seed = embedding.method, embedding.random_state
    scores = []
    for repeat, (train, test) in classified.items():
        for name, classifier in classifiers(seed + repeat).items():
            raise_if_cancelled()
            guesses = classifier.fit(points[train], labels[train]).predict(points[test])
            accuracy = float(np.mean(guesses == labels[test]))
            scores.append(Score(method, "classification", name, repeat, accuracy))
    if clustered:
        n_classes = len(np.unique(labels))
        if method == "spectral":  # Later eigenvectors vary within clusters, and weigh as much.
            points = points[:, : n_classes - 1]
        views = {"k-means": points, "spectral clustering": spectral_directions(points, n_classes)}
        for (name, view), repeat in product(views.items(), clustered):
            raise_if_cancelled()
            clusters = cluster(view, n_classes, random_state=seed + repeat)
            scores.append(
                Score(method, "clustering", name, repeat, clustering_accuracy(labels, clusters))
            )
    return scores


def _unit_coordinates(
    embedding: WassersteinEmbedding, matrix: np.ndarray, fitted_rows: np.ndarray
) -> np.ndarray:
    """Coordinates scaled as a whole, so that no metric gains or loses by its unit."""
    fitted = embedding.fit_transform(matrix[np.ix_(fitted_rows, fitted_rows)])
    points = np.empty((len(matrix), fitted.shape[1]))
    points[fitted_rows] = fitted
    others = np.setdiff1d(np.arange(len(matrix)), fitted_rows)
    if len(others):
        points[others] = embedding.transform(matrix[np.ix_(others, fitted_rows)])
    return points / np.sqrt(fitted.var(axis=0).sum())
