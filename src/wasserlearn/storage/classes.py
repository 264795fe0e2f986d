"""The only classes that a model file may name. A name, once here, stays for ever."""

import importlib

MODULES = {
    "Pipeline": "sklearn.pipeline",
    "KernelClassifier": "wasserlearn.classify.kernel",
    "OpenSetClassifier": "wasserlearn.classify.open_set",
    "RadonSubspaceClassifier": "wasserlearn.classify.published",
    "SignalSubspaceClassifier": "wasserlearn.classify.published",
    "NearestSubspace": "wasserlearn.classify.subspace",
    "TransportClassifier": "wasserlearn.classify.transport",
    "DocumentMeasures": "wasserlearn.data.document_measures",
    "Foreground": "wasserlearn.data.foreground",
    "Images": "wasserlearn.data.measures",
    "Measure": "wasserlearn.data.measures",
    "WordVectors": "wasserlearn.data.reading.word_vectors",
    "Sinkhorn": "wasserlearn.distances.entropic",
    "Unbalanced": "wasserlearn.distances.entropic",
    "EMD": "wasserlearn.distances.exact",
    "Wasserstein": "wasserlearn.distances.exact",
    "Euclidean": "wasserlearn.distances.features",
    "Sliced": "wasserlearn.distances.features",
    "Linear": "wasserlearn.distances.linear",
    "Oriented": "wasserlearn.distances.oriented",
    "WassersteinEmbedding": "wasserlearn.embed.embedding",
    "CDT": "wasserlearn.transforms.cdt",
    "OrientedRadonCDT": "wasserlearn.transforms.oriented",
    "RadonCDT": "wasserlearn.transforms.radon_cdt",
    "Whitening": "wasserlearn.transforms.whitening",
}


def loadable_class(name: str) -> type | None:
    """The class that files know by this name, imported only now; None if there is none."""
    if name not in MODULES:
        return None
    return getattr(importlib.import_module(MODULES[name]), name)
