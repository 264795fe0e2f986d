"""Decide by leave-one-out whether position, size and small warps are noise or signal."""

from collections.abc import Callable

import numpy as np

from wasserlearn.classify.base import ranks_in_class
from wasserlearn.classify.kernel import left_out_margins

_TRIAL_CLASSES = 60
_STANDARD_ERRORS = 3.0


def trial_rows(codes: np.ndarray, most: int, rng: np.random.RandomState) -> np.ndarray:
    """Some samples of classes that have one to spare. None if under two classes do."""
    classes = rng.permutation(np.flatnonzero(np.bincount(codes) > 1))[:_TRIAL_CLASSES]
    if len(classes) < 2:
        return np.empty(0, int)
    share = most // len(classes)
    return np.flatnonzero(np.isin(codes, classes) & (ranks_in_class(codes, rng) < share))


def best_pose(poses: list[str], features_in: Callable[[str], np.ndarray], codes: np.ndarray) -> str:
    """The pose whose left-out images are best classified, given in order of preference.

    A model that depends on size or position fails on images that are framed in a new way. So
    such a pose must beat the preferred one by more than chance.
    """
    scores = {pose: _scores(features_in(pose)[:, None], codes) for pose in poses}
    best = poses[0]
    for pose in poses[1:]:
        if _wins(scores[pose] - scores[best], 0 if pose == "scaled" else _STANDARD_ERRORS):
            best = pose
    return best


def copies_do_harm(features: np.ndarray, codes: np.ndarray) -> bool:
    """Whether left-out images are clearly better classified by the images alone.

    ``features`` has the shape ``(image, copy, feature)``, and the first copy is the image itself.
    """
    return _wins(_scores(features[:, :1], codes) - _scores(features, codes), _STANDARD_ERRORS)


def _scores(features: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return np.tanh(3 * left_out_margins(features, np.unique(codes, return_inverse=True)[1]))


def _wins(gains: np.ndarray, standard_errors: float) -> bool:
    return bool(gains.mean() > standard_errors * gains.std() / np.sqrt(len(gains)))
