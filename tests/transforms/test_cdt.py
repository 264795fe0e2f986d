import numpy as np
import ot
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import norm

from wasserlearn import CDT

PLACES = np.arange(401) - 200.0


def bumps(places):
    return norm.pdf(places, -20, 9) + 0.6 * norm.pdf(places, 15, 14)


def test_gaussian_has_its_closed_form_quantiles():
    cdt = CDT(50).fit([bumps(PLACES)])
    features = cdt.transform([norm.pdf(PLACES, 12, 20)])
    assert_allclose(features[0], norm.ppf((np.arange(50) + 0.5) / 50, 12, 20), atol=0.02)


@given(st.floats(-40, 40), st.floats(0.6, 1.8))
def test_translation_and_scaling(shift, scale):
    plain, moved = CDT(64).fit_transform([bumps(PLACES), bumps((PLACES - shift) / scale)])
    assert_allclose(moved, scale * plain + shift, atol=0.06)


def test_composition():
    """The signal g' * (s o g) has the transform g^-1 o q."""
    warp, slope = 40 * np.sinh(PLACES / 60), np.cosh(PLACES / 60)
    plain, warped = CDT(64).fit_transform([bumps(PLACES), slope * bumps(warp)])
    assert_allclose(warped, 60 * np.arcsinh(plain / 40), atol=0.03)


@given(st.integers(0, 1000))
def test_isometry_with_wasserstein_distance(seed):
    signals = np.random.default_rng(seed).random((2, 30)) ** 4
    a, b = CDT(5000).fit_transform(signals)
    fine = signals.repeat(50, axis=1) / signals.sum(axis=1, keepdims=True) / 50
    places = np.arange(1500) / 50
    exact = np.sqrt(ot.wasserstein_1d(places, places, *fine, p=2))
    assert np.sqrt(np.mean((a - b) ** 2)) == pytest.approx(exact, rel=5e-3)


def test_a_reference_is_mapped_to_itself_and_on_to_a_sample():
    reference = np.where(abs(PLACES) <= 30, norm.pdf(PLACES, 0, 15), 0)
    itself, moved = CDT(61, reference).fit_transform([reference, np.roll(reference, 7)])
    assert_allclose(itself, np.arange(-30, 31), atol=1e-9)
    assert_allclose(moved, itself + 7, atol=1e-9)


@pytest.mark.parametrize("reference", [None, 1 + np.arange(20.0)])
def test_round_trip(reference):
    signal = bumps(PLACES[120:280])
    cdt = CDT(1000, reference).fit([signal])
    assert abs(cdt.inverse_transform(cdt.transform([signal])) - signal / signal.sum()).sum() < 0.01


def test_signed_form_holds_both_parts_and_their_shares():
    signals = np.array([[0, 3, 0, 0, -1], [0, 2, 2, 0, 0], [-5, 0, 0, 0, 0]])
    cdt = CDT(2, signed=True).fit(signals)
    features = cdt.transform(signals)
    assert_allclose(features[0], [-1.25, -0.75, 1.75, 2.25, 0.75, 0.25])
    assert_allclose(features[1], [-1, 0, -0.5, -0.5, 1, 0])
    assert_allclose(cdt.inverse_transform(features), signals / abs(signals).sum(1, keepdims=True))


@pytest.mark.parametrize(("bad", "cause"), [(0, "blank"), (-1, "signed=True"), (np.nan, "NaN")])
def test_a_bad_signal_is_named(bad, cause):
    with pytest.raises(ValueError, match=f"Sample 1 .*{cause}"):
        CDT().fit([[1, 2], [bad, bad]])


def test_a_signal_of_another_length_is_named():
    with pytest.raises(ValueError, match="Sample 2 differs in length"):
        CDT().fit([[1, 2], [2, 1], [1, 2, 3]])
