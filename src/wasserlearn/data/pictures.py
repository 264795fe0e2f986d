"""One image file to grey arrays: colour, transparency, depth, rotation and stacks."""

import logging
import math
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "TIFF", "WEBP")
MAX_PIXELS = 170_000_000
MAX_STACK_PIXELS = 8 * 10**9
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_TIFF_MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_BITS_PER_SAMPLE, _SAMPLE_FORMAT, _SUBFILE_TYPE = 258, 339, 254

# Damage is listed in `skipped`. Without a handler, these would also print it.
for _library in ("PIL", "tifffile"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


class NotAnImage(ValueError):
    """The file's first bytes belong to none of the formats."""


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
    is_tiff = file.read(4) in _TIFF_MAGIC
    try:
        image = Image.open(file, formats=FORMATS)
    except UnidentifiedImageError:
        if not is_tiff:
            raise NotAnImage from None
        image = None
    if image is None or (is_tiff and _is_too_deep(image)):
        yield from ((page, 1) for page in _deep_tiff_pages(file))
    elif image.format in ("JPEG", "MPO"):  # A phone's further frames are previews and depth maps.
        _check_size(*image.size)
        width, factor = image.width, min(reduction(max(image.size), draft_side), 8)
        image.draft("L", (max(width // factor, 1), max(image.height // factor, 1)))
        factor = 2 ** round(math.log2(width / image.width))
        yield _grey(image), factor
    else:
        n_pages = getattr(image, "n_frames", 1)
        for index in range(n_pages):
            image.seek(index)
            is_thumbnail = is_tiff and index and image.tag_v2.get(_SUBFILE_TYPE, 0) & 1  # type: ignore[attr-defined]
            if not is_thumbnail:
                _check_size(*image.size, n_pages)
                yield _grey(image), 1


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
    if ink.sum() < 0.5 * white * cover.sum():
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


def _is_too_deep(image: Any) -> bool:
    """Pillow keeps only the high byte of 16-bit colour, and takes unsigned 32 bits as signed."""
    bits, kind = (image.tag_v2.get(tag, (1,))[0] for tag in (_BITS_PER_SAMPLE, _SAMPLE_FORMAT))
    return (len(image.getbands()) > 1 and bits > 8) or (bits, kind) == (32, 1)


def _deep_tiff_pages(file: IO[bytes]) -> Iterator[np.ndarray]:
    import tifffile

    file.seek(0)
    with tifffile.TiffFile(file) as tiff:
        if not tiff.pages:
            raise ValueError("it has no page")
        for page in tiff.pages:
            if page.index and page.aspage().is_reduced:
                continue
            planes, depth, height, width, samples = page.shaped
            _check_size(width * depth, height, len(tiff.pages))
            if planes * samples > 4 or page.dtype is None or page.dtype.kind not in "biuf":
                raise ValueError(f"it holds {planes * samples} channels of {page.dtype}")
            values = np.moveaxis(page.asarray().reshape(planes, height, width, samples), 0, -1)
            yield grey_values(values.reshape(height, width, -1))


def _check_size(width: int, height: int, n_pages: int = 1) -> None:
    if width * height > MAX_PIXELS or width * height * n_pages > MAX_STACK_PIXELS:
        raise Image.DecompressionBombError
