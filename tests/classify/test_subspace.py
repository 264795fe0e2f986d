import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

import wasserlearn as wl
from wasserlearn.data.synthetic import place


@given(st.integers(0, 1000), st.integers(1, 6))
def test_distances_are_least_squares_residuals(seed, per_class):
    rng = np.random.default_rng(seed)
    X, extra, new = (rng.normal(size=(n, 12)) for n in (3 * per_class, 2, 5))
    y = np.arange(len(X)) % 3
    distances = wl.NearestSubspace(1.0, spanning_set=extra).fit(X, y).class_distances(new)
    for label in range(3):
        residuals = np.linalg.lstsq(np.vstack([X[y == label], extra]).T, new.T)[1]
        assert_allclose(distances[:, label], np.sqrt(residuals), rtol=1e-8)


def test_rank_follows_unsquared_singular_values_and_never_passes_a_class_s_own():
    X = np.vstack([np.diag([100, 5, 2, 0.1, 0, 0])[:4], np.ones((3, 6))])
    model = wl.NearestSubspace().fit(X, [0, 0, 0, 0, 1, 1, 1])
    assert model.bases_.any(axis=2).sum(axis=1).tolist() == [3, 1]
    assert wl.NearestSubspace(max_rank=2).fit(X[:4], [0] * 4).bases_.shape == (1, 2, 6)


def test_a_thousand_classes():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 40))
    model = wl.NearestSubspace().fit(X, np.arange(1000))
    assert_array_equal(model.predict(3 * X + rng.normal(0, 0.1, X.shape)), np.arange(1000))


@pytest.mark.parametrize("translation", [True, False])
def test_a_shift_changes_distances_only_without_the_spanning_set(few_shot, translation):
    X, y, new, _ = few_shot(8, n_test=20)
    model = wl.RadonSubspaceClassifier(translation=translation).fit(X, y)
    new = np.pad(new, [(0, 0), (20, 20), (20, 20)])
    shifted = model.class_distances(np.roll(new, (20, 15), axis=(1, 2)))
    assert np.allclose(shifted, model.class_distances(new), atol=1e-5) == translation


def test_scaling_scales_the_distances(few_shot):
    X, y, new, labels = few_shot(16, n_test=100)
    model = wl.RadonSubspaceClassifier().fit(X, y)
    large = place(new, 96, shift=(0, 10), scale=(2, 2), random_state=0)
    ratios = model.class_distances(large) / model.class_distances(new)
    assert np.median(ratios) == pytest.approx(2, rel=0.05)
    assert model.score(large, labels) > 0.85


def test_a_small_class_is_not_swallowed_by_a_large_one(handwriting):
    images, labels = handwriting
    many, few = images[labels == 3], images[labels == 9]
    model = wl.RadonSubspaceClassifier().fit([*many[:100], *few[::15]], [3] * 100 + [9] * 12)
    assert (model.predict(few) == 9).mean() > 0.8


def pulses(kinds, rng):
    time = np.arange(300) - 150.0
    u = (time - rng.uniform(-60, 60, (len(kinds), 1))) / rng.uniform(5, 14, (len(kinds), 1))
    shapes = np.array([np.ones_like(u), u, -u, 1 - u**2]) * norm.pdf(u)
    return shapes[kinds, np.arange(len(kinds))]


def test_one_signal_a_class_covers_every_shift_and_dilation():
    rng, kinds = np.random.default_rng(0), np.arange(200) % 4
    model = wl.SignalSubspaceClassifier().fit(pulses(kinds[:4], rng), kinds[:4])
    signals = pulses(kinds, rng)
    assert model.score(signals, kinds) == 1
    clipped = np.clip(signals * 1e6, -32768, 32767).astype(np.int16)
    assert_allclose(model.class_distances(clipped), model.class_distances(clipped / 1.0))
    rolled = model.class_distances(np.roll(signals, 5, axis=1))
    assert_allclose(rolled, model.class_distances(signals), atol=1e-4)


def test_the_quick_prediction_settles_near_ties_like_the_distances():
    rng = np.random.default_rng(0)
    common = 1000 * rng.normal(size=300)
    rows = (common + rng.normal(size=(440, 300))).astype(np.float32)
    rule = wl.NearestSubspace(share=1).fit(rows[:40], np.arange(40) % 4)
    nearest = rule.class_distances(rows[40:]).argmin(axis=1)
    assert len(set(nearest)) == 4
    np.testing.assert_array_equal(rule.block_nearest(rows[40:]), nearest)
