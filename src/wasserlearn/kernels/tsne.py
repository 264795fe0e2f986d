"""The exact gradient of t-SNE. On thousands of points it is faster than any approximation."""

import numpy as np

from wasserlearn.kernels.jit import REORDER, kernel


@kernel(fastmath=REORDER)
def tsne_gradient(
    axes: np.ndarray, starts: np.ndarray, neighbors: np.ndarray, affinities: np.ndarray
) -> np.ndarray:
    """``Σⱼ (pᵢⱼ - wᵢⱼ / Σw) wᵢⱼ (yᵢ - yⱼ)`` with ``wᵢⱼ = 1 / (1 + |yᵢ - yⱼ|²)``.

    ``axes`` and the result are float32 of shape ``(d, n)``; ``p`` is symmetric, and comes as the
    CSR arrays of its lower triangle.
    """
    n_axes, size = axes.shape
    push, pull = np.zeros_like(axes), np.zeros_like(axes)
    closeness = np.empty(size, np.float32)
    total = 0.0
    for point in range(size):
        # Each pair is met once, from its later point.
        for other in range(point):
            closeness[other] = 1
        for axis in range(n_axes):
            line, own = axes[axis], axes[axis, point]
            for other in range(point):
                closeness[other] += (own - line[other]) * (own - line[other])
        row_total = np.float32(0)
        for other in range(point):
            closeness[other] = np.float32(1) / closeness[other]
            row_total += closeness[other]
        total += 2 * float(row_total)
        for axis in range(n_axes):
            line, own = axes[axis], axes[axis, point]
            pushed, pulled = push[axis], pull[axis]
            force = np.float32(0)
            for other in range(point):
                share = closeness[other] * closeness[other] * (own - line[other])
                force += share
                pushed[other] -= share
            pushed[point] += force
            force = np.float32(0)
            for edge in range(starts[point], starts[point + 1]):
                other = neighbors[edge]
                share = affinities[edge] * closeness[other] * (own - line[other])
                force += share
                pulled[other] -= share
            pulled[point] += force
    for axis in range(n_axes):
        for point in range(size):
            pull[axis, point] -= push[axis, point] / total
    return pull
