import dataclasses
import signal
import subprocess
import sys

import numpy as np
import pytest

import wasserlearn as wl
from wasserlearn.distances import matrix, pairs
from wasserlearn.distances.matrix import Journal
from wasserlearn.distances.pairs import Pairs

IMAGES = np.random.default_rng(0).random((15, 6, 6))

KILLED_RUN = """
import os, signal
import numpy as np
import wasserlearn as wl
from wasserlearn.distances import matrix, pairs

pairs.BLOCK_SECONDS, matrix.SECONDS_BETWEEN_SAVES = 1e-3, 0
numbered = pairs.Pairs.numbered

def numbered_until_killed(self, start, count):
    if start >= 0.7 * len(self):
        os.kill(os.getpid(), signal.SIGKILL)
    return numbered(self, start, count)

pairs.Pairs.numbered = numbered_until_killed
wl.pairwise_distances(np.load("images.npy"), metric="sinkhorn", n_jobs=1, output="out.npy")
"""


@pytest.fixture
def solved(monkeypatch):
    """Cuts short blocks, and lists the pairs that get solved. Stops a run after ``limit``."""

    class Solved(list):
        limit = np.inf

    seen, between = Solved(), Pairs.between

    def watched(self, rows, columns):
        if len(seen) >= seen.limit:
            seen.limit = np.inf
            raise KeyboardInterrupt
        seen.extend(zip(rows, columns, strict=True))
        return between(self, rows, columns)

    monkeypatch.setattr(pairs, "BLOCK_SECONDS", 1e-3)
    monkeypatch.setattr(Pairs, "between", watched)
    return seen


def interrupted_run(solved, output):
    solved.limit = 50
    with pytest.raises(KeyboardInterrupt):
        wl.pairwise_distances(IMAGES, metric="sinkhorn", n_jobs=1, output=output)
    solved.clear()


@pytest.mark.parametrize("Y", [None, IMAGES[:4]])
@pytest.mark.parametrize("n", [1, 2, 15])
@pytest.mark.parametrize("strip", [1, 60, 2**24])
def test_the_file_holds_the_matrix(tmp_path, monkeypatch, n, Y, strip):
    monkeypatch.setattr(matrix, "STRIP_ENTRIES", strip)
    mapped = wl.pairwise_distances(IMAGES[:n], Y, "euclidean", output=tmp_path / "d[1].npy")
    assert isinstance(mapped, np.memmap)
    np.testing.assert_array_equal(mapped, wl.pairwise_distances(IMAGES[:n], Y, "euclidean"))
    assert [path.name for path in tmp_path.iterdir()] == ["d[1].npy"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_run_killed_at_70_percent_resumes_to_the_same_bits(tmp_path, solved):
    np.save(tmp_path / "images.npy", IMAGES)
    killed = subprocess.run([sys.executable, "-c", KILLED_RUN], cwd=tmp_path)
    assert killed.returncode == -signal.SIGKILL
    assert not (tmp_path / "out.npy").exists()
    resumed = wl.pairwise_distances(IMAGES, metric="sinkhorn", output=tmp_path / "out.npy")
    assert 0 < len(solved) <= 0.3 * 105
    assert resumed.tobytes() == wl.pairwise_distances(IMAGES, metric="sinkhorn").tobytes()


@pytest.mark.parametrize(
    ("images", "metric"), [(IMAGES[::-1], "sinkhorn"), (IMAGES, wl.Sinkhorn(blur=1))]
)
def test_other_data_or_options_start_afresh(tmp_path, solved, images, metric):
    interrupted_run(solved, tmp_path / "out.npy")
    wl.pairwise_distances(images, metric=metric, output=tmp_path / "out.npy")
    assert len(solved) == 105


def test_a_quick_run_leaves_a_long_one_its_journal(tmp_path, solved):
    interrupted_run(solved, tmp_path / "a.npy")
    wl.pairwise_distances(IMAGES, metric="euclidean", output=tmp_path / "a.npy")
    assert Journal(Pairs.of(IMAGES, None, "sinkhorn"), tmp_path / "a.npy").n_finished() >= 50


@pytest.mark.parametrize(
    "damage", [lambda b: b[:3], lambda b: b[:101], lambda b: b + b"junk" * 999]
)
def test_a_torn_journal_does_no_harm(tmp_path, solved, damage):
    interrupted_run(solved, tmp_path / "out.npy")
    (journal,) = tmp_path.iterdir()
    journal.write_bytes(damage(journal.read_bytes()))
    resumed = wl.pairwise_distances(IMAGES, metric="sinkhorn", output=tmp_path / "out.npy")
    np.testing.assert_allclose(resumed, wl.pairwise_distances(IMAGES, metric="sinkhorn"), 1e-12)


@pytest.mark.parametrize("room", [500, 1200], ids=["for the journal", "for the matrix"])
def test_a_full_disk_leaves_the_earlier_output(tmp_path, room):
    resource = pytest.importorskip("resource")
    output = tmp_path / "out.npy"
    output.write_bytes(b"earlier")
    expected = wl.pairwise_distances(IMAGES, metric="sinkhorn")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            wl.pairwise_distances(IMAGES, metric="sinkhorn", output=output)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert output.read_bytes() == b"earlier"
    again = wl.pairwise_distances(IMAGES, metric="sinkhorn", output=output)
    np.testing.assert_array_equal(again, expected)


@pytest.mark.skipif(sys.platform == "win32", reason="deletes a file that is open")
@pytest.mark.parametrize("metric", ["sinkhorn", "euclidean"])
def test_a_second_run_on_the_same_output_harms_neither(tmp_path, solved, monkeypatch, metric):
    output, commit, overtaking = tmp_path / "out.npy", matrix._commit, []
    interrupted_run(solved, output)

    def overtaken(file, count):
        monkeypatch.setattr(matrix, "_commit", commit)
        overtaking.append(wl.pairwise_distances(IMAGES, metric=metric, output=output))
        commit(file, count)

    monkeypatch.setattr(matrix, "_commit", overtaken)
    first = wl.pairwise_distances(IMAGES, metric="sinkhorn", output=output)
    np.testing.assert_array_equal(first, wl.pairwise_distances(IMAGES, metric="sinkhorn"))
    np.testing.assert_array_equal(overtaking[0], wl.pairwise_distances(IMAGES, metric=metric))
    assert list(tmp_path.iterdir()) == [output]


def test_a_matrix_beyond_the_memory_is_refused_with_advice():
    huge = dataclasses.replace(Pairs.of(IMAGES, None, "euclidean"), shape=(10**9, 10**9))
    with pytest.raises(MemoryError, match="Write it to a file"):
        matrix.matrix_in_memory(huge)
