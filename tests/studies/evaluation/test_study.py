import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.svm import SVC

import wasserlearn as wl
from wasserlearn.data.synthetic import make_digits

IMAGES, LABELS = make_digits(size=24)
IMAGES, LABELS = IMAGES[LABELS < 4][:120], LABELS[LABELS < 4][:120]
FAST = wl.RadonSubspaceClassifier(n_angles=12)
MISLABELLED = int(np.flatnonzero(LABELS == 0)[5])


@pytest.fixture(scope="module")
def result():
    labels = LABELS.copy()
    labels[MISLABELLED] = 3
    return wl.evaluate(IMAGES, labels, FAST)


def test_every_image_is_tested_once(result):
    table = result.predictions
    assert sorted(table["sample"]) == list(range(120))
    assert result.accuracy > 0.9
    expected = balanced_accuracy_score(table["label"], table["predicted"])
    assert result.balanced_accuracy == pytest.approx(expected)


def test_a_wrong_label_is_the_worst_mistake(result):
    _, tested, like_predicted, like_own = result.mistakes[0]
    assert (tested.sample, tested.label) == (MISLABELLED, 3)
    assert (like_predicted.label, like_own.label) == (0, 3)
    assert like_predicted.sample != MISLABELLED
    np.testing.assert_array_equal(like_predicted.image, IMAGES[like_predicted.sample])
    assert result.per_class().loc[3, "taken_for"] == 0


def test_a_column_of_flat_rows_gives_mistakes_that_are_images():
    rows = pd.Series(list(IMAGES.reshape(120, -1)), index=range(5, 125))
    flat = wl.RadonSubspaceClassifier(n_angles=12, image_shape=IMAGES.shape[1:])
    tested = wl.evaluate(rows, np.arange(120) % 2, flat, n_repeats=1).mistakes[0].tested
    np.testing.assert_array_equal(tested.image, IMAGES[tested.sample])


def test_each_class_is_hidden_in_turn(result):
    hidden = result.rejections[~result.rejections["known"]]
    assert set(hidden["label"]) == {0, 1, 2, 3}
    assert (hidden["nearest"] != hidden["label"]).all()
    rates = result.rejection_rates()
    assert rates.index.tolist() == [0.05, 0.1]  # 72 training images cannot support 1%.
    assert rates.loc[0.1, "known_rejected"] < 0.25
    assert rates.loc[0.1, "unknown_rejected"] == (hidden["p_value"] <= 0.1).mean()
    assert result.auroc > 0.8


def test_classes_found_only_in_the_test_set_are_the_unknown_ones():
    labels = np.array(["unknown", "b", "c", "new"])[LABELS]
    train = np.flatnonzero(labels[:80] != "new")
    with pytest.warns(UserWarning, match="counted as unknown: new"):
        result = wl.evaluate(IMAGES[train], labels[train], FAST, test=(IMAGES[80:], labels[80:]))
    assert result.predictions["sample"].tolist() == np.flatnonzero(labels[80:] != "new").tolist()
    assert result.rejections["known"].tolist() == (labels[80:] != "new").tolist()


def test_one_test_class_gives_no_rejection_rates():
    result = wl.evaluate(IMAGES[1:], LABELS[1:], FAST, test=(IMAGES[:1], LABELS[:1]), n_repeats=1)
    assert result.rejection_rates().empty
    assert np.isnan(result.auroc)


def test_another_kind_of_classifier_is_refused():
    with pytest.raises(ValueError, match="not a SVC"):
        wl.evaluate(IMAGES, LABELS, SVC())
