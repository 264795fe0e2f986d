import os
import subprocess
import sys
from itertools import permutations

import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_circles

import wasserlearn as wl


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["kmeans", "spectral"])
def test_clusters_are_numbered_from_the_largest(method):
    centres = [(0, 0), (50, 0), (0, 50)]
    points, labels = make_blobs([40, 30, 20], centers=centres, random_state=0)
    np.testing.assert_array_equal(wl.cluster(points, 3, method, random_state=0), labels)
    assert not wl.cluster(points, 1, method).any()


def test_only_spectral_clustering_follows_rings():
    points, rings = make_circles(300, factor=0.4, noise=0.03, random_state=0)
    assert wl.clustering_accuracy(rings, wl.cluster(points, 2, "spectral", 0)) == 1
    assert wl.clustering_accuracy(rings, wl.cluster(points, 2, "kmeans", 0)) < 0.6


@pytest.mark.parametrize("seed", range(5))
def test_accuracy_is_that_of_the_best_of_all_pairings(seed):
    labels, clusters = np.random.default_rng(seed).integers(4, size=(2, 30))
    best = max(np.mean(np.array(order)[clusters] == labels) for order in permutations(range(4)))
    assert wl.clustering_accuracy(labels, clusters) == pytest.approx(best)


def test_a_label_is_never_shared_by_two_clusters():
    assert wl.clustering_accuracy(["cat", "cat", "dog", "dog"], [7, 3, 5, 5]) == 0.75
    assert wl.clustering_accuracy(["cat", "cat", "dog", "emu"], [0, 0, 0, 0]) == 0.5


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="3 samples cannot form 4 clusters"):
        wl.cluster(np.eye(3), 4)
    with pytest.raises(ValueError, match="method must be"):
        wl.cluster(np.eye(3), 2, "ward")
    with pytest.raises(ValueError, match="one label and one cluster"):
        wl.clustering_accuracy([1, 2], [1])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_cluster_after_its_parent():
    script = (
        "import os, signal, numpy as np, wasserlearn as wl\n"
        "points = np.random.default_rng(0).random((2000, 2))\n"
        "expected = wl.cluster(points, 3, random_state=0)\n"
        "if not os.fork():\n"
        "    signal.alarm(60)\n"
        "    os._exit(int((wl.cluster(points, 3, random_state=0) != expected).any()))\n"
        "raise SystemExit(os.waitstatus_to_exitcode(os.wait()[1]))"
    )
    threads = os.environ | {"OMP_NUM_THREADS": "2"}
    assert subprocess.run([sys.executable, "-c", script], env=threads).returncode == 0
