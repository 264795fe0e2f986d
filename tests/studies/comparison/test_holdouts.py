import numpy as np
import pytest

from wasserlearn.studies.comparison import holdouts
from wasserlearn.studies.comparison.holdouts import Strata
from wasserlearn.studies.comparison.statistics import corrected_t_test, two_sample_t_test


def strata(labels, units=None):
    units = np.arange(len(labels)) if units is None else units
    return Strata(labels, units, np.random.RandomState(0))


def test_each_class_is_tested_in_proportion_and_the_reserve_never():
    labels = np.repeat(["a", "b", "c"], [100, 50, 10])
    drawer = strata(labels)
    reserve = drawer.draw(np.arange(160), 16)
    splits = drawer.splits(reserve, 0.3, 10)
    for train, test in splits:
        assert np.unique(labels[test], return_counts=True)[1].tolist() == [30, 15, 3]
        assert sorted([*train, *test]) == list(range(160))
        assert set(reserve) <= set(train)
    assert len({tuple(test) for _, test in splits}) == 10
    assert holdouts.overlap_ratio(splits, reserve) == pytest.approx(48 / (160 - 16 - 48))


def test_a_unit_is_never_divided():
    units = np.arange(90) // 3
    for train, test in strata(units % 2, units).splits(np.arange(0), 0.3, 10):
        assert not set(units[train]) & set(units[test])


@pytest.mark.parametrize("labels", [[0] * 20, [0, 0, 1, 1], range(20)])
def test_too_little_data_is_refused(labels):
    with pytest.raises(ValueError, match="too little data"):
        strata(np.array(labels)).splits(np.arange(0), 0.3, 10)


@pytest.mark.parametrize("n_reserved", [0, 80])
def test_false_positives_between_two_equally_good_methods(n_reserved):
    """Each method is the nearest class mean on its own, equally noisy, view of the labels."""
    rng, labels = np.random.default_rng(0), np.arange(200) % 2
    reserve = np.arange(n_reserved)
    splits = strata(labels).splits(reserve, 0.3, 10)
    views = rng.normal(size=(1000, 2, 200, 4)) + 0.7 * labels[:, None]
    scores = np.empty((1000, 2, 10))
    for repeat, (train, test) in enumerate(splits):
        low, high = (views[:, :, train[labels[train] == k]].mean(2, keepdims=True) for k in (0, 1))
        guesses = np.sum((views[:, :, test] - (low + high) / 2) * (high - low), axis=3) > 0
        scores[:, :, repeat] = np.mean(guesses == labels[test], axis=2)
    ratio = holdouts.overlap_ratio(splits, reserve)
    corrected = np.mean([corrected_t_test(*pair, ratio).p_value < 0.05 for pair in scores])
    paper = np.mean([two_sample_t_test(*pair).p_value < 0.05 for pair in scores])
    print(f"False positives: corrected test {corrected:.1%}, the paper's test {paper:.1%}")
    assert 0.02 < corrected < 0.065
    assert paper > 0.15
