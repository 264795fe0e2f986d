import struct
import zlib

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


def test_the_fourth_ink_of_a_deep_tiff_is_not_alpha(tmp_path, glyph):
    inks = np.dstack([0 * glyph] * 3 + [255 - glyph]).astype("u2") * 257
    tifffile.imwrite(tmp_path / "a.tif", inks, photometric="separated")
    np.testing.assert_array_equal(read(tmp_path / "a.tif"), glyph)


def test_a_compressed_stack(save, glyph):
    pages = {"save_all": True, "append_images": [Image.fromarray(~glyph)]}
    path = save("stack", glyph, "TIFF", compression="tiff_lzw", **pages)
    np.testing.assert_array_equal(wl.load_images(path).samples, [glyph, ~glyph])


def test_colour_png_keeps_its_low_byte(tmp_path, glyph):
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    deep = glyph.astype("u2") * 3
    rows = b"".join(b"\0" + row.repeat(3).astype(">u2").tobytes() for row in deep)
    header = b"IHDR" + struct.pack(">2I5B", 24, 30, 16, 2, 0, 0, 0)
    chunks = map(chunk, [header, b"IDAT" + zlib.compress(rows), b"IEND"])
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))
    np.testing.assert_allclose(read(tmp_path / "a.png"), deep, rtol=1e-5)


def test_a_48_bit_scan_with_lzw(tmp_path, save, glyph):
    """Pillow compresses it as a grey image of three times the width."""
    deep = glyph.astype("u2") * 3
    grey = save("grey", deep.repeat(3, axis=1), "TIFF", compression="tiff_lzw")
    with tifffile.TiffFile(grey) as file:
        (start,), (length,) = file.pages[0].dataoffsets, file.pages[0].databytecounts
    strip, path = grey.read_bytes()[start : start + length], tmp_path / "a.tif"
    tifffile.imwrite(path, iter([strip]), shape=(30, 24, 3), dtype="u2", compression="zlib")
    with tifffile.TiffFile(path, mode="r+b") as file:
        file.pages[0].tags["Compression"].overwrite(5)
    np.testing.assert_allclose(read(path), deep, rtol=1e-5)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("count", [2, 4])
def test_a_microscopes_channels_all_count(tmp_path, glyph, dtype, count):
    channels = np.dstack([np.roll(glyph, 3 * step) for step in range(count)]).astype(dtype)
    tifffile.imwrite(tmp_path / "a.tif", channels, photometric="minisblack", planarconfig="contig")
    np.testing.assert_allclose(read(tmp_path / "a.tif"), channels.mean(axis=2))


@pytest.mark.parametrize("dtype", ["u1", "<u2", ">u2"])
def test_a_tiff_in_which_zero_is_white(tmp_path, glyph, dtype):
    tifffile.imwrite(
        tmp_path / "a.tif", (~glyph.astype(dtype)).astype(dtype), photometric="miniswhite"
    )
    np.testing.assert_array_equal(read(tmp_path / "a.tif"), glyph)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"subfiletype": 1}, "only a preview"), ({"imagej": True, "truncate": True}, "ImageJ stack")],
)
def test_a_preview_or_first_page_never_stands_for_the_whole(tmp_path, glyph, options, message):
    tifffile.imwrite(tmp_path / "a.tif", np.stack([glyph] * 5), **options)
    with pytest.raises(ValueError, match=message):
        read(tmp_path / "a.tif")


@pytest.mark.parametrize("dtype", ["f4", "i2"])
def test_noise_below_zero_is_clipped_but_a_signed_image_is_not(tmp_path, glyph, dtype):
    noisy = np.random.default_rng(0).normal(glyph, 5)
    signed = {"offset": noisy - 20, "difference": noisy - np.roll(glyph, 8) / 2}
    for name, values in (signed | {"noisy": noisy}).items():
        tifffile.imwrite(tmp_path / name, values.astype(dtype))
    data = wl.load_images(tmp_path)
    samples = dict(zip(data.names, data.samples, strict=True))
    np.testing.assert_array_equal(samples["noisy"], noisy.astype(dtype).clip(min=0))
    assert "clipped" in data.notes[0]
    for name, values in signed.items():
        np.testing.assert_array_equal(samples[name], values.astype(dtype))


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


def test_transparent_corners_of_a_page_are_paper(save, glyph):
    alpha = np.full_like(glyph, 255)
    alpha[:3, :3] = alpha[-3:, -3:] = 0
    path = save("image", np.dstack([255 - glyph, alpha]))
    np.testing.assert_array_equal(read(path), 255 - glyph)


def test_ink_that_fills_the_border_is_not_paper(save, glyph):
    path = save("image", np.dstack([0 * glyph, 255 - glyph]))
    np.testing.assert_array_equal(read(path), glyph)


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
