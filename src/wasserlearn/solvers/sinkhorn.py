"""The debiased Sinkhorn divergence, balanced or not, written once against the array API.

With the cost ``|x - y|²`` and ``ε = 2 blur²``, entropic transport is

    OT(a, b) = min over plans P of  <P, cost> + ε KL(P | a ⊗ b) + reach² (KL(P1 | a) + KL(P2 | b)),

where P1 and P2 are the plan's marginals, and an infinite reach makes them equal a and b. The
divergence is ``OT(a, b) - OT(a, a) / 2 - OT(b, b) / 2 + ε (mass of a - mass of b)² / 2``.
Costs and potentials are held in units of ε.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from wasserlearn.core.blocks import raise_if_cancelled
from wasserlearn.solvers.backends import Backend
from wasserlearn.solvers.gibbs import Gibbs

STEPS_BETWEEN_CHECKS = 2
# An update may pass its target by up to 0.9 of its length and this much, and still raise the dual.
LARGEST_OVERSHOOT = 0.25
# Each stage of annealing divides ε by this. The first has costs of at most COOLING × EASY_COST.
COOLING, EASY_COST = 4.0, 32.0


class Grids(NamedTuple):
    """A batch of masses (n, h, w), with the positions of their rows (n, h, d) and columns."""

    mass: Any
    rows: Any
    columns: Any


def divergences(
    backend: Backend,
    a: Grids,
    b: Grids,
    blur: np.ndarray,
    reach: np.ndarray | None,
    tolerance: float,
    max_iter: int,
) -> np.ndarray:
    """The divergence of each pair, given in NumPy arrays, with its own blur and reach.

    Each pair stops once its marginals are wrong by less than ``tolerance`` of the mass. One
    that does not get there gives NaN.
    """
    unit = np.sqrt(2) * blur[:, None, None]
    a, b = (
        Grids(*map(backend.asarray, (side.mass, side.rows / unit, side.columns / unit)))
        for side in (a, b)
    )
    penalty = None if reach is None else backend.asarray((reach[:, None, None] / unit) ** 2)
    solver = _Solver(backend, penalty, tolerance, max_iter)
    values = solver.between(a, b) - (solver.within(a) + solver.within(b)) / 2
    return np.maximum(values, 0) * unit.ravel() ** 2


class _Side(NamedTuple):
    mass: Any
    log_mass: Any
    potential: Any


@dataclass(frozen=True)
class _State:
    """A batch of problems, part of the way to their solutions."""

    kernel: Gibbs
    penalty: Any
    a: _Side
    b: _Side

    def swapped(self) -> "_State":
        return _State(self.kernel.transposed(), self.penalty, self.b, self.a)

    def moved(self, change: Any) -> "_State":
        a = _Side(self.a.mass, self.a.log_mass, self.a.potential + change)
        return _State(self.kernel, self.penalty, a, self.b)

    def take(self, pairs: np.ndarray) -> "_State":
        backend = self.kernel.backend
        chosen = backend.asarray(pairs)
        a, b = (_Side(*(backend.xp.take(x, chosen, axis=0) for x in s)) for s in (self.a, self.b))
        penalty = None if self.penalty is None else backend.xp.take(self.penalty, chosen, axis=0)
        return _State(self.kernel.take(chosen), penalty, a, b)

    def correction(self) -> Any:
        """What makes the potential of ``a`` the best reply to that of ``b``."""
        logs = self.kernel.log_apply(self.b.log_mass + self.b.potential, self.a.mass)
        if self.penalty is not None:
            logs *= self.penalty / (self.penalty + 1)
        return -logs - self.a.potential

    def dual_value(self) -> Any:
        """OT, less the term ``mass of a × mass of b`` that cancels in the divergence."""
        xp = self.kernel.backend.xp
        state = self.moved(self.correction())
        if self.penalty is None:
            return sum(_total(xp, side.mass * side.potential) for side in (state.a, state.b))
        lost_a, lost_b = (
            -_total(xp, side.mass * xp.expm1(self._log_kept(side))) for side in (state.a, state.b)
        )
        return self.penalty * (lost_a + lost_b) - (_total(xp, self.a.mass) - lost_a)

    def kept(self, side: _Side) -> Any:
        """The mass of each point that is transported, not destroyed."""
        if self.penalty is None:
            return side.mass
        return side.mass * self.kernel.backend.xp.exp(self._log_kept(side))

    def _log_kept(self, side: _Side) -> Any:
        """The log of the share of each point's mass that is transported; 0 where it has none."""
        return -side.potential / self.penalty * self.kernel.backend.xp.sign(side.mass)


_Step = Callable[[_State, int], tuple[_State, Any]]


def _alternate(state: _State, iteration: int) -> tuple[_State, Any]:
    """Over-relaxed Sinkhorn steps, and how much mass the last one found misplaced."""
    xp = state.kernel.backend.xp
    cap = state.kernel.backend.asarray(np.array(LARGEST_OVERSHOOT))
    overshoot = min(0.55 + 0.01 * iteration, 0.9)  # Slow problems gain from more.
    for _ in range(2 * STEPS_BETWEEN_CHECKS):
        state = state.swapped()
        correction = state.correction()
        state = state.moved(correction + xp.maximum(xp.minimum(overshoot * correction, cap), -cap))
    kept = state.kept(state.a)
    if state.penalty is not None:
        # Move the best constant from one potential to the other: the steps alone are slow to.
        ratio = (_total(xp, kept) + 1e-30) / (_total(xp, state.kept(state.b)) + 1e-30)
        shift = state.penalty / 2 * xp.log(ratio)
        state = state.moved(shift).swapped().moved(-shift).swapped()
    return state, _total(xp, kept * xp.abs(correction))


def _average(state: _State, iteration: int) -> tuple[_State, Any]:
    """The step for a measure against itself, which needs only a few."""
    xp = state.kernel.backend.xp
    correction = state.correction()
    state = state.moved(correction / 2)
    return replace(state, b=state.a), _total(xp, state.a.mass * xp.abs(correction))


@dataclass(frozen=True)
class _Solver:
    """Gives OT for each pair of a batch, and NaN for one that did not converge."""

    backend: Backend
    penalty: Any
    tolerance: float
    max_iter: int

    def within(self, a: Grids) -> np.ndarray:
        side = self._side(a)
        state = _State(Gibbs.of(self.backend, *self._costs(a, a)), self.penalty, side, side)
        return self._finish(_average, state)

    def between(self, a: Grids, b: Grids) -> np.ndarray:
        """Anneal: solve loosely with a wide blur, and halve it down to the true one."""
        xp = self.backend.xp
        down, across = self._costs(a, b)
        largest = self.backend.to_numpy(xp.max(down, axis=(1, 2)) + xp.max(across, axis=(1, 2)))
        n_stages = np.emath.logn(COOLING, np.maximum(largest / EASY_COST, 1)).astype(int)
        sides = [self._side(a), self._side(b)]
        earlier = [side.potential for side in sides]
        for stage in range(n_stages.max(), 0, -1):
            heat, stages_done = COOLING**stage, np.maximum(n_stages - stage, 0)
            kernel = Gibbs.of(self.backend, down / heat, across / heat)
            state = _State(kernel, None if self.penalty is None else self.penalty / heat, *sides)
            # Mass that a cold stage leaves misplaced would take the next far longer to move.
            tolerance = self.tolerance * np.maximum(9 / 3.0**stages_done, 1)
            state, _ = self._converge(_alternate, state, tolerance, wanted=n_stages >= stage)
            # Potentials are nearly linear in ε, so two stages predict the next.
            has_trend = self.backend.asarray(1.0 * (stages_done > 0)[:, None, None])
            for k, side in enumerate([state.a, state.b]):
                trend = has_trend * (side.potential - earlier[k])
                earlier[k] = COOLING * side.potential
                sides[k] = side._replace(potential=earlier[k] + trend)
        state = _State(Gibbs.of(self.backend, down, across), self.penalty, *sides)
        return self._finish(_alternate, state)

    def _finish(self, step: _Step, state: _State) -> np.ndarray:
        everything = np.ones(state.a.mass.shape[0], bool)
        state, converged = self._converge(step, state, self.tolerance * everything, everything)
        return np.where(converged, self.backend.to_numpy(state.dual_value()).ravel(), np.nan)

    def _converge(
        self,
        step: _Step,
        start: _State,
        tolerance: np.ndarray,
        wanted: np.ndarray,
    ) -> tuple[_State, np.ndarray]:
        """Step the wanted pairs. Each leaves the batch when it converges, and takes no more."""
        xp = self.backend.xp
        state, active, done = start, np.arange(len(wanted)), ~wanted
        converged = np.ones(len(wanted), bool)
        leavers = []
        for iteration in range(0, self.max_iter, STEPS_BETWEEN_CHECKS):
            raise_if_cancelled()
            if done.any():
                leavers.append((active, done, state.a.potential, state.b.potential))
                state, active = state.take(np.flatnonzero(~done)), active[~done]
            state, misplaced = step(state, iteration)
            done = self.backend.to_numpy(misplaced).ravel() < tolerance[active]
            if done.all():
                break
        converged[active] = done
        leavers.append((active, np.ones_like(done), state.a.potential, state.b.potential))
        pairs, left, *potentials = zip(*leavers, strict=True)
        places = np.flatnonzero(np.concatenate(left))
        order = self.backend.asarray(places[np.argsort(np.concatenate(pairs)[places])])
        f, g = (xp.take(xp.concat(parts), order, axis=0) for parts in potentials)
        a, b = start.a._replace(potential=f), start.b._replace(potential=g)
        return replace(start, a=a, b=b), converged

    def _side(self, grids: Grids) -> _Side:
        xp = self.backend.xp
        with np.errstate(divide="ignore"):
            log_mass = xp.log(grids.mass)
        return _Side(grids.mass, log_mass, xp.zeros_like(log_mass))

    def _costs(self, a: Grids, b: Grids) -> tuple[Any, Any]:
        xp = self.backend.xp
        down, across = (
            xp.sum(x * x, axis=2)[:, :, None]
            + xp.sum(y * y, axis=2)[:, None, :]
            - 2 * x @ xp.matrix_transpose(y)
            for x, y in [(a.rows, b.rows), (a.columns, b.columns)]
        )
        return down, across


def _total(xp: Any, values: Any) -> Any:
    return xp.sum(values, axis=(1, 2), keepdims=True)
