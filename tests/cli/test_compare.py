import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier

from wasserlearn.data.synthetic import place


@pytest.fixture(autouse=True)
def one_classifier(monkeypatch):
    monkeypatch.setattr(
        "wasserlearn.studies.comparison.scoring.classifiers",
        lambda seed: {"RBF SVM": KNeighborsClassifier(1)},
    )


@pytest.fixture
def moved_digits(tmp_path):
    digits = load_digits(n_class=3)
    images = place(15 * digits.images[:60], size=28, shift=(0, 9), random_state=0)
    np.savez(tmp_path / "digits.npz", images=images, labels=digits.target[:60])
    return tmp_path / "digits.npz"


def test_on_moved_digits_the_report_opens_with_a_win(run, moved_digits, tmp_path):
    report = tmp_path / "report.html"
    finished = run("compare", moved_digits, "--metric", "oriented", "--repeats", 4, "-o", report)
    assert finished.out.startswith('"oriented" beats "euclidean"')
    assert finished.out.strip().replace('"', "&#34;") in report.read_text(encoding="utf-8")


def test_documents_meet_both_baselines_in_the_table(run, tmp_path):
    rows = [
        f"{word} {' '.join(['the'] * count)},{label}"
        for word, label in [("moon", "sky"), ("star", "sky"), ("salt", "food"), ("soup", "food")]
        for count in range(4)
    ]
    (tmp_path / "texts.csv").write_text("\n".join(["text,label", *rows]))
    (tmp_path / "vectors.txt").write_text("moon 0 1\nstar 1 9\nsalt 9 0\nsoup 9 1\n")
    options = "--vectors", tmp_path / "vectors.txt", "--repeats", 2, "-o", tmp_path / "out.csv"
    assert run("compare", tmp_path / "texts.csv", *options).code == 0
    table = pd.read_csv(tmp_path / "out.csv")
    assert set(table["baseline"]) == {"tfidf", "mean-vector"}
    assert table.query("primary")[["metric", "mean"]].to_numpy().tolist() == [["emd", 1]]


def test_data_without_labels_is_refused(run, tmp_path):
    np.save(tmp_path / "images.npy", load_digits().images[:20])
    finished = run("compare", tmp_path / "images.npy")
    assert finished.code == 1
    assert "have no labels" in finished.err


def test_a_device_that_no_metric_can_use_is_refused(run, moved_digits):
    assert "serves only sinkhorn" in run("compare", moved_digits, "--device", "cuda").err
