"""What all splits share: checked labels, and the units of samples that are never divided."""

from typing import Any, NamedTuple

import numpy as np

from wasserlearn.core.units import fingerprint, is_missing, linked, number
from wasserlearn.data.measures import Measure


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def labelled(X: Any, y: Any, groups: Any) -> tuple[Any, np.ndarray]:
    """Samples and their labels, once it is sure that each has one, and a group if any has."""
    samples = X if isinstance(X, list | tuple) else np.asarray(X)
    if getattr(samples, "dtype", None) == np.object_:  # Such as a pandas column of images.
        samples = list(samples)
    labels = np.asarray(y)
    if labels.shape != (len(samples),):
        raise ValueError(f"Each of the {len(samples):,} samples needs one label.")
    for row, label in enumerate(y):  # As an array, a NaN among texts would be the class "nan".
        if is_missing(label):
            raise ValueError(f"Sample {row} needs one label, but has none. Leave it out.")
    if groups is not None and len(groups) != len(samples):
        raise ValueError(f"There are {len(samples):,} samples, but {len(groups):,} group names.")
    return samples, np.array(labels.tolist()) if labels.dtype == object else labels


def find_units(samples: Any, groups: Any) -> tuple[np.ndarray, int]:
    """The unit of each image, measure or text, from 0; and how many are copies of another.

    A unit is what must stay on one side of a split: samples linked by a group or by being equal.
    """
    contents = number(map(_content, samples))
    n_copies = int(len(contents) - contents.max() - 1)
    return contents if groups is None else linked(contents, number(groups)), n_copies


def listed(names: Any, most: int = 5) -> str:
    """The first few names, for a message."""
    shown = ", ".join(map(str, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def _content(sample: Any) -> Any:
    if isinstance(sample, Measure):
        return fingerprint(sample.points), fingerprint(sample.weights)
    return ("text", sample) if isinstance(sample, str) else fingerprint(sample)
