import array_api_strict
import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from wasserlearn.solvers.backends import Backend, backend_for
from wasserlearn.solvers.sinkhorn import Grids, divergences

CPU = backend_for("cpu")


def clouds(rng, n, size, total=1.0):
    mass = rng.random((n, size, 1)) + 0.1
    mass *= total / mass.sum(axis=1, keepdims=True)
    return Grids(mass, rng.normal(size=(n, size, 3)), np.zeros((n, 1, 1)))


def grids(rng, n, height, width):
    mass = rng.random((n, height, width)) * (rng.random((n, height, width)) < 0.6)
    rows, columns = (np.tile(np.arange(float(k))[:, None], (n, 1, 1)) for k in (height, width))
    return Grids(mass / mass.sum(axis=(1, 2), keepdims=True), rows, columns)


def solve(a, b, blur, reach=None, backend=CPU, tolerance=1e-9):
    ones = np.ones(len(a.mass))
    reach = None if reach is None else reach * ones
    return divergences(backend, a, b, blur * ones, reach, tolerance, 20_000)


def kl(p, q):
    return np.sum(p * np.log(p / q) - p + q)


def debiased(transport, a, b):
    p, q = (a.mass.ravel(), a.rows[0]), (b.mass.ravel(), b.rows[0])
    return transport(*p, *q) - (transport(*p, *p) + transport(*q, *q)) / 2


@pytest.mark.parametrize("blur", [0.9, 2])
def test_balanced_values_agree_with_pot(blur):
    ot = pytest.importorskip("ot")
    epsilon = 2 * blur**2

    def transport(a, x, b, y):
        cost = cdist(x, y, "sqeuclidean")
        plan = ot.sinkhorn(a, b, cost, epsilon, numItermax=20_000, stopThr=1e-7)
        return np.sum(plan * cost) + epsilon * kl(plan, np.outer(a, b))

    rng = np.random.default_rng(0)
    a, b = clouds(rng, 1, 9), clouds(rng, 1, 6)
    assert solve(a, b, blur)[0] == pytest.approx(debiased(transport, a, b), rel=1e-5)


def test_unbalanced_values_agree_with_minimising_over_plans():
    epsilon, penalty = 2 * 0.7**2, 1.5**2

    def transport(a, x, b, y):
        cost = cdist(x, y, "sqeuclidean")

        def objective(logs):
            plan = np.exp(logs).reshape(cost.shape)
            marginals = kl(plan.sum(axis=1), a) + kl(plan.sum(axis=0), b)
            return np.sum(plan * cost) + epsilon * kl(plan, np.outer(a, b)) + penalty * marginals

        start = np.log(np.outer(a, b)) - cost / epsilon
        return minimize(objective, start.ravel(), tol=1e-10).fun

    rng = np.random.default_rng(1)
    a, b = clouds(rng, 1, 4, total=0.6), clouds(rng, 1, 3, total=1.4)
    expected = debiased(transport, a, b) + epsilon / 2 * (1.4 - 0.6) ** 2
    assert solve(a, b, 0.7, reach=1.5)[0] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("reach", [None, 3])
def test_the_separable_kernel_equals_the_dense_one(reach):
    def flattened(side):
        n, height, width = side.mass.shape
        points = np.tile(np.argwhere(np.ones((height, width))) * 1.0, (n, 1, 1))
        return Grids(side.mass.reshape(n, -1, 1), points, np.zeros((n, 1, 1)))

    rng = np.random.default_rng(2)
    a, b = grids(rng, 3, 5, 7), grids(rng, 3, 6, 4)
    dense = solve(flattened(a), flattened(b), 0.8, reach)
    np.testing.assert_allclose(solve(a, b, 0.8, reach), dense, rtol=1e-9)


def strict_backend():
    """Arrays on a device of their own, which NumPy cannot read, with only the standard's calls."""
    host = array_api_strict.Device("CPU_DEVICE")
    device = array_api_strict.Device("device1")
    return Backend(array_api_strict, device, lambda array: np.asarray(array.to_device(host)), 1)


@pytest.mark.parametrize("reach", [None, 3])
@pytest.mark.parametrize("blur", [0.03, 1])
def test_another_array_library_gives_the_same_values(blur, reach):
    rng = np.random.default_rng(3)
    a, b = grids(rng, 3, 4, 5), grids(rng, 3, 5, 3)
    values = solve(a, b, blur, reach, strict_backend(), tolerance=1e-2)
    assert (values > 0).all()
    np.testing.assert_allclose(values, solve(a, b, blur, reach, tolerance=1e-2), rtol=1e-10)
