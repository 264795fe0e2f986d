import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image

import wasserlearn as wl


def read(path):
    return wl.load_images(path).samples[0]


@pytest.mark.parametrize("format", ["PNG", "TIFF", "GIF", "BMP", "PPM", "WEBP"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_lossless_formats_give_the_pixels(save, glyph, format, mode):
    path = save("image", Image.fromarray(glyph).convert(mode), format, lossless=True)
    np.testing.assert_array_equal(read(path), glyph)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_jpeg(save, glyph, mode):
    path = save("image", Image.fromarray(glyph).convert(mode), "JPEG", quality=100)
    np.testing.assert_allclose(read(path), glyph, atol=3)


def test_palette_gives_colours_not_indices(save, glyph):
    image = Image.fromarray(glyph).convert("P")
    image.putpalette(np.repeat(255 - np.arange(256), 3).astype(np.uint8).tobytes())
    np.testing.assert_array_equal(read(save("image", image)), 255 - glyph)


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM"])
def test_sixteen_bits_are_not_clipped(save, glyph, format):
    deep = glyph.astype(np.uint16) * 100 + 3000
    np.testing.assert_array_equal(read(save("image", deep, format)), deep)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">u2", "i2", "i4", "u4", "i8"])
def test_tiff_number_types(tmp_path, glyph, dtype):
    scale = 2**24 if dtype == "u4" else 4
    values = (glyph.astype(float) * scale).astype(dtype)
    tifffile.imwrite(tmp_path / "a.tif", values)
    np.testing.assert_array_equal(read(tmp_path / "a.tif"), values)


def test_colour_tiff_keeps_its_low_byte(tmp_path, glyph):
    tifffile.imwrite(tmp_path / "a.tif", np.dstack([glyph] * 3).astype("u2"), photometric="rgb")
    np.testing.assert_allclose(read(tmp_path / "a.tif"), glyph, rtol=1e-5)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f8"])
def test_each_page_of_a_stack_is_a_sample(tmp_path, glyph, dtype):
    stack = np.stack([np.roll(glyph, step) for step in range(5)]).astype(dtype)
    with tifffile.TiffWriter(tmp_path / "s.tif") as file:
        file.write(stack)
        file.write(stack[0, ::4, ::4], subfiletype=1)  # A thumbnail.
    data = wl.load_images(tmp_path)
    np.testing.assert_array_equal(data.samples, stack)
    assert data.names[4] == "s.tif[4]"


@pytest.mark.parametrize("ink", [0, 255])
@pytest.mark.parametrize("bands", [1, 3])
def test_transparency_is_laid_against_the_ink(save, glyph, ink, bands):
    path = save("image", np.dstack([np.full_like(glyph, ink)] * bands + [glyph]))
    np.testing.assert_array_equal(read(path), glyph if ink else 255 - glyph)


def test_colour_under_transparent_pixels_is_ignored(save, glyph):
    junk = np.random.default_rng(0).integers(256, size=glyph.shape, dtype=np.uint8)
    path = save("image", np.dstack([np.where(glyph, 0, junk), glyph]))
    np.testing.assert_array_equal(read(path), 255 - glyph)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_exif_rotation(save, glyph, format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    quality = {} if format == "TIFF" else {"quality": 100}
    path = save("image", np.rot90(glyph), format, exif=exif, **quality)
    np.testing.assert_allclose(read(path), glyph, atol=6)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "GIF", "BMP", "PPM", "WEBP"])
def test_damaged_files_are_read_or_listed(tmp_path, save, corruptions, format):
    for index, data in enumerate(corruptions(save("good", format=format).read_bytes(), 40)):
        (tmp_path / f"bad{index}").write_bytes(data)
    data = wl.load_images(tmp_path, zoom=False)
    assert "good" in data.names
    assert len({name.partition("[")[0] for name in data.names}) + len(data.skipped) == 41


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("side", [13_200, 100_000])
def test_too_many_pixels_are_refused_unread(tmp_path, side):
    (tmp_path / "huge.pgm").write_bytes(b"P5 %d %d 255 " % (side, side))
    with pytest.raises(ValueError, match="170 megapixels"):
        wl.load_images(tmp_path)
