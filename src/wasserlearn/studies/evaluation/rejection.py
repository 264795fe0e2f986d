"""How well a classifier says "unknown": it is shown classes that it never learned."""

from typing import Any

import numpy as np
import pandas as pd

from wasserlearn.classify.open_set import OpenSetClassifier
from wasserlearn.core.blocks import progress_bar
from wasserlearn.studies.evaluation.folds import N_FOLDS, Splitter, draw

_TRAINING_IMAGES = 2_500
_TEST_IMAGES = 1_000  # Of the known classes, and as many of the unknown ones.


def rejection_trials(
    splitter: Splitter, estimator: Any, n_repeats: int | None, verbose: bool
) -> pd.DataFrame:
    """A row for each test image of each repeat: its p-value, and whether its class is known.

    Test classes that have no training image are the unknown ones. Where there are none, each
    repeat hides another fifth of the classes from training.
    """
    classes, codes = np.unique(splitter.labels, return_inverse=True)
    hiding_order = splitter.generator(0).permutation(len(classes))
    brings_unknowns = not np.isin(codes, codes[: splitter.n_own]).all()
    n_trials = 1 if brings_unknowns else n_repeats or N_FOLDS
    tables = []
    with progress_bar("Testing on unknown classes" if verbose else None, n_trials) as advance:
        for repeat in range(n_trials):
            train, test = splitter.split(repeat)
            if np.isin(codes[test], codes[train]).all():
                tested = hiding_order[np.isin(hiding_order, codes[test])]
                n_hidden = max(len(tested) // N_FOLDS, 1)
                hidden = tested.take(np.arange(n_hidden) + repeat * n_hidden, mode="wrap")
                train = train[~np.isin(codes[train], hidden)]
            table = _trial(splitter, estimator, codes, train, test, splitter.generator(repeat))
            tables.append(table.assign(nearest=classes[table["nearest"]], repeat=repeat))
            advance(1)
    return pd.concat(tables, ignore_index=True)


def _trial(
    splitter: Splitter,
    estimator: Any,
    codes: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    rng: np.random.Generator,
) -> pd.DataFrame:
    learned = np.unique(codes[train])
    train = draw(train, codes, max(_TRAINING_IMAGES // len(learned), 8), rng)
    test = rng.permutation(test)
    known = np.isin(codes[test], learned)
    test = np.sort(np.concatenate([test[known][:_TEST_IMAGES], test[~known][:_TEST_IMAGES]]))
    groups = None if splitter.groups is None else splitter.groups[train]
    # Codes stand in for the labels, one of which may well be "unknown" or -1.
    with splitter.taken(train) as samples:
        model = OpenSetClassifier(estimator).fit(samples, codes[train], groups)
    with splitter.taken(test) as samples:
        nearest, p_values = model.assess(samples)
        distances = model.class_distances(samples).min(axis=1)
    return pd.DataFrame(
        {
            "sample": splitter.place(test),
            "label": splitter.labels[test],
            "known": np.isin(codes[test], learned),
            "nearest": nearest,
            "distance": distances,
            "p_value": p_values,
            "n_train": len(train),
            "n_scores": model.n_scores_,
        }
    )
