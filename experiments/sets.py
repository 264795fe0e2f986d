"""The image sets of the first two papers, or the nearest that can be had."""

from typing import NamedTuple

import numpy as np

from benchmarks import datasets
from experiments.beams import STRENGTHS, make_beams
from experiments.characters import make_characters
from experiments.runner import Unavailable
from wasserlearn import place

CHARACTERS = "Printed characters"
AFFINE = "Affine-MNIST"
AFFINE_FAR = "Affine-MNIST, larger moves and scales"
BEAMS = "OAM beams (simulated)"
BEAMS_FAR = "OAM beams (simulated), stronger turbulence"
# The official test part holds higher slices of the head than the training part. This mixes them.
MRI_MIXED = "Brain MRI, split at random"

# Least and greatest (shift, scale). NEAR and FAR are the paper's; it gives none for the whole set.
_NEAR = (0, 7), (0.9, 1.2)
_FAR = (7, 14), (1.5, 2.0)
_ANYWHERE = (0, 14), (0.9, 2.0)


class ImageSet(NamedTuple):
    """The pool from which training images are drawn, and the test images."""

    images: np.ndarray
    labels: np.ndarray
    test_images: np.ndarray
    test_labels: np.ndarray


def load(run, name):
    """One of the sets named above, "MNIST", "Sign language", "Brain MRI" or "CIFAR-10"."""
    n_test = 500 if run.quick else 2000
    if name == CHARACTERS:
        return _characters(run)
    if name in (BEAMS, BEAMS_FAR):
        train, test = (STRENGTHS, STRENGTHS) if name == BEAMS else (STRENGTHS[:1], STRENGTHS[1:])
        return ImageSet(
            *run.once(make_beams, 16 if run.quick else 96, train, 0),
            *run.once(make_beams, n_test // 32, test, 1),
        )
    if name in (AFFINE, AFFINE_FAR):
        train, test = (_ANYWHERE, _ANYWHERE) if name == AFFINE else (_NEAR, _FAR)
        digits = load(run, "MNIST")
        pool = datasets.draw(digits.labels, 64 if run.quick else 512, seed=0)
        return digits._replace(
            images=place(digits.images[pool], 84, *train, random_state=0),
            labels=digits.labels[pool],
            test_images=place(digits.test_images, 84, *test, random_state=1),
        )
    whole = public(run, name)
    chosen = np.random.default_rng(0).permutation(len(whole.test_labels))[:n_test]
    return ImageSet(*whole[:2], whole.test_images[chosen], whole.test_labels[chosen])


def public(run, name):
    """A set from ``--data``. Where it has no test part, a quarter of it becomes one."""
    if name == MRI_MIXED:
        official = public(run, "Brain MRI")
        return _split(np.concatenate(official[::2]), np.concatenate(official[1::2]))
    images, labels = run.read(datasets.load, name)
    if official := run.read(datasets.load, name, "test"):
        return ImageSet(images, labels, *official)
    if name == "Sign language":  # The paper takes the first three signs.
        chosen = np.isin(labels, np.unique(labels)[:3])
        images, labels = images[chosen], labels[chosen]
    return _split(images, labels)


def _split(images, labels):
    tested = np.random.default_rng(0).permutation(len(labels)) < len(labels) // 4
    return ImageSet(images[~tested], labels[~tested], images[tested], labels[tested])


def _characters(run):
    if run.font is None or not run.font.is_file():
        raise Unavailable("it needs --font, or Debian's fonts-wqy-zenhei")
    return ImageSet(
        *make_characters(2 if run.quick else 8, run.font, seed=0),
        *make_characters(1 if run.quick else 2, run.font, seed=1),
    )
