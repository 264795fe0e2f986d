"""t-SNE from nearest neighbours alone, optimised by openTSNE."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from wasserlearn.core.blocks import progress_bar, raise_if_cancelled
from wasserlearn.core.threads import openmp_threads
from wasserlearn.embed.graphs import neighbor_weights
from wasserlearn.embed.layout import Layout, Options
from wasserlearn.embed.spaces import Neighbors, Space
from wasserlearn.embed.spectral import eigenmap
from wasserlearn.kernels.tsne import tsne_gradient

# Beyond this many points, interpolating the forces on a grid is faster than summing them.
_LARGEST_EXACT = 10_000
_EARLY_STEPS, _LATE_STEPS, _STEPS_A_TICK = 250, 500, 25
_PLACING_NEIGHBORS, _PLACING_STEPS = 5, 20


def fit(space: Space, options: Options) -> Layout:
    from openTSNE import TSNE
    from openTSNE.affinity import PrecomputedAffinities

    size, n_components = len(space), int(options.n_components)
    perplexity = max(min(options.perplexity, (size - 1) / 3), 1)
    joint = affinities(space.neighbors(min(round(3 * perplexity), size - 1)), perplexity)
    start = 1e-4 * eigenmap(joint, n_components, tolerance=1e-3)
    start += options.random_state.normal(0, 1e-5, start.shape)
    on_grid = size > _LARGEST_EXACT and n_components <= 2
    with progress_bar("t-SNE" if options.verbose else None, _EARLY_STEPS + _LATE_STEPS) as advance:

        def tick(*status: Any) -> None:
            raise_if_cancelled()
            advance(_STEPS_A_TICK)

        optimizer = TSNE(
            n_components,
            early_exaggeration_iter=_EARLY_STEPS,
            n_iter=_LATE_STEPS,
            negative_gradient_method="fft" if on_grid else _exact_gradient(joint),
            n_jobs=openmp_threads(options.n_jobs),
            callbacks=tick,
            callbacks_every_iters=_STEPS_A_TICK,
        )
        fitted = optimizer.fit(affinities=PrecomputedAffinities(joint), initialization=start)
    return Layout(np.array(fitted), {})


def place(space: Space, layout: Layout, options: Options) -> np.ndarray:
    """Minimise t-SNE's attraction, ``Σ p log(1 + |y - yⱼ|²)``, with the map held still.

    A plain mean of the neighbours would fall into the gap between two clusters.
    """
    neighbors = space.neighbors(min(_PLACING_NEIGHBORS, len(layout.coordinates)))
    weights, around = neighbor_weights(neighbors), layout.coordinates[neighbors.indices]
    pulls = weights
    for _ in range(_PLACING_STEPS):
        places = np.einsum("nk,nkd->nd", pulls / pulls.sum(axis=1, keepdims=True), around)
        pulls = weights / (1 + np.sum((around - places[:, None]) ** 2, axis=2))
    return places


def affinities(neighbors: Neighbors, perplexity: float) -> sparse.csr_array:
    """The symmetric probabilities that the map must match, whatever the unit of distance."""
    from openTSNE.affinity import joint_probabilities_nn

    # Neither a shift nor a scale of a row's squares changes its probabilities, and on 0 to 1 the
    # search for its width cannot underflow.
    excess = neighbors.distances**2 - neighbors.distances[:, :1] ** 2
    excess /= np.where(excess[:, -1:] > 0, excess[:, -1:], 1)
    joint = joint_probabilities_nn(neighbors.indices, np.sqrt(excess), [perplexity])
    return sparse.csr_array(joint)


def _exact_gradient(joint: sparse.csr_array) -> Callable[..., tuple[float, np.ndarray]]:
    """An objective for openTSNE. Its error is only ever reported, so it is not computed."""
    lower = sparse.tril(joint, format="csr").astype(np.float32)
    starts, neighbors = lower.indptr.astype(np.uint32), lower.indices.astype(np.uint32)

    def objective(points: np.ndarray, exaggerated: Any, **unused: Any) -> tuple[float, np.ndarray]:
        strengths = lower.data * np.float32(exaggerated.data.sum())
        axes = np.ascontiguousarray(points.T, np.float32)
        return 0.0, tsne_gradient(axes, starts, neighbors, strengths).T.astype(np.float64, "C")

    return objective
