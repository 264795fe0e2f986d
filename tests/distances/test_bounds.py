import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wasserlearn as wl
from wasserlearn.data.measures import check_samples
from wasserlearn.distances.bounds import Bounds
from wasserlearn.distances.pairs import Pairs


def kept_below(samples, metric, factor):
    """Which pairs the bounds allow to be nearer than ``factor`` times their true distance."""
    samples = check_samples(samples)
    pairs = Pairs.of(samples, None, metric)
    rows, columns = pairs.numbered(0, len(pairs))
    limits = factor * pairs.between(rows, columns)
    return Bounds.of(pairs, samples, samples, 1).may_be_below(rows, columns, limits)[limits > 0]


@pytest.mark.parametrize("metric", ["wasserstein", "emd"])
@given(
    seed=st.integers(0, 999),
    n_dims=st.sampled_from([1, 2, 3, 20]),
    scale=st.sampled_from([1e-8, 1, 1e8]),
    origin=st.sampled_from([0, 1e6]),
)
def test_no_bound_exceeds_the_distance(metric, seed, n_dims, scale, origin):
    rng = np.random.default_rng(seed)
    clouds = []
    for size in [1, 1, 2, 5, 12]:
        points = (rng.integers(0, 3, (size, n_dims)) + origin) * scale
        weights = np.append(rng.integers(0, 3, size - 1), 1)
        clouds += [wl.Measure(points, weights), wl.Measure(points + scale, weights)]
    assert kept_below(clouds, metric, 1).all()


@pytest.mark.parametrize("metric", ["wasserstein", "emd"])
def test_bounds_on_images_are_valid_and_useful(handwriting, metric):
    images = handwriting[0][:12, ::2, ::2]
    assert kept_below(images, metric, 1).all()
    assert kept_below(images, metric, 0.5).mean() < 0.1
