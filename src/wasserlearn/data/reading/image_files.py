"""One image file to grey arrays: colour, transparency, depth, rotation and stacks."""

import logging
import math
import re
import sys
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from wasserlearn.data.separation import borders

FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "TIFF", "WEBP")
MAX_PIXELS = 170_000_000
MAX_STACK_PIXELS = 8 * 10**9
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_TIFF_MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_SUBFILE_TYPE, _BITS, _COMPRESSION, _PHOTOMETRIC, _DESCRIPTION = 254, 258, 259, 262, 270
_ORIENTATION, _SAMPLES, _PREDICTOR, _SAMPLE_FORMAT = 274, 277, 317, 339
_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB, _CMYK = 0, 1, 2, 5
_UNCOMPRESSED, _LZW, _DEFLATE, _FLOAT_PREDICTOR = 1, 5, 8, 3
_PREVIEW_OR_MASK = 0b101
_DEEP_COLOUR = re.compile(r"(RGB[AX]?;16)([BLN])")

# Damage is listed in `skipped`. Without a handler, these would also print it.
for _library in ("PIL", "tifffile"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


class Unusable(ValueError):
    """The file is not damaged, but holds no image that we read. The message follows its name."""


def is_picture(path: str) -> bool:
    """Whether a file starts like an image, whatever its name."""
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            return file.peek(4).startswith(_TIFF_MAGIC) or bool(Image.open(file, formats=FORMATS))
    except Exception:  # Pillow's plugins raise many kinds of error on damaged headers.
        return False


def read_pages(file: IO[bytes], draft_side: int | None = None) -> Iterator[tuple[np.ndarray, int]]:
    """Yield each page's grey values, and the factor by which decoding has reduced it.

    A JPEG is decoded at a half, a quarter or an eighth of its size on the way to ``draft_side``.
    """
    file.seek(0)
    if not (magic := file.read(4)):
        raise Unusable("is an empty file.")
    is_tiff = magic in _TIFF_MAGIC
    try:
        image = Image.open(file, formats=FORMATS)
    except UnidentifiedImageError:
        if not is_tiff:
            raise Unusable("is not a PNG, JPEG, TIFF, GIF, BMP, PGM or WebP image.") from None
        image = None
    if image is None or is_tiff:
        yield from ((page, 1) for page in _tiff_pages(file, image))
    elif image.format in ("JPEG", "MPO"):  # A phone's further frames are previews and depth maps.
        _check_size(*image.size)
        width, factor = image.width, min(reduction(max(image.size), draft_side), 8)
        image.draft("L", (max(width // factor, 1), max(image.height // factor, 1)))
        factor = 2 ** round(math.log2(width / image.width))
        yield _grey(image), factor
    else:
        yield from ((_full_depth_grey(image, file), 1) for _ in _frames(image))


def reduction(side: int, max_side: int | None) -> int:
    """The least power of two that brings ``side`` down to ``max_side``."""
    return 1 if max_side is None else 1 << (math.ceil(side / max_side) - 1).bit_length()


def grey_values(channels: np.ndarray) -> np.ndarray:
    """Grey from the last axis: grey, grey and alpha, RGB or RGBA."""
    count = channels.shape[-1]
    grey = channels[..., :3] @ _LUMA if count > 2 else channels[..., 0]
    if count % 2:
        return grey
    white = np.iinfo(channels.dtype).max if channels.dtype.kind == "u" else channels.max()
    return _flatten(grey, channels[..., -1], float(white))


def _flatten(grey: np.ndarray, alpha: np.ndarray, white: float) -> np.ndarray:
    """Lay dark ink on white and light ink on black, so that neither vanishes."""
    if alpha.min() == alpha.max() != 0:
        return grey
    cover = alpha.astype(np.float32) / np.float32(white or 1)
    ink = grey * cover
    is_solid = cover > 0.99
    rim = borders(grey[None])[borders(is_solid[None])]
    if len(rim) > sum(grey.shape) and np.ptp(grey[is_solid]) > white / 4:
        # Ink on its own paper, with rounded or cut corners: continue the paper.
        ink += np.float32(np.median(rim)) * (1 - cover)
    elif ink.sum() < 0.5 * white * cover.sum():
        ink += white * (1 - cover)
    return ink.round().astype(grey.dtype) if grey.dtype.kind == "u" else ink


def _grey(image: Image.Image) -> np.ndarray:
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode == "F" or image.mode.startswith("I"):  # convert("L") would clip these.
        values = np.asarray(image)
        return values.astype(values.dtype.newbyteorder("="), copy=False)
    if image.has_transparency_data:
        coloured = image.convert("RGBA")
        return _flatten(np.asarray(coloured.convert("L")), np.asarray(coloured.getchannel(3)), 255)
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def _frames(image: Any) -> Iterator[int]:
    """Move ``image`` to each of its pages in turn."""
    n_pages = getattr(image, "n_frames", 1)
    for index in range(n_pages):
        image.seek(index)
        _check_size(image.width, image.height, n_pages)
        yield index


def _full_depth_grey(image: Any, file: IO[bytes]) -> np.ndarray:
    """Pillow keeps the high bytes of 16-bit colour. Told the other byte order, it gives the low."""
    tile = image.tile[0] if len(image.tile) == 1 else None
    layout, *others = tile.args if tile and isinstance(tile.args, tuple) else [tile and tile.args]
    if not (tile and (deep := _DEEP_COLOUR.fullmatch(str(layout)))):
        return _grey(image)
    low: Any = Image.open(file, formats=FORMATS)
    low.seek(image.tell())
    is_big_endian = deep[2] == "B" or (deep[2] == "N" and sys.byteorder == "big")
    low.tile = [tile._replace(args=(deep[1] + ("L" if is_big_endian else "B"), *others))]
    halves = [np.asarray(ImageOps.exif_transpose(half), np.uint16) for half in (image, low)]
    return grey_values((halves[0] << 8 | halves[1])[..., : 4 if image.mode == "RGBA" else 3])


def _tiff_pages(file: IO[bytes], image: Any) -> Iterator[np.ndarray]:
    """Pillow decodes more compressions, and tifffile more kinds of pixel."""
    description = str(image.tag_v2.get(_DESCRIPTION)) if image else ""
    claim = re.match(r"ImageJ=.*\nimages=(\d+)", description)
    if claim and int(claim[1]) > image.n_frames == 1:
        raise Unusable("is an ImageJ stack that lists only its first page. Save it as OME-TIFF.")
    pages = _pillow_pages(file, image) if image and _suits_pillow(image) else _tifffile_pages(file)
    if (first := next(pages, None)) is None:
        raise Unusable("shows only a preview, as a camera's raw file does. Export it as TIFF.")
    yield first
    yield from pages


def _suits_pillow(image: Any) -> bool:
    """Pillow drops a microscope's further channels, takes unsigned 32 bits as signed, and needs
    quadratic time for a stack.
    """
    tags = image.tag_v2
    bits, kind = (tags.get(tag, (1,))[0] for tag in (_BITS, _SAMPLE_FORMAT))
    n_samples, colours = tags.get(_SAMPLES, 1), tags.get(_PHOTOMETRIC)
    if n_samples > len(image.getbands()) and colours == _BLACK_IS_ZERO:
        return False
    if n_samples > 1 and bits > 8:
        return colours == _CMYK or (tags.get(_COMPRESSION) == _LZW and len(image.tile) == 1)
    is_plain_stack = (
        image.is_animated
        and (colours, n_samples, bits % 8, tags.get(_ORIENTATION, 1)) == (_BLACK_IS_ZERO, 1, 0, 1)
        and tags.get(_COMPRESSION) in (_UNCOMPRESSED, _DEFLATE)
        and tags.get(_PREDICTOR) != _FLOAT_PREDICTOR
    )
    return (bits, kind) != (32, 1) and not is_plain_stack


def _pillow_pages(file: IO[bytes], image: Any) -> Iterator[np.ndarray]:
    for _ in _frames(image):
        if not image.tag_v2.get(_SUBFILE_TYPE, 0) & _PREVIEW_OR_MASK:
            is_inverted = image.tag_v2.get(_PHOTOMETRIC) == _WHITE_IS_ZERO
            page = _full_depth_grey(image, file)
            yield ~page if is_inverted and page.dtype == np.uint16 else page  # Pillow does 8 bits.


def _tifffile_pages(file: IO[bytes]) -> Iterator[np.ndarray]:
    import tifffile

    file.seek(0)
    with tifffile.TiffFile(file) as tiff:
        if not tiff.pages:
            raise ValueError("it has no page")
        for page in (frame.aspage() for frame in tiff.pages):
            if page.subfiletype & _PREVIEW_OR_MASK:
                continue
            planes, depth, height, width, samples = page.shaped
            _check_size(width * depth, height, len(tiff.pages))
            if planes * samples > 4 or page.dtype is None or page.dtype.kind not in "biuf":
                raise ValueError(f"it holds {planes * samples} channels of {page.dtype}")
            if page.photometric not in (_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB):
                raise Unusable("has a page whose colours are neither grey nor RGB. Convert it.")
            stored = page.asarray().reshape(planes, height, width, samples)
            values = np.moveaxis(stored, 0, -1).reshape(height, width, -1)
            has_channels = page.photometric == _BLACK_IS_ZERO and not any(page.extrasamples)
            if has_channels and planes * samples > 1:  # A microscope's, and not colour or alpha.
                values = values.mean(axis=-1, keepdims=True, dtype=np.float32)
            is_inverted = page.photometric == _WHITE_IS_ZERO and values.dtype.kind == "u"
            yield grey_values(~values if is_inverted else values)


def _check_size(width: int, height: int, n_pages: int = 1) -> None:
    if width * height > MAX_PIXELS or width * height * n_pages > MAX_STACK_PIXELS:
        raise Image.DecompressionBombError
