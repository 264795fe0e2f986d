"""What every classifier and transform promises as a scikit-learn estimator."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import wasserlearn as wl

ON_ROWS = [
    wl.CDT(),
    wl.CDT(signed=True),
    wl.Whitening(),
    wl.NearestSubspace(),
    wl.KernelClassifier(),
    wl.SignalSubspaceClassifier(),
    wl.OpenSetClassifier(wl.KernelClassifier(), alpha=0.2, unknown_label=-99),
]
IMAGE_CLASSIFIERS = [wl.RadonSubspaceClassifier(), wl.TransportClassifier()]
ON_IMAGES = [wl.RadonCDT(), wl.OrientedRadonCDT(), wl.OpenSetClassifier(), *IMAGE_CLASSIFIERS]


def checks_that_do_not_apply(estimator):
    if isinstance(estimator, wl.OpenSetClassifier):
        return {"check_classifiers_train": "It expects no decision to be the unknown label."}
    if isinstance(estimator, wl.CDT | wl.SignalSubspaceClassifier):
        return {"check_estimators_dtypes": "Its data hold a blank row, which is no distribution."}
    return {}


@estimator_checks.parametrize_with_checks(ON_ROWS, expected_failed_checks=checks_that_do_not_apply)
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ON_IMAGES)
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_estimator_repr,
        estimator_checks.check_estimators_unfitted,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_set_params,
        estimator_checks.check_valid_tag_types,
    ],
)
def test_the_checks_that_need_no_images(estimator, check):
    check(type(estimator).__name__, estimator)


@pytest.mark.parametrize("estimator", IMAGE_CLASSIFIERS)
def test_a_second_fit_is_fresh_and_gives_the_user_s_labels(estimator, few_shot):
    X, y, new, _ = few_shot(2, n_test=10)
    names = [f"cat {label}" for label in y]
    again = clone(estimator).fit(new, [3, 7] * 5).fit(X, names)
    fresh = pickle.loads(pickle.dumps(clone(estimator).fit(X, names)))
    assert_array_equal(again.class_distances(new), fresh.class_distances(new))
    assert again.predict(X).tolist() == names
    assert_array_equal(again.decision_function(new), -again.class_distances(new))


@pytest.mark.parametrize("estimator", IMAGE_CLASSIFIERS)
def test_batch_threads_and_brightness_do_not_matter(estimator, few_shot):
    X, y, new, _ = few_shot(2, n_test=600)
    model = clone(estimator).fit(X, y)
    expected = model.class_distances(new)
    single = clone(estimator).set_params(n_jobs=1).fit(X, y)
    assert_allclose(single.class_distances(new), expected, rtol=1e-4)
    assert_allclose(model.class_distances([new[7] * 1e-40]), expected[[7]], rtol=1e-4)


@pytest.mark.parametrize("estimator", IMAGE_CLASSIFIERS)
def test_identical_and_single_samples_fit(estimator, handwriting):
    images = handwriting[0][[0, 0, 0, 1]]
    assert clone(estimator).fit(images, list("aaab")).predict(images).tolist() == list("aaab")


@pytest.mark.parametrize("estimator", IMAGE_CLASSIFIERS)
def test_bad_input_is_named(estimator, handwriting):
    images = handwriting[0][:4]
    with pytest.raises(ValueError, match="4 samples but 3 labels"):
        clone(estimator).fit(images, [0, 1, 2])
    with pytest.raises(ValueError, match="Sample 2 has the label nan"):
        clone(estimator).fit(images, ["a", "b", np.nan, "a"])
    with pytest.raises(ValueError, match="Sample 1 is blank"):
        clone(estimator).fit(images, [0, 1, 2, 3]).predict([images[0], np.zeros((5, 5))])


def test_grid_search_over_a_pipeline_of_flat_rows(few_shot):
    X, y, _, _ = few_shot(6)
    pipeline = make_pipeline(wl.RadonCDT(image_shape=(32, 32)), wl.NearestSubspace())
    search = GridSearchCV(pipeline, {"radoncdt__n_angles": [1, 12]}, cv=3)
    assert search.fit(X.reshape(len(X), -1), y).best_params_ == {"radoncdt__n_angles": 12}
