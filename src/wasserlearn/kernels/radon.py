"""The Radon-CDT, eight images at a time: one in each vector lane.

Where ``|cos| >= |sin|``, a projection on bins of width ``|cos|`` is the sum of the rows, each
shifted by ``y * tan`` and shared between two bins. Other angles sum the columns. No image is
rotated and no operator is stored.

Each image is cut to the box around its mass, and the bins are tied to that box's centre. So
empty margins cost nothing, and a move by whole pixels changes no rounding.

An angle is a row of ``(sums columns, shear, step)``: a pixel ``i`` along line ``j``, both
counted from the centre, projects to ``step * (i + shear * j)``.
"""

import numpy as np

from wasserlearn.kernels.jit import kernel
from wasserlearn.kernels.lanes import LANES, astype, load_row, repeat, store_row, where

_STRIP = 16  # Lines that stay in cache while every angle passes over them.


@kernel
def bounding_boxes(images: np.ndarray) -> np.ndarray:
    """Rows of ``(top, left, height, width)``. Images come as the bits of their float32 values."""
    n, height, width = images.shape
    boxes = np.empty((n, 4), np.int64)
    for image in range(n):
        top, bottom, left, right = height, 0, width, 0
        for y in range(height):
            used = np.uint32(0)
            for x in range(width):
                used |= images[image, y, x]
            if used << np.uint32(33):  # Without the sign, since -0.0 is empty too.
                top, bottom = min(top, y), y + 1
                for x in range(left):
                    if images[image, y, x] << np.uint32(33):
                        left = x
                        break
                for x in range(width - 1, right - 1, -1):
                    if images[image, y, x] << np.uint32(33):
                        right = x + 1
                        break
        boxes[image, 0], boxes[image, 1] = top, left
        boxes[image, 2], boxes[image, 3] = bottom - top, right - left
    return boxes


@kernel(inline="always")
def zeros(n_rows: int) -> np.ndarray:
    """Rows of lanes, aligned so that none straddles two cache lines."""
    memory = np.zeros((n_rows + 1) * LANES, np.float32)
    start = (-np.int64(memory.ctypes.data) // 4) % LANES
    return memory[start : start + n_rows * LANES].reshape(n_rows, LANES)


@kernel
def project_group(
    images: np.ndarray, boxes: np.ndarray, members: np.ndarray, angles: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Project up to eight images whose boxes have heights, and widths, of equal parity."""
    height = width = 0
    for image in members:
        height, width = max(height, boxes[image, 2]), max(width, boxes[image, 3])
    stride = width | 1  # A power of two would put a whole column in one cache set.
    grid = zeros(height * stride)
    for lane, image in enumerate(members):
        top, left = np.uint64(boxes[image, 0]), np.uint64(boxes[image, 1])
        rows, columns = boxes[image, 2], boxes[image, 3]
        corner = (height - rows) // 2 * stride + (width - columns) // 2
        for y in range(rows):
            start = np.uint64(corner + y * stride)
            for x in range(np.uint64(columns)):
                grid[start + x, lane] = images[image, top + np.uint64(y), left + x]
    return project(grid, height, width, angles)


@kernel
def project(
    grid: np.ndarray, height: int, width: int, angles: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Project eight images, held pixel by pixel in the rows of ``grid``.

    Returns the masses of ``height + width + 1`` bins for each angle, and the place of each
    angle's first bin edge, in steps from the centre.
    """
    n_bins, stride = height + width + 1, len(grid) // height
    masses = zeros(len(angles) * n_bins)
    edges = np.empty(len(angles))
    for strip in range(0, max(height, width), _STRIP):
        for angle in range(len(angles)):
            by_columns, shear = angles[angle, 0], angles[angle, 1]
            n_lines, length, across, along = (
                (width, height, 1, stride) if by_columns else (height, width, stride, 1)
            )
            middle = (n_lines - 1) / 2
            margin = int(np.ceil(abs(shear) * middle))
            edges[angle] = -margin - length / 2
            for line in range(strip, min(strip + _STRIP, n_lines)):
                shift = shear * (line - middle)
                whole = np.floor(shift)
                near, far = np.float32(1 - (shift - whole)), np.float32(shift - whole)
                first = angle * n_bins + margin + int(whole)
                previous = repeat(np.float32(0), LANES)
                for i in range(length):
                    pixel = load_row(grid, line * across + i * along)
                    spilled = load_row(masses, first + i) + far * previous
                    store_row(masses, first + i, spilled + near * pixel)
                    previous = pixel
                spilled = load_row(masses, first + length) + far * previous
                store_row(masses, first + length, spilled)
    return masses, edges


@kernel
def invert(masses: np.ndarray, edges: np.ndarray, angles: np.ndarray, n_levels: int) -> np.ndarray:
    """Quantiles at levels ``(k + 1/2) / n_levels`` of each projection, which is overwritten.

    There is no search. With the running sum counted in levels, each bin knows the first level
    that could fall in it, and writes there that level's place and the spacing of those that
    follow. A bin that holds no level is overwritten by the next. An empty lane gives zeros.
    """
    n_bins = len(masses) // len(angles)
    quantiles = zeros(len(angles) * n_levels)
    firsts = np.empty((n_bins, LANES), np.uint32)
    bin_places, bin_spacings = zeros(n_bins), zeros(n_bins)
    places, spacings = zeros(n_levels + 1), zeros(n_levels + 1)
    zero = repeat(np.float32(0), LANES)
    for angle in range(len(angles)):
        start, n_used = angle * n_bins, int(-2 * edges[angle])
        total = zero
        for i in range(n_used):
            total = total + load_row(masses, start + i)
            store_row(masses, start + i, total)

        to_levels, below, edge = n_levels / total, zero, zero + edges[angle]
        for i in range(n_used):
            above = load_row(masses, start + i) * to_levels
            above = where(above < n_levels, above, n_levels)
            first = astype(astype(below, np.int32), np.float32)
            first = where(first + 0.5 < below, first + 1, first)
            spacing = 1 / (above - below)
            store_row(firsts, i, astype(first, np.uint32))
            store_row(bin_places, i, edge + (first + 0.5 - below) * spacing)
            store_row(bin_spacings, i, spacing)
            below, edge = above, edge + 1

        for i in range(n_used):
            for lane in range(LANES):
                level = firsts[i, lane]
                places[level, lane] = bin_places[i, lane]
                spacings[level, lane] = bin_spacings[i, lane]

        step = where(zero < total, np.float32(angles[angle, 2]), 0)
        place = spacing = zero
        for level in range(n_levels):
            written = load_row(spacings, level)
            place = where(zero < written, load_row(places, level), place + spacing)
            spacing = where(zero < written, written, spacing)
            store_row(spacings, level, zero)
            rank = level if angles[angle, 2] > 0 else n_levels - 1 - level
            store_row(quantiles, angle * n_levels + rank, place * step)
    return quantiles


@kernel
def radon_cdt(
    images: np.ndarray,
    boxes: np.ndarray,
    groups: np.ndarray,
    order: np.ndarray,
    angles: np.ndarray,
    centres: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill ``out``, of shape ``(image, angle, level)``.

    ``groups`` cuts ``order`` into runs for :func:`project_group`, and ``centres`` holds the
    projection of each box's centre at each angle.
    """
    n_levels = out.shape[2]
    for group in range(len(groups) - 1):
        members = order[groups[group] : groups[group + 1]]
        masses, edges = project_group(images, boxes, members, angles)
        quantiles = invert(masses, edges, angles, n_levels)
        for lane, image in enumerate(members):
            for angle in range(len(angles)):
                start, centre = np.uint64(angle * n_levels), centres[image, angle]
                for level in range(np.uint64(n_levels)):
                    out[image, angle, level] = quantiles[start + level, lane] + centre
