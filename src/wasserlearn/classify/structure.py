"""Tell a picture or a signal from noise and from an empty page.

Transport cannot: both spread their mass evenly, which looks like any evenly lit photograph.
"""

import numpy as np

from wasserlearn.classify.base import class_members
from wasserlearn.core.validation import Batch
from wasserlearn.kernels.roughness import roughness

_LIKE_NOISE = 0.1


def structure(samples: Batch) -> np.ndarray:
    """Rows of each sample's correlation between neighbouring values, and its relative contrast."""
    if isinstance(samples, list):
        return np.concatenate([structure(sample[None]) for sample in samples])
    stack = samples.reshape(len(samples), -1, samples.shape[-1])  # A signal is one row.
    lowest, highest = stack.min(axis=(1, 2)).astype(float), stack.max(axis=(1, 2)).astype(float)
    peaks = np.maximum(highest, -lowest)
    scaled = np.divide(stack, peaks[:, None, None], out=np.empty(stack.shape, np.float32))
    # The smoothest axis counts, so that thin strokes and stripes are structure too.
    variance, step = roughness(scaled).T
    correlation = 1 - step / np.maximum(2 * variance, 1e-20)
    # The range, unlike the deviation, does not fade as the margin around an object grows.
    return np.column_stack([correlation, (highest - lowest) / peaks])


def least_structure(training: Batch, codes: np.ndarray) -> np.ndarray:
    """Bars far below the usual sample of every class. A class that is like noise lifts its bar."""
    measured = structure(training)
    usual = [np.median(measured[members], axis=0) for members in class_members(codes)]
    correlation, contrast = np.min(usual, axis=0)
    return np.array([correlation / 2 if correlation > _LIKE_NOISE else -np.inf, contrast / 8])
