"""The levels at which quantiles are taken, and the masses that a set of quantiles stands for."""

import numpy as np
from sklearn.utils import check_array

from wasserlearn.core.validation import as_real, mass_problems
from wasserlearn.kernels.quantiles import histograms


def uniform_levels(n_levels: int) -> np.ndarray:
    """``(k + 1/2) / n``: interior levels, which need no epsilon and no trimming."""
    return (np.arange(n_levels) + 0.5) / n_levels


def reference_levels(masses: np.ndarray, n_levels: int) -> np.ndarray:
    """A histogram's distribution function, at the centres of equal cells across its support."""
    used = np.flatnonzero(masses)
    below = np.cumulative_sum(masses[used[0] : used[-1] + 1], dtype=float, include_initial=True)
    return np.interp(uniform_levels(n_levels), np.linspace(0, 1, len(below)), below / below[-1])


def to_histograms(quantiles: np.ndarray, levels: np.ndarray, n_bins: int) -> np.ndarray:
    """Invert quantiles of shape ``(..., *levels.shape)`` into masses of centred unit bins."""
    # Averages and extrapolations of transforms need not increase; their rearrangement does.
    knots = np.sort(quantiles.astype(float), axis=-1)
    overhang = np.diff(knots, axis=-1)[..., [0, -1]] / 2 if knots.shape[-1] > 1 else np.ones(2) / 2
    first, last = knots[..., :1] - overhang[..., :1], knots[..., -1:] + overhang[..., 1:]
    knots = np.concatenate([first, knots, last], axis=-1)
    levels = np.pad(np.atleast_2d(levels), [(0, 0), (1, 1)], constant_values=(0, 1))
    masses = histograms(knots.reshape(-1, knots.shape[-1]), levels, n_bins)
    return masses.reshape(*knots.shape[:-1], n_bins)


def check_features(X: np.ndarray, n_features: int) -> np.ndarray:
    """Rows that an inverse transform can take."""
    features = check_array(X, dtype=[np.float64, np.float32])
    if features.shape[1] != n_features:
        raise ValueError(
            f"Expected rows of {n_features} features, as transform gives, not {features.shape[1]}."
        )
    return features


def check_reference(reference: np.ndarray, ndim: int) -> np.ndarray:
    """A reference signal or image that is a distribution of mass."""
    array = as_real(reference)
    if array.ndim != ndim or array.size == 0:
        raise ValueError(f"The reference must be a {ndim}-D array, not of shape {array.shape}.")
    for problem in mass_problems(array[None]).values():
        raise ValueError(f"The reference {problem}")
    return array
