"""The oriented metric: transport between the edges of two images, direction by direction."""

import numpy as np

from wasserlearn.core.blocks import map_rows
from wasserlearn.core.validation import same_shape_stacks, unit_peak
from wasserlearn.data.measures import Images, Samples
from wasserlearn.distances.metric import FeatureMetric
from wasserlearn.transforms.oriented import OrientedRadonCDT
from wasserlearn.transforms.poses import pose_maps
from wasserlearn.transforms.projection import images_per_block
from wasserlearn.transforms.whitening import Whitening

_IMAGES_TO_LEARN_FROM = 4_000
_PLACE_WEIGHT = 0.25  # Of a move by an object's width. Unlike shapes lie about 1 apart.


class Oriented(FeatureMetric):
    """The distance between softly whitened :class:`OrientedRadonCDT` features. It has no unit.

    Objects on an empty background are compared upright and at one size, so that shape counts
    most; their position, size and slant add a little.

    Parameters
    ----------
    n_components : int
        The most dimensions to keep.
    shrinkage : float
        As in :class:`Whitening`: the larger, the softer.
    """

    learns = True

    def __init__(self, n_components: int = 96, shrinkage: float = 0.1) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage

    def learn(self, samples: Samples, n_jobs: int | None = -1, verbose: bool = False) -> None:
        step = -(-len(samples) // _IMAGES_TO_LEARN_FROM)
        images = _images(samples)[::step]
        self.transform_ = OrientedRadonCDT().fit(images.pixels)
        self.transform_.pose = "upright" if self.transform_.segmented_ else "frame"
        self.side_ = self.transform_.side_ * float(np.median(images.pixel_sizes))
        features = map_rows(
            lambda rows: self._features(images[rows]),
            len(images),
            images_per_block(images.pixels),
            n_jobs=n_jobs,
        )
        self.whitening_ = Whitening(self.n_components, self.shrinkage).fit(features)

    def prepare(
        self, samples: Samples, n_jobs: int | None = -1, verbose: bool = False
    ) -> np.ndarray:
        images = _images(samples)
        return map_rows(
            lambda rows: self.whitening_.transform_block(self._features(images[rows])),
            len(images),
            images_per_block(images.pixels),
            n_jobs=n_jobs,
            progress="Oriented Radon-CDT" if verbose else None,
        )

    def _features(self, images: Images) -> np.ndarray:
        shapes = self.transform_.transform_block(images.pixels)
        if not self.transform_.segmented_:
            return shapes
        maps = np.empty((len(images), 2, 3))
        for indices, stack in same_shape_stacks(images.pixels):
            maps[indices] = pose_maps(unit_peak(stack), "upright", side=0, segmented=True)
        maps *= images.pixel_sizes[:, None, None]
        maps[:, :, 2] += images.offsets
        places = maps.reshape(len(maps), -1) * (_PLACE_WEIGHT / self.side_)
        return np.hstack([shapes, places], dtype=np.float32)


def _images(samples: Samples) -> Images:
    if not isinstance(samples, Images):
        raise ValueError('"oriented" needs images. For documents and point clouds, use "emd".')
    return samples
