"""The oriented metric: transport between the edges of two images, direction by direction."""

import numpy as np

from wasserlearn.core.blocks import map_rows
from wasserlearn.core.validation import check_count, same_shape_stacks, some_of, unit_peak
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
        The dimensions to keep. With no more images than this to learn from, nothing is whitened.
    shrinkage : float
        As in :class:`Whitening`: the larger, the softer.
    """

    learns = True

    def __init__(self, n_components: int = 96, shrinkage: float = 0.1) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage

    def learn(self, samples: Samples, n_jobs: int | None = -1, verbose: bool = False) -> None:
        images = _images(samples)[some_of(np.arange(len(samples)), _IMAGES_TO_LEARN_FROM)]
        self.transform_ = OrientedRadonCDT().fit(images.pixels)
        self.transform_.pose = "upright" if self.transform_.segmented_ else "frame"
        self.side_ = self.transform_.side_ * float(np.median(images.pixel_sizes))
        self.whitening_: Whitening | None = None
        # The axes of only a few images would leave out most of any other image.
        if len(images) > check_count("n_components", self.n_components):
            features = self.prepare(images, n_jobs)
            self.whitening_ = Whitening(self.n_components, self.shrinkage).fit(features)

    def prepare(
        self, samples: Samples, n_jobs: int | None = -1, verbose: bool = False
    ) -> np.ndarray:
        images = _images(samples)
        return map_rows(
            lambda rows: self._whitened(self._features(images[rows])),
            len(images),
            images_per_block(images.pixels),
            n_jobs=n_jobs,
            progress="Oriented Radon-CDT" if verbose else None,
        )

    def _whitened(self, features: np.ndarray) -> np.ndarray:
        return features if self.whitening_ is None else self.whitening_.transform_block(features)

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
