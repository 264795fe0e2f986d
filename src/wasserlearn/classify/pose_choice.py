"""Decide from the training images whether position, size and slant are noise or signal."""

from collections.abc import Callable

import numpy as np

from wasserlearn.classify.base import ranks_in_class
from wasserlearn.classify.kernel import left_out_margins

_TRIAL_IMAGES = 480
_TRIAL_CLASSES = 60
_STANDARD_ERRORS = 3.0


def trial_rows(codes: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """A few hundred samples, from classes that have one to spare. None if under two classes do."""
    classes = rng.permutation(np.flatnonzero(np.bincount(codes) > 1))[:_TRIAL_CLASSES]
    if len(classes) < 2:
        return np.empty(0, int)
    share = _TRIAL_IMAGES // len(classes)
    return np.flatnonzero(np.isin(codes, classes) & (ranks_in_class(codes, rng) < share))


def best_pose(poses: list[str], features_in: Callable[[str], np.ndarray], codes: np.ndarray) -> str:
    """The pose whose left-out images are best classified, given in order of preference.

    A model that depends on size or position fails on images that are framed in a new way. So
    such a pose must beat the preferred one by more than chance.
    """
    scores = {pose: np.tanh(3 * left_out_margins(features_in(pose), codes)) for pose in poses}
    best = poses[0]
    for pose in poses[1:]:
        gains = scores[pose] - scores[best]
        needed = 0 if pose == "scaled" else _STANDARD_ERRORS * gains.std() / np.sqrt(len(gains))
        if gains.mean() > needed:
            best = pose
    return best
