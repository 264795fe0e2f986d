"""Classical scaling: coordinates as a linear function of the squared distances to some anchors.

The anchors are all the training samples, or a few landmarks (de Silva and Tenenbaum). Their Gram
matrix is ``-J D² J / 2``, where ``J`` removes the mean. Transport distances are not Euclidean, so
it has negative eigenvalues, which are dropped.
"""

import math

import numpy as np

from wasserlearn.embed.eigen import count_for_share, leading_eigenpairs, with_columns
from wasserlearn.embed.layout import State

_LARGEST_SPECTRUM = 2000
_ROUNDING = 1e-10
# Of the most negative eigenvalue. Less lets noise through, and more shortens every distance.
_DAMPING = 0.1


def fit_scaling(distances: np.ndarray, n_components: int | float, damped: bool = False) -> State:
    """Learn the map from the anchors' square matrix of distances.

    Placing a sample divides by each eigenvalue, which magnifies whatever is not Euclidean in its
    distances. The most negative eigenvalue measures that part, and ``damped`` shrinks the axes
    that do not stand clear of it. On Euclidean distances it changes nothing.
    """
    squares = np.square(distances, dtype=np.float64)
    gram = _gram(squares)
    is_share = isinstance(n_components, float)
    # The whole spectrum costs n³. Where it is only reported, that of a sample will do.
    step = 1 if is_share or damped else math.ceil(len(gram) / _LARGEST_SPECTRUM)
    spectrum = np.linalg.eigvalsh(gram if step == 1 else _gram(squares[::step, ::step]))[::-1]
    count = count_for_share(spectrum, n_components) if is_share else int(n_components)
    values, vectors = leading_eigenpairs(gram, count)
    positive = values > _ROUNDING * values[0]
    values, vectors = values[positive], vectors[:, positive]
    noise = _DAMPING * spectrum[-1] if damped else 0.0
    return {
        "mean": squares.mean(axis=0),
        "axes": with_columns(-vectors * np.sqrt(values) / (2 * np.hypot(values, noise)), count),
        "negative_share": np.maximum(-spectrum, 0).sum() / (np.abs(spectrum).sum() or 1.0),
    }


def fit_nystrom(distances: np.ndarray) -> State:
    """Keep every axis of the landmarks: Nyström's approximation of the whole Gram matrix."""
    return fit_scaling(distances, 1.0, damped=True)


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
