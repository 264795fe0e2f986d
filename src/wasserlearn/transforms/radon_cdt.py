"""The Radon cumulative distribution transform."""

import math
from typing import Any, Self

import numpy as np
from scipy import fft
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from wasserlearn.core.blocks import map_rows
from wasserlearn.core.validation import (
    Batch,
    check_count,
    check_images,
    largest_shape,
    same_shape_stacks,
    unit_peak,
)
from wasserlearn.kernels.quantiles import back_project
from wasserlearn.transforms import projection
from wasserlearn.transforms.levels import (
    check_features,
    check_reference,
    reference_levels,
    to_histograms,
    uniform_levels,
)


class RadonCDT(TransformerMixin, BaseEstimator):
    """Describe an image by the quantiles of its projections.

    Feature ``a * n_quantiles + k`` is the quantile at level ``levels_[a, k]`` of the projection
    on ``(cos t, sin t)``, with ``t = a * 180 / n_angles`` degrees. It is in pixels from the
    image centre, with x to the right and y up. With no reference, the root mean square
    difference of two rows is the sliced Wasserstein distance between their images.

    Parameters
    ----------
    n_angles : int
        Projections over the half circle.
    n_quantiles : int, optional
        Quantiles of each. By default the diagonal of the training images, in pixels.
    reference : 2-D array, optional
        The features are then the maps that carry each projection of this image to the sample's,
        at evenly spaced points across the former. By default the levels are ``(k + 1/2) / n``.
    image_shape : (int, int), optional
        The shape of the images, where they come as flat rows.
    n_jobs : int
        Threads; -1 uses all cores.
    verbose : bool
        Show a progress bar.

    Attributes
    ----------
    levels_ : array of shape (n_angles, n_quantiles)
    image_shape_ : (int, int)
        The shape that ``inverse_transform`` gives: the largest seen at fit.
    """

    def __init__(
        self,
        n_angles: int = 45,
        n_quantiles: int | None = None,
        reference: np.ndarray | None = None,
        image_shape: tuple[int, int] | None = None,
        n_jobs: int | None = -1,
        verbose: bool = False,
    ) -> None:
        self.n_angles = n_angles
        self.n_quantiles = n_quantiles
        self.reference = reference
        self.image_shape = image_shape
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fix the levels, and the shape that the inverse gives."""
        n_angles = check_count("n_angles", self.n_angles)
        self.image_shape_ = largest_shape(check_images(X, self.image_shape))
        if self.n_quantiles is None:
            n_levels = math.ceil(math.hypot(*self.image_shape_))
        else:
            n_levels = check_count("n_quantiles", self.n_quantiles)
        if self.reference is None:
            self.levels_ = np.tile(uniform_levels(n_levels), (n_angles, 1))
        else:
            image = unit_peak(check_reference(self.reference, ndim=2)[None])[0]
            masses, _, _ = projection.projections(image, n_angles)
            self.levels_ = np.array([reference_levels(row, n_levels) for row in masses])
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Features of shape ``(n, n_angles * n_quantiles)``, as float32."""
        check_is_fitted(self)
        images = check_images(X, self.image_shape)
        return map_rows(
            lambda rows: self.transform_block(images[rows]),
            len(images),
            projection.images_per_block(images),
            n_jobs=self.n_jobs,
            progress="Radon-CDT" if self.verbose else None,
        )

    def transform_block(self, images: Batch) -> np.ndarray:
        """``transform`` for images that are already checked, on the calling thread."""
        if isinstance(images, list):
            features = np.empty((len(images), self.levels_.size), np.float32)
            for indices, stack in same_shape_stacks(images):
                features[indices] = self.transform_block(stack)
            return features
        if self.reference is None:
            quantiles = projection.uniform_quantiles(unit_peak(images), *self.levels_.shape)
        else:
            quantiles = projection.quantiles_at(unit_peak(images), self.levels_)
        return quantiles.reshape(len(images), -1)

    def inverse_transform(self, X: Any) -> np.ndarray:
        """Images of unit mass and shape ``image_shape_``, by filtered back-projection."""
        check_is_fitted(self)
        quantiles = check_features(X, self.levels_.size).reshape(-1, *self.levels_.shape)
        return map_rows(
            lambda rows: _reconstruct(quantiles[rows], self.levels_, self.image_shape_),
            len(quantiles),
            min(2**18 // math.prod(self.image_shape_), 64),
            n_jobs=self.n_jobs,
            progress="Inverse Radon-CDT" if self.verbose else None,
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _reconstruct(quantiles: np.ndarray, levels: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    # Bins of the width's parity line up with the columns, which keeps the image sharp.
    n_bins = shape[1] + 2 * math.ceil((math.hypot(*shape) - shape[1]) / 2 + 2)
    size = fft.next_fast_len(2 * n_bins, real=True)
    spectrum = fft.rfft(to_histograms(quantiles, levels, n_bins), size) * _ramp_filter(size)
    filtered = np.ascontiguousarray(fft.irfft(spectrum, size)[..., :n_bins])
    images = back_project(filtered, projection.directions(len(levels)), *shape)
    images = np.maximum(images, np.finfo(float).tiny)
    return images / images.sum(axis=(1, 2), keepdims=True)


def _ramp_filter(size: int) -> np.ndarray:
    """The band-limited ramp, built from its taps: sampling ``|f|`` would offset the image."""
    lag = np.minimum(np.arange(size), size - np.arange(size))
    taps = -(lag % 2) / (np.pi * np.maximum(lag, 1)) ** 2
    taps[0] = 1 / 4
    return fft.rfft(taps).real
