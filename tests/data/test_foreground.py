import numpy as np
import pytest
from scipy import ndimage

import wasserlearn as wl
from wasserlearn.data.synthetic import make_digits

DIGITS = make_digits()[0][:60]


def noisy(images, deviation=8):
    return np.random.default_rng(0).normal(images, deviation).clip(0, 255)


def scans(images=DIGITS):
    return noisy(190 - 0.6 * images)


def scenes():
    fields = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(30, 32, 32)), (0, 3, 3))
    return fields - fields.min()


def misplaced(cleaned, truth):
    """The largest share of an image's mass that is not where it should be."""
    shares = [np.divide(x, np.sum(x, axis=(1, 2), keepdims=True)) for x in (cleaned, truth)]
    return np.abs(shares[0] - shares[1]).sum(axis=(1, 2)).max() / 2


ROWS, COLUMNS = np.mgrid[-1:1:32j, -1:1:32j]
FORMS = {
    "scan": (scans(), "light"),
    "camera offset": (noisy(DIGITS / 2 + 60, 4).astype(np.uint16) * 30, "dark"),
    "noise clipped at black": (noisy(DIGITS), "dark"),
    "noise clipped at white": (noisy(255 - DIGITS), "light"),
    "hot pixel": (
        np.where((ROWS[9] == ROWS) & (ROWS[4] == COLUMNS), 65535, 1000 + noisy(DIGITS)),
        "dark",
    ),
    "scanner edge": (np.where(COLUMNS < -0.9, 0, scans()), "light"),
    "ramp": (scans() + 45 * COLUMNS - 15 * ROWS, "light"),
    "vignette": (scans() + 30 - 35 * (ROWS**2 + COLUMNS**2), "light"),
    "either polarity": (np.concatenate([scans()[:30], 255 - scans()[30:]]), "mixed"),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_object_becomes_the_mass(form):
    images, background = FORMS[form]
    foreground = wl.Foreground().fit(images)
    assert foreground.background_ == background
    assert misplaced(foreground.transform(images), DIGITS) < 0.08


@pytest.mark.parametrize("form", FORMS)
def test_training_and_test_images_may_differ(form):
    images, _ = FORMS[form]
    assert misplaced(wl.Foreground().fit(DIGITS).transform(images), DIGITS) < 0.08
    np.testing.assert_array_equal(wl.Foreground().fit(images).transform(DIGITS), DIGITS)


def test_a_noiseless_negative_is_restored_exactly():
    np.testing.assert_allclose(wl.Foreground().fit_transform(255 - DIGITS), DIGITS, atol=1e-3)


def test_clean_images_pass_without_a_copy_even_if_they_fill_most_of_the_border():
    images = DIGITS.copy()
    images[0, :, :22] = 200
    foreground = wl.Foreground().fit(images)
    assert foreground.transform(images) is images
    assert "dark" in foreground.describe()


def test_scenes_are_kept():
    foreground = wl.Foreground().fit(scenes())
    assert foreground.background_ == "keep"
    np.testing.assert_array_equal(foreground.transform(scans()), scans())


def test_a_stated_background_holds_for_every_image():
    image = np.full((1, 20, 20), 100.0)
    image[0, 3:8, 3:8], image[0, 12:17, 12:17] = 250, 80
    dark, light = (wl.Foreground(side).fit_transform(image)[0] for side in ("dark", "light"))
    assert (dark[5, 5], dark[14, 14], light[5, 5], light[14, 14]) == pytest.approx((150, 0, 0, 20))


@pytest.mark.parametrize("kind", ["noise", "specks on black", "shadow"])
def test_a_small_object_on_a_large_page(kind):
    rng = np.random.default_rng(0)
    truth = np.pad(DIGITS[:4], [(0, 0), (100, 468), (500, 268)])
    specks = rng.random(truth.shape) < 0.001
    rows, columns = np.mgrid[0:1:600j, 0:1:800j]
    pages = {
        "noise": lambda: scans(np.maximum(truth, 255 * specks)),
        "specks on black": lambda: np.maximum(truth, 255 * specks),
        "shadow": lambda: noisy(220 / (1 + rows**2 + columns**2 / 2) - 0.6 * truth, 2),
    }
    cleaned = wl.Foreground().fit_transform(pages[kind]())
    assert misplaced(cleaned, truth) < 0.08
    cleaned[:, 90:142, 490:542] = 0
    assert not cleaned.any()


def test_dots_and_separate_parts_stay():
    image = np.zeros((1, 80, 80))
    image[0, 20:50, 10:14] = image[0, 14:16, 11:13] = image[0, 60:70, 60:70] = 200
    assert (wl.Foreground().fit_transform(scans(image))[image > 0] > 0).all()


@pytest.mark.parametrize("background", ["auto", "dark", "light"])
@pytest.mark.parametrize("shape", [(32, 32), (1, 1), (1, 9), (2, 2), (9, 1), (300, 3)])
def test_white_pages_and_pure_noise_keep_some_mass(background, shape):
    pages = np.stack([np.full(shape, 255), *np.random.default_rng(0).uniform(1, 255, (9, *shape))])
    cleaned = wl.Foreground(background).fit(scans()).transform(pages)
    assert (cleaned >= 0).all()
    assert cleaned.any(axis=(1, 2)).all()


@pytest.mark.parametrize("value", [0, -1, np.nan])
def test_a_bad_image_is_named(value):
    images = scans()
    images[7] = value
    with pytest.raises(wl.SampleError, match="Sample 7"):
        wl.Foreground().fit(DIGITS).transform(images)


def test_an_image_does_not_depend_on_its_batch_dtype_or_scale():
    images = scans().astype(np.uint8)
    images.flags.writeable = False
    foreground = wl.Foreground().fit(images)
    cleaned = foreground.transform(images)
    mixed = foreground.transform([images[3], DIGITS[0, :30], images[4]])
    np.testing.assert_array_equal(mixed[::2], cleaned[3:5])
    np.testing.assert_array_equal(mixed[1], DIGITS[0, :30])
    for scale in (1 / 255, 1e-60, 1e60):
        scaled = foreground.transform(np.asfortranarray(images * scale))
        np.testing.assert_allclose(scaled / scale, cleaned, atol=1e-3)


def test_flat_rows_stay_flat():
    flat = wl.Foreground(image_shape=(32, 32)).fit_transform(scans().reshape(60, -1))
    np.testing.assert_array_equal(flat, wl.Foreground().fit_transform(scans()).reshape(60, -1))


def test_an_unknown_background_is_refused():
    with pytest.raises(ValueError, match="background must be one of"):
        wl.Foreground("white").fit(DIGITS)


def test_empty_pages_have_no_vote():
    empty = noisy(np.full((2, 32, 32), 190))
    assert wl.Foreground().fit([*scans()[:3], *empty]).background_ == "light"
    assert wl.Foreground().fit([*scans()[:3], *scenes()[:2]]).background_ == "keep"


def test_a_dataset_keeps_its_pixel_sizes():
    pages = np.full((2, 40, 40), 200)
    pages[0, 8:16, 8:16] = pages[1, 14:22, 16:24] = 20
    cleaned = wl.Foreground().fit_transform(wl.reduce_images(pages, 20))
    assert wl.pairwise_distances(cleaned)[0, 1] == pytest.approx(10)
