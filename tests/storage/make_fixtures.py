"""Save a small model of every loadable class, beside an input and the answers to it.

Run ``python tests/storage/make_fixtures.py`` for each release, and commit the new folder. The
tests open the folders of all releases, so never change or delete that of a published one.
"""

import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
from sklearn.pipeline import make_pipeline

import wasserlearn as wl
from wasserlearn.data.synthetic import make_digits
from wasserlearn.distances.metric import Metric
from wasserlearn.storage.model_file import FORMAT_VERSION

FIXTURES = Path(__file__).parent / "fixtures"
METHODS = ("predict", "class_distances", "score_samples", "transform")
TEXTS = ["red apple pie", "green apple tart", "red fast car", "green slow car", "slow apple car"]


def fitted_models():
    """Yield ``(name, model, input)``."""
    digits, numbers = make_digits(size=12)
    digits, numbers = digits[numbers < 2], numbers[numbers < 2]
    images, new, labels = digits[:20], digits[20:23], np.array(["zero", "one"])[numbers[:20]]
    signals, new_signals = images.sum(axis=1), new.sum(axis=1)
    subspaces = wl.RadonSubspaceClassifier(n_angles=4)

    on_images = {
        "subspace-kde": wl.OpenSetClassifier(subspaces, calibration="kde"),
        "pipeline": make_pipeline(wl.Foreground(), wl.RadonCDT(4, 8), wl.NearestSubspace()),
        "oriented-transform": wl.OrientedRadonCDT(),
        "wasserstein": wl.Wasserstein(),
        "emd": wl.EMD(),
        "sinkhorn": wl.Sinkhorn(),
        "unbalanced": wl.Unbalanced(),
        "sliced": wl.Sliced(),
        "euclidean": wl.Euclidean(),
        "linear": wl.Linear(),
        "oriented": wl.Oriented(),
    }
    for method in ("mds", "isomap", "tsne", "spectral"):
        on_images[method] = wl.WassersteinEmbedding(method, random_state=0)
    for name, model in on_images.items():
        yield name, model.fit(images, labels), new
    transport = wl.OpenSetClassifier(wl.TransportClassifier(), alpha=0.25)
    yield "transport", transport.fit(images[:4], labels[:4]), new
    yield "cdt", wl.CDT(8).fit(signals), new_signals
    yield "signals", wl.SignalSubspaceClassifier().fit(signals, numbers[:20]), new_signals
    words = sorted({word for text in TEXTS for word in text.split()})
    given = wl.WordVectors(words, np.random.default_rng(0).normal(size=(len(words), 3)))
    for name, vectors in {"learned-words": None, "given-words": given}.items():
        steps = wl.DocumentMeasures(vectors), wl.WassersteinEmbedding(metric="emd")
        yield name, make_pipeline(*steps).fit(TEXTS * 2), np.array(["red apple car", "slow tart"])


def answers(model, samples):
    """Everything that a model says about some samples, by the name of the method."""
    if isinstance(model, Metric):
        return {"distances": wl.pairwise_distances(samples, metric=model)}
    return {name: getattr(model, name)(samples) for name in METHODS if hasattr(model, name)}


def main():
    folder = FIXTURES / f"format-{FORMAT_VERSION}-release-{version('wasserlearn')}"
    if folder.exists():
        sys.exit(f"{folder} exists. Delete it only if that release was never published.")
    folder.mkdir(parents=True)
    for name, model, samples in fitted_models():
        wl.save(model, folder / f"{name}.model")
        np.savez_compressed(folder / f"{name}.npz", input=samples, **answers(model, samples))


if __name__ == "__main__":
    main()
