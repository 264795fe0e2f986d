"""How well the maps cluster, and what landmarks cost in accuracy."""

import numpy as np
from scipy.spatial.distance import cdist

import wasserlearn as wl
from benchmarks import datasets
from benchmarks.timing import print_header, print_row, run_parts, timed
from wasserlearn.distances.pairs import Pairs
from wasserlearn.embed.scaling import choose_landmarks, fit_nystrom, scale


def clustering(folder):
    """t-SNE, then k-means: the mean over five seeds, which also draw the images."""
    print_header("Data", "Images", '`"oriented"`', '`"euclidean"`')
    for name, size in [("MNIST", 1000), ("Fashion-MNIST", 1000), ("COIL-20", 1440), ("Yale", 165)]:
        scores = {"oriented": [], "euclidean": []}
        for seed in range(5):
            images, labels = datasets.sample(folder, name, size, seed)
            for metric, found in scores.items():
                embedding = wl.WassersteinEmbedding("tsne", metric=metric, random_state=seed)
                clusters = wl.cluster(
                    embedding.fit_transform(images), len(set(labels)), "kmeans", seed
                )
                found.append(wl.clustering_accuracy(labels, clusters))
        print_row(name, size, *(f"{np.mean(found):.3f}" for found in scores.values()))


def landmarks(folder):
    """80 landmarks under exact W2. The full matrix is stood in for by 20,000 random entries."""
    coil = datasets.load(folder, "COIL-20")[0].reshape(-1, 32, 4, 32, 4).mean(axis=(2, 4))
    digits = datasets.sample(folder, "MNIST", 1000)[0]
    print_header("Data", "Error", "With the plain formula", "Seconds", "Seconds for all pairs")
    for name, images in [("COIL-20, 1,440 at 32×32", coil), ("MNIST, 1,000", digits)]:
        every = Pairs.of(images, None, "wasserstein")
        pairs = every.locate(np.random.default_rng(0).choice(len(every), 20_000, replace=False))
        chosen = choose_landmarks(len(images), 80, np.random.RandomState(0))
        wl.pairwise_distances(images[:2])
        truth, sampled = timed(every.solve, *pairs)
        columns, seconds = timed(wl.pairwise_distances, images, images[chosen])
        errors = [
            f"{np.linalg.norm(estimate[pairs] - truth) / np.linalg.norm(truth):.1%}"
            for estimate in nystrom_estimates(columns, chosen)
        ]
        print_row(name, *errors, f"{seconds:.0f}", f"{sampled * len(every) / len(truth):.0f}")


def nystrom_estimates(columns, chosen):
    """Ours, and the paper's untruncated ``C W⁺ Cᵀ`` of the squared distances."""
    vectors = scale(columns, fit_nystrom(columns, chosen))
    squares = columns**2 @ np.linalg.pinv(columns[chosen] ** 2) @ columns.T**2
    return cdist(vectors, vectors), np.sqrt(np.maximum(squares, 0))


if __name__ == "__main__":
    run_parts(__doc__, clustering, landmarks)
