"""The solver against POT, a linear program and closed forms."""

import os
import signal
import threading
import time
import tracemalloc

import numpy as np
import ot
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, sparse
from scipy.spatial.distance import cdist

import wasserlearn as wl
from wasserlearn.data.measures import image_measure
from wasserlearn.solvers.exact import MAX_POINTS

POWERS = {"wasserstein": 2, "emd": 1}
both_metrics = pytest.mark.parametrize("metric", POWERS)

PLACES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "tied": lambda rng, shape: rng.integers(0, 4, shape),
    "tenths": lambda rng, shape: rng.integers(0, 20, shape) * 0.1,
    "collinear": lambda rng, shape: rng.random((shape[0], 1)) * np.ones(shape),
    "heavy-tailed": lambda rng, shape: rng.standard_cauchy(shape),
}
WEIGHTS = {
    "equal": lambda rng, count: np.ones(count),
    "counts with zeros": lambda rng, count: np.r_[1, rng.integers(0, 3, count - 1)],
    "floats": lambda rng, count: rng.random(count),
    "wild": lambda rng, count: 10 ** rng.uniform(-30, 0, count),
}


@st.composite
def cloud_pairs(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_axes = draw(st.sampled_from([1, 2, 3, 9]))
    places = PLACES[draw(st.sampled_from(list(PLACES)))]
    weights = WEIGHTS[draw(st.sampled_from(list(WEIGHTS)))]
    counts = [draw(st.sampled_from([1, 2, 5, 16, 33, 65, 130, 300])) for _ in range(2)]
    return [wl.Measure(places(rng, (count, n_axes)), weights(rng, count)) for count in counts]


def by_pot(a, b, metric):
    costs = cdist(a.points, b.points) ** POWERS[metric]
    return ot.emd2(a.shares, b.shares, costs, numItermax=10**9) ** (1 / POWERS[metric])


def exactly(value):
    return pytest.approx(value, rel=1e-9, abs=0)


@both_metrics
@settings(max_examples=300)
@given(cloud_pairs())
def test_clouds_agree_with_pot(metric, pair):
    # Next to 0, the root magnifies POT's rounding, so costs are compared.
    cost, expected = np.power([wl.distance(*pair, metric), by_pot(*pair, metric)], POWERS[metric])
    assert cost == pytest.approx(expected, rel=1e-9, abs=1e-14)


@both_metrics
@settings(max_examples=100)
@given(cloud_pairs())
def test_a_plan_has_the_inputs_as_marginals_and_the_distance_as_cost(metric, pair):
    a, b = pair
    plan = wl.transport_plan(a, b, metric)
    assert plan.min() >= 0
    assert plan.nnz < len(a.points) + len(b.points)
    np.testing.assert_allclose(plan.sum(axis=1), a.shares, atol=1e-13)
    np.testing.assert_allclose(plan.sum(axis=0), b.shares, atol=1e-13)
    cost = (plan * cdist(a.points, b.points) ** POWERS[metric]).sum()
    assert cost ** (1 / POWERS[metric]) == exactly(wl.distance(a, b, metric))


@both_metrics
@given(st.integers(0, 2**32), st.sampled_from([0.05, 0.5, 1]), st.booleans())
def test_images_agree_with_pot(metric, seed, density, whole):
    rng = np.random.default_rng(seed)
    images = []
    for shape in rng.integers(1, 20, (2, 2)):
        values = rng.integers(1, 3, shape) if whole else rng.random(shape)
        images.append(values * (rng.random(shape) < density))
        images[-1][0, 0] = 1
    assert wl.distance(*images, metric) == exactly(by_pot(*map(image_measure, images), metric))


def test_two_dense_64_by_64_images_are_solved_to_the_end():
    """Between products of profiles, W2 squared is the sum over the two axes."""
    profiles = np.random.default_rng(0).random((2, 2, 64)) + 0.05
    profiles /= profiles.sum(axis=2, keepdims=True)
    axis = np.arange(64.0)
    expected = sum(ot.wasserstein_1d(axis, axis, *pair, p=2) for pair in profiles.swapaxes(0, 1))
    assert wl.distance(*(np.outer(*image) for image in profiles)) == exactly(expected**0.5)


@both_metrics
@pytest.mark.parametrize("n_axes", [3, 8])
def test_clouds_too_large_to_list_every_arc_agree_with_pot(metric, n_axes):
    rng = np.random.default_rng(n_axes)
    a, b = (wl.Measure(rng.normal(size=(n, n_axes)), rng.random(n)) for n in (2100, 2000))
    assert wl.distance(a, b, metric) == exactly(by_pot(a, b, metric))


@both_metrics
def test_292_points_in_float32_against_2_equal_a_linear_program(metric):
    rng = np.random.default_rng(0)
    weights = rng.random(292, np.float32)
    a = wl.Measure(rng.random((292, 2), np.float32), weights / weights.sum())
    b = wl.Measure(rng.random((2, 2)), [0.3, 0.7])
    sums = sparse.vstack(
        [sparse.kron(sparse.eye(292), np.ones((1, 2))), sparse.hstack([sparse.eye(2)] * 292)]
    )
    costs = cdist(a.points, b.points).ravel() ** POWERS[metric]
    program = optimize.linprog(costs, A_eq=sums, b_eq=np.r_[a.shares, b.shares])
    assert wl.distance(a, b, metric) == exactly(program.fun ** (1 / POWERS[metric]))


@both_metrics
def test_equal_measures_are_at_exactly_zero(metric):
    rng = np.random.default_rng(0)
    points, weights, order = rng.normal(size=(200, 2)), rng.random(200), rng.permutation(200)
    shuffled = wl.Measure(points[order], 3 * weights[order])
    assert wl.distance(wl.Measure(points, weights), shuffled, metric) == 0
    one_word, five_copies = wl.Measure(np.ones((1, 50))), wl.Measure(np.ones((5, 50)))
    assert wl.distance(one_word, five_copies, metric) == 0
    coincident = wl.Measure(np.zeros((40, 2)), np.arange(40) % 2)
    with_strays = wl.Measure([[0, 0], [1e300, 5], [0, 0]], [2, 0, 0])
    assert wl.distance(coincident, with_strays, metric) == 0


@both_metrics
@pytest.mark.parametrize("scale", [1e-200, 1e-8, 1e8, 1e200])
def test_the_distance_scales_with_the_coordinates(metric, scale):
    points = np.random.default_rng(0).normal(size=(2, 90, 3))
    expected = scale * by_pot(*map(wl.Measure, points), metric)
    assert wl.distance(*map(wl.Measure, scale * points), metric) == exactly(expected)


@both_metrics
@pytest.mark.parametrize("gap", [1e4, 1e8, 1e11])
@pytest.mark.parametrize("n_axes", [2, 10])
def test_far_clusters_are_each_solved_as_finely_as_alone(metric, gap, n_axes):
    """POT cannot be the oracle for the whole: its tolerance follows the largest cost."""
    clusters = np.random.default_rng(0).normal(size=(3, 2, 70, n_axes))
    clusters += gap * np.arange(3)[:, None, None, None]
    alone = [by_pot(*map(wl.Measure, pair), metric) ** POWERS[metric] for pair in clusters]
    whole = map(wl.Measure, np.concatenate(clusters, axis=1))
    assert wl.distance(*whole, metric) == exactly(np.mean(alone) ** (1 / POWERS[metric]))


@both_metrics
@pytest.mark.parametrize("share", [1e-12, 1e-20, 1e-40])
def test_a_far_speck_counts_with_its_true_mass(metric, share):
    points = np.random.default_rng(0).random((50, 2))
    speckled = wl.Measure(np.r_[points, [[1e30, 0]]], np.r_[np.full(50, 1 / 50), share])
    expected = 1e30 * share ** (1 / POWERS[metric])
    assert wl.distance(speckled, wl.Measure(points), metric) == exactly(expected)
    assert wl.distance(wl.Measure(points), speckled, metric) == exactly(expected)


@both_metrics
def test_nearly_identical_inputs_keep_their_small_distance(metric):
    rng = np.random.default_rng(0)
    points = rng.random((300, 2))
    moved = points + 1e-10 * rng.normal(size=points.shape)
    expected = np.mean(np.linalg.norm(moved - points, axis=1) ** POWERS[metric])
    found = wl.distance(wl.Measure(points), wl.Measure(moved[::-1]), metric)
    assert found == exactly(expected ** (1 / POWERS[metric]))

    image = np.ones((16, 16))
    nudged = image.copy()
    nudged[5, 5:7] += [-(2.0**-30), 2.0**-30]
    assert wl.distance(image, nudged, metric) == exactly(2.0 ** (-38 / POWERS[metric]))


def test_a_large_pair_needs_no_matrix_of_costs():
    images = np.random.default_rng(0).random((2, 96, 96))
    wl.distance(*images[:, :4, :4])
    tracemalloc.start()
    try:
        wl.distance(*images)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2000 * images[0].size


@pytest.mark.parametrize("metric", [*POWERS, "linear"])
def test_too_many_points_are_refused_with_advice(metric):
    images = [np.ones((3, 3)), np.ones((MAX_POINTS + 1, 1))]
    with pytest.raises(ValueError, match=r"Sample 1 has 131,073 points.*--size.*'sliced'"):
        wl.pairwise_distances(images, metric=metric)


def test_the_limit_counts_only_pixels_with_mass():
    page = np.zeros((1000, 1000))
    page[10:20, 10:20] = 1
    assert wl.distance(page, np.roll(page, (300, 400), (0, 1))) == exactly(500)


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_ends_the_work_inside_a_pair(n_jobs, request):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's & ignores it.
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    images = np.random.default_rng(0).random((3, 360, 360))  # A minute's work a pair.
    wl.distance(*images[:2, :4, :4])
    others = set(threading.enumerate())
    threading.Timer(0.7, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        wl.pairwise_distances(images, n_jobs=n_jobs)
    deadline = time.monotonic() + 15
    for thread in set(threading.enumerate()) - others:
        if thread.name == "simplex":
            thread.join(deadline - time.monotonic())
            assert not thread.is_alive()


@both_metrics
@pytest.mark.parametrize("fill", [1e8, 1e20, 9.97e36])
def test_a_far_point_that_both_hold_does_not_blur_the_rest(metric, fill):
    near = np.random.default_rng(0).normal(size=(2, 99, 2))
    expected = by_pot(*map(wl.Measure, near), metric) * 0.99 ** (1 / POWERS[metric])
    a, b = (wl.Measure(np.r_[points, [[fill, fill]]]) for points in near)
    assert wl.distance(a, b, metric) == exactly(expected)
