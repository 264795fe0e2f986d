"""Separate objects from plain backgrounds, in stacks of images of one shape."""

from typing import NamedTuple

import numpy as np

from wasserlearn.core.validation import unit_peak
from wasserlearn.kernels.background import subtract_background
from wasserlearn.kernels.objects import keep_objects, survey_zeros

_LEAST_CONTRAST = 2.2  # In deviations of the noise. Smoothed noise alone stays below it.
_FLOOR = 1.5  # Likewise.
_HIGHEST_FLOOR = 0.45  # Of the contrast.
_MOST_LONE_PIXELS = 3


class Relief(NamedTuple):
    """Images scaled to a peak of 1, less their backgrounds, and a few numbers for each.

    ``rise`` and ``fall`` say how far the smoothed image departs from its background either way.
    """

    residuals: np.ndarray
    smoothed: np.ndarray
    noise: np.ndarray
    is_shaded: np.ndarray
    rise: np.ndarray
    fall: np.ndarray


def borders(stack: np.ndarray) -> np.ndarray:
    """Each image's outermost pixels, in a row."""
    return np.hstack([stack[:, 0], stack[:, -1], stack[:, :, 0], stack[:, :, -1]])


def is_on_zeros(stack: np.ndarray, least_share: float) -> np.ndarray:
    """Which images have no specks, and exact zeros along that share of their border."""
    empty_border, specks = np.zeros((2, len(stack)))
    survey_zeros(np.ascontiguousarray(stack != 0).view(np.uint8), empty_border, specks)
    return (empty_border > least_share) & (specks <= _MOST_LONE_PIXELS)


def edge_depths(images: np.ndarray) -> np.ndarray:
    """A scanner edge's thickness, shape ``(4, n)``: a thin bar along a side of a plain page."""
    depths = np.zeros((4, len(images)), int)
    if min(images.shape[1:]) < 16:
        return depths
    border = borders(images).astype(np.float32)
    level = np.median(border, axis=1)[:, None]
    departures = np.abs(border - level)
    step = 0.4 * departures.max(axis=1, keepdims=True)
    is_quiet = (departures < step).mean(axis=1) > 0.6
    for depth, side in zip(depths, _sides(images), strict=True):
        is_barred = (np.abs(side[:, 0] - level) > step).mean(axis=1) > 0.95
        for index in np.flatnonzero(is_quiet & is_barred):
            lines = side[index, : side.shape[1] // 8 + 2]
            depth[index] = np.argmax(
                (np.abs(lines - level[index]) > step[index]).mean(axis=1) < 0.5
            )
    return depths


def _sides(images: np.ndarray) -> list[np.ndarray]:
    """Views with each side in turn at the top."""
    return [np.rot90(images, turns, (1, 2)) for turns in range(4)]


def measure_relief(stack: np.ndarray) -> Relief:
    images = unit_peak(stack)
    for side, depths in zip(_sides(images), edge_depths(images), strict=True):
        for index in np.flatnonzero(depths):
            side[index, : depths[index] + 1] = side[index, depths[index] + 1]
    residuals, smoothed = np.empty_like(images), np.empty_like(images)
    noise, is_shaded = np.empty(len(images), np.float32), np.zeros(len(images), bool)
    subtract_background(images, residuals, smoothed, noise, is_shaded)
    rise, fall = smoothed.max(axis=(1, 2)), -smoothed.min(axis=(1, 2))
    return Relief(residuals, smoothed, noise, is_shaded, rise, fall)


def object_mass(relief: Relief, is_bright: np.ndarray) -> np.ndarray:
    """The objects as mass on zeros, or only zeros where none stands out. Uses up ``relief``."""
    contrasts = np.where(is_bright, relief.rise, relief.fall)
    # What the fitted shading misses shows on both sides of it, but the object on one only.
    misfits = np.where(is_bright, relief.fall, relief.rise) * relief.is_shaded
    floors = np.minimum(np.maximum(_FLOOR * relief.noise, misfits), _HIGHEST_FLOOR * contrasts)
    floors[contrasts <= _LEAST_CONTRAST * relief.noise] = np.inf
    signs = np.where(is_bright, 1, -1).astype(np.float32)
    keep_objects(relief.residuals, relief.smoothed, signs, floors, contrasts)
    return relief.residuals


def is_empty(relief: Relief) -> np.ndarray:
    """Which images hold only grain: nothing stands out, and smoothing removes most of the rest."""
    is_faint = np.maximum(relief.rise, relief.fall) <= _LEAST_CONTRAST * relief.noise
    return is_faint & (relief.smoothed.std(axis=(1, 2)) <= 0.65 * relief.residuals.std(axis=(1, 2)))


def is_plain(relief: Relief) -> np.ndarray:
    """Which images show an object that is only lighter, or only darker, than a quiet border."""
    strong, weak = np.maximum(relief.rise, relief.fall), np.minimum(relief.rise, relief.fall)
    border = borders(relief.residuals)
    busy = (np.abs(border) > np.maximum(0.25 * strong, 3 * relief.noise)[:, None]).mean(axis=1)
    is_one_sided = weak < np.maximum(0.25 * strong, 2 * relief.noise)
    return (relief.noise < 0.3 * strong) & (busy < 0.25) & is_one_sided
