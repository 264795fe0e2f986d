"""Classical multidimensional scaling. On vectors it is PCA, which needs no matrix of distances."""

import numpy as np
from sklearn.decomposition import PCA

from wasserlearn.embed.eigen import count_for_share, with_columns
from wasserlearn.embed.layout import Layout, Options, State
from wasserlearn.embed.scaling import fit_scaling, scale
from wasserlearn.embed.spaces import Space, VectorSpace


def fit(space: Space, options: Options) -> Layout:
    if isinstance(space, VectorSpace):
        state = _principal_axes(space.vectors, options.n_components)
        return Layout(_project(space.vectors, state), state)
    distances = space.matrix()
    state = fit_scaling(distances, options.n_components)
    return Layout(scale(distances, state), state)


def place(space: Space, layout: Layout, options: Options) -> np.ndarray:
    if isinstance(space, VectorSpace):
        return _project(space.vectors, layout.state)
    return scale(space.matrix(), layout.state)


def _principal_axes(vectors: np.ndarray, n_components: int | float) -> State:
    is_share = isinstance(n_components, float)
    mean = vectors.mean(axis=0, dtype=np.float64)
    pca = PCA(None if is_share else min(n_components, *vectors.shape), copy=False, random_state=0)
    with np.errstate(invalid="ignore"):  # Identical samples have no variance to take shares of.
        pca.fit(vectors - mean)
    count = count_for_share(pca.explained_variance_, n_components) if is_share else n_components
    return {"mean": mean, "axes": with_columns(pca.components_[:count].T, int(count))}


def _project(vectors: np.ndarray, state: State) -> np.ndarray:
    return (vectors - state["mean"]) @ state["axes"]
