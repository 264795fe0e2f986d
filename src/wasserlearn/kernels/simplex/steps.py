"""How the parts of the solver are compiled, and the arithmetic that they share."""

import numpy as np
from numba.extending import register_jitable

# Only kernels call these, so they need no wrapper for Python, which is slow to compile.
step = register_jitable(error_model="numpy", no_cfunc_wrapper=True)

# A step that allocates nothing can also do without reference counts, which are atomic and slow.
lean_step = register_jitable(error_model="numpy", no_cfunc_wrapper=True, _nrt=False)


@lean_step
def two_sum(a: float, b: float) -> tuple[float, float]:
    """The rounded sum, and exactly what rounding took from it."""
    total = a + b
    share_of_b = total - a
    return total, (a - (total - share_of_b)) + (b - share_of_b)


@lean_step
def ground_cost(a: np.ndarray, i: int, b: np.ndarray, j: int, squared: bool) -> float:
    """The distance from ``a[i]`` to ``b[j]``, or its square."""
    total = 0.0
    for axis in range(a.shape[1]):
        gap = a[i, axis] - b[j, axis]
        total += gap * gap
    return total if squared else np.sqrt(total)
