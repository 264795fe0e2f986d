import numpy as np
import pytest
from scipy import stats

from wasserlearn.studies.comparison.statistics import corrected_t_test, holm, two_sample_t_test

FIRST, SECOND = np.random.default_rng(0).normal([[0.9], [0.88]], 0.02, (2, 10))


def test_without_overlap_the_corrected_test_is_the_paired_one():
    expected = stats.ttest_rel(FIRST, SECOND)
    found = corrected_t_test(FIRST, SECOND, test_ratio=0)
    assert found.p_value == pytest.approx(expected.pvalue)
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))


def test_overlap_widens_the_interval_by_nadeau_and_bengios_factor():
    plain, corrected = (corrected_t_test(FIRST, SECOND, ratio) for ratio in (0, 0.3))
    assert corrected.high - corrected.low == pytest.approx(2 * (plain.high - plain.low))


def test_the_papers_test_is_students_one_sided():
    expected = stats.ttest_ind(FIRST, SECOND, alternative="greater").pvalue
    assert two_sample_t_test(FIRST, SECOND).p_value == pytest.approx(expected)


@pytest.mark.parametrize("other", [0.9, 0.6])
def test_repeats_that_all_agree_are_never_significant(other):
    first, second = np.full(10, 0.9), np.full(10, other)
    assert corrected_t_test(first, second, 0.4).p_value == 1
    assert two_sample_t_test(first, second).p_value == 1


def test_holm_on_a_worked_example():
    adjusted = holm(np.array([0.04, 0.01, 0.6, 0.03, 0.7]))
    np.testing.assert_allclose(adjusted, [0.12, 0.05, 1, 0.12, 1])
