"""How the parts of the solver are compiled, and the arithmetic that they share."""

from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

# Only kernels call these, so they need no wrapper for Python, which is slow to compile.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
step = register_jitable(**_OPTIONS)

# For inner loops. Without reference counts, a helper can neither make nor return an array.
helper = register_jitable(**_OPTIONS, _nrt=False, forceinline=True)

# For code that only calls steps. Compiled apart, it would optimise them all once more.
stage = numba.njit(inline="always")

# Casts between whole numbers, which are all `int` in the annotations. Indexing by an unsigned one
# saves the test for a negative index.
signed: Any = np.int64
unsigned: Any = np.uint32


@helper
def round_up(count: int, multiple: int) -> int:
    """The least multiple that holds ``count``."""
    return (count + multiple - 1) // multiple * multiple


@helper
def two_sum(a: float, b: float) -> tuple[float, float]:
    """The rounded sum, and exactly what rounding took from it."""
    total = a + b
    share_of_b = total - a
    return total, (a - (total - share_of_b)) + (b - share_of_b)


@helper
def squared_length(a: np.ndarray, i: int, b: np.ndarray, j: int) -> float:
    """The squared distance from ``a[i]`` to ``b[j]``."""
    if a.shape[1] == 2:  # On images, the loop would cost more than its sum.
        down, across = a[i, 0] - b[j, 0], a[i, 1] - b[j, 1]
        return down * down + across * across
    total = 0.0
    for axis in range(a.shape[1]):
        gap = a[i, axis] - b[j, axis]
        total += gap * gap
    return total
