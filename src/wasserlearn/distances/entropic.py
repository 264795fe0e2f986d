"""The Sinkhorn divergence as a distance, with or without equal masses."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from wasserlearn.core.blocks import row_blocks
from wasserlearn.core.validation import SampleError, check_count
from wasserlearn.data.measures import Images, Measure, Samples, pixel_positions, support_sizes
from wasserlearn.distances.metric import ConvergenceError, Metric, check_squarable
from wasserlearn.solvers.backends import Backend, backend_for
from wasserlearn.solvers.sinkhorn import Grids, divergences

MAX_SIDE = 5000
"""The most points in a cloud, and the most rows or columns in an image."""

BLUR_PER_RADIUS = 0.15


class _Sample(NamedTuple):
    """A sample as a grid around its centre of mass. A cloud is a grid with a single column."""

    mass: np.ndarray
    cell_area: float
    rows: np.ndarray
    columns: np.ndarray
    centre: np.ndarray
    radius: float
    default_reach: float


class Sinkhorn(Metric):
    """The square root of the debiased Sinkhorn divergence: W2, blind to detail below the blur.

    Parameters
    ----------
    blur : float, optional
        The standard deviation of the Gaussian kernel, in pixels or the units of the points. By
        default it follows the size of what is compared: 0.15 of the root mean square radius
        of the wider sample of each pair.
    tolerance : float
        The share of the mass that may still be misplaced when the iteration stops.
    max_iter : int
        A pair that needs more iterations at the final blur raises an error that names it.
    device : {"cpu", "cuda"}
        "cuda" needs CuPy or PyTorch.
    """

    def __init__(
        self,
        blur: float | None = None,
        tolerance: float = 3e-3,
        max_iter: int = 20_000,
        device: str = "cpu",
    ) -> None:
        self.blur = blur
        self.tolerance = tolerance
        self.max_iter = max_iter
        self.device = device

    def prepare(self, samples: Samples, n_jobs: int | None = -1, verbose: bool = False) -> Any:
        self._check_options()
        check_squarable(samples)
        if isinstance(samples, Images):
            sides = samples.shapes.max(axis=1)
            grids = map(_from_image, samples.pixels, samples.pixel_sizes, samples.offsets)
        else:
            sides = support_sizes(samples)
            grids = map(_from_measure, samples)
        for index in np.flatnonzero(sides > MAX_SIDE).tolist():
            raise SampleError(
                index,
                f"has {sides[index]:,} points or pixels a side, and {type(self).__name__} takes "
                f'at most {MAX_SIDE:,}. Reduce it, or use the metric "sliced".',
            )
        return list(grids)

    def between(self, x: Any, y: Any, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        backend = backend_for(self.device)
        # The narrower sample goes first, so that swapping the two changes nothing.
        pairs = [
            sorted([x[row], y[column]], key=lambda sample: sample.radius)
            for row, column in zip(rows, columns, strict=True)
        ]
        distances = np.zeros(len(pairs))
        sizes = np.array([a.mass.shape + b.mass.shape for a, b in pairs])
        order = np.array([k for k in np.lexsort(sizes.T) if not _are_equal(*pairs[k])], np.intp)
        for block in row_blocks(len(order), backend.batch_entries // _entries(sizes)):
            batch = order[block]
            distances[batch] = self._solve(backend, *zip(*(pairs[k] for k in batch), strict=True))
        for k in np.flatnonzero(np.isnan(distances)):
            raise ConvergenceError(
                (int(rows[k]), int(columns[k])),
                f"{type(self).__name__} did not converge in {self.max_iter:,} iterations. "
                'Raise blur, tolerance or max_iter, or use the exact metric "wasserstein".',
            )
        return distances

    def seconds_per_pair(self, samples: Samples) -> float:
        if isinstance(samples, Images):
            seconds = 1e-6 * np.mean(samples.shapes.prod(axis=1) * (1 + samples.shapes[:, 0] / 128))
        else:
            seconds = 1e-7 * np.mean(support_sizes(samples) ** 2.0)
        return (2e-4 + float(seconds)) / (1 if self.device == "cpu" else 50)

    def _solve(self, backend: Backend, a: tuple[_Sample, ...], b: tuple[_Sample, ...]) -> Any:
        # With equal masses the shift between the centres splits off exactly.
        shifts = np.array(
            [second.centre - first.centre for first, second in zip(a, b, strict=True)]
        )
        grids = _stack(a), _stack(b)
        for side in grids:
            _share_out(side.mass)
        blur = _lengths(self.blur, BLUR_PER_RADIUS * np.array([sample.radius for sample in b]))
        squares = divergences(backend, *grids, blur, None, self.tolerance, self.max_iter)
        return np.sqrt(squares + (shifts**2).sum(axis=1))

    def _check_options(self) -> None:
        check_count("max_iter", self.max_iter)
        backend_for(self.device)
        _check_positive("tolerance", self.tolerance)
        if self.blur is not None:
            _check_positive("blur", self.blur)


class Unbalanced(Sinkhorn):
    """Sinkhorn for samples whose total mass differs: mass may also be made and destroyed.

    Both masses are divided by their mean, so the distance is a length, and only their ratio
    matters. For equal masses and a long reach it tends to :class:`Sinkhorn`.

    Parameters
    ----------
    reach : float, optional
        About how far mass travels before it is cheaper to destroy it. Distances stay near or
        below ``√2 × reach``. By default a quarter of the longer side of the larger image, and for
        clouds the root mean square radius of the wider one.
    blur, tolerance, max_iter, device
        As for :class:`Sinkhorn`.
    """

    def __init__(
        self,
        reach: float | None = None,
        blur: float | None = None,
        tolerance: float = 3e-3,
        max_iter: int = 20_000,
        device: str = "cpu",
    ) -> None:
        super().__init__(blur, tolerance, max_iter, device)
        self.reach = reach

    def _solve(self, backend: Backend, a: tuple[_Sample, ...], b: tuple[_Sample, ...]) -> Any:
        first, second = _stack(a), _stack(b)
        shifts = np.array([q.centre - p.centre for p, q in zip(a, b, strict=True)])
        second.rows[:] += shifts[:, None, :-1]
        second.columns[:] += shifts[:, None, -1:]
        _share_out(first.mass, second.mass)
        reaches = [max(p.default_reach, q.default_reach) for p, q in zip(a, b, strict=True)]
        reach = _lengths(self.reach, np.array(reaches))
        radii = np.array([sample.radius for sample in b])
        blur = _lengths(self.blur, BLUR_PER_RADIUS * np.where(radii > 0, radii, reach))
        return np.sqrt(
            divergences(backend, first, second, blur, reach, self.tolerance, self.max_iter)
        )

    def _check_options(self) -> None:
        super()._check_options()
        if self.reach is not None:
            _check_positive("reach", self.reach)


def _from_image(image: np.ndarray, pixel_size: float, offset: np.ndarray) -> _Sample:
    down, across = image.any(axis=1), image.any(axis=0)
    rows = pixel_positions(image.shape[0], pixel_size)[down, None] + offset[0]
    columns = pixel_positions(image.shape[1], pixel_size)[across, None] + offset[1]
    sample = _centred(image[down][:, across], rows, columns)
    return sample._replace(cell_area=pixel_size**2, default_reach=max(image.shape) * pixel_size / 4)


def _from_measure(measure: Measure) -> _Sample:
    filled = measure.weights > 0
    return _centred(measure.weights[filled, None], measure.points[filled], np.zeros((1, 1)))


def _centred(mass: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> _Sample:
    shares = mass / np.float64(mass.max())
    shares /= shares.sum()
    down, across = shares.sum(axis=1), shares.sum(axis=0)
    centre = np.concatenate([down @ rows, across @ columns])
    rows, columns = rows - centre[:-1], columns - centre[-1]
    radius = float(np.sqrt((down @ rows**2).sum() + (across @ columns**2).sum()))
    return _Sample(mass, 1.0, rows, columns, centre, radius, radius)


def _are_equal(a: Any, b: Any) -> bool:
    return a.radius == b.radius and all(map(np.array_equal, a, b))


def _entries(sizes: np.ndarray) -> int:
    """About how many numbers a step reads for one pair, given each side's height and width."""
    cells = sizes.reshape(-1, 2).max(axis=0)
    return int(max(cells.prod(), cells.max() ** 2 // 8))  # Each side is also solved against itself.


def _stack(samples: tuple[_Sample, ...]) -> Grids:
    """Pad samples to one size, with empty copies of their last row and column."""
    height, width = np.max([sample.mass.shape for sample in samples], axis=0)
    mass = np.zeros((len(samples), height, width))
    for padded, sample in zip(mass, samples, strict=True):
        padded[: len(sample.rows), : len(sample.columns)] = sample.mass
        padded *= sample.cell_area
    rows = [sample.rows.take(np.arange(height), axis=0, mode="clip") for sample in samples]
    columns = [sample.columns.take(np.arange(width), axis=0, mode="clip") for sample in samples]
    return Grids(mass, np.array(rows), np.array(columns))


def _share_out(*batches: np.ndarray) -> None:
    """Scale each pair's masses in place, so that their totals have a mean of 1."""
    peaks = np.max([batch.max(axis=(1, 2), keepdims=True) for batch in batches], axis=0)
    for batch in batches:
        batch /= peaks  # Their plain sum could overflow.
    totals = np.mean([batch.sum(axis=(1, 2), keepdims=True) for batch in batches], axis=0)
    for batch in batches:
        batch /= totals


def _lengths(given: float | None, defaults: np.ndarray) -> np.ndarray:
    """An option's value for each pair. Single points have no size for a default to follow."""
    if given is None:
        return np.where(defaults > 0, defaults, 1.0)
    return np.full(len(defaults), given, np.float64)


def _check_positive(name: str, value: Any) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a positive number, not {value!r}.")
