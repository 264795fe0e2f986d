"""The third paper's data sets, with their costly distances solved once for both protocols."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import euclidean_distances

import wasserlearn as wl
from benchmarks import datasets, newsgroups
from experiments.runner import Unavailable

BALANCED, UNBALANCED = "balanced", "unbalanced"
FIVE_GROUPS = (
    *newsgroups.TWO_GROUPS,
    *("comp.sys.mac.hardware", "rec.sport.baseball", "talk.politics.guns"),
)
_QUICK_SAMPLES = 150


class Contest(NamedTuple):
    """What ``compare`` is given. The first baseline is the paper's."""

    samples: Any
    labels: np.ndarray
    metrics: dict
    baselines: tuple = ("euclidean",)
    vectors: Any = None


def load(run, name):
    return _LOADERS[name](run)


def _small_images(name, n_samples, run):
    images, labels = run.read(datasets.sample, name, _QUICK_SAMPLES if run.quick else n_samples)
    matrices = [run.once(_distances, images, metric) for metric in ("wasserstein", "unbalanced")]
    return _image_contest(images, labels, matrices, np.arange(len(labels)))


def _coil(run):
    images, labels = run.read(datasets.sample, "COIL-20", 200 if run.quick else None)
    data = wl.Dataset(images, labels, list(map(str, labels)))
    images = wl.reduce_images(data, 32 if run.quick else 64).samples
    (balanced, landmarks), (unbalanced, _) = (
        run.once(_distances_by_landmarks, images, metric, 20 if run.quick else 80)
        for metric in ("sinkhorn", "unbalanced")
    )
    # The landmarks shape every distance, so none may be tested.
    others = np.delete(np.arange(len(labels)), landmarks)
    return _image_contest(images, labels, [balanced, unbalanced], others)


def _yale(n_people, run):
    portraits, people = run.read(datasets.load, "Yale")
    try:
        faces, labels = run.once(_faces, portraits, people, 16 if run.quick else 64)
    except ImportError:
        raise Unavailable("it needs scikit-image: pip install scikit-image") from None
    matrices = [run.once(_distances, faces, metric) for metric in ("sinkhorn", "unbalanced")]
    chosen = np.flatnonzero(np.isin(labels, np.unique(labels)[:n_people]))
    return _image_contest(faces, labels, matrices, chosen)


def _posts(groups, n_posts, run):
    texts, labels = run.read(newsgroups.posts, groups, _QUICK_SAMPLES if run.quick else n_posts)
    vectors = run.read(newsgroups.glove)
    reader = wl.DocumentMeasures(vectors).fit(texts)
    usable = np.delete(np.arange(len(texts)), list(reader.problems(texts)))
    texts = [texts[row] for row in usable]
    matrix = run.once(_distances, reader.transform(texts), "emd")
    return Contest(texts, labels[usable], {BALANCED: matrix}, ("tfidf", "mean-vector"), vectors)


def _image_contest(images, labels, matrices, rows):
    balanced, unbalanced = (matrix[np.ix_(rows, rows)] for matrix in matrices)
    metrics = {BALANCED: balanced, UNBALANCED: unbalanced, "oriented": "oriented"}
    return Contest(images[rows], labels[rows], metrics)


def _faces(portraits, people, size):
    faces = wl.crop_faces(portraits, size)
    return faces.samples, people[list(map(int, faces.names))]


def _distances(samples, metric):
    return wl.pairwise_distances(samples, metric=metric)


def _distances_by_landmarks(images, metric, n_landmarks):
    """Nyström's approximation of the matrix, and the landmarks, which the seed fixes."""
    embedding = wl.WassersteinEmbedding(
        "mds", 1.0, metric, n_landmarks=n_landmarks, background="keep", random_state=0
    ).fit(images)
    return euclidean_distances(embedding.embedding_), embedding.landmarks_


_LOADERS = {
    "MNIST": partial(_small_images, "MNIST", 1000),
    "Fashion-MNIST": partial(_small_images, "Fashion-MNIST", 1000),
    "COIL-20": _coil,
    "Newsgroups, 2": partial(_posts, newsgroups.TWO_GROUPS, 1000),
    "Newsgroups, 5": partial(_posts, FIVE_GROUPS, 500),
    "Newsgroups, 20": partial(_posts, None, 1000),
    **{f"Yale, {count}": partial(_yale, count) for count in (3, 8, 15)},
}
NAMES = tuple(_LOADERS)
