"""The public data sets, and the rule that draws training images from them."""

from pathlib import Path

import numpy as np

import wasserlearn as wl

FILES = {
    "MNIST": "mnist.npz",
    "COIL-20": "coil20.npz",
    "Yale": "yalefaces.npz",
    "Sign language": "sign_mnist_test.npz",
    "CIFAR-10": "cifar10_gray_4000.npz",
    "Nuclei": "nuclei.npz",
    "Brain MRI": "alzheimer_mri.npz",
}
DEBIAN_FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")


def load(folder, name, part="train"):
    """Images and labels of the ``"train"`` or ``"test"`` part; None if there is no test part."""
    if name == "Fashion-MNIST":
        file = f"{'train' if part == 'train' else 't10k'}-images-idx3-ubyte.gz"
        own, debian = Path(folder) / "fashion-mnist" / file, DEBIAN_FASHION_MNIST / file
        data = wl.load_images(debian if debian.exists() and not own.exists() else own)
        return data.samples, np.asarray(data.labels).astype(int)
    with np.load(Path(folder) / FILES[name]) as arrays:
        if f"{part}_images" in arrays:
            return arrays[f"{part}_images"], arrays[f"{part}_labels"]
        if "images" not in arrays:
            raise ValueError(f"{FILES[name]} needs the arrays that docs/datasets.md names.")
        return (arrays["images"], arrays["labels"]) if part == "train" else None


def sample(folder, name, n, seed=0):
    """``n`` training images and their labels, drawn at random."""
    images, labels = load(folder, name)
    chosen = np.random.default_rng(seed).permutation(len(images))[:n]
    return images[chosen], labels[chosen]


def draw(labels, per_class, seed):
    """Indices of ``per_class`` images from each class, in sorted order of the classes."""
    rng = np.random.default_rng(seed)
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return np.concatenate([rng.choice(rows, per_class, replace=False) for rows in members])


def splits(folder, name, per_class, seeds=range(5)):
    """Yield ``(X_train, y_train, X_test, y_test)``: the official test set, or else the rest."""
    images, labels = load(folder, name)
    official = load(folder, name, "test")
    for seed in seeds:
        train = np.arange(len(labels)) if per_class is None else draw(labels, per_class, seed)
        rest = np.setdiff1d(np.arange(len(labels)), train)
        yield images[train], labels[train], *(official or (images[rest], labels[rest]))
