"""Time ``wasserstein`` on all pairs of the clouds in a file. It needs NumPy 1, so it runs apart."""

import itertools
import json
import sys
import time

import numpy as np
import wasserstein

if __name__ == "__main__":
    with np.load(sys.argv[1]) as tables:
        clouds = [(table[:, 0].copy(), table[:, 1:].copy()) for table in tables.values()]
    cost = wasserstein.EMD(beta=2.0, norm=True, n_iter_max=10**9)
    start = time.perf_counter()
    distances = [cost(*a, *b) ** 0.5 for a, b in itertools.combinations(clouds, 2)]
    print(json.dumps({"distances": distances, "seconds": time.perf_counter() - start}))
