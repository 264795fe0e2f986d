"""A classifier's most confident mistakes, each with the training images that explain it."""

from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from wasserlearn.core.blocks import row_blocks
from wasserlearn.studies.evaluation.folds import Splitter
from wasserlearn.studies.evaluation.learning import Trial

_EMBEDDED_AT_ONCE = 2_048


class Example(NamedTuple):
    """An image, its place in the batch that it came in, and its label."""

    sample: int
    image: np.ndarray
    label: Any


class Mistake(NamedTuple):
    """A test image, and its nearest training images in the predicted class and in its own.

    ``ratio`` is its distance to the predicted class over that to its own: the lower, the worse.
    """

    ratio: float
    tested: Example
    like_predicted: Example
    like_own: Example


def worst_mistakes(splitter: Splitter, trial: Trial, most: int) -> list[Mistake]:
    """The mistakes of one trial that were made by the widest margin."""
    wrong = trial.task.test[trial.predicted != splitter.labels[trial.task.test]]
    if not len(wrong):
        return []
    classes = trial.model.classes_
    with splitter.taken(wrong) as samples:
        distances = trial.model.class_distances(samples)
    own = np.searchsorted(classes, splitter.labels[wrong])
    to_own = distances[np.arange(len(wrong)), own]
    ratios = np.divide(distances.min(axis=1), to_own, out=np.ones(len(wrong)), where=to_own > 0)
    worst = np.argsort(ratios, kind="stable")[:most]
    pairs = classes[np.column_stack([distances.argmin(axis=1), own])[worst]]

    train = trial.task.train[np.isin(splitter.labels[trial.task.train], pairs)]
    gaps = _gaps(splitter, trial.model, wrong[worst], train)
    mistakes = []
    for row, ratio, pair, gap in zip(wrong[worst], ratios[worst], pairs, gaps, strict=True):
        nearest = [
            np.where(splitter.labels[train] == label, gap, np.inf).argmin() for label in pair
        ]
        examples = [_example(splitter, shown, trial.model) for shown in (row, *train[nearest])]
        mistakes.append(Mistake(float(ratio), *examples))
    return mistakes


def _gaps(splitter: Splitter, model: Any, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """How unlike each other two sets of images are, in the model's eyes."""

    def embedded(chosen: np.ndarray) -> np.ndarray:
        with splitter.taken(chosen) as samples:
            return model.embed(samples)

    features = embedded(rows)
    blocks = row_blocks(len(others), _EMBEDDED_AT_ONCE)
    return np.hstack([cdist(features, embedded(others[block])) for block in blocks])


def _example(splitter: Splitter, row: int, model: Any) -> Example:
    image = np.asarray(splitter.samples[row])
    if image.ndim == 1:
        image = image.reshape(model.image_shape)
    return Example(int(splitter.place(row)), image, splitter.labels[row].item())
