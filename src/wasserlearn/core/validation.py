"""Checks at the boundary: every error names the sample, the cause and the remedy."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

Batch = np.ndarray | list[np.ndarray]
"""An ``(n, h, w)`` array, or a list of 2-D arrays whose sizes differ."""


class SampleError(ValueError):
    """One sample cannot be used. ``index`` is its place in the batch."""

    def __init__(self, index: int, problem: str) -> None:
        super().__init__(index, problem)
        self.index = index
        self.problem = problem

    def __str__(self) -> str:
        return f"Sample {self.index} {self.problem}"


def check_count(name: str, value: Any, minimum: int = 1) -> int:
    """Return an option that must be a whole number of at least ``minimum``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")
    return int(value)


def check_choice(name: str, value: Any, choices: Iterable[str]) -> str:
    """Return an option that must be one of a few names."""
    names = list(choices)
    if not isinstance(value, str) or value not in names:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, names))}, not {value!r}.")
    return value


def as_real(values: Any) -> np.ndarray:
    """An array of real numbers or bools, without a copy where it already is one."""
    if sparse.issparse(values):
        raise ValueError("Sparse input is not supported. Convert it with .toarray().")
    if hasattr(values, "samples") and hasattr(values, "skipped"):
        raise ValueError("Expected samples, but got a whole Dataset. Give its .samples.")
    array = np.asarray(values)
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported. Take the magnitude with numpy.abs.")
    if array.dtype.kind in "SU":
        raise ValueError("Expected numbers, but got text. Read image files with load_images.")
    return array if array.dtype.kind in "biuf" else array.astype(np.float64)


def as_batch(X: Any, image_shape: tuple[int, int] | None = None) -> Batch:
    """Check the shapes of a batch of images, leaving its values and dtype as they are."""
    if isinstance(X, list | tuple) or (getattr(X, "dtype", None) == object and X.ndim == 1):  # noqa: E721
        images = [as_real(image) for image in X]
        if len({image.shape for image in images}) > 1:
            for index, image in enumerate(images):
                if image.ndim != 2 or image.size == 0:
                    problem = f"has shape {image.shape}. An image is a 2-D array of grey values."
                    raise SampleError(index, problem)
            return images
        X = images
    batch = as_real(X)
    if batch.size == 0:
        raise ValueError(f"The batch of shape {batch.shape} is empty. Give at least one image.")
    if batch.ndim == 2 and image_shape is not None:
        if np.shape(image_shape) != (2,) or batch.shape[1] != image_shape[0] * image_shape[1]:
            raise ValueError(
                f"Rows of {batch.shape[1]} values are not images of image_shape={image_shape}."
            )
        return batch.reshape(len(batch), *image_shape)
    if batch.ndim != 3:
        raise ValueError(
            f"Expected images as an (n, h, w) array or a list, but got shape {batch.shape}. "
            "Reshape your data: put one image in a list, give image_shape= for flat rows, "
            "and make colour images grey."
        )
    return batch


def same_shape_stacks(images: Batch) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield ``(indices, stack)`` for each image size in a batch."""
    if isinstance(images, np.ndarray):
        yield np.arange(len(images)), images
        return
    groups: dict[tuple[int, ...], list[int]] = {}
    for index, image in enumerate(images):
        groups.setdefault(image.shape, []).append(index)
    for indices in groups.values():
        yield np.array(indices), np.stack([images[index] for index in indices])


def largest_shape(images: Batch) -> tuple[int, int]:
    """The least height and width that hold every image of a batch."""
    shapes = [images.shape[1:]] if isinstance(images, np.ndarray) else [x.shape for x in images]
    return max(shape[0] for shape in shapes), max(shape[1] for shape in shapes)


def take(samples: Any, indices: np.ndarray) -> Any:
    """The chosen samples of an array or a list."""
    if isinstance(samples, np.ndarray):
        return samples[indices]
    return [samples[index] for index in indices]


def some_of(samples: Any, most: int = 256) -> Any:
    """At most this many samples, always the same. A stride could fall in step with classes."""
    return take(samples, np.sort(np.random.default_rng(0).permutation(len(samples))[:most]))


def mass_problems(samples: Batch) -> dict[int, str]:
    """Why each sample that is not a distribution of mass fails to be one, by index."""
    if isinstance(samples, np.ndarray):
        axes = tuple(range(1, samples.ndim))
        lowest, highest = samples.min(axis=axes), samples.max(axis=axes)
    else:
        lowest = np.array([sample.min() for sample in samples])
        highest = np.array([sample.max() for sample in samples])
    finite = np.isfinite(lowest) & np.isfinite(highest)
    problems = {}
    for index in np.flatnonzero(~finite | (lowest < 0) | (highest == 0)).tolist():
        if not finite[index]:
            problems[index] = "holds NaN or inf. Replace those values, or leave it out."
        elif lowest[index] < 0:
            problems[index] = "has negative values, which cannot be mass. Clip or shift them."
        else:
            problems[index] = "is blank: all its values are zero. Leave it out."
    return problems


def check_mass(samples: Batch) -> None:
    """Raise a :class:`SampleError` for the first blank, negative or non-finite sample."""
    for index, problem in mass_problems(samples).items():
        raise SampleError(index, problem)


def check_images(X: Any, image_shape: tuple[int, int] | None = None) -> Batch:
    """A batch whose every image is a distribution of mass."""
    images = as_batch(X, image_shape)
    check_mass(images)
    return images


def unit_peak(stack: np.ndarray) -> np.ndarray:
    """A contiguous float32 copy of checked images, each with a maximum of 1.

    Dividing before the cast keeps any brightness scale within float32's range.
    """
    peaks = stack.max(axis=(1, 2), keepdims=True)
    precision = np.result_type(stack.dtype, np.float32)
    return np.divide(stack, peaks, dtype=precision, out=np.empty(stack.shape, np.float32))
