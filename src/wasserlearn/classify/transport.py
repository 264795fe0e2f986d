"""The recommended image classifier."""

import math
from copy import copy
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import check_random_state

from wasserlearn.classify.base import encode_labels
from wasserlearn.classify.kernel import KernelClassifier
from wasserlearn.classify.staged import StagedClassifier
from wasserlearn.classify.trials import best_pose, copies_do_harm, trial_rows
from wasserlearn.core.blocks import map_rows
from wasserlearn.core.validation import Batch, check_choice, take
from wasserlearn.transforms.oriented import OrientedRadonCDT
from wasserlearn.transforms.poses import POSES, affine_copies
from wasserlearn.transforms.projection import images_per_block
from wasserlearn.transforms.whitening import Whitening

_ROWS = 3_000  # Small training sets are filled up to this many rows with affine copies.
_ROWS_WITH_TURNS = 60_000
_DEGREES_APART = 20
_MOST_COPIES = 100
_POSE_TRIAL_IMAGES, _COPY_TRIAL_IMAGES, _TRIAL_COPIES = 480, 128, 8


class TransportClassifier(StagedClassifier):
    """Learn classes of images from a few examples, with nothing to tune.

    Each image is cleaned (:class:`Foreground`), and described by local Radon-CDTs of its edges
    (:class:`OrientedRadonCDT`). Slightly warped copies join a small training set. The features
    are whitened within classes (:class:`Whitening`), and classified by kernel ridge regression
    (:class:`KernelClassifier`). Every step has a closed form.

    Parameters
    ----------
    rotation : float
        How far objects may be turned either way, in degrees. 180 or more is the full circle.
    pose : {"auto", "upright", "scaled", "centred", "frame"}
        What to ignore, as in :class:`OrientedRadonCDT`. ``"auto"`` decides by leave-one-out.
    n_copies : float or "auto"
        Warped copies of each image, on average. ``"auto"`` fills a small set up to 3,000 rows,
        unless leave-one-out shows that copies do harm.
    background : {"auto", "dark", "light", "keep"}
        How :class:`Foreground` finds the object.
    image_shape : (int, int), optional
        The shape of the images, where they come as flat rows.
    random_state : int or RandomState, optional
        Seeds the subsets that a large training set is summarised by.
    n_jobs : int
        Threads; -1 uses all cores.
    verbose : bool
        Show progress bars.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    foreground_, transform_, whitening_, rule_
        The fitted stages. ``transform_.pose`` is the pose that was chosen.
    n_copies_ : float
    """

    transform_: OrientedRadonCDT
    n_copies_: float
    whitening_: Whitening

    def __init__(
        self,
        rotation: float = 0,
        pose: str = "auto",
        n_copies: float | str = "auto",
        background: str = "auto",
        image_shape: tuple[int, int] | None = None,
        random_state: Any = 0,
        n_jobs: int | None = -1,
        verbose: bool = False,
    ) -> None:
        self.rotation = rotation
        self.pose = pose
        self.n_copies = n_copies
        self.background = background
        self.image_shape = image_shape
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from labelled images: one a class is enough."""
        if not (isinstance(self.rotation, Real) and 0 <= self.rotation <= 360):
            raise ValueError(f"rotation must be from 0 to 360 degrees, not {self.rotation!r}.")
        check_choice("pose", self.pose, ["auto", *POSES])
        is_count = isinstance(self.n_copies, Real) and 0 <= self.n_copies <= _MOST_COPIES
        if not is_count and self.n_copies != "auto":
            raise ValueError(
                f'n_copies must be "auto" or 0 to {_MOST_COPIES}, not {self.n_copies!r}.'
            )
        images = self._check(X)
        self.classes_, codes = encode_labels(y, len(images))
        self.transform_ = self._new_transform().fit(self._survey(images, codes))
        self.transform_.pose = self._choose_pose(images, codes)
        self.n_copies_ = self._choose_copies(images, codes)

        rows, sources = self._features_with_copies(images)
        codes = codes[sources]
        self.whitening_ = self._new_whitening().fit(rows, codes)
        rows = self.whitening_.transform_block(rows)
        self.rule_ = KernelClassifier(random_state=self.random_state).fit(rows, codes)
        return self

    def clone_with_choices(self) -> Self:
        """An unfitted copy with this pose, and as many copies of each image."""
        return clone(self).set_params(pose=self.transform_.pose, n_copies=self.n_copies_)

    def _new_transform(self) -> OrientedRadonCDT:
        return OrientedRadonCDT()

    def _new_whitening(self) -> Whitening:
        return Whitening(random_state=self.random_state)

    def _choose_pose(self, images: Batch, codes: np.ndarray) -> str:
        if self.pose != "auto":
            return self.pose
        if not self.transform_.segmented_:
            return "frame"  # The mass of a whole scene does not say where its object is.
        poses = [pose for pose in POSES if not (self.rotation and pose == "upright")]
        rows = trial_rows(codes, _POSE_TRIAL_IMAGES, check_random_state(self.random_state))
        if not len(rows):
            return poses[0]
        trial = take(images, rows)

        def features_in(pose: str) -> np.ndarray:
            transform = copy(self.transform_).set_params(pose=pose)
            return self._map(transform.transform_block, trial, "Choosing a pose")

        return best_pose(poses, features_in, codes[rows])

    def _choose_copies(self, images: Batch, codes: np.ndarray) -> float:
        if not isinstance(self.n_copies, str):
            return float(self.n_copies)
        n_images, n_turns = len(images), math.ceil(2 * min(self.rotation, 180) / _DEGREES_APART)
        filled = min(n_images * (17 + n_turns), _ROWS)
        turned = min(n_images * (1 + n_turns), max(_ROWS_WITH_TURNS, 2 * n_images))
        n_copies = max(filled, turned) / n_images - 1
        rows = trial_rows(codes, _COPY_TRIAL_IMAGES, check_random_state(self.random_state))
        if n_copies < 1 or self.rotation or not len(rows):
            return n_copies
        trial = self._describe_copies(take(images, rows), _TRIAL_COPIES, "Trying copies")
        return 0.0 if copies_do_harm(trial, codes[rows]) else n_copies

    def _describe_copies(self, images: Batch, n_copies: int, caption: str) -> np.ndarray:
        """Features of shape ``(image, 1 + n_copies, feature)``."""
        nudges, turns = affine_copies(len(images), n_copies, min(self.rotation, 180))
        return map_rows(
            lambda rows: self.transform_.transform_copies(
                self._clean(images[rows]), nudges[rows], turns[rows]
            ),
            len(images),
            min(images_per_block(images), 512 // (1 + n_copies)),
            n_jobs=self.n_jobs,
            progress=caption if self.verbose else None,
        )

    def _features_with_copies(self, images: Batch) -> tuple[np.ndarray, np.ndarray]:
        """The rows to learn from, and the image that each came from."""
        n_rows = round(len(images) * (1 + self.n_copies_))
        features = self._describe_copies(images, (n_rows - 1) // len(images), "Learning")
        kept = np.ones(features.shape[:2], bool)
        shuffled = check_random_state(self.random_state).permutation(len(images))
        kept[shuffled[: kept.size - n_rows], -1] = False  # Not every image gets its last copy.
        rows = features.reshape(kept.size, -1) if kept.all() else features[kept]
        return rows, kept.nonzero()[0]

    def _features(self, block: Batch) -> np.ndarray:
        return self.whitening_.transform_block(self.transform_.transform_block(block))
