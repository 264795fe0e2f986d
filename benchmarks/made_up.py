"""Seeded inputs of any size, which nothing in the library was tuned to."""

import numpy as np
from PIL import Image

import wasserlearn as wl

VOCABULARY = np.array([f"w{index}" for index in range(20_000)])


def labels(n, n_classes=None):
    return np.arange(n) % (n_classes or min(n // 5, 10))


def shapes(n, shape=(40, 56), n_classes=None):
    """Float images of six blobs on zeros. A class is one arrangement, shaken and moved."""
    rng, classes = np.random.default_rng(0), labels(n, n_classes)
    places = rng.uniform(0.25, 0.75, (classes.max() + 1, 2, 6, 1))[classes]
    places += rng.normal(0, 0.02, places.shape) + rng.normal(0, 0.03, (n, 2, 1, 1))
    down, across = (
        np.exp(-(((np.linspace(0, 1, side) - places[:, axis]) / 0.08) ** 2), dtype=np.float32)
        for axis, side in enumerate(shape)
    )
    return np.maximum(down.mT @ across - np.float32(0.1), 0), classes


def scans(n):
    """The same shapes, dark on noisy grey."""
    images, classes = shapes(n)
    noisy = np.random.default_rng(0).normal(200 - 60 * images, 4)
    return noisy.clip(0, 255).astype(np.uint8), classes


def signals(n, length=1000):
    return np.random.default_rng(0).normal(size=(n, length)).cumsum(axis=1), labels(n)


def clouds(n_points, n_axes=3):
    return [wl.Measure(points) for points in np.random.default_rng(0).random((2, n_points, n_axes))]


def texts(n, n_words=5000):
    """Words drawn by Zipf's law, in an order that depends on the class."""
    rng, classes = np.random.default_rng(0), labels(n)
    frequencies = 1 / np.arange(1, len(VOCABULARY) + 1)
    ranks = rng.choice(len(VOCABULARY), (n, n_words), p=frequencies / frequencies.sum())
    words = VOCABULARY[(ranks + 3 * classes[:, None]) % len(VOCABULARY)]
    return [" ".join(text) for text in words], classes


def image_folder(folder, n):
    return _folder(folder, scans(n), "png", lambda path, image: Image.fromarray(image).save(path))


def text_folder(folder, n):
    return _folder(folder, texts(n), "txt", lambda path, text: path.write_text(text))


def _folder(parent, data, suffix, write):
    folder = parent / f"{len(data[1])}-{suffix}"
    if not folder.exists():
        for index, (sample, label) in enumerate(zip(*data, strict=True)):
            (folder / str(label)).mkdir(parents=True, exist_ok=True)
            write(folder / str(label) / f"{index}.{suffix}", sample)
    return folder
