"""The classifiers that are compared, by name, and how one is scored."""

import time

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import wasserlearn as wl
from experiments.runner import Unavailable

SUBSPACE, TRANSPORT = OURS = ("RadonSubspaceClassifier", "TransportClassifier")
SHALLOW, RESNET, VGG = NETWORKS = ("Shallow CNN", "ResNet-18", "VGG-11")
ABLATIONS = ("R-CDT and MLP", "R-CDT and logistic regression", "Subspaces of pixels")
NEIGHBOURS = "k-NN"


def build(run, name):
    """An unfitted classifier of images."""
    if name in OURS:
        return getattr(wl, name)()
    if name in NETWORKS:
        return _network(run, name)
    radon = wl.RadonCDT(n_quantiles=32), StandardScaler()
    pixels = (FunctionTransformer(_flatten),)
    steps = {
        "R-CDT and MLP": (*radon, MLPClassifier(max_iter=200, random_state=0)),
        "R-CDT and logistic regression": (*radon, LogisticRegression(max_iter=2000)),
        "Subspaces of pixels": (*pixels, wl.NearestSubspace()),
        NEIGHBOURS: (*pixels, KNeighborsClassifier()),
    }
    return make_pipeline(*steps[name])


def score(model, images, labels, test_images, test_labels):
    """Fit and test. The time is of fitting alone."""
    model = clone(model)  # A fitted one would no longer match its results on disk.
    if type(model).__name__ in OURS:
        model.fit(images[:4], labels[:4])  # So that loading the kernels is not timed.
    start = time.perf_counter()
    model.fit(images, labels)
    seconds = time.perf_counter() - start
    return {
        "accuracy": float(np.mean(model.predict(test_images) == test_labels)),
        "fit_seconds": seconds,
        "operations": _operations(model, images, labels),
    }


def _operations(model, images, labels):
    """The floating-point operations of training, where they can be counted."""
    if not isinstance(model, wl.RadonSubspaceClassifier):
        return getattr(model, "operations_", np.nan)
    n_angles, n_features = model.n_angles, model.embed(images[:1]).shape[1]
    # Each pixel is shared between two bins of each projection; each quantile is interpolated.
    transform = len(images) * (4 * images[0].size * n_angles + 6 * n_features)
    counts = np.unique(labels, return_counts=True)[1].astype(float)
    # A thin SVD of n rows of d features takes about 6 d n² + 20 n³.
    return transform + np.sum(6 * n_features * counts**2 + 20 * counts**3)


def _network(run, name):
    if run.quick:
        raise Unavailable("--quick trains no neural network")
    try:
        from experiments.networks import Network
    except ImportError:
        raise Unavailable("it needs PyTorch: pip install torch") from None
    return Network(name)


def _flatten(images):
    return images.reshape(len(images), -1).astype(np.float32)
