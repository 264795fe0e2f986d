"""Tell a picture or a signal from noise and from a flat page.

Transport cannot: noise spreads its mass evenly, which looks like any evenly lit photograph.
"""

import numpy as np

from wasserlearn.core.validation import Batch


def coherence(samples: Batch) -> np.ndarray:
    """The correlation between neighbouring values: near 0 for noise, and -1 where all are equal."""
    if isinstance(samples, list):
        return np.concatenate([coherence(sample[None]) for sample in samples])
    axes = tuple(range(1, samples.ndim))
    values = samples / abs(samples).max(axis=axes, keepdims=True)
    values = (values - values.mean(axis=axes, keepdims=True)).astype(np.float32, copy=False)
    steps = [
        np.square(np.diff(values, axis=k)).mean(axis=axes) for k in axes if values.shape[k] > 1
    ]
    variance = np.square(values).mean(axis=axes)
    flat = variance < 1e-12
    # The smoothest axis counts, so that thin strokes and stripes are structure too.
    return np.where(flat, -1, 1 - np.min(steps or 0, axis=0) / np.where(flat, 1, 2 * variance))


def least_coherence(training: Batch) -> float:
    """Half of what the roughest training samples show; no bar if they are like noise themselves."""
    roughest = np.quantile(coherence(training), 0.02)
    return float(roughest / 2 if roughest > 0.1 else min(roughest, -0.999))
