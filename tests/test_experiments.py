import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from experiments import beams, characters, sets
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
    assert "mnist.npz" in run.skipped[sets.AFFINE]
    assert "--font" in run.skipped[sets.CHARACTERS]


@pytest.mark.parametrize(("name", "millions"), [("ResNet-18", 11.68), ("VGG-11", 132.86)])
def test_the_deep_networks_have_their_published_sizes(name, millions):
    torch = pytest.importorskip("torch")
    from experiments.networks import ARCHITECTURES

    with torch.device("meta"):
        weights = ARCHITECTURES[name]((224, 224), 1000).parameters()
    assert sum(weight.numel() for weight in weights) / 1e6 == pytest.approx(millions, abs=0.01)
