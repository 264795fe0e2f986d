"""Classical scaling: coordinates as a linear function of the squared distances to some anchors.

The anchors are all the training samples, or a few landmarks (de Silva and Tenenbaum). Their Gram
matrix is ``-J D² J / 2``, where ``J`` removes the mean. Transport distances are not Euclidean, so
it has negative eigenvalues, which are dropped.
"""

import math

import numpy as np
from sklearn.metrics import euclidean_distances

from wasserlearn.embed.eigen import count_for_share, leading_eigenpairs, with_columns
from wasserlearn.embed.layout import State

_LARGEST_SPECTRUM = 2000
_ROUNDING = 1e-10
# The eigenvalues at which damping may set in, as shares of the largest.
_DAMPINGS = np.append(0, 0.5 ** np.arange(16, 0, -1))
_MOST_JUDGED = 2000


def fit_scaling(distances: np.ndarray, n_components: int | float) -> State:
    """Learn the map from the anchors' square matrix of distances."""
    squares = np.square(distances, dtype=np.float64)
    gram = _gram(squares)
    is_share = isinstance(n_components, float)
    # The whole spectrum costs n³. Where it is only reported, that of a sample will do.
    step = 1 if is_share else math.ceil(len(gram) / _LARGEST_SPECTRUM)
    spectrum = np.linalg.eigvalsh(gram if step == 1 else _gram(squares[::step, ::step]))[::-1]
    count = count_for_share(spectrum, n_components) if is_share else int(n_components)
    values, vectors = leading_eigenpairs(gram, count)
    positive = values > _ROUNDING * values[0]
    return {
        "mean": squares.mean(axis=0),
        "axes": with_columns(-vectors[:, positive] / (2 * np.sqrt(values[positive])), count),
        "negative_share": np.maximum(-spectrum, 0).sum() / (np.abs(spectrum).sum() or 1.0),
    }


def fit_nystrom(
    columns: np.ndarray, landmarks: np.ndarray, n_components: int | float = 1.0
) -> State:
    """Learn the map from each sample's distances to the ``landmarks``, which index the rows.

    With every axis kept, this is Nyström's approximation of the whole Gram matrix.

    Placing a sample divides by each eigenvalue, which magnifies whatever is not Euclidean in its
    distances. So the small axes are shrunk, by the amount that best reproduces ``columns``. On
    Euclidean distances that amount is none.
    """
    state = fit_scaling(columns[landmarks], n_components)
    judged = columns[:: math.ceil(len(columns) / _MOST_JUDGED)]
    points, anchors = scale(judged, state), scale(columns[landmarks], state)
    values = np.sum(anchors**2, axis=0)

    def error(factors: np.ndarray) -> float:
        estimate = euclidean_distances(points * factors, anchors * factors)
        return float(np.linalg.norm(estimate - judged))

    lengths = np.hypot(values, values[0] * _DAMPINGS[:, None])
    candidates = np.divide(values, lengths, out=np.ones_like(lengths), where=lengths > 0)
    return state | {"axes": state["axes"] * min(candidates, key=error)}


def scale(distances: np.ndarray, state: State) -> np.ndarray:
    """The coordinates of samples with these distances to the anchors."""
    offsets = np.square(distances, dtype=np.float64)
    offsets -= state["mean"]
    offsets -= offsets.mean(axis=1, keepdims=True)
    return offsets @ state["axes"]


def choose_landmarks(n_samples: int, count: int, rng: np.random.RandomState) -> np.ndarray:
    """The sorted indices of at most ``count`` samples, at random."""
    return np.sort(rng.permutation(n_samples)[:count])


def _gram(squares: np.ndarray) -> np.ndarray:
    gram = squares - squares.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    gram *= -0.5
    return gram
