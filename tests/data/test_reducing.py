import numpy as np
import pytest
from scipy import ndimage

import wasserlearn as wl
from wasserlearn.data.reducing import reduce_images


def centre_of_mass(data):
    mass = wl.Foreground().fit_transform(data.samples)[0]
    place = ndimage.center_of_mass(mass) - (np.array(mass.shape) - 1) / 2
    return place * data.pixel_sizes[0] + data.offsets[0]


@pytest.mark.parametrize("format", ["JPEG", "BMP"])
def test_a_photo_is_reduced_as_it_is_read(save, format):
    coarse = np.random.default_rng(0).integers(256, size=(150, 300), dtype=np.uint8)
    path = save("photo", coarse.repeat(8, 0).repeat(8, 1), format, quality=95)
    data = wl.load_images(path)
    assert data.pixel_sizes.tolist() == [8]
    np.testing.assert_allclose(data.samples[0], coarse, atol=2)
    assert wl.load_images(path, max_side=None).samples.shape == (1, 1200, 2400)


@pytest.mark.parametrize("format", ["JPEG", "BMP"])
def test_a_small_object_on_twelve_megapixels_keeps_its_detail_and_place(save, glyph, format):
    page = np.random.default_rng(0).integers(175, 206, (3000, 4000), dtype=np.uint8)
    page[700:730, 3100:3124] -= glyph // 2
    path = save("page", page, format, quality=85)
    place = np.add(ndimage.center_of_mass(glyph), [700 - 1499.5, 3100 - 1999.5])

    zoomed = wl.load_images(path)
    assert zoomed.pixel_sizes[0] == 1
    assert max(zoomed.samples.shape) < 128
    np.testing.assert_allclose(centre_of_mass(zoomed), place, atol=0.5)

    whole = wl.load_images(path, zoom=False)
    assert whole.samples.shape == (1, 375, 500)
    np.testing.assert_allclose(centre_of_mass(whole), place, atol=4)


@pytest.mark.parametrize("value", [0, 255, np.nan])
def test_large_empty_pages_are_only_reduced(save, value):
    path = save("page", np.full((600, 800), value, np.float32), "TIFF")
    np.testing.assert_array_equal(wl.load_images(path).samples, np.full((1, 300, 400), value))


def test_reducing_keeps_mass_and_distances_in_original_pixels(glyph):
    pair = np.stack([np.pad(glyph, [(9, 21), (6, 20)]), np.pad(glyph, [(18, 12), (18, 8)])])
    small = reduce_images(wl.Dataset(pair, None, ["a", "b"]), 20)
    assert small.samples.shape == (2, 20, 17)
    np.testing.assert_allclose(small.samples.sum(axis=(1, 2)) * small.pixel_sizes**2, glyph.sum())
    assert wl.pairwise_distances(small, metric="sliced")[0, 1] == pytest.approx(15, rel=0.01)


def test_reducing_leaves_a_light_background_plain():
    small = reduce_images(wl.Dataset(np.full((1, 60, 50), 200, np.uint8), None, ["a"]), 20)
    np.testing.assert_allclose(small.samples, 200)
