"""What distances are taken between: weighted point clouds, and images on a grid."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from wasserlearn.core.validation import (
    Batch,
    SampleError,
    as_batch,
    as_real,
    check_mass,
    mass_problems,
)
from wasserlearn.data.dataset import Dataset


class Measure:
    """A weighted point cloud.

    Parameters
    ----------
    points : array of shape (k, d), or (k,) for points on a line
    weights : array of shape (k,), optional
        The mass at each point, on any scale. Equal weights that sum to 1 by default.
    names : sequence of k strings, optional
        What each point stands for, such as its word.
    """

    __slots__ = ("names", "points", "weights")

    def __init__(self, points: Any, weights: Any = None, names: Iterable[str] | None = None):
        points = as_real(points)
        if points.ndim not in (1, 2) or points.size == 0:
            raise ValueError(f"points must be a non-empty (k, d) array, not shape {points.shape}.")
        count = len(points)
        weights = np.full(count, 1 / count) if weights is None else as_real(weights)
        self.points = np.ascontiguousarray(points.reshape(count, -1), np.float64)
        self.weights = np.ascontiguousarray(weights, np.float64)
        self.names = None if names is None else tuple(names)
        if not np.isfinite(self.points).all():
            raise ValueError("The points hold NaN or inf. Leave those points out.")
        if self.weights.shape != (count,):
            raise ValueError(f"Give one weight a point: got {weights.shape} for {count} points.")
        if self.names is not None and len(self.names) != count:
            raise ValueError(f"Give one name a point: got {len(self.names)} for {count} points.")
        for problem in mass_problems(self.weights[None]).values():
            raise ValueError(f"The array of weights {problem}")

    @property
    def shares(self) -> np.ndarray:
        """The weights, scaled to sum to 1."""
        scaled = self.weights / self.weights.max()  # Their plain sum could overflow.
        return scaled / scaled.sum()

    def __repr__(self) -> str:
        return "<Measure of {} points in {} dimensions>".format(*self.points.shape)


@dataclass(frozen=True, eq=False)
class Images:
    """A checked batch, with where each image lies in the original that it was reduced from.

    Both are in original pixels: the width of a pixel, and the (row, column) of the centre.
    A pixel's mass is its value times its area.
    Make one with :func:`check_samples`. Indexing by a slice or an array gives another.
    """

    pixels: Batch
    pixel_sizes: np.ndarray
    offsets: np.ndarray

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, rows: slice | np.ndarray) -> "Images":
        return Images(take_samples(self.pixels, rows), self.pixel_sizes[rows], self.offsets[rows])

    @property
    def shapes(self) -> np.ndarray:
        """The height and width of each image, shape (n, 2)."""
        if isinstance(self.pixels, np.ndarray):
            return np.broadcast_to(self.pixels.shape[1:], (len(self), 2))
        return np.array([image.shape for image in self.pixels])


Samples = Images | list[Measure]


def pixel_positions(count: int, pixel_size: float = 1.0) -> np.ndarray:
    """Where the pixels of one axis lie, measured from its centre."""
    return (np.arange(count) - (count - 1) / 2) * pixel_size


def image_measure(image: np.ndarray, pixel_size: float = 1.0, offset: Any = 0.0) -> Measure:
    """The non-empty pixels of an image, as points (row, column) from its centre."""
    centred = np.argwhere(image) - (np.array(image.shape) - 1) / 2
    return Measure(centred * pixel_size + offset, image[image != 0])


def as_measures(samples: Samples) -> list[Measure]:
    """Checked samples as point clouds."""
    if isinstance(samples, Images):
        return list(map(image_measure, samples.pixels, samples.pixel_sizes, samples.offsets))
    return samples


def support_sizes(samples: Samples) -> np.ndarray:
    """How many points of each sample hold mass."""
    masses = samples.pixels if isinstance(samples, Images) else [m.weights for m in samples]
    return np.array([np.count_nonzero(mass) for mass in masses])


def take_samples(samples: Any, rows: slice | np.ndarray) -> Any:
    """The chosen samples of a list, an array or :class:`Images`."""
    if isinstance(samples, list) and not isinstance(rows, slice):
        return [samples[row] for row in rows]
    return samples[rows]


def join_samples(first: Samples, second: Samples) -> Samples:
    """One batch after another. No pixel is copied."""
    if isinstance(first, Images) and isinstance(second, Images):
        pixel_sizes = np.concatenate([first.pixel_sizes, second.pixel_sizes])
        offsets = np.concatenate([first.offsets, second.offsets])
        return Images([*first.pixels, *second.pixels], pixel_sizes, offsets)
    return as_measures(first) + as_measures(second)


def check_samples(
    X: Any, image_shape: tuple[int, int] | None = None, pixel_sizes: Any = None, offsets: Any = None
) -> Samples:
    """Check a batch of images, a list of measures or a loaded dataset.

    Samples that were checked before pass through at little cost.
    """
    if isinstance(X, Images):
        return X
    if isinstance(X, Dataset):
        return check_samples(X.samples, image_shape, X.pixel_sizes, X.offsets)
    if isinstance(X, Measure):
        raise ValueError("Expected a batch, but got one Measure. Put it in a list.")
    is_list = isinstance(X, list | tuple) or getattr(X, "dtype", None) == np.object_
    if is_list and any(isinstance(sample, Measure) for sample in X):
        return _check_measures(list(X))
    if is_list and any(isinstance(sample, str) for sample in X):
        raise ValueError(
            "Expected images or measures, but got text. Turn documents into measures with "
            "DocumentMeasures, or read image files with load_images."
        )
    pixels = as_batch(X, image_shape)
    if image_shape is None and all(map(_looks_like_points, pixels)):
        warnings.warn(
            f"An array of shape {pixels[0].shape} is read as an image. If its rows are points, "
            "give Measure(points, weights).",
            stacklevel=2,
        )
    check_mass(pixels)
    sizes = np.asarray(1.0 if pixel_sizes is None else pixel_sizes, np.float64)
    if sizes.shape not in [(), (len(pixels),)] or not (np.isfinite(sizes) & (sizes > 0)).all():
        raise ValueError("pixel_sizes must be one positive number, or one for each image.")
    offsets = np.full((len(pixels), 2), 0.0 if offsets is None else offsets, np.float64)
    return Images(pixels, np.full(len(pixels), sizes), offsets)


@contextmanager
def naming_y() -> Iterator[None]:
    """Make an error about a sample say that it is one of the second batch."""
    try:
        yield
    except SampleError as error:
        raise SampleError(error.index, f"of Y {error.problem}") from None


def check_two_batches(X: Any, Y: Any) -> tuple[Samples, Samples]:
    """Check two batches and make them of one kind. Without ``Y``, both are the same object."""
    first = check_samples(X)
    if Y is None:
        return first, first
    if isinstance(Y, str):
        raise ValueError(f"The second argument is Y, a batch. Did you mean metric={Y!r}?")
    with naming_y():
        second = check_samples(Y)
    if isinstance(first, Images) and isinstance(second, Images):
        return first, second
    first, second = as_measures(first), as_measures(second)
    dimensions = first[0].points.shape[1], second[0].points.shape[1]
    if dimensions[0] != dimensions[1]:
        raise ValueError(
            "Points in {} and in {} dimensions cannot be compared.".format(*dimensions)
        )
    return first, second


def _looks_like_points(image: np.ndarray) -> bool:
    return image.dtype.kind == "f" and image.shape[1] in (2, 3) and len(image) >= 30


def _check_measures(measures: list[Any]) -> list[Measure]:
    for index, measure in enumerate(measures):
        if not isinstance(measure, Measure):
            raise SampleError(index, "is not a Measure, as others are. Give one kind of sample.")
        dimensions = measure.points.shape[1], measures[0].points.shape[1]
        if dimensions[0] != dimensions[1]:
            problem = "has points in {} dimensions, but the first sample has them in {}."
            raise SampleError(index, problem.format(*dimensions))
    return measures
