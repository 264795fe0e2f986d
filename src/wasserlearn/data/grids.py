"""Images of any size and resolution, laid centre on centre on one grid."""

import numpy as np

from wasserlearn.core.validation import SampleError
from wasserlearn.data.measures import Images, pixel_positions


def covering_grid(images: Images) -> tuple[tuple[int, int], float]:
    """The shape and pixel size of a grid that holds every image, as coarse as the coarsest."""
    pixel_size = float(images.pixel_sizes.max())
    extents = (images.shapes * images.pixel_sizes[:, None] + 2 * abs(images.offsets)) / pixel_size
    height, width = np.ceil(extents.max(axis=0) - 1e-9).astype(int).tolist()
    return (height, width), pixel_size


def on_grid(images: Images, shape: tuple[int, int], pixel_size: float) -> np.ndarray:
    """An ``(n, *shape)`` array in which each pixel's value is shared by the cells that it covers.

    Images that are already on that grid come back as they are, without a copy.
    """
    in_place = (images.shapes == shape).all() and (images.pixel_sizes == pixel_size).all()
    if in_place and not images.offsets.any():
        return np.asarray(images.pixels)
    stack = np.empty((len(images), *shape))
    for index, (image, size) in enumerate(zip(images.pixels, images.pixel_sizes, strict=True)):
        centre = images.offsets[index] / pixel_size
        down = _overlaps(shape[0], image.shape[0], size / pixel_size, centre[0])
        across = _overlaps(shape[1], image.shape[1], size / pixel_size, centre[1])
        stack[index] = down @ image @ across.T
        if stack[index].sum() < (1 - 1e-6) * image.sum(dtype=np.float64):
            problem = "reaches beyond the images seen at fit. Crop it, or fit on images as large."
            raise SampleError(index, problem)
    return stack


def _overlaps(n_cells: int, n_pixels: int, width: float, centre: float) -> np.ndarray:
    """The share of each pixel of the given width that falls in each cell of width 1."""
    cell_edges = pixel_positions(n_cells + 1)
    pixel_starts = pixel_positions(n_pixels, width) + centre - width / 2
    return np.diff(np.clip((cell_edges[:, None] - pixel_starts) / width, 0, 1), axis=0)
