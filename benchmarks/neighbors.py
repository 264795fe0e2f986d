"""Searching for ten neighbours, against solving every pair, on all cores.

The time for every pair is extrapolated from whole random rows, which also check the search.
"""

import numpy as np

import wasserlearn as wl
from benchmarks import datasets, newsgroups, timing
from benchmarks.timing import timed
from wasserlearn.distances.pairs import Pairs

N_NEIGHBORS, N_CHECKED = 10, 12


def compare(name, samples, metric):
    n = len(samples)
    wl.nearest_neighbors(samples[:40], n_neighbors=1, metric=metric)
    pairs = Pairs.of(samples, None, metric)
    checked = np.random.default_rng(0).choice(n, N_CHECKED, replace=False)
    ends = np.sort([[row, other] for row in checked for other in range(n) if other != row])
    rows, seconds = timed(pairs.solve, *ends.T)
    every_pair = seconds / len(ends) * len(pairs)
    timing.print_row(name, "every pair (extrapolated)", f"{every_pair:,.0f}", "", "")

    (true, _), seconds = timed(wl.nearest_neighbors, samples, None, N_NEIGHBORS, metric)
    same = np.array_equal(true[checked], np.sort(rows.reshape(N_CHECKED, -1))[:, :N_NEIGHBORS])
    verdict = "identical" if same else "DIFFERENT"
    timing.print_row(name, "exact", f"{seconds:.0f}", f"{every_pair / seconds:.0f}×", verdict)

    (found, _), seconds = timed(wl.nearest_neighbors, samples, None, N_NEIGHBORS, metric, False)
    recall = f"recall {np.mean(found <= true[:, -1:]):.3f}"
    timing.print_row(name, "approximate", f"{seconds:.0f}", f"{every_pair / seconds:.0f}×", recall)


def main():
    folder = timing.arguments(__doc__).parse_args().data
    timing.print_header("Data", "Search", "Seconds", "Ratio", "Result")
    compare("5,000 digits, W2", datasets.sample(folder, "MNIST", 5000)[0], "wasserstein")
    texts = newsgroups.posts(folder, groups=None, n=1100)[0]
    reader = wl.DocumentMeasures(newsgroups.glove(folder)).fit(texts)
    unreadable = reader.problems(texts)
    texts = [text for index, text in enumerate(texts) if index not in unreadable][:1000]
    compare("1,000 posts, word mover's", reader.transform(texts), "emd")


if __name__ == "__main__":
    main()
