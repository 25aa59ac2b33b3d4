"""The geodesic equation between two fixed ends, by Newton's method on a piecewise Chebyshev grid.

The unknown is the acceleration at the nodes; velocity and position are its integrals, so both ends are
met exactly. The far end moves out in stages when a direct solve does not converge.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from duallyflat.geometry.numerics.arrays import Array, apply, column, floats, inverse, solve, total
from duallyflat.geometry.numerics.chebyshev import ORDER, Piecewise, halved, nodes

Connection = Callable[[Array], tuple[Array, Array]]
"""Points (n, dim) to the metric and the Christoffel symbols of the first kind, NaN outside the family."""

_MOST_STAGES = 300
_MOST_PIECES = 20
# The most entries in all the linear systems of one solve, which is about a second's work.
_MOST_EFFORT = 25e6
_STAGE_PRECISION = 1e-4
# An error below this that has stopped shrinking is the rounding noise of the metric.
_NOISE = 1e-8


@dataclass(frozen=True)
class Solution:
    """A curve from the origin to `end`. Call it with times for positions."""

    end: Array
    acceleration: Piecewise
    length: float
    errors: Array
    """For each piece, the error in the velocity as a fraction of the speed."""

    @cached_property
    def _deflection(self) -> tuple[Piecewise, Array]:
        deflection = self.acceleration.integral().integral()
        return deflection, deflection([0, 1])

    @property
    def velocity(self) -> Array:
        """At the origin."""
        return self.end - self._deflection[1][1]

    def __call__(self, t: Array) -> Array:
        deflection, (first, last) = self._deflection
        return column(t) * self.end + (deflection(t) - column(1 - t) * first - column(t) * last)


def _integration_matrices(breaks: Array) -> tuple[Array, Array, Array]:
    """The matrices that turn acceleration into position and into velocity, and the quadrature weights."""
    t = nodes(breaks).ravel()
    once = Piecewise.through(breaks, np.eye(len(t))).integral()
    twice = once.integral()
    return twice.at_nodes() - np.outer(t, twice(1.0)), once.at_nodes() - twice(1.0), once(1.0)


def _force(metric: Array, christoffel: Array, v: Array) -> Array:
    # Raising the index last keeps rounding errors out of the metric's stiff direction.
    return -solve(metric, np.einsum("nkij,ni,nj->nk", christoffel, v, v))


class _Solver:
    def __init__(self, connection: Connection) -> None:
        self._connection, self.effort = connection, 0

    def _linearised(self, x: Array, v: Array) -> tuple[Array, Array, Array, Array]:
        """The metric, the acceleration, and the acceleration's derivatives by position and by velocity."""
        (count, dim), (metric, christoffel) = x.shape, self._connection(x)
        force = _force(metric, christoffel, v)
        by_velocity = -2 * inverse(metric) @ np.einsum("nkij,nj->nki", christoffel, v)

        # Differences are taken along orthonormal directions, since the metric can be very stiff in one,
        # and over a small part of the distance in which the metric changes.
        basis = inverse(floats(np.linalg.cholesky(metric)))
        rates = np.abs(np.einsum("nak,nkij,nli,nlj->nla", basis, christoffel, basis, basis))
        steps = 1e-6 * basis / column(1 + total(rates + np.abs(basis) / (1 + np.abs(x[:, None]))))
        nudged = _force(*self._connection((x[:, None] + steps).reshape(-1, dim)), v.repeat(dim, axis=0))
        by_position = inverse(steps) @ (nudged.reshape(count, dim, dim) - force[:, None])
        return metric, force, by_position.mT, by_velocity

    def _newton(self, end: Array, guess: Piecewise, breaks: Array, precision: float) -> Solution | None:
        t = nodes(breaks).ravel()
        to_position, to_velocity, weights = _integration_matrices(breaks)
        acceleration, last_change = guess(t), np.inf
        for _ in range(12):
            v = end + to_velocity @ acceleration
            metric, force, by_position, by_velocity = self._linearised(
                np.outer(t, end) + to_position @ acceleration, v
            )
            coupling = np.einsum("nkl,nm->nkml", by_position, to_position)
            coupling += np.einsum("nkl,nm->nkml", by_velocity, to_velocity)
            self.effort += coupling.size
            if self.effort > _MOST_EFFORT or not np.isfinite(coupling).all():
                return None
            system = np.eye(force.size) - coupling.reshape(force.size, -1)
            correction = solve(system, (force - acceleration).ravel()).reshape(force.shape)
            acceleration, dv = acceleration + correction, to_velocity @ correction

            length = float(weights @ np.sqrt(total((v + dv) * apply(metric, v + dv))))
            change = np.sqrt(total(dv * apply(metric, dv)).max()) / length
            if change < 100 * precision or last_change / 2 < change < 10 * _NOISE:
                curve = Piecewise.through(breaks, acceleration)
                units = np.sqrt(np.einsum("nkk->nk", metric)).reshape(-1, ORDER, len(end)).max(axis=1)
                errors = total(curve.errors() * units) * np.diff(breaks) / ORDER / length
                return Solution(end, curve, length, errors)
            if not 0 <= change < 1.5 * last_change:
                return None
            last_change = change
        return None

    def resolve(self, end: Array, guess: Piecewise, precision: float) -> Solution | None:
        """Newton's method, on a finer grid each time until the curve is resolved on every piece."""
        breaks, worst = guess.breaks, np.inf
        with suppress(np.linalg.LinAlgError):
            while solution := self._newton(end, guess, breaks, precision):
                previous, worst = worst, solution.errors.max()
                guess = solution.acceleration
                breaks = halved(breaks, solution.errors > max(precision, worst / 1e3))
                if worst <= precision or previous / 4 < worst < _NOISE:
                    return solution
                if len(breaks) > _MOST_PIECES + 1:
                    return solution if worst < _NOISE else None
        return None


@np.errstate(all="ignore")
def connect(connection: Connection, end: Array, precision: float) -> Solution | None:
    """The geodesic from the origin to `end`, or None if it was not found."""
    guess = Piecewise(np.array([0.0, 1.0]), np.zeros((1, ORDER, len(end))))
    if not end.any():
        return Solution(end, guess, 0.0, np.zeros(1))
    solver, reached, stride = _Solver(connection), 0.0, 1.0
    for _ in range(_MOST_STAGES):
        aim = min(1.0, reached + stride)
        if solution := solver.resolve(aim * end, guess, _STAGE_PRECISION):
            if aim == 1:
                return solver.resolve(end, solution.acceleration, precision)
            guess, reached, stride = solution.acceleration, aim, 1.5 * (aim - reached)
        elif solver.effort > _MOST_EFFORT or stride < 1e-12:
            break
        else:
            stride = (aim - reached) / 2
    return None
