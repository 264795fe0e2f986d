"""Make the object the mass."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from wasserlearn.core.blocks import row_blocks, run_blocks
from wasserlearn.core.validation import (
    Batch,
    check_choice,
    check_images,
    largest_shape,
    same_shape_stacks,
    take,
)
from wasserlearn.data.dataset import Dataset
from wasserlearn.data.separation import (
    edge_depths,
    is_empty,
    is_on_zeros,
    is_plain,
    measure_relief,
    object_mass,
)

BACKGROUNDS = ("auto", "dark", "light", "keep")
_DESCRIPTIONS = {
    "dark": "Backgrounds are dark: whatever is lighter counts as the object.",
    "light": "Backgrounds are light: whatever is darker counts as the object.",
    "mixed": "Some backgrounds are dark and some light: each image is judged by its own border.",
    "keep": "Images are used as they are. To remove a background, name it: light or dark.",
}
_AGREEMENT = 0.85  # The share of training images that a decision needs.
_PREFERENCE = 1.5  # How much more contrast an image needs to overrule the training polarity.
_SURVEYED_PIXELS = 2**23
_PIXELS_PER_BLOCK = 2**20


class Foreground(TransformerMixin, BaseEstimator):
    """Turn objects on a plain background into mass on zeros.

    The background, which may be shaded, is estimated from each image's border and subtracted.
    Dark ink becomes positive, and noise and far specks are cleared. Images that are already on
    zeros, and those in which nothing stands out, are left as they are.

    Parameters
    ----------
    background : {"auto", "dark", "light", "keep"}
        With ``"auto"``, ``fit`` decides whether the images have plain backgrounds at all. If so,
        a later image whose polarity clearly differs from theirs is still cleaned the right way.
        ``"dark"`` and ``"light"`` hold for every image. ``"keep"`` changes nothing.
    image_shape : (int, int), optional
        The shape of images given as flat rows.
    n_jobs : int
        Threads; -1 for all cores.

    Attributes
    ----------
    background_ : {"dark", "light", "mixed", "keep"}
        What was decided.
    """

    def __init__(
        self,
        background: str = "auto",
        image_shape: tuple[int, int] | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.background = background
        self.image_shape = image_shape
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Decide how to treat the backgrounds, from a few hundred of the images at most."""
        choice = check_choice("background", self.background, BACKGROUNDS)
        images = check_images(X.samples if isinstance(X, Dataset) else X, self.image_shape)
        self.background_ = _decide(images) if choice == "auto" else choice
        return self

    def transform(self, X: Any) -> Any:
        """The images as mass, in their own shapes and on their own brightness scale.

        A :class:`Dataset` gives a dataset, which keeps its pixel sizes. A batch that needs no
        cleaning is returned without a copy.
        """
        check_is_fitted(self)
        if isinstance(X, Dataset):
            return replace(X, samples=self.transform(X.samples))
        images = check_images(X, self.image_shape)
        blocks = [images[rows] for rows in _blocks(images)]
        cleaned = list(run_blocks(self.clean, blocks, n_jobs=self.n_jobs))
        if any(after is not before for after, before in zip(cleaned, blocks, strict=True)):
            is_array = isinstance(images, np.ndarray)
            images = np.concatenate(cleaned) if is_array else [x for xs in cleaned for x in xs]
        is_flat = self.image_shape and isinstance(images, np.ndarray) and np.ndim(X) == 2
        return np.reshape(images, (len(images), -1)) if is_flat else images

    def clean(self, images: Batch) -> Batch:
        """``transform`` for one block of a batch that has been checked already."""
        if self.background_ == "keep":
            return images
        if isinstance(images, np.ndarray):
            return self._clean_stack(images)
        cleaned = list(images)
        for indices, stack in same_shape_stacks(images):
            for index, image in zip(indices, self._clean_stack(stack), strict=True):
                cleaned[index] = image
        return cleaned

    def describe(self) -> str:
        """What was decided, in a sentence."""
        check_is_fitted(self)
        return _DESCRIPTIONS[self.background_]

    def _clean_stack(self, stack: np.ndarray) -> np.ndarray:
        if self.background == "light":
            rows = np.arange(len(stack))
        else:
            rows = np.flatnonzero(~is_on_zeros(stack, 0.5))
        if self.background_ == "dark" and len(rows):
            # An object may then cover most of the border. A scanner's black edge only looks so.
            doubtful = stack[rows]
            rows = rows[~is_on_zeros(doubtful, 0.15) | edge_depths(doubtful).any(axis=0)]
        if not len(rows):
            return stack
        relief = measure_relief(stack[rows])
        if self.background == "auto":
            odds = {"dark": _PREFERENCE, "light": 1 / _PREFERENCE, "mixed": 1}[self.background_]
            is_bright = odds * relief.rise >= relief.fall
        else:
            is_bright = np.full(len(rows), self.background == "dark")
        mass = object_mass(relief, is_bright)
        found = mass.any(axis=(1, 2))
        cleaned = stack.astype(np.result_type(stack.dtype, np.float32))
        peaks = cleaned.max(axis=(1, 2), keepdims=True)
        cleaned[rows[found]] = mass[found] * peaks[rows[found]]
        return cleaned

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.input_tags.positive_only = True
        return tags


def _blocks(images: Batch) -> list[slice]:
    height, width = largest_shape(images)
    return row_blocks(len(images), _PIXELS_PER_BLOCK // (height * width))


def _decide(images: Batch) -> str:
    """Clean only if nearly all backgrounds are plain: cleaning harms faces and scenes."""
    count = np.clip(_SURVEYED_PIXELS // np.prod(largest_shape(images)), 16, 256)
    order = np.random.default_rng(0).permutation(len(images))[:count]
    dark = light = empty = 0
    for rows in _blocks(images[: len(order)]):
        for _, stack in same_shape_stacks(take(images, order[rows])):
            others = stack[~is_on_zeros(stack, 0.5)]
            dark += len(stack) - len(others)
            if len(others):
                relief = measure_relief(others)
                plain = is_plain(relief)
                empty += int((is_empty(relief) & ~plain).sum())
                dark += int(plain[relief.rise >= relief.fall].sum())
                light += int(plain[relief.rise < relief.fall].sum())
    # Empty pages have no vote, unless they are so many that they must be a texture.
    if dark + light < _AGREEMENT * max(len(order) - empty, len(order) / 2):
        return "keep"
    if max(dark, light) < _AGREEMENT * (dark + light):
        return "mixed"
    return "dark" if dark > light else "light"
