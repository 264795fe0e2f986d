import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_digits

import wasserlearn as wl


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Forty zeros and ones in dark ink, and a blank file."""
    root, digits = tmp_path_factory.mktemp("digits"), load_digits(n_class=2)
    for row in range(40):
        path = root / ["=zero", "one"][digits.target[row]] / f"{row:02}.png"
        path.parent.mkdir(exist_ok=True)
        Image.fromarray(np.uint8(255 - 15 * np.pad(digits.images[row], 3))).save(path)
    Image.new("L", (14, 14), "white").save(root / "one" / "00 blank.png")
    return root


def test_the_defaults_print_coordinates_and_clusters_and_name_the_metric(run, folder):
    finished = run("embed", folder, "--clusters", 2)
    table = pd.read_csv(io.StringIO(finished.out))
    assert table.columns.tolist() == ["file", "label", "cluster", "x", "y"]
    assert table["label"].value_counts().to_dict() == {"'=zero": 21, "one": 19}
    assert wl.clustering_accuracy(table["label"], table["cluster"]) == 1
    for expected in 't-SNE with the "oriented" metric', "match 100.0%", "Skipped: one/00 blank":
        assert expected in finished.err


def test_the_options_reach_the_embedding(run, tmp_path):
    images = load_digits().images[:30]
    np.save(tmp_path / "images.npy", images)
    options = "--method=mds", "--metric=wasserstein", "--landmarks=9", "--dimensions=4", "--seed=3"
    assert run("embed", tmp_path / "images.npy", "-o", tmp_path / "out.csv", *options).code == 0
    expected = wl.WassersteinEmbedding("mds", 4, n_landmarks=9, random_state=3).fit(images)
    table = pd.read_csv(tmp_path / "out.csv", index_col="file")
    assert table.columns.tolist() == ["x1", "x2", "x3", "x4"]
    np.testing.assert_allclose(table, expected.embedding_)


def test_a_page_holds_a_thumbnail_of_each_image(run, folder, tmp_path):
    assert run("embed", folder, "-o", tmp_path / "map.HTML", "--size", 7).code == 0
    page = (tmp_path / "map.HTML").read_text(encoding="utf-8")
    assert page.count('"data:image/png;base64,iVBOR') >= 40


def test_documents_keep_their_labels_when_one_has_no_known_word(run, tmp_path):
    rows = ["zzz,none", *["moon star,sky", "salt soup,food", "star star moon,", "soup,food"]]
    (tmp_path / "texts.csv").write_text("\n".join(["text,label", *rows]))
    (tmp_path / "vectors.txt").write_text("moon 0 1\nstar 1 1\nsalt 9 0\nsoup 9 1\n")
    arguments = tmp_path / "texts.csv", "--vectors", tmp_path / "vectors.txt", "--method", "mds"
    finished = run("embed", *arguments, "--clusters", 2)
    table = pd.read_csv(io.StringIO(finished.out), keep_default_na=False)
    assert table["label"].tolist() == ["sky", "food", "", "food"]
    assert "no known word" in finished.err
    assert "match 100.0%" in finished.err
    assert run("embed", *arguments, "-o", tmp_path / "map.html").code == 0
    assert "star star moon" in (tmp_path / "map.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "map.png"], "End it with .html or .csv"),
        (["-o", "missing/map.html"], "no folder"),
        (["--metric", "cosine"], "metric must be one of"),
        (["--clusters", 41], "40 samples cannot form 41"),
        (["--device", "cuda"], "serves only sinkhorn"),
    ],
)
def test_mistakes_get_one_message_and_write_nothing(
    run, folder, tmp_path, monkeypatch, options, message
):
    monkeypatch.chdir(tmp_path)
    finished = run("embed", folder, *options)
    assert (finished.code, finished.out) == (1, "")
    assert message in finished.err
    assert not any(tmp_path.iterdir())


def test_the_table_that_is_read_is_never_replaced(run, tmp_path):
    (tmp_path / "texts.csv").write_text("text\nmoon\nstar\n")
    assert "also an input" in run("embed", tmp_path / "texts.csv", "-o", tmp_path / "texts.csv").err
    assert (tmp_path / "texts.csv").read_text() == "text\nmoon\nstar\n"
