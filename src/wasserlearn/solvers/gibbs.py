"""The Gaussian kernel between two grids, applied in the log domain one axis at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from wasserlearn.core.blocks import raise_if_cancelled, row_blocks
from wasserlearn.solvers.backends import Backend

# A sum above this has lost nothing that matters to terms that underflowed.
SMALLEST_SUM = 1e-280
# Stands in for log 0 where two of them would be subtracted.
LOG_OF_NOTHING = -1e300


@dataclass(frozen=True)
class Gibbs:
    """A batch of kernels ``exp(-down[i, k] - across[j, l])``, from cells (k, l) to cells (i, j).

    A point cloud is a grid with a single column, whose ``down`` holds all the costs.
    """

    backend: Backend
    costs: tuple[Any, Any]
    factors: tuple[Any, Any]

    @classmethod
    def of(cls, backend: Backend, down: Any, across: Any) -> "Gibbs":
        return cls(backend, (down, across), (backend.xp.exp(-down), backend.xp.exp(-across)))

    def transposed(self) -> "Gibbs":
        return self._with_each(self.backend.xp.matrix_transpose)

    def take(self, pairs: Any) -> "Gibbs":
        return self._with_each(lambda array: self.backend.xp.take(array, pairs, axis=0))

    def log_apply(self, logs: Any, target_mass: Any) -> Any:
        """``log(kernel @ exp(logs))``: accurate where ``target_mass`` is positive, else finite."""
        xp = self.backend.xp
        peak = xp.max(logs, axis=(1, 2), keepdims=True)
        sums = self.factors[0] @ xp.exp(logs - peak) @ xp.matrix_transpose(self.factors[1])
        if xp.min(sums) > SMALLEST_SUM:
            return xp.log(sums) + peak
        result = xp.log(sums + SMALLEST_SUM**1.1) + peak
        lost = xp.any((sums <= SMALLEST_SUM) & (target_mass > 0), axis=(1, 2))
        pieces = xp.unstack(result)
        return xp.stack(
            [
                self._log_apply_slowly(logs, pair) if is_lost else pieces[pair]
                for pair, is_lost in enumerate(self.backend.to_numpy(lost))
            ]
        )

    def _with_each(self, change: Callable[[Any], Any]) -> "Gibbs":
        down, across, rows, columns = map(change, (*self.costs, *self.factors))
        return Gibbs(self.backend, (down, across), (rows, columns))

    def _log_apply_slowly(self, logs: Any, pair: int) -> Any:
        down, across = (cost[pair, ...] for cost in self.costs)
        finite = self.backend.xp.clip(logs[pair, ...], LOG_OF_NOTHING, None)
        turn = self.backend.xp.matrix_transpose
        return turn(self._log_product(across, turn(self._log_product(down, finite))))

    def _log_product(self, cost: Any, logs: Any) -> Any:
        """``log(exp(-cost) @ exp(logs))``, with each sum scaled by its own largest term."""
        xp = self.backend.xp
        parts = []
        for rows in row_blocks(cost.shape[0], 2**20 // int(np.prod(logs.shape))):
            raise_if_cancelled()
            terms = logs - cost[rows, :, None]
            peak = xp.max(terms, axis=1, keepdims=True)
            parts.append(xp.log(xp.sum(xp.exp(terms - peak), axis=1)) + peak[:, 0, :])
        return xp.concat(parts)
