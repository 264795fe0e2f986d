"""Scores of training samples under models that did not see them."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from wasserlearn.classify.base import ranks_in_class
from wasserlearn.core.blocks import progress_bar
from wasserlearn.core.units import fingerprint, linked, number
from wasserlearn.core.validation import take

_FOLDS = 5


class HeldOut(NamedTuple):
    """For each scored sample: its class, its distance to that class, and its novelty."""

    codes: np.ndarray
    distances: np.ndarray
    novelty: np.ndarray


def held_out_scores(
    estimator: Any,
    samples: Any,
    codes: np.ndarray,
    groups: Any,
    enough: int,
    rng: np.random.RandomState,
    verbose: bool,
) -> HeldOut:
    """Refit without each fold in turn, and score that fold, until there are ``enough`` scores.

    Equal samples leave together and count once; so does a group leave together. A sample is
    scored only if its class is still there without it.
    """
    contents = number(map(fingerprint, samples))
    units = contents if groups is None else linked(contents, number(groups))
    n_folds = max(_FOLDS, len(codes) // enough)
    folds = _deal(units, codes, n_folds, rng)
    counts_once = np.isin(np.arange(len(codes)), np.unique(contents, return_index=True)[1])

    parts = [HeldOut(np.empty(0, int), np.empty(0), np.empty(0))]
    n_needed = min(n_folds, -(-enough * n_folds // len(codes)))
    with progress_bar("Calibrating" if verbose else None, n_needed) as advance:
        for fold in range(n_folds):
            train = np.flatnonzero(folds != fold)
            test = np.flatnonzero((folds == fold) & counts_once & np.isin(codes, codes[train]))
            if len(test):
                model = clone(estimator).fit(take(samples, train), codes[train])
                distances, novelty = model.distances_and_novelty(take(samples, test))
                own = distances[np.arange(len(test)), model.classes_.searchsorted(codes[test])]
                parts.append(HeldOut(codes[test], own, novelty))
            advance(1)
            if sum(len(part.codes) for part in parts) >= enough:
                break
    return HeldOut(*map(np.concatenate, zip(*parts, strict=True)))


def _deal(units: np.ndarray, codes: np.ndarray, n_folds: int, rng: Any) -> np.ndarray:
    """The fold of each sample: units are dealt like cards, one class after another."""
    _, firsts, units = np.unique(units, return_index=True, return_inverse=True)
    order = np.lexsort([ranks_in_class(codes[firsts], rng), codes[firsts]])
    return (np.argsort(order) % n_folds)[units]
