"""The metrics that are plain distances between vectors: sliced and Euclidean."""

import math
from typing import Any

import numpy as np

from wasserlearn.core.validation import SampleError, check_count
from wasserlearn.data.grids import covering_grid, on_grid
from wasserlearn.data.measures import Images, Measure, Samples
from wasserlearn.distances.metric import FeatureMetric, check_peaks
from wasserlearn.distances.slices import directions, n_dimensions, slice_means
from wasserlearn.transforms.radon_cdt import RadonCDT


class Sliced(FeatureMetric):
    """The sliced Wasserstein distance, scaled so that a shift has the same length as under W2.

    Images are described by their Radon-CDT, and point clouds by the quantiles of their
    projections. The distance is below W2, and far cheaper.

    Parameters
    ----------
    n_directions : int
        Lines to project on: evenly spaced in the plane, and in more dimensions rounded up to
        whole random orthonormal bases.
    n_quantiles : int
        Quantiles of each projection.
    random_state : int
        The seed of those bases. Only vectors made with one seed can be compared.
    """

    def __init__(self, n_directions: int = 24, n_quantiles: int = 32, random_state: int = 0):
        self.n_directions = n_directions
        self.n_quantiles = n_quantiles
        self.random_state = random_state

    def prepare(self, samples: Samples, n_jobs: int | None = -1, verbose: bool = False) -> Any:
        n_dims = n_dimensions(samples)
        n_quantiles = check_count("n_quantiles", self.n_quantiles)
        lines = directions(
            n_dims,
            check_count("n_directions", self.n_directions, minimum=2),
            check_count("random_state", self.random_state, minimum=0),
        )
        if isinstance(samples, Images):
            transform = RadonCDT(len(lines), n_quantiles, n_jobs=n_jobs, verbose=verbose)
            quantiles = transform.fit_transform(samples.pixels).reshape(-1, len(lines), n_quantiles)
            quantiles *= samples.pixel_sizes[:, None, None]
            quantiles += (samples.offsets @ lines.T)[:, :, None]
        else:
            progress = "Projections" if verbose else None
            quantiles = slice_means(samples, lines, n_quantiles, n_jobs, progress)
        quantiles *= math.sqrt(n_dims / (len(lines) * n_quantiles))
        return quantiles.reshape(len(samples), -1)


class Euclidean(FeatureMetric):
    """The distance between pixel values, or between documents' word weights: the baseline.

    Images of several sizes are laid centre on centre, to the nearest pixel. Total mass counts.

    Attributes
    ----------
    grid_ : ((int, int), float)
        For images, the shape and pixel size of the grid that holds them all.
    names_ : list of str
        For measures, the names of their points. Names first met after fit are ignored.
    """

    def learn(self, samples: Samples, n_jobs: int | None = -1, verbose: bool = False) -> None:
        for earlier in ("grid_", "names_"):
            self.__dict__.pop(earlier, None)
        if isinstance(samples, Images):
            self.grid_ = covering_grid(samples)
        else:
            self.names_ = sorted({name for names in _names(samples) for name in names})

    def prepare(self, samples: Samples, n_jobs: int | None = -1, verbose: bool = False) -> Any:
        if not self.is_fitted:
            return Euclidean().fit(samples).prepare(samples)
        if isinstance(samples, Images) != hasattr(self, "grid_"):
            raise ValueError("Euclidean cannot compare images with measures. Give one kind.")
        if isinstance(samples, Images):
            stack = on_grid(_on_whole_cells(samples, *self.grid_), *self.grid_)
            check_peaks(peaks := stack.max(axis=(1, 2)))
            # Each cell counts as many times as it has original pixels.
            scales = samples.pixel_sizes[:, None] ** 2 / self.grid_[1]
            is_single = np.can_cast(stack.dtype, np.float32) and float(peaks.max()) < 1e12
            precision = np.float32 if is_single else np.float64
            return np.multiply(stack.reshape(len(stack), -1), scales, dtype=precision, order="C")
        column_of = {name: column for column, name in enumerate(self.names_)}
        weights = np.zeros((len(samples), len(column_of)))
        for row, measure, names in zip(weights, samples, _names(samples), strict=True):
            for name, weight in zip(names, measure.weights.tolist(), strict=True):
                if name in column_of:
                    row[column_of[name]] += weight
        return weights


def _on_whole_cells(images: Images, shape: tuple[int, int], pixel_size: float) -> Images:
    """Move images that straddle the grid's cells by half a pixel, so that none is blurred.

    The way they move follows the grid's parity, which keeps two images in line on any grid.
    """
    corners = (shape - images.shapes) / 2 + images.offsets / pixel_size
    straddles = (corners % 1 == 0.5) & (images.pixel_sizes == pixel_size)[:, None]
    moves = straddles * (0.5 - np.mod(shape, 2)) * pixel_size
    return Images(images.pixels, images.pixel_sizes, images.offsets + moves)


def _names(measures: list[Measure]) -> list[tuple[str, ...]]:
    for index, measure in enumerate(measures):
        if measure.names is None:
            problem = 'has no names for its points, so "euclidean" cannot match them. Use "sliced".'
            raise SampleError(index, problem)
    return [measure.names or () for measure in measures]
