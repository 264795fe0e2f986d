import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KNeighborsClassifier

import wasserlearn as wl
from wasserlearn.data.synthetic import make_digits

ROWS, DIGITS = load_digits(return_X_y=True)
NEAREST = KNeighborsClassifier(1)


def test_more_examples_give_more_accuracy():
    images, labels = make_digits()
    curve = wl.learning_curve(images[:300], labels[:300], sizes=[1, 16], n_repeats=2)
    assert curve["n_train"].tolist() == [10, 10, 160, 160]
    few, many = curve.groupby("per_class")["accuracy"].mean()
    assert few < 0.9 < many


def test_a_given_test_set_gives_the_classifiers_own_score():
    train, test = (ROWS[:200], DIGITS[:200]), (ROWS[200:], DIGITS[200:])
    curve = wl.learning_curve(*train, NEAREST, test=test)
    assert curve.groupby("per_class").size().tolist() == [5, 5, 5, 5, 1]
    assert curve["accuracy"].iloc[-1] == KNeighborsClassifier(1).fit(*train).score(*test)


def test_the_seed_decides_the_result():
    def accuracies(seed):
        return wl.learning_curve(ROWS, DIGITS, NEAREST, sizes=[2], random_state=seed)["accuracy"]

    pd.testing.assert_series_equal(accuracies(1), accuracies(1))
    assert not accuracies(1).equals(accuracies(2))


def test_groups_remove_the_accuracy_that_comes_from_recognising_the_patient():
    rng = np.random.default_rng(0)
    patients = np.repeat(np.arange(80), 4)
    scans = rng.normal(size=(80, 20))[patients] + rng.normal(0, 0.01, (320, 20))
    leaky, honest = (
        wl.learning_curve(scans, patients % 2, NEAREST, sizes=[999], groups=groups)["accuracy"]
        for groups in (None, patients)
    )
    assert leaky.mean() > 0.95
    assert honest.mean() < 0.7


def test_a_large_set_is_repeated_less():
    rows = np.arange(60_000)
    curve = wl.learning_curve(rows[:, None], rows % 10, DummyClassifier())
    assert curve["n_train"].iloc[-1] == 48_000
    assert curve["n_train"].sum() < 90_000
    assert curve["n_test"].sum() < 70_000


@pytest.mark.parametrize("options", [{"sizes": []}, {"sizes": [0.5]}, {"n_repeats": 0}])
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=r"size|n_repeats"):
        wl.learning_curve(ROWS, DIGITS, NEAREST, **options)
