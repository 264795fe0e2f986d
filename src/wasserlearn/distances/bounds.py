"""Cheap stand-ins for a costly metric: a guide to likely neighbours, and proven lower bounds.

Projecting on a line shortens every move, and averaging a quantile function over bins shortens
every gap. So the bin means of the exact projections bound W1 along any one line, and W2² summed
over any orthonormal basis. Only rounding needs a margin.
"""

from dataclasses import dataclass

import numpy as np

from wasserlearn.data.measures import Samples
from wasserlearn.distances.exact import EMD, Wasserstein
from wasserlearn.distances.pairs import Pairs
from wasserlearn.distances.slices import directions, n_dimensions, slice_means
from wasserlearn.kernels.relaxed import relaxed_bounds
from wasserlearn.kernels.slices import largest_gaps

N_LINES = 16
N_VALUES = 512
MARGIN = 1e-9


@dataclass(frozen=True, eq=False)
class Bounds:
    """The pairs of a search, with each sample's bin means: (sample, basis, line, bin)."""

    pairs: Pairs
    x: np.ndarray
    y: np.ndarray
    margin: float

    @classmethod
    def of(cls, pairs: Pairs, first: Samples, second: Samples, n_jobs: int | None) -> "Bounds":
        n_dims = n_dimensions(first)
        lines = directions(n_dims, N_LINES)
        if n_dims == 2:  # Put each angle beside the one at right angles to it.
            lines = lines.reshape(2, -1, 2).swapaxes(0, 1).reshape(-1, 2)
        n_bins = max(N_VALUES // len(lines), 1)

        def means(samples: Samples) -> np.ndarray:
            values = slice_means(samples, lines, n_bins, n_jobs)
            return values.reshape(len(samples), -1, n_dims, n_bins)

        x = means(first)
        y = x if pairs.symmetric else means(second)
        return cls(pairs, x, y, MARGIN * max(abs(x).max(), abs(y).max()) * n_dims)

    @property
    def has_relaxation(self) -> bool:
        return isinstance(self.pairs.metric, EMD)

    @property
    def per_block(self) -> int:
        """The pairs of a block of work, most of which a bound is expected to rule out."""
        factor = 32 if isinstance(self.pairs.metric, Wasserstein) else 1 + 4 * self.has_relaxation
        return min(factor * self.pairs.per_block, 2**17)

    def guides(self) -> tuple[np.ndarray, np.ndarray | None]:
        """Vectors whose distances are the sliced ones, up to a factor; None where Y is X."""
        x, y = (means.reshape(len(means), -1) for means in (self.x, self.y))
        return x, None if self.pairs.symmetric else y

    def may_be_below(self, rows: np.ndarray, columns: np.ndarray, limits: np.ndarray) -> np.ndarray:
        """Which pairs no bound proves to be at least ``limits`` apart."""
        possible = limits > 0
        _, n_bases, n_dims, n_bins = self.x.shape
        if isinstance(self.pairs.metric, Wasserstein):
            x, y = (means.reshape(len(means), n_bases, -1) for means in (self.x, self.y))
            possible &= (
                np.sqrt(largest_gaps(x, y, rows, columns, True) / n_bins) < limits + self.margin
            )
        if self.has_relaxation:
            x, y = (means.reshape(len(means), n_bases * n_dims, -1) for means in (self.x, self.y))
            possible &= largest_gaps(x, y, rows, columns, False) / n_bins < limits + self.margin
            left = np.flatnonzero(possible)
            possible[left] = self.relaxed(rows[left], columns[left]) < limits[left] + self.margin
        return possible

    def relaxed(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """A tight bound on W1, at about a tenth of the cost of a solve."""
        return relaxed_bounds(self.pairs.x, self.pairs.y, rows, columns)
