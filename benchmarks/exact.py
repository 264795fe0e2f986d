"""Exact transport beside POT and ``wasserstein``: one core, the same pairs, equal values."""

import json
import subprocess
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import ot
from scipy.spatial.distance import cdist, squareform
from threadpoolctl import threadpool_limits

import wasserlearn as wl
from benchmarks import datasets, newsgroups
from benchmarks.timing import arguments, best_seconds, print_header, print_row, rounded
from wasserlearn.data.measures import image_measure

PEER_SCRIPT = Path(__file__).with_name("exact_peer.py")
# The data set, by how much to reduce it, and how many images: all their pairs are solved.
IMAGE_CASES = {
    "MNIST": ("MNIST", 1, 50),
    "Fashion-MNIST": ("Fashion-MNIST", 1, 16),
    "CIFAR-10, dense 32×32": ("CIFAR-10", 1, 6),
    "COIL-20 at 64×64": ("COIL-20", 2, 4),
}


def images(options):
    """W2 between images. The peers are given point clouds ready made; we start from pixels."""
    print_header(
        "W2", "Pairs", "wasserlearn", "`wasserstein`", "POT", "Largest relative difference"
    )
    for case, (name, factor, count) in IMAGE_CASES.items():
        batch = reduced(datasets.sample(options.data, name, count, seed=1)[0], factor)
        measures = [image_measure(image) for image in batch]
        peers = [by_wasserstein(measures, options.peer_python), by_pot(measures, ot.dist, 2)]
        print_comparison(case, by_us(batch, "wasserstein"), peers)


def documents(options):
    """The word mover's distance between posts, with 50-dimensional GloVe vectors."""
    texts = newsgroups.posts(options.data, n=60, seed=1)[0]
    measures = wl.DocumentMeasures(newsgroups.glove(options.data)).fit_transform(texts)
    print_header("W1", "Pairs", "wasserlearn", "POT", "Largest relative difference")
    words = np.mean([len(measure.points) for measure in measures])
    ours = by_us(measures, "emd")
    # ot.dist uses a matrix product, which leaves equal words slightly apart.
    for name, lengths in {"ot.dist": partial(ot.dist, metric="euclidean"), "cdist": cdist}.items():
        case = f"Posts of {words:.0f} distinct words; POT with `{name}`"
        print_comparison(case, ours, [by_pot(measures, lengths, power=1)])


def cores(options):
    """One matrix on one core and on two."""
    digits = datasets.sample(options.data, "MNIST", 200, seed=1)[0]
    wl.pairwise_distances(digits[:2])
    work = partial(wl.pairwise_distances, digits)
    one, two = (best_seconds(partial(work, n_jobs=n_jobs), 2) for n_jobs in (1, 2))
    print_header("Work", "One core", "Two cores")
    print_row("All pairs of 200 digits", f"{one:.2f} s", f"{two:.2f} s ({one / two:.2f}×)")


def large(options):
    """One pair of dense crops of faces: its time, and the memory that solving it takes."""
    faces = datasets.sample(options.data, "Yale", 2, seed=1)[0] + 1.0
    wl.distance(*faces[:, :4, :4])
    print_header("Dense pair", "W2", "W1", "Memory")
    for height, width in [(64, 64), (128, 128), (243, 320)]:
        top, left = (243 - height) // 2, (320 - width) // 2
        pair = faces[:, top : top + height, left : left + width]
        tracemalloc.start()
        w2, w1 = (best_seconds(partial(wl.distance, *pair, m), 1) for m in ("wasserstein", "emd"))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print_row(f"{height}×{width}", f"{w2:.2f} s", f"{w1:.2f} s", f"{peak / 1e6:.0f} MB")


def reduced(batch, factor):
    count, height, width = batch.shape
    return batch.reshape(count, height // factor, factor, width // factor, factor).sum(axis=(2, 4))


def by_us(samples, metric):
    """The distances of all pairs, and their seconds. The other ``by_`` functions do the same."""
    work = partial(wl.pairwise_distances, samples, metric=metric, n_jobs=1)
    return squareform(work()), best_seconds(work)


def by_pot(measures, cost_matrix, power):
    clouds = [(measure.points, measure.shares) for measure in measures]
    pairs = [(a, b) for index, a in enumerate(clouds) for b in clouds[index + 1 :]]
    costs = []

    def work():
        for (p, a), (q, b) in pairs:
            costs.append(ot.emd2(a, b, cost_matrix(p, q), numItermax=10**9))

    with threadpool_limits(1):
        seconds = best_seconds(work, repeats=1)
    return np.power(costs, 1 / power), seconds


def by_wasserstein(measures, python):
    if python is None:
        return None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "clouds.npz"
        np.savez(path, *(np.column_stack([m.shares, m.points]) for m in measures))
        answer = json.loads(subprocess.check_output([python, PEER_SCRIPT, path]))
    return np.array(answer["distances"]), answer["seconds"]


def print_comparison(case, ours, peers):
    values, seconds = ours
    cells, differences = [], []
    for peer in peers:
        if peer is None:
            cells.append("not run")
            continue
        cells.append(f"{milliseconds(peer[1] / len(values))} ({peer[1] / seconds:.1f}×)")
        differences.append(np.abs(peer[0] / values - 1).max())
    own = milliseconds(seconds / len(values))
    print_row(case, f"{len(values):,}", own, *cells, f"{max(differences):.0e}")


def milliseconds(seconds):
    return f"{rounded(1000 * seconds, 3)} ms"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (images, documents, cores, large)}
    parser = arguments(__doc__)
    parser.add_argument("--peer-python", help="a Python with NumPy 1 and `wasserstein` installed")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options)
        print()
