"""Large images are reduced as they are read, without losing a small object."""

from typing import NamedTuple

import numpy as np

from wasserlearn.data.pictures import read_pages, reduction


class View(NamedTuple):
    """Part or all of a page: its pixels' size, and its centre from the page's, in file pixels."""

    pixels: np.ndarray
    pixel_size: int
    offset: tuple[float, float] = (0.0, 0.0)


def read_views(path: str, max_side: int | None, zoom: bool) -> list[View]:
    """Every page of an image file, at most ``max_side`` pixels a side."""
    with open(path, "rb") as file:  # noqa: PTH123
        return [_reduced(page, size, max_side) for page, size in read_pages(file, max_side)]


def _reduced(page: np.ndarray, pixel_size: int, max_side: int | None) -> View:
    factor = reduction(max(page.shape), max_side)
    return View(_block_means(page, factor), pixel_size * factor)


def _block_means(page: np.ndarray, factor: int) -> np.ndarray:
    if factor == 1:
        return page
    padded = np.pad(
        page, [(-side % factor // 2, -(side % -factor // 2)) for side in page.shape], "edge"
    )
    rows = padded.reshape(-1, factor, padded.shape[1]).mean(1, np.result_type(page, np.float32))
    means = rows.reshape(len(rows), -1, factor).mean(2)
    return means if page.dtype.kind == "f" else means.round().astype(page.dtype)
