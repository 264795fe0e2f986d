"""How well the maps classify and cluster, and what landmarks cost in accuracy."""

import time

import numpy as np
from scipy.spatial.distance import cdist

import wasserlearn as wl
from benchmarks import datasets, newsgroups
from benchmarks.timing import print_header, print_row, run_parts
from wasserlearn.distances.pairs import Pairs
from wasserlearn.embed.scaling import choose_landmarks, fit_nystrom, scale

SHOWN_LEARNERS = ["LDA", "linear SVM", "RBF SVM"]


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


def digits(folder):
    images, labels = datasets.sample(folder, "MNIST", 1000)
    matrix = wl.pairwise_distances(images)
    print_both_protocols(images, labels, {"wasserstein": matrix})
    print()
    chosen = draw_landmarks(len(matrix))
    pairs = np.triu_indices(len(matrix), 1)
    print_nystrom_errors(matrix[:, chosen], chosen, pairs, matrix[pairs])


def documents(folder):
    texts, labels = newsgroups.posts(folder, n=1000)
    reader = wl.DocumentMeasures(newsgroups.glove(folder)).fit(texts)
    usable = np.delete(np.arange(len(texts)), list(reader.problems(texts)))
    texts, labels = [texts[row] for row in usable], labels[usable]
    matrix = wl.pairwise_distances(reader.transform(texts), metric="emd")
    print_both_protocols(texts, labels, {"emd": matrix}, reader.vectors)


def print_both_protocols(samples, labels, metrics, vectors=None):
    print_header("Protocol", "Metric, with MDS", *SHOWN_LEARNERS)
    verdicts = []
    for protocol in ("holdout", "paper"):
        result = wl.compare(
            samples, labels, metrics, methods=["mds"], protocol=protocol, vectors=vectors
        )
        verdicts.append(result.verdict)
        for metric, rows in result.table.groupby("metric", sort=False):
            cells = rows.set_index("learner").loc[SHOWN_LEARNERS].itertuples()
            print_row(protocol, metric, *(f"{cell.mean:.3f} ± {cell.std:.3f}" for cell in cells))
    print("", *verdicts, sep="\n")


def landmarks(folder):
    """COIL-20 at 16×16. The full matrix is stood in for by 20,000 of its entries, at random."""
    images = datasets.load(folder, "COIL-20")[0].reshape(-1, 16, 8, 16, 8).mean(axis=(2, 4))
    every = np.transpose(np.triu_indices(len(images), 1))
    pairs = tuple(np.random.default_rng(0).choice(every, 20_000, replace=False).T)
    chosen = draw_landmarks(len(images))
    wl.pairwise_distances(images[:2])
    start = time.perf_counter()
    columns = wl.pairwise_distances(images, images[chosen])
    middle = time.perf_counter()
    truth = Pairs.of(images, None, "wasserstein").solve(*pairs)
    whole = (time.perf_counter() - middle) * len(every) / len(truth)
    print(f"80 landmarks: {middle - start:.0f} s. All pairs, at the same rate: {whole:.0f} s.\n")
    print_nystrom_errors(columns, chosen, pairs, truth)


def draw_landmarks(n_samples):
    return choose_landmarks(n_samples, 80, np.random.RandomState(0))


def print_nystrom_errors(columns, chosen, pairs, truth):
    """Ours beside the paper's untruncated ``C W⁺ Cᵀ`` of the squared distances."""
    vectors = scale(columns, fit_nystrom(columns, chosen))
    squares = columns**2 @ np.linalg.pinv(columns[chosen] ** 2) @ columns.T**2
    estimates = {"Damped": cdist(vectors, vectors), "Plain": np.sqrt(np.maximum(squares, 0))}
    print_header("Nyström, 80 landmarks", "Relative error, Frobenius norm")
    for name, estimate in estimates.items():
        print_row(name, f"{np.linalg.norm(estimate[pairs] - truth) / np.linalg.norm(truth):.1%}")


if __name__ == "__main__":
    run_parts(__doc__, clustering, digits, documents, landmarks)
