"""How much an image's values vary, overall and between neighbours."""

import numpy as np

from wasserlearn.kernels.jit import REORDER, kernel


@kernel(fastmath=REORDER)
def roughness(images: np.ndarray) -> np.ndarray:
    """Rows of the variance, and the mean squared step along the smoother axis that has steps."""
    n, height, width = images.shape
    out = np.empty((n, 2))
    for image in range(n):
        corner = images[image, 0, 0]
        total = squares = down = across = 0.0
        for y in range(height):
            row, above = images[image, y], images[image, max(y - 1, 0)]
            for x in range(width):
                value, step = np.float64(row[x] - corner), row[x] - above[x]
                total, squares, down = total + value, squares + value * value, down + step * step
            right = row[1:]
            for x in range(width - 1):
                across += (right[x] - row[x]) * (right[x] - row[x])
        down = down / ((height - 1) * width) if height > 1 else np.inf
        across = across / (height * (width - 1)) if width > 1 else np.inf
        out[image, 0] = max(squares / (height * width) - (total / (height * width)) ** 2, 0.0)
        out[image, 1] = min(down, across) if height * width > 1 else 0.0
    return out
