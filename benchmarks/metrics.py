"""Each metric's time, its gap from exact W2, and how well its nearest neighbour classifies."""

import time

import numpy as np

import wasserlearn as wl
from benchmarks import datasets, timing
from wasserlearn.distances.names import METRICS
from wasserlearn.distances.pairs import Pairs

SETS = ["MNIST", "Fashion-MNIST", "COIL-20"]
IN_PIXELS = ["wasserstein", "emd", "sinkhorn", "unbalanced", "sliced", "linear"]


def images_of(folder, name, n, coil_side):
    images, labels = datasets.sample(folder, name, n)
    if name == "COIL-20":
        factor = 128 // coil_side
        images = images.reshape(-1, coil_side, factor, coil_side, factor).mean(axis=(2, 4))
    return images, labels


def costs(folder):
    """One core's time for each image and for each pair, and the median relative gap from W2."""
    timing.print_header("Data", "Metric", "ms an image", "ms a pair", "Gap from W2")
    for name in SETS:
        n_images, n_pairs = (40, 40) if name == "COIL-20" else (200, 300)
        images = images_of(folder, name, n_images, coil_side=64)[0]
        numbers = np.random.default_rng(0).permutation(n_images * (n_images - 1) // 2)[:n_pairs]
        found = {}
        for metric in METRICS:
            wl.pairwise_distances(images[:3, ::4, ::4], metric=metric)
            start = time.perf_counter()
            pairs = Pairs.of(images, None, metric, n_jobs=1)
            each_image = (time.perf_counter() - start) / n_images
            start = time.perf_counter()
            found[metric] = pairs.between(*pairs.locate(np.sort(numbers)))
            each_pair = (time.perf_counter() - start) / n_pairs
            gap = np.median(abs(found[metric] / found["wasserstein"] - 1))
            times = (timing.rounded(1e3 * seconds) for seconds in (each_image, each_pair))
            timing.print_row(name, metric, *times, f"{gap:.1%}" if metric in IN_PIXELS else "")


def accuracy(folder):
    """The share of 400 images whose nearest of 100 labelled ones has their class."""

    def score(metric, images, labels):
        known = datasets.draw(labels, 100 // len(set(labels)), seed=0)
        asked = np.setdiff1d(np.arange(len(labels)), known)[:400]
        exact = metric not in ("sinkhorn", "unbalanced")  # These have no bound to prune with.
        _, nearest = wl.nearest_neighbors(images[asked], images[known], 1, metric, exact)
        return f"{100 * np.mean(labels[known][nearest[:, 0]] == labels[asked]):.0f}"

    sets = [images_of(folder, name, 1000, coil_side=32) for name in SETS]
    timing.print_header("Metric", *SETS)
    for metric in METRICS:
        timing.print_row(metric, *(score(metric, *data) for data in sets))


if __name__ == "__main__":
    timing.run_parts(__doc__, costs, accuracy)
