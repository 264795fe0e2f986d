"""Accuracy against the number of training images."""

import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from wasserlearn.classify.transport import TransportClassifier
from wasserlearn.core.blocks import progress_bar
from wasserlearn.core.validation import check_count
from wasserlearn.studies.evaluation.folds import N_FOLDS, Splitter, draw

# Large sets vary little from split to split, so each size is repeated only this far by default.
_TRAINING_IMAGES_PER_SIZE = 25_000
_TEST_IMAGES_PER_DRAW = 2_000


class Task(NamedTuple):
    """What to fit and test on, as rows of the splitter."""

    per_class: int
    repeat: int
    uses_all: bool
    train: np.ndarray
    test: np.ndarray


class Trial(NamedTuple):
    """A task that has been carried out."""

    task: Task
    model: Any
    predicted: np.ndarray
    accuracy: float
    fit_seconds: float

    def record(self) -> dict[str, Any]:
        return {
            "per_class": self.task.per_class,
            "repeat": self.task.repeat,
            "n_train": len(self.task.train),
            "n_test": len(self.task.test),
            "accuracy": self.accuracy,
            "fit_seconds": self.fit_seconds,
        }


def learning_curve(
    X: Any,
    y: Any,
    estimator: Any = None,
    *,
    sizes: Sequence[int] | None = None,
    test: tuple[Any, ...] | None = None,
    groups: Any = None,
    n_repeats: int | None = None,
    random_state: Any = 0,
    verbose: bool = False,
) -> pd.DataFrame:
    """Measure how accuracy grows with the number of training images.

    Parameters
    ----------
    X, y : batch of images, array of shape (n,)
        The images and their labels.
    estimator : classifier, optional
        Any scikit-learn classifier that takes such images. ``TransportClassifier()`` by default.
    sizes : sequence of int, optional
        Training images a class; a class that has fewer gives all it has. By default, from one to
        all, and the sizes short of all are each tested on at most 2,000 images.
    test : tuple, optional
        ``(X_test, y_test)``, or ``(X_test, y_test, groups_test)`` to be warned of shared groups.
        Without it, each repeat holds out another fifth of every class.
    groups : array of shape (n,), optional
        Images of one group, such as a patient, stay on one side of every split. Duplicates
        always do.
    n_repeats : int, optional
        Repeats of each size. By default five, and fewer from 5,000 training images up.
    random_state : int, RandomState or None
        Decides the splits and the draws. They do not depend on the estimator.
    verbose : bool
        Show a progress bar.

    Returns
    -------
    DataFrame
        A row for each fit: ``per_class``, ``repeat``, ``n_train``, ``n_test``, ``accuracy`` and
        ``fit_seconds``.
    """
    splitter = Splitter(X, y, groups, test, random_state)
    estimator = TransportClassifier() if estimator is None else estimator
    trials = run_trials(splitter, estimator, sizes, n_repeats, verbose)
    return pd.DataFrame(trial.record() for trial in trials)


def run_trials(
    splitter: Splitter,
    estimator: Any,
    sizes: Sequence[int] | None,
    n_repeats: int | None,
    verbose: bool,
) -> Iterator[Trial]:
    """Fit and test at each size and repeat, from the smallest size up."""
    plan = list(_plan(splitter, sizes, n_repeats))
    work = sum(len(task.train) + len(task.test) for task in plan)
    with progress_bar("Learning and testing" if verbose else None, work) as advance:
        for task in plan:
            start = time.perf_counter()
            with splitter.taken(task.train) as samples:
                model = clone(estimator).fit(samples, splitter.labels[task.train])
            seconds = time.perf_counter() - start
            advance(len(task.train))
            with splitter.taken(task.test) as samples:
                predicted = model.predict(samples)
            advance(len(task.test))
            accuracy = float(np.mean(predicted == splitter.labels[task.test]))
            yield Trial(task, model, predicted, accuracy, seconds)


def _plan(splitter: Splitter, sizes: Sequence[int] | None, n_repeats: int | None) -> Iterator[Task]:
    labels = splitter.labels
    most_repeats = N_FOLDS if n_repeats is None else check_count("n_repeats", n_repeats)
    splits = [splitter.split(repeat) for repeat in range(most_repeats)]
    counts = [np.unique(labels[split.train], return_counts=True)[1] for split in splits]
    largest = int(max(map(np.max, counts)))
    for size in _default_sizes(largest) if sizes is None else _checked_sizes(sizes, largest):
        affordable = max(_TRAINING_IMAGES_PER_SIZE // int(np.minimum(counts[0], size).sum()), 1)
        repeats = n_repeats or min(affordable, N_FOLDS)
        if size == largest and (splitter.has_test or n_repeats is None):
            repeats = min(repeats, splitter.n_distinct)  # More would repeat the very same fit.
        for repeat, (train, test) in enumerate(splits[:repeats]):
            rng = splitter.generator(repeat)
            train = draw(train, labels, size, rng)
            test = test[np.isin(labels[test], labels[train])]
            if sizes is None and size < largest:
                test = np.sort(rng.permutation(test)[:_TEST_IMAGES_PER_DRAW])
            if len(test):
                yield Task(size, repeat, size == largest, train, test)


def _default_sizes(largest: int) -> list[int]:
    step = 2 if largest <= 128 else 4
    powers = (step**power for power in range(largest.bit_length()))
    return [*(size for size in powers if size <= largest / step**0.5), largest]


def _checked_sizes(sizes: Sequence[int], largest: int) -> list[int]:
    checked = sorted({min(check_count("Each size", size), largest) for size in sizes})
    if not checked:
        raise ValueError("sizes is empty. Give numbers of training images a class, such as [1, 4].")
    return checked
