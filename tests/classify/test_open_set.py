import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage
from scipy.stats import gaussian_kde

import wasserlearn as wl
from wasserlearn.classify.structure import structure


def planes(labels, rng):
    """Noisy points on one random plane a class."""
    bases = np.random.default_rng(0).normal(size=(5, 2, 12))
    points = np.einsum("nk,nkd->nd", rng.normal(2, 1, (len(labels), 2)), bases[labels])
    return points + rng.normal(0, 0.1, points.shape)


def on_planes(per_class, seed=0, names=None, **options):
    labels = np.arange(4 * per_class) % 4
    model = wl.OpenSetClassifier(wl.NearestSubspace(max_rank=2, n_jobs=1), **options)
    y = labels if names is None else np.array(names)[labels]
    return model.fit(planes(labels, np.random.default_rng(seed)), y)


@pytest.mark.parametrize("calibration", ["conformal", "kde"])
def test_known_samples_are_rejected_at_the_stated_rate(calibration):
    rng, labels = np.random.default_rng(99), np.arange(500) % 5
    models = [on_planes(60, seed, calibration=calibration) for seed in range(12)]
    p_values = np.array([model.score_samples(planes(labels, rng)) for model in models])
    for alpha in (0.01, 0.05, 0.1):
        assert alpha / 3 < (p_values[:, labels < 4] <= alpha).mean() < alpha + 0.01
    assert (p_values[:, labels == 4] <= 0.01).mean() > 0.99


def test_the_published_rule_is_a_kernel_density_s_tail():
    model = on_planes(20, calibration="kde")
    new = planes(np.zeros(5, int), np.random.default_rng(1))
    density = gaussian_kde(model.scores_[model.score_classes_ == 0])
    expected = [density.integrate_box_1d(d, np.inf) for d in model.class_distances(new)[:, 0]]
    assert_allclose(model.score_samples(new), expected)


def test_an_unseen_digit_is_unknown(few_shot):
    X, y, new, labels = few_shot(8)
    model = wl.OpenSetClassifier().fit(X[y > 0], y[y > 0])
    answers = model.predict(new)
    assert model.n_scores_ == 72
    assert (answers[labels == 0] == -1).mean() > 0.7
    assert (answers == labels)[labels > 0].mean() > 0.88


@pytest.mark.parametrize("estimator", [None, wl.RadonSubspaceClassifier()])
@pytest.mark.parametrize(("kind", "n_classes"), [("digits", 1), ("digits", 3), ("scenes", 2)])
def test_noise_and_white_pages_are_not_known(handwriting, estimator, kind, n_classes):
    rng, (images, labels) = np.random.default_rng(0), handwriting
    chosen = np.flatnonzero(labels < n_classes)[:24]
    scenes = 9 + ndimage.gaussian_filter(rng.normal(size=(24, 32, 32)), (0, 2, 2))
    model = wl.OpenSetClassifier(estimator)
    model.fit(images[chosen] if kind == "digits" else scenes, labels[chosen])
    junk = [*rng.random((8, 32, 32)), *(rng.random((4, 70, 50)) < 0.5), np.full((32, 32), 255)]
    faint = 245 + ndimage.gaussian_filter(rng.normal(0, 0.5, (4, 32, 32)), (0, 1, 1))
    assert (model.predict([*junk, *faint]) == -1).all()


def test_a_rough_class_is_not_taken_for_noise():
    rng, labels = np.random.default_rng(0), np.arange(300) % 2
    images = [9 + ndimage.gaussian_filter(rng.normal(size=(16, 16)), 2 * k) for k in labels]
    model = wl.OpenSetClassifier(wl.RadonSubspaceClassifier(8)).fit(images, labels)
    assert (model.predict(images[::2]) == -1).mean() < 0.2


def test_too_few_scores_are_reported_and_not_papered_over():
    model, new = on_planes(4), np.full((1, 12), 100)
    with pytest.raises(ValueError, match=r"needs 19 .* gave 16"):
        model.predict(new)
    assert model.set_params(alpha=0.1).predict(new).tolist() == [-1]
    assert on_planes(1).score_samples(new).tolist() == [1]
    with pytest.raises(ValueError, match="class 0 gave 0"):
        on_planes(1, calibration="kde").predict(new)


def test_duplicates_and_groups_leave_together():
    labels = np.arange(40) % 4
    X = planes(labels, np.random.default_rng(0))
    model = wl.OpenSetClassifier(wl.NearestSubspace(share=1.0))
    model.fit(np.vstack([X, X]), np.tile(labels, 2))
    assert model.n_scores_ == 40
    assert model.scores_.min() > 0.01
    assert model.fit(X, labels, groups=labels).n_scores_ == 0
    assert model.fit(X[labels], labels).n_scores_ == 0


@pytest.mark.parametrize(
    ("names", "given", "unknown"),
    [
        (list("abcd"), None, "unknown"),
        (np.uint8([3, 7, 8, 255]), None, -1),
        ([3, 7, 8, 9], "other", "other"),
        (list("abcd"), 0, 0),
    ],
)
def test_the_unknown_label_suits_the_others(names, given, unknown):
    model = on_planes(30, names=names, unknown_label=given, alpha=0.01)
    new = planes(np.array([1, 4]), np.random.default_rng(1))
    assert model.predict(new).tolist() == [names[1], unknown]


@pytest.mark.parametrize("names", [["a", "b", "c", "unknown"], [-1, 1, 2, 3]])
def test_a_class_may_not_have_the_unknown_label(names):
    with pytest.raises(ValueError, match="set unknown_label"):
        on_planes(5, names=names)


@pytest.mark.parametrize("shape", [(3, 7, 9), (3, 1, 9), (3, 9)])
def test_structure_is_the_correlation_along_the_smoothest_axis(shape):
    samples = np.random.default_rng(0).normal(size=shape).cumsum(axis=-1)
    for sample, (correlation, contrast) in zip(samples, structure(samples), strict=True):
        step = np.mean(np.diff(sample) ** 2)
        assert_allclose(correlation, 1 - step / (2 * sample.var()), rtol=1e-4)
        assert_allclose(contrast, np.ptp(sample) / abs(sample).max(), rtol=1e-4)


@pytest.mark.parametrize("estimator", [None, wl.RadonSubspaceClassifier()])
def test_a_wide_margin_makes_no_object_unknown(few_shot, estimator):
    X, y, new, _ = few_shot(8, n_test=16)
    model = wl.OpenSetClassifier(estimator).fit(X, y)
    on_pages = np.pad(new, [(0, 0), (240, 240), (240, 240)])
    assert (model.predict(on_pages) == model.predict(new)).mean() > 0.9
