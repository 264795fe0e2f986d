import numpy as np
import pytest

from wasserlearn.cli.inputs import as_mass, read_images, read_samples
from wasserlearn.data.dataset import as_dataset
from wasserlearn.data.foreground import Foreground


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t.csv").write_text("text,label\ncat dog,a\nof the,b\ndog fish,c\n")
    return tmp_path / "t.csv"


def test_unusable_images_are_named_and_dropped_with_their_labels(tmp_path, capsys):
    images = np.eye(5) * np.array([1, 0, np.nan, 2, 0])[:, None, None]
    images[4] = 255
    np.savez(tmp_path / "a.npz", images=images, labels=list("abcde"))
    assert read_images(tmp_path / "a.npz").labels.tolist() == ["a", "d"]
    notes = capsys.readouterr().err
    assert "a.npz[1] is blank" in notes
    assert "a.npz[4] is blank" in notes
    assert "a.npz[2] holds NaN" in notes


def test_missing_labels_are_refused_where_they_are_needed(tmp_path):
    np.save(tmp_path / "a.npy", [np.eye(8)] * 2)
    assert as_mass(read_samples(tmp_path / "a.npy"), "auto", 4, 1).pixel_sizes.tolist() == [2, 2]
    with pytest.raises(ValueError, match="have no labels"):
        read_images(tmp_path / "a.npy", labelled=True)


def test_a_text_without_words_shifts_no_label(table, capsys):
    data = read_samples(table)
    assert [measure.names for measure in data.samples] == [("cat", "dog"), ("dog", "fish")]
    assert (data.labels.tolist(), data.texts) == (["a", "c"], ["cat dog", "dog fish"])
    notes = capsys.readouterr().err
    assert "t.csv:3 has no known word" in notes
    assert "Learned vectors" in notes


def test_given_vectors(table, tmp_path):
    (tmp_path / "v.txt").write_text("cat 1 2\n")
    assert read_samples(table, tmp_path / "v.txt").samples[0].points.tolist() == [[1, 2]]
    with pytest.raises(ValueError, match="are for images"):
        read_samples(table, faces=True)


def test_size_does_not_sway_the_background():
    # Their stripes are no plain background, but average to one.
    images = np.tile([60, 200], (4, 32, 16))
    images[:, 10:20, 10:20] = 0
    smaller = as_mass(as_dataset(images), "auto", 16, 1)
    assert Foreground().fit(smaller).background_ == "light"
    assert (smaller.samples[:, 0] == 130).all()


def test_size_keeps_each_page_its_own_polarity():
    pages = np.full((10, 32, 32), 200)
    pages[:, 10:20, 10:20] = 50
    pages[0] = 255 - pages[0]
    smaller = as_mass(as_dataset(pages), "auto", 16, 1)
    assert np.count_nonzero(smaller.samples, axis=(1, 2)).tolist() == [25] * 10
