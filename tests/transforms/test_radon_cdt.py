from concurrent.futures import ThreadPoolExecutor

import numpy as np
import ot
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm
from skimage.transform import radon

from wasserlearn import RadonCDT
from wasserlearn.core.validation import unit_peak
from wasserlearn.transforms.projection import directions, projections, quantiles_at

seeds, sides = st.integers(0, 10_000), st.integers(1, 40)


def quantiles(images, n_angles=12, n_quantiles=16):
    features = RadonCDT(n_angles, n_quantiles).fit_transform(images)
    return features.reshape(len(images), n_angles, n_quantiles)


@given(st.floats(-8, 8), st.floats(-8, 8), st.floats(-0.8, 0.8), st.floats(0.7, 1.4))
def test_affine_law_on_gaussians(gaussian, x, y, shear, scale):
    matrix = 5 * np.array([[scale, shear], [0, 1]])
    image = gaussian((90, 101), (x, y), matrix @ matrix.T)
    lines = directions(12)
    spreads = np.linalg.norm(lines @ matrix, axis=1)
    expected = np.outer(spreads, norm.ppf((np.arange(16) + 0.5) / 16)) + (lines @ [x, y])[:, None]
    assert_allclose(quantiles([image])[0], expected, atol=0.09)


def test_composition_along_an_axis():
    x = np.arange(201) - 100.0
    rows = [norm.pdf(x, 5, 12), np.cosh(x / 60) * norm.pdf(40 * np.sinh(x / 60), 5, 12)]
    plain, warped = quantiles([np.outer([1, 2, 1], row) for row in rows])
    assert_allclose(warped[0], 60 * np.arcsinh(plain[0] / 40), atol=0.02)


@given(seeds, st.integers(-9, 9), st.integers(-9, 9))
def test_a_move_by_whole_pixels_is_exact(seed, down, right):
    image = np.pad(np.random.default_rng(seed).random((11, 14)), 9)
    plain, moved = quantiles([image, np.roll(image, (down, right), axis=(0, 1))])
    assert_allclose(moved, plain + (directions(12) @ [right, -down])[:, None], atol=1e-5)


@given(seeds, sides, sides)
def test_a_quarter_turn_permutes_the_features(seed, height, width):
    image = np.random.default_rng(seed).random((height, width)) + 0.01
    plain, turned = quantiles([image, np.rot90(image)])
    assert_allclose(turned[6:], plain[:6], atol=1e-3)
    assert_allclose(turned[:6], -plain[6:, ::-1], atol=1e-3)


def test_isometry_with_sliced_wasserstein_distance(handwriting):
    images = handwriting[0][:2]
    a, b = RadonCDT(45, 400).fit_transform(images)
    points = [np.argwhere(image)[:, ::-1] * [1.0, -1.0] for image in images]
    weights = [image[image > 0] / image.sum() for image in images]
    exact = ot.sliced_wasserstein_distance(*points, *weights, projections=directions(45).T)
    assert np.sqrt(np.mean((a - b) ** 2)) == pytest.approx(exact, rel=0.02)


def test_projections_agree_with_scikit_image(gaussian):
    image = gaussian((65, 65), (8, -5), [[30, 9], [9, 12]]) + gaussian((65, 65), (-9, 10))
    sinogram = radon(image, np.arange(15) * 12, circle=False).T
    places = np.arange(sinogram.shape[1]) - sinogram.shape[1] // 2
    ours = projections(image.astype(np.float32), 15)
    for expected, masses, edge, width in zip(sinogram, *ours, strict=True):
        centres = edge + width * (np.arange(len(masses)) + 0.5)
        assert_allclose(np.interp(places, centres, masses / width), expected, atol=0.2)


@given(seeds, sides, sides, st.integers(1, 20), st.integers(1, 70))
def test_the_vector_inversion_agrees_with_a_plain_search(seed, height, width, n_angles, n_levels):
    rng = np.random.default_rng(seed)
    images = rng.random((11, height, width)) * (rng.random((11, height, width)) < rng.random())
    images[:, height // 3, width // 2] += 0.1
    transform = RadonCDT(n_angles, n_levels).fit(images)
    expected = quantiles_at(unit_peak(images), transform.levels_).reshape(11, -1)
    assert_allclose(transform.transform(images), expected, atol=5e-3)


def test_a_corner_pixel_is_whole_in_every_projection():
    image = np.zeros((20, 50), np.float32)
    image[0, -1] = 1
    assert_allclose(projections(image, 45)[0].sum(axis=1), 1)
    centres = quantiles([image], 45)[0].mean(axis=1)
    assert_allclose(centres, directions(45) @ [24.5, 9.5], atol=1e-5)


def test_dtype_brightness_and_layout_do_not_matter(handwriting):
    mask = handwriting[0][:3] > 100
    locked = mask.astype(np.float32)
    locked.setflags(write=False)
    scaled = [mask * factor for factor in (np.uint8(255), 1.0, 255.0, 1e-300, 1e300, np.float16(3))]
    strided = mask.repeat(2, axis=2)[:, :, ::2]
    for images in [*scaled, locked, strided, np.asfortranarray(mask), np.where(mask, 1, -0.0)]:
        assert_array_equal(quantiles(images), quantiles(mask))


def test_a_sample_does_not_depend_on_its_batch_or_on_threads(handwriting):
    images = handwriting[0]
    transform = RadonCDT(n_jobs=2).fit(images)
    together = transform.transform(images)
    assert_array_equal(RadonCDT(n_jobs=1).fit_transform(images), together)
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(transform.transform, images[:20, None]))
    assert_allclose(np.vstack(alone), together[:20], atol=1e-5)


def test_mixed_sizes_and_flat_rows(handwriting):
    images = handwriting[0][:2]
    expected = RadonCDT(8, 9).fit_transform(images)
    mixed = [images[0], np.pad(images[1], [(3, 3), (10, 10)])]
    assert_allclose(RadonCDT(8, 9).fit_transform(mixed), expected, atol=1e-5)
    flat = RadonCDT(8, 9, image_shape=(32, 32)).fit_transform(images.reshape(2, -1))
    assert_array_equal(flat, expected)


def test_default_quantiles_are_fixed_at_fit():
    transform = RadonCDT().fit(np.ones((1, 28, 28)))
    assert transform.transform(np.ones((2, 50, 9))).shape == (2, 45 * 40)


def test_a_reference_is_mapped_to_itself_evenly(gaussian):
    reference = np.pad(1 + gaussian((20, 30)), 5)
    transform = RadonCDT(6, 30, reference).fit([reference])
    itself, moved = transform.transform([reference, np.roll(reference, 4, 1)]).reshape(2, 6, 30)
    assert_allclose(itself[0], np.arange(30) - 14.5, atol=1e-4)
    assert_allclose(np.diff(itself, 2), 0, atol=1e-3)
    assert_allclose(moved, itself + 4 * directions(6)[:, :1], atol=1e-4)


@pytest.mark.parametrize("shape", [(41, 41), (40, 40), (36, 55)])
@pytest.mark.parametrize("with_reference", [False, True])
def test_round_trip(gaussian, shape, with_reference):
    image = gaussian(shape, (5, -3), [[16, 5], [5, 9]]) + gaussian(shape, (-7, 5))
    reference = np.ones(shape) if with_reference else None
    transform = RadonCDT(90, 400, reference).fit([image])
    (back,) = transform.inverse_transform(transform.transform([image]))
    assert back.shape == shape
    assert np.linalg.norm(back * image.sum() - image) < 0.06 * np.linalg.norm(image)


@pytest.mark.parametrize(("bad", "cause"), [(0, "blank"), (-1, "negative"), (np.nan, "NaN")])
def test_a_bad_image_is_named(bad, cause):
    images = np.ones((700, 4, 4))
    images[600] = bad
    with pytest.raises(ValueError, match=f"Sample 600 .*{cause}"):
        RadonCDT().fit(images[:1]).transform(images)
