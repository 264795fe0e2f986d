"""Two threads against one, and a local Dask cluster against threads, on MNIST."""

import math
import time
from functools import partial

import joblib
import numpy as np
from distributed import Client, LocalCluster

import wasserlearn as wl
from benchmarks import datasets, timing
from wasserlearn.distances.pairs import Pairs


def enough_for(seconds, images, metric):
    """As many images as two threads need about that long for."""
    share = seconds / Pairs.of(images, None, metric).estimate_seconds(n_jobs=2)
    return images[: round(len(images) * math.sqrt(share))]


def main():
    parser = timing.arguments(__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="length of the Dask job")
    options = parser.parse_args()
    digits = datasets.sample(options.data, "MNIST", 5000)[0]
    timing.print_header("Job", "Run on", "Seconds", "Ratio")
    for metric in ["wasserstein", "sinkhorn"]:
        images = enough_for(4, digits, metric)
        run = partial(wl.pairwise_distances, images, metric=metric)
        one, two = (timing.best_seconds(partial(run, n_jobs=n_jobs), 1) for n_jobs in (1, 2))
        job = f"{metric}, {len(images)} digits"
        timing.print_row(job, "1 thread", f"{one:.1f}", "")
        timing.print_row(job, "2 threads", f"{two:.1f}", f"{one / two:.2f}× as fast")

    images = enough_for(options.seconds, digits, "wasserstein")
    job = f"wasserstein, {len(images)} digits"
    start = time.perf_counter()
    expected = wl.pairwise_distances(images, n_jobs=2)
    threads = time.perf_counter() - start
    timing.print_row(job, "2 threads", f"{threads:.1f}", "")
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        start, busy = time.perf_counter(), time.process_time()
        matrix = wl.pairwise_distances(images)
        dask, busy = time.perf_counter() - start, time.process_time() - busy
    np.testing.assert_array_equal(matrix, expected)
    timing.print_row(job, "2 fresh Dask workers", f"{dask:.1f}", f"{dask / threads - 1:+.0%}")
    pairs = Pairs.of(images, None, "wasserstein")
    n_blocks = math.ceil(len(pairs) / pairs.per_block)
    print(f"\n{n_blocks} blocks, each costing client and scheduler {busy / n_blocks * 1e3:.0f} ms.")


if __name__ == "__main__":
    main()
