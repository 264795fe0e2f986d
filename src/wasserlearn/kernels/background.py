"""Estimate each image's background from its border, and subtract it."""

import numpy as np

from wasserlearn.kernels.jit import REORDER, kernel

_POINTS_PER_SIDE = 64
_GRID_SIDE = 12
_MAD_TO_SIGMA = 1.4826
_TERMS = 6  # Of a quadratic in two variables, which a rectangle's border determines.


@kernel(fastmath=REORDER)
def subtract_background(
    images: np.ndarray,
    residuals: np.ndarray,
    smoothed: np.ndarray,
    noise: np.ndarray,
    is_shaded: np.ndarray,
) -> None:
    """Fill ``residuals`` with image minus background, and ``smoothed`` with their 3×3 means.

    ``noise`` gets the deviation along the border. ``is_shaded`` is set where a quadratic
    surface explains the page clearly better than one level does.
    """
    n, height, width = images.shape
    rows, columns, n_border = _sample_points(height, width)
    terms = _quadratic_terms(rows, columns, height, width)
    values, errors, scratch = np.empty(len(rows)), np.empty(len(rows)), np.empty(len(rows))
    surface, system = np.empty(_TERMS), np.empty((_TERMS, _TERMS + 1))
    for i in range(n):
        for k in range(len(rows)):
            values[k] = images[i, rows[k], columns[k]]
        level = _quantile(values[:n_border], 0.5, scratch)
        _flat(surface, level)
        _errors(terms, values, surface, errors)
        spread = _MAD_TO_SIGMA * _quantile(errors[:n_border], 0.5, scratch)
        grain = _grain(values[:n_border], 0.25 * _farthest(images[i], level))
        if spread > grain:
            left = _fit_shading(terms, values, n_border, surface, errors, system, scratch)
            if left < spread and _gain(values, level, errors, 2.5 * max(left, grain)) > 0.12:
                spread = left
                is_shaded[i] = True
            else:
                _flat(surface, level)
        noise[i] = max(spread, grain)
        _subtract(images[i], surface, residuals[i])
        _smooth(residuals[i], smoothed[i])
        if _clear_spikes(residuals[i].reshape(-1), smoothed[i].reshape(-1), 6 * noise[i]):
            _smooth(residuals[i], smoothed[i])


@kernel
def _clear_spikes(residual: np.ndarray, smoothed: np.ndarray, least: float) -> bool:
    """Clear hot pixels, which outweigh all their neighbours, unless the image is made of such."""
    strong = spikes = 0
    for k in range(len(residual)):
        strong += abs(residual[k]) > least
        spikes += _is_spike(residual[k], smoothed[k], least)
    if not 0 < 3 * spikes < strong:
        return False
    for k in range(len(residual)):
        if _is_spike(residual[k], smoothed[k], least):
            residual[k] = (9 * smoothed[k] - residual[k]) / 8
    return True


@kernel
def _is_spike(value: float, mean: float, least: float) -> bool:
    return abs(value) > max(least, 4 * abs(9 * mean - value))


@kernel
def _sample_points(height: int, width: int) -> tuple[np.ndarray, np.ndarray, int]:
    """Points in order around the border, then on a grid; and how many are on the border."""
    down, across = min(height, _POINTS_PER_SIDE), min(width, _POINTS_PER_SIDE)
    n_border = 2 * (down + across)
    rows = np.empty(n_border + _GRID_SIDE**2, np.int64)
    columns = np.empty(n_border + _GRID_SIDE**2, np.int64)
    half = down + across
    for k in range(half):
        rows[k] = 0 if k < across else (k - across) * height // down
        columns[k] = k * width // across if k < across else width - 1
        rows[half + k], columns[half + k] = height - 1 - rows[k], width - 1 - columns[k]
    for k in range(_GRID_SIDE**2):
        rows[n_border + k] = (2 * (k // _GRID_SIDE) + 1) * height // (2 * _GRID_SIDE)
        columns[n_border + k] = (2 * (k % _GRID_SIDE) + 1) * width // (2 * _GRID_SIDE)
    return rows, columns, n_border


@kernel
def _quadratic_terms(rows: np.ndarray, columns: np.ndarray, height: int, width: int) -> np.ndarray:
    terms = np.empty((len(rows), _TERMS))
    for k in range(len(rows)):
        y, x = (2 * rows[k] + 1) / height - 1, (2 * columns[k] + 1) / width - 1
        for j, term in enumerate((1.0, y, y * y, x, x * y, x * x)):
            terms[k, j] = term
    return terms


@kernel
def _flat(surface: np.ndarray, level: float) -> None:
    for j in range(_TERMS):
        surface[j] = 0.0 if j else level


@kernel(fastmath=REORDER)
def _errors(terms: np.ndarray, values: np.ndarray, surface: np.ndarray, errors: np.ndarray) -> None:
    for k in range(len(values)):
        error = values[k]
        for j in range(_TERMS):
            error -= terms[k, j] * surface[j]
        errors[k] = abs(error)


@kernel
def _quantile(values: np.ndarray, share: float, scratch: np.ndarray) -> float:
    """Quickselect, without branches in its inner loop."""
    count, rank = len(values), int(share * len(values))
    for k in range(count):
        scratch[k] = values[k]
    while True:
        pivot = scratch[count // 2]
        below = above = 0
        for k in range(count):
            below += scratch[k] < pivot
            above += scratch[k] > pivot
        if below <= rank < count - above:
            return pivot
        side = -1.0 if rank < below else 1.0
        rank -= 0 if rank < below else count - above
        kept = 0
        for k in range(count):
            value = scratch[k]
            scratch[kept] = value
            kept += side * (value - pivot) > 0
        count = kept


@kernel
def _farthest(image: np.ndarray, level: float) -> float:
    """The largest distance from ``level``. Floats that are not negative order as integers do."""
    bits = image.reshape(-1).view(np.int32)
    ends = np.empty(2, np.int32)
    lowest = highest = bits[0]
    for k in range(len(bits)):
        lowest, highest = min(lowest, bits[k]), max(highest, bits[k])
    ends[0], ends[1] = max(lowest, 0), highest
    return max(ends.view(np.float32)[1] - level, level - ends.view(np.float32)[0])


@kernel(fastmath=REORDER)
def _grain(border: np.ndarray, edge: float) -> float:
    """Noise from steps along the border, which shading hardly affects and clipping cannot hide."""
    total, count = 0.0, 0
    for k in range(2, len(border)):
        step = abs(border[k] - border[k - 2])
        total += step if step < edge else 0.0
        count += step < edge
    return np.sqrt(np.pi) / 2 * total / max(count, 1)


@kernel
def _fit_shading(
    terms: np.ndarray,
    values: np.ndarray,
    n_border: int,
    surface: np.ndarray,
    errors: np.ndarray,
    system: np.ndarray,
    scratch: np.ndarray,
) -> float:
    """Refit to the closest border points, then to all that agree. Return the border's spread."""
    for step in range(6):
        typical = _quantile(errors[:n_border], 0.5, scratch)
        count = n_border if step < 4 else len(values)
        _least_squares(terms, values, errors[:count], (1.5 if step < 3 else 3.5) * typical, system)
        for j in range(_TERMS):
            surface[j] = system[j, _TERMS]
        _errors(terms, values, surface, errors)
    return _MAD_TO_SIGMA * _quantile(errors[:n_border], 0.5, scratch)


@kernel
def _gain(values: np.ndarray, level: float, errors: np.ndarray, cap: float) -> float:
    """The share of a flat background's error that the fit saves. ``cap`` mutes the object."""
    flat = fitted = 0.0
    for k in range(len(values)):
        flat += min(abs(values[k] - level), cap)
        fitted += min(errors[k], cap)
    return 1 - fitted / flat


@kernel(fastmath=REORDER)
def _least_squares(
    terms: np.ndarray, values: np.ndarray, errors: np.ndarray, tolerance: float, system: np.ndarray
) -> None:
    """Solve the normal equations of the points within ``tolerance``, into the last column."""
    for a in range(_TERMS):
        for b in range(_TERMS + 1):
            system[a, b] = 0.01 if a == b and a > 0 else 0.0
    for k in range(len(errors)):
        if errors[k] <= tolerance:
            for a in range(_TERMS):
                for b in range(_TERMS):
                    system[a, b] += terms[k, a] * terms[k, b]
                system[a, _TERMS] += terms[k, a] * values[k]
    for a in range(_TERMS):
        pivot = system[a, a]
        for b in range(_TERMS + 1):
            system[a, b] /= pivot
        for other in range(_TERMS):
            factor = system[other, a] if other != a else 0.0
            for b in range(_TERMS + 1):
                system[other, b] -= factor * system[a, b]


@kernel(fastmath=REORDER)
def _subtract(image: np.ndarray, surface: np.ndarray, residual: np.ndarray) -> None:
    height, width = image.shape
    step, curve = np.float32(2 / width), np.float32(surface[5])
    for row in range(height):
        y = (2 * row + 1) / height - 1
        level = np.float32(surface[0] + y * (surface[1] + y * surface[2]))
        slope = np.float32(surface[3] + y * surface[4])
        for column in range(width):
            x = (np.float32(column) + np.float32(0.5)) * step - np.float32(1)
            residual[row, column] = image[row, column] - (level + x * (slope + x * curve))


@kernel
def _smooth(image: np.ndarray, smoothed: np.ndarray) -> None:
    height, width = image.shape
    sums = np.zeros(width + 2, np.float32)
    for row in range(height):
        above, below = max(row - 1, 0), min(row + 1, height - 1)
        has_above, has_below = np.float32(above != row), np.float32(below != row)
        for x in range(width):
            sums[x + 1] = has_above * image[above, x] + image[row, x] + has_below * image[below, x]
        for x in range(width):
            smoothed[row, x] = (sums[x] + sums[x + 1] + sums[x + 2]) * np.float32(1 / 9)
