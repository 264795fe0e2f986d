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
from experiments.operations import training_operations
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
    """Test accuracy, and the operations that training took."""
    model = clone(model).fit(images, labels)  # A fitted one would not match its results on disk.
    return {
        "accuracy": float(np.mean(model.predict(test_images) == test_labels)),
        "operations": training_operations(model, images, labels),
    }


def fit_seconds(model, images, labels):
    """The wall time of training, once kernels are loaded."""
    if type(model).__name__ in OURS:
        clone(model).fit(images, labels)
    start = time.perf_counter()
    clone(model).fit(images, labels)
    return time.perf_counter() - start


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
