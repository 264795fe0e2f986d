"""Tests of whether one method scores higher than another over repeated splits."""

from typing import NamedTuple

import numpy as np
from scipy import stats

ALPHA = 0.05
# Accuracies that differ by less than this differ by rounding alone.
_ROUNDING = 1e-12


class Difference(NamedTuple):
    """A mean difference, its 95% interval and its p-value.

    Repeats that all agree say nothing about the noise: then there is no interval, and p is 1.
    """

    difference: float
    low: float
    high: float
    p_value: float


def corrected_t_test(first: np.ndarray, second: np.ndarray, test_ratio: float) -> Difference:
    """The two-sided, paired, corrected resampled t-test of Nadeau and Bengio.

    Splits of one sample overlap, so the variance of the mean is taken as
    ``(1 / repeats + test_ratio)`` times that of one difference. ``test_ratio`` is the number of
    test samples over the number of other samples that they were drawn from.
    """
    differences = np.subtract(first, second)
    repeats = len(differences)
    error = differences.std(ddof=1) * np.sqrt(1 / repeats + test_ratio)
    return _t_test(differences.mean(), error, repeats - 1, two_sided=True)


def two_sample_t_test(first: np.ndarray, second: np.ndarray) -> Difference:
    """Student's one-sided test that ``first`` is higher. It takes the repeats as independent."""
    repeats = len(first)
    error = np.sqrt((np.var(first, ddof=1) + np.var(second, ddof=1)) / repeats)
    return _t_test(np.mean(first) - np.mean(second), error, 2 * repeats - 2, two_sided=False)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's adjusted p-values, which bound the chance of any false positive among them."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def _t_test(difference: float, error: float, freedom: int, two_sided: bool) -> Difference:
    if error < _ROUNDING:
        return Difference(float(difference), np.nan, np.nan, 1.0)
    statistic = difference / error
    p_value = (
        2 * stats.t.sf(abs(statistic), freedom) if two_sided else stats.t.sf(statistic, freedom)
    )
    margin = stats.t.isf(ALPHA / 2, freedom) * error
    return Difference(*map(float, (difference, difference - margin, difference + margin, p_value)))
