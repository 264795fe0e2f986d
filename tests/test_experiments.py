import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.datasets import load_digits

import wasserlearn as wl
from experiments import beams, characters, embedding_paper, embedding_sets, methods, sets
from experiments.runner import Experiment, Run


def test_the_phase_screen_follows_kolmogorovs_law():
    rng = np.random.default_rng(0)
    screens = np.stack([beams.phase_screen(10, rng, size=64) for _ in range(300)])
    for gap in (3, 10):
        measured = np.mean((screens[:, gap:] - screens[:, :-gap]) ** 2)
        assert measured == pytest.approx(6.88 * (gap / 10) ** (5 / 3), rel=0.2)


def test_stronger_turbulence_spoils_a_beam_more():
    calm, *disturbed = (beams.make_beams(1, [strength])[0] for strength in (1e-6, 5, 10, 15))
    likeness = [np.corrcoef(calm.ravel(), images.ravel())[0, 1] for images in disturbed]
    assert len(np.unique(calm, axis=0)) == 32
    assert likeness == sorted(likeness, reverse=True)


@pytest.mark.skipif(not characters.DEBIAN_FONT.exists(), reason="needs fonts-wqy-zenhei")
def test_characters_are_whole_and_seeded():
    images, labels = characters.make_characters(3, n_classes=20)
    assert len(set(labels)) == 20
    assert not images[:, [0, -1]].any()
    assert not images[:, :, [0, -1]].any()
    np.testing.assert_array_equal(images, characters.make_characters(3, n_classes=20)[0])


def unrepeatable(size):
    return np.random.default_rng().random()


def test_a_second_run_measures_only_what_is_new(tmp_path):
    def experiment(sizes):
        def measure(run):
            return ({"draw": run.once(unrepeatable, size)} for size in sizes)

        Run(tmp_path).carry_out(Experiment("draws", measure, lambda table: Figure((1, 1))))
        return pd.read_csv(tmp_path / "draws.csv")["draw"].tolist()

    first, second = experiment([1]), experiment([1, 2])
    assert second[0] == first[0] != second[1]
    assert (tmp_path / "draws.png").is_file()


def test_what_is_missing_is_listed(tmp_path):
    run = Run(tmp_path, quick=True)
    assert list(run.available([sets.AFFINE, sets.CHARACTERS], sets.load)) == []
    assert list(run.available(embedding_sets.NAMES, embedding_sets.load)) == []
    assert list(run.available(methods.NETWORKS, methods.build)) == []
    assert "--font" in run.skipped[sets.CHARACTERS]
    assert "--data" in run.skipped["COIL-20"]
    assert "--quick" in run.skipped[methods.SHALLOW]


def test_a_missing_file_is_named(tmp_path):
    run = Run(tmp_path, data=tmp_path)
    assert list(run.available([sets.MRI_MIXED], sets.public)) == []
    assert list(run.available(["Newsgroups, 2"], embedding_sets.load)) == []
    assert "alzheimer_mri.npz" in run.skipped[sets.MRI_MIXED]
    assert "20news-bydate.tar.gz" in run.skipped["Newsgroups, 2"]


@pytest.mark.skipif(not characters.DEBIAN_FONT.exists(), reason="needs fonts-wqy-zenhei")
@pytest.mark.parametrize("name", methods.OURS)
def test_one_example_a_class_is_enough_for_characters(name):
    train, test = (characters.make_characters(1, n_classes=100, seed=seed) for seed in (0, 1))
    assert methods.score(getattr(wl, name)(), *train, *test)["accuracy"] >= 0.99


@pytest.mark.parametrize("name", methods.OURS)
def test_counted_operations_cover_the_pixels_and_grow_with_the_data(name):
    images, labels = wl.make_digits()
    few, many = (
        methods.score(getattr(wl, name)(), images[:n], labels[:n], images[:5], labels[:5])
        for n in (10, 40)
    )
    assert images[:10].size < few["operations"]
    assert 3.5 < many["operations"] / few["operations"] < 4**3


def test_every_published_cell_is_there():
    cells = embedding_paper.published().groupby(["task", "data"]).size()
    assert cells["classification"].to_dict() == dict.fromkeys(embedding_paper.CLASSIFIED, 2 * 4 * 8)
    assert cells["clustering"].to_dict() == dict.fromkeys(embedding_paper.CLUSTERED, 2 * 3 * 2)


def test_a_table_sets_both_protocols_beside_the_published_cells(tmp_path):
    digits = load_digits(n_class=3)
    np.savez(tmp_path / "mnist.npz", images=digits.images[:45], labels=digits.target[:45])
    run = Run(tmp_path, data=tmp_path, quick=True)
    table = pd.DataFrame(embedding_paper.accuracies("classification", ["MNIST"], run))
    assert set(table["data"]) == {"MNIST"}
    cell = table.query("embedding == 'mds' and learner == 'RBF SVM'")
    means = cell.pivot(index="metric", columns="protocol", values="mean")
    assert means["published"].dropna().to_dict() == {"balanced": 0.91, "euclidean": 0.88}
    assert means[["paper", "holdout"]].gt(0.8).sum().tolist() == [4, 4]
    assert len(embedding_paper.draw_accuracies(table).axes[0].lines) == 4


@pytest.mark.parametrize(("name", "millions"), [("ResNet-18", 11.68), ("VGG-11", 132.86)])
def test_the_deep_networks_have_their_published_sizes(name, millions):
    torch = pytest.importorskip("torch")
    from experiments.networks import ARCHITECTURES

    with torch.device("meta"):
        weights = ARCHITECTURES[name]((224, 224), 1000).parameters()
    assert sum(weight.numel() for weight in weights) / 1e6 == pytest.approx(millions, abs=0.01)
