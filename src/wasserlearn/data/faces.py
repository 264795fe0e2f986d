"""Crop portraits to the face. This needs scikit-image."""

from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from wasserlearn.core.blocks import row_blocks, run_blocks
from wasserlearn.core.validation import Batch, as_batch, check_count, mass_problems
from wasserlearn.data.dataset import Dataset, as_dataset

_SEARCH_SIDE = 160
_SMALLEST_FACE = 24  # The cascade's own window.


def crop_faces(
    images: Any, size: int = 64, n_jobs: int | None = -1, verbose: bool = False
) -> Dataset:
    """Crop each image to its largest frontal face, found by scikit-image's cascade.

    Parameters
    ----------
    images : Dataset, array of shape (n, h, w), or list of 2-D arrays
    size : int
        The side of the crops.
    n_jobs : int
        Threads; -1 for all cores.
    verbose : bool
        Show a progress bar.

    Returns
    -------
    Dataset
        The crops as float32, with their labels and names (for a plain batch, its indices).
        Images in which no face was found are listed in its ``skipped``.
    """
    check_count("size", size)
    try:
        from skimage.data import lbp_frontal_face_cascade_filename
        from skimage.feature import Cascade
    except ImportError:
        raise ImportError("Cropping faces needs scikit-image: pip install scikit-image") from None
    cascade = Cascade(lbp_frontal_face_cascade_filename())
    data = as_dataset(images)
    batch, n = as_batch(data.samples), len(data)
    blocks = [batch[rows] for rows in row_blocks(n, 4)]
    progress = "Finding faces" if verbose else None
    crops = np.concatenate(
        list(run_blocks(_crop, blocks, cascade, size, n_jobs=n_jobs, progress=progress))
    )
    missing = np.flatnonzero(~crops.any(axis=(1, 2))).tolist()
    problems = dict.fromkeys(missing, "shows no face that could be found.") | mass_problems(batch)
    cropped = replace(data, samples=crops, pixel_sizes=np.ones(n), offsets=np.zeros((n, 2)))
    return cropped.without(problems)


def _crop(images: Batch, cascade: Any, size: int) -> np.ndarray:
    """The crops, with zeros where there is no face."""
    crops = np.zeros((len(images), size, size), np.float32)
    unusable = mass_problems(images)
    for index, pixels in enumerate(images):
        image = Image.fromarray(pixels.astype(np.float32))
        if index not in unusable and (box := _largest_face(image, cascade)):
            crops[index] = np.asarray(image.resize((size, size), Image.Resampling.BILINEAR, box))
    return crops


def _largest_face(image: Image.Image, cascade: Any) -> tuple[float, float, float, float] | None:
    scale = _SEARCH_SIDE / max(image.size)
    width, height = (round(side * scale) for side in image.size)
    if min(width, height) <= _SMALLEST_FACE:
        return None
    small = np.array(image.resize((width, height), Image.Resampling.BILINEAR))
    faces = cascade.detect_multi_scale(
        small / small.max(),
        scale_factor=1.1,
        step_ratio=1,
        min_size=(_SMALLEST_FACE,) * 2,
        max_size=(min(width, height),) * 2,
    )
    if not faces:
        return None
    face = max(faces, key=lambda face: face["width"])
    right, bottom = (face["c"] + face["width"]) / scale, (face["r"] + face["height"]) / scale
    return face["c"] / scale, face["r"] / scale, min(right, image.width), min(bottom, image.height)
