"""Large images are reduced as they are read, without losing a small object."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from wasserlearn.core.validation import as_batch, check_count, mass_problems, same_shape_stacks
from wasserlearn.data.dataset import Dataset, as_dataset
from wasserlearn.data.grids import on_grid
from wasserlearn.data.measures import Images
from wasserlearn.data.reading.image_files import read_pages, reduction
from wasserlearn.data.separation import borders, is_plain, measure_relief, object_mass

_SMALL_OBJECT = 1 / 8  # Of max_side, in the reduced page.
_WINDOW = 1.5  # Times the object's size, which leaves a border to take the background from.


class View(NamedTuple):
    """Part or all of a page: its pixels' size, and its centre from the page's, in file pixels."""

    pixels: np.ndarray
    pixel_size: int
    offset: tuple[float, ...] = (0.0, 0.0)
    is_clipped: bool = False


def read_views(path: str, max_side: int | None, zoom: bool) -> list[View]:
    """Every page of an image file, at most ``max_side`` pixels a side."""
    views = []
    with open(path, "rb") as file:  # noqa: PTH123
        for page, pixel_size in read_pages(file, max_side):
            if is_clipped := _dips_by_noise(page):
                page = page.clip(min=0)
            view = _reduced(page, pixel_size, max_side)
            if zoom and max_side and view.pixel_size > 1 and (box := _small_object(view, max_side)):
                whole = page if pixel_size == 1 else next(read_pages(file))[0]
                view = _cut_out(whole, box, max_side)
            views.append(view._replace(is_clipped=is_clipped))
    return views


def reduce_images(images: Any, size: int) -> Dataset:
    """A dataset or a batch at no more than ``size`` pixels a side, with its mass kept in place.

    The ``pixel_sizes`` of the result grow to match, so that distances stay in the original
    pixels. A pixel's value is its mean brightness, and its mass is that times its area.
    """
    check_count("size", size)
    data = as_dataset(images)
    reduced = list(data.samples)
    pixel_sizes = np.ones(len(data)) * (1 if data.pixel_sizes is None else data.pixel_sizes)
    for indices, stack in same_shape_stacks(data.samples):
        factor = max(stack.shape[1:]) / size
        if factor <= 1:
            continue
        height, width = (math.ceil(side / factor - 1e-9) for side in stack.shape[1:])
        means = _cell_means(stack, (height, width), factor)
        # Cells that overhang the short side are filled with background, lest they form a frame.
        overhang = np.maximum(
            1 - _cell_means(np.ones_like(stack[:1]), (height, width), factor)[0], 0
        )
        levels = np.median(borders(stack), axis=1)
        for index, image, level in zip(indices, means, levels, strict=True):
            reduced[index] = image + level * overhang
        pixel_sizes[indices] *= factor
    return replace(data, samples=as_batch(reduced), pixel_sizes=pixel_sizes)


def _cell_means(stack: np.ndarray, shape: tuple[int, int], factor: float) -> np.ndarray:
    images = Images(stack, np.ones(len(stack)), np.zeros((len(stack), 2)))
    return on_grid(images, shape, factor) / factor**2


def _dips_by_noise(page: np.ndarray) -> bool:
    """Whether only noise takes the page below zero, as after subtracting a dark frame."""
    if page.dtype.kind not in "if" or not 0 > float(page.min()) > -0.7 * float(page.max()):
        return False
    # Noise about zero is as deep as a typical step between neighbours. A signed image is deeper.
    rows = page[:: 1 + page.size // 2**20].astype(np.float64).ravel()
    depth = np.sqrt(np.square(page[page < 0], dtype=np.float64).mean())
    return bool(np.isfinite(rows).all() and depth < 1.5 * np.median(np.abs(np.diff(rows))))


def _reduced(page: np.ndarray, pixel_size: int, max_side: int | None) -> View:
    factor = reduction(max(page.shape), max_side)
    if factor > 1:
        values = page if page.dtype == np.uint8 else page.astype(np.float32)
        page = np.asarray(Image.fromarray(values).reduce(factor))
    return View(page, pixel_size * factor)


def _small_object(view: View, max_side: int) -> list[tuple[int, int]] | None:
    """The rows and columns, in file pixels, that a small object on a plain page spans."""
    stack = view.pixels[None]
    if mass_problems(stack):
        return None
    relief = measure_relief(stack)
    if not is_plain(relief)[0]:
        return None
    mass = object_mass(relief, relief.rise >= relief.fall)[0]
    used = [np.flatnonzero(mass.any(axis=axis)) for axis in (1, 0)]
    if not mass.any() or max(map(np.ptp, used)) >= _SMALL_OBJECT * max_side:
        return None
    return [(lines[0] * view.pixel_size, (lines[-1] + 1) * view.pixel_size) for lines in used]


def _cut_out(page: np.ndarray, box: list[tuple[int, int]], max_side: int) -> View:
    half = round(_WINDOW * max(stop - start for start, stop in box) / 2) + 8
    centres = [(start + stop) // 2 for start, stop in box]
    window = tuple(
        slice(max(centre - half, 0), min(centre + half, side))
        for centre, side in zip(centres, page.shape, strict=True)
    )
    offset = [(s.start + s.stop - side) / 2 for s, side in zip(window, page.shape, strict=True)]
    return _reduced(page[window].copy(), 1, max_side)._replace(offset=tuple(offset))
