import csv
import io
import sys

import numpy as np
import pytest
from PIL import Image

import wasserlearn as wl
from wasserlearn.distances import pairs


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Two scans of a dark square, the second moved by (6, 8), and an empty page."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scans").mkdir()
    for name, (top, left) in {"=a": (8, 8), "b": (14, 16), "empty": (40, 40)}.items():
        page = np.full((40, 40), 255, np.uint8)
        page[top : top + 8, left : left + 8] = 0
        Image.fromarray(page).save(f"scans/{name}.png")
    return tmp_path


@pytest.mark.parametrize("options", [[], ["--size", 20], ["--metric", "sinkhorn"]])
def test_the_objects_are_compared_in_original_pixels(run, folder, options):
    done = run("distances", "scans", *options)
    header, first, second = csv.reader(io.StringIO(done.out))
    assert header == ["file", first[0], second[0]] == ["file", "'=a.png", "b.png"]
    np.testing.assert_allclose(np.array([first[1:], second[1:]], float), [[0, 10], [10, 0]], 1e-6)
    assert "Skipped: empty.png" in done.err


def test_files_hold_what_stdout_does(run, folder):
    assert run("distances", "scans", "-o", "d.csv").code == 0
    assert (folder / "d.csv").read_text() == run("distances", "scans").out
    assert run("distances", "scans", "-o", "d.npy").code == 0
    np.testing.assert_allclose(np.load("d.npy"), [[0, 10], [10, 0]])
    assert (folder / "d.rows.csv").read_text().split() == ["file", "'=a.png", "b.png"]
    assert not list(folder.glob("*.partial"))


def test_documents_get_the_word_movers_distance(run, folder):
    (folder / "vectors.txt").write_text("cat 0 0\ndog 3 4\n")
    (folder / "texts.csv").write_text("text\ncat\ncat dog\n")
    done = run("distances", "texts.csv", "--vectors", "vectors.txt", "-o", "d.npy")
    assert '"emd"' in done.err
    assert np.load("d.npy")[0, 1] == pytest.approx(2.5)


def test_a_long_run_is_announced_and_resumes(run, folder, monkeypatch):
    np.save("many.npy", np.random.default_rng(0).random((12, 5, 5)))
    numbered = pairs.Pairs.numbered

    def until_half(self, start, count):
        if start >= len(self) / 2:
            raise KeyboardInterrupt
        return numbered(self, start, count)

    monkeypatch.setattr(pairs, "BLOCK_SECONDS", 0)
    monkeypatch.setattr(pairs.Pairs, "estimate_seconds", lambda self, n_jobs: 4 * 3600)
    command = "distances", "many.npy", "-o", "d.npy", "--jobs", 1, "--background", "keep"
    with monkeypatch.context() as patch:
        patch.setattr(pairs.Pairs, "numbered", until_half)
        stopped = run(*command)
    assert stopped.code != 0
    assert "about 4 hours" in stopped.err
    assert "--metric sliced" in stopped.err
    resumed = run(*command)
    assert "Resuming: 50%" in resumed.err
    assert "about 2 hours" in resumed.err
    expected = wl.pairwise_distances(wl.load_images("many.npy"))
    np.testing.assert_array_equal(np.load("d.npy"), expected)


def test_a_pair_that_does_not_converge_names_its_files(run, folder, monkeypatch):
    monkeypatch.setattr(wl.Unbalanced.__init__, "__defaults__", (None, None, 1e-14, 1, "cpu"))
    done = run("distances", "scans", "--metric", "unbalanced")
    assert "=a.png and b.png: Unbalanced did not converge" in done.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "d.txt"], "End it with .npy or .csv"),
        (["-o", "missing/d.npy"], "no folder"),
        (["--metric", "cosine"], "must be one of"),
        (["--device", "cuda"], "only sinkhorn and unbalanced"),
        (["--scheduler", "tcp://127.0.0.1:0"], "pip install"),
    ],
)
def test_a_bad_option_is_one_message(run, folder, monkeypatch, options, cause):
    monkeypatch.setitem(sys.modules, "distributed", None)
    done = run("distances", "scans", *options)
    assert done.code == 1
    assert cause in done.err
