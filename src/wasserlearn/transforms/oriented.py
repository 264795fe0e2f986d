"""Radon-CDTs of an image's edges, direction by direction: features that need no segmentation."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from wasserlearn.core.blocks import map_rows
from wasserlearn.core.validation import (
    Batch,
    check_choice,
    check_count,
    check_images,
    same_shape_stacks,
    some_of,
    unit_peak,
)
from wasserlearn.kernels.lanes import LANES
from wasserlearn.kernels.oriented import SIDE, oriented_radon_cdt
from wasserlearn.transforms import poses
from wasserlearn.transforms.projection import angle_table, images_per_block, uniform_quantiles

_MOST_WINDOWS = 8
_MASS_WEIGHT = 1.5  # Against a move by a sixth of the window.
_BRIGHTNESS_WEIGHT = 4.0
_FAINT = 1e-3  # Total edge mass below which an image counts as flat.


class OrientedRadonCDT(TransformerMixin, BaseEstimator):
    """Describe where an image's edges of each direction lie.

    The image is resampled to 32×32 in the chosen pose, and its gradient is split into eight
    directions. In each of a grid of overlapping windows, each direction gives the root of its
    share of the mass, and its Radon-CDT weighted by that root. An empty channel gives zeros.
    That makes ``(n_windows, n_windows, 1 + n_angles * n_quantiles, 8)`` features. Objects on an
    empty background get 96 more: the Radon-CDT of their brightness, at 8 angles and 12 levels.

    Parameters
    ----------
    pose : {"frame", "centred", "scaled", "upright"}
        What to remove first: nothing; position; size too; or also slant and half the elongation.
    n_windows : int
        Windows along each side, at most 8.
    n_angles, n_quantiles : int
        The size of each channel's Radon-CDT.
    image_shape : (int, int), optional
        The shape of the images, where they come as flat rows.
    n_jobs : int
        Threads; -1 uses all cores.
    verbose : bool
        Show a progress bar.

    Attributes
    ----------
    segmented_ : bool
        Whether the images are objects on an empty background. If not, the frame is no edge.
    side_ : float
        The side, in pixels, of the square that the ``"centred"`` pose looks at.
    """

    def __init__(
        self,
        pose: str = "frame",
        n_windows: int = 4,
        n_angles: int = 4,
        n_quantiles: int = 3,
        image_shape: tuple[int, int] | None = None,
        n_jobs: int | None = -1,
        verbose: bool = False,
    ) -> None:
        self.pose = pose
        self.n_windows = n_windows
        self.n_angles = n_angles
        self.n_quantiles = n_quantiles
        self.image_shape = image_shape
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Note whether the images are segmented, and how large their objects are."""
        check_choice("pose", self.pose, poses.POSES)
        check_count("n_angles", self.n_angles)
        check_count("n_quantiles", self.n_quantiles)
        if check_count("n_windows", self.n_windows) > _MOST_WINDOWS:
            raise ValueError(f"n_windows must be at most {_MOST_WINDOWS}, not {self.n_windows}.")
        images = check_images(X, self.image_shape)
        rims: list[np.ndarray] = []
        sides: list[float] = []
        for _, stack in same_shape_stacks(some_of(images)):
            stack = unit_peak(stack)
            rims += [stack[:, [0, -1]].ravel(), stack[:, :, [0, -1]].ravel()]
            sides.extend(poses.object_sides(stack))
        self.segmented_ = bool(np.median(np.concatenate(rims)) < 0.03)
        self.side_ = float(np.quantile(sides, 0.9))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Float32 features: by default 1,664 for an image, or 1,760 if ``segmented_``."""
        check_is_fitted(self)
        images = check_images(X, self.image_shape)
        return map_rows(
            lambda rows: self.transform_block(images[rows]),
            len(images),
            images_per_block(images),
            n_jobs=self.n_jobs,
            progress="Oriented Radon-CDT" if self.verbose else None,
        )

    def transform_block(self, images: Batch) -> np.ndarray:
        """``transform`` for images that are already checked, on the calling thread."""
        return self.transform_copies(images, *poses.affine_copies(len(images), 0, 0))[:, 0]

    def transform_copies(self, images: Batch, nudges: np.ndarray, turns: np.ndarray) -> np.ndarray:
        """Features ``(image, copy, feature)`` for the copies that ``affine_copies`` describes."""
        if isinstance(images, np.ndarray):
            return self._transform_stack(unit_peak(images), nudges, turns)
        features: list[Any] = [None] * len(images)
        for indices, stack in same_shape_stacks(images):
            rows = self.transform_copies(stack, nudges[indices], turns[indices])
            for index, row in zip(indices, rows, strict=True):
                features[index] = row
        return np.stack(features)

    def _transform_stack(
        self, stack: np.ndarray, nudges: np.ndarray, turns: np.ndarray
    ) -> np.ndarray:
        maps = poses.pose_maps(stack, self.pose, self.side_, self.segmented_)
        views, blocks = _views(poses.vary(maps, nudges, turns), stack.shape)
        size = SIDE - (self.n_windows - 1) * round(SIDE / (self.n_windows + 4 / 3))
        taper = np.sin((np.arange(size) + 0.5) * np.pi / size).astype(np.float32)
        n_places = self.n_angles * self.n_quantiles
        shape = (*turns.shape, self.n_windows, self.n_windows, 1 + n_places, LANES)
        edges, angles = np.empty(shape, np.float32), angle_table(self.n_angles)
        squares = oriented_radon_cdt(
            stack, views, blocks, not self.segmented_, taper, angles, edges
        )

        masses = edges[..., :1, :]
        roots = np.sqrt(masses / (masses.sum(axis=(2, 3, 4, 5), keepdims=True) + _FAINT))
        edges *= roots * np.float32(6 / size / np.sqrt(n_places))
        edges[..., :1, :] = _MASS_WEIGHT * roots
        features = edges.reshape(*turns.shape, -1)
        # In a scene, brightness tells more of the lighting than of the object.
        if not self.segmented_:
            return features
        squares += np.float32(1e-6)  # A pose can miss all the mass.
        brightness = uniform_quantiles(squares.reshape(-1, *squares.shape[2:]), 8, 12)
        brightness *= np.float32(_BRIGHTNESS_WEIGHT * 6 / SIDE / np.sqrt(8 * 12))
        return np.concatenate([features, brightness.reshape(*turns.shape, -1)], axis=2)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _views(maps: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The maps in the kernel's terms, and the blocks to average first so that nothing aliases."""
    views = maps / [SIDE, SIDE, 1]
    steps = np.linalg.norm(views[:, 0, :, :2], axis=-1)
    blocks = np.maximum(steps + 0.25, 1).astype(np.int64)
    views[..., 2] += np.divide(shape[1:], 2)
    views /= blocks[:, None, :, None]
    views[..., 2] += 0.5
    return views, blocks
