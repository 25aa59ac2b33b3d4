"""The geodesic equation between two fixed ends, by Newton's method on a piecewise Chebyshev grid.

The unknown is the acceleration at the nodes; velocity and position are its integrals, so both ends are
met exactly. The far end moves out in stages when a single leap does not converge.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Array, apply, column, total
from .piecewise import ORDER, Piecewise, halved, nodes

Geometry = Callable[[Array], tuple[Array, Array]]
"""Points (n, dim) to the metric and the Christoffel symbols Γᵏᵢⱼ there, NaN outside the family."""

_MOST_STAGES = 80
_MOST_PIECES = 20
_STAGE_PRECISION = 1e-4


@dataclass(frozen=True)
class Solution:
    """A curve from the origin to `end`."""

    end: Array
    acceleration: Piecewise
    length: float = 0.0
    roughness: Array | None = None
    """For each piece, the error in the velocity as a fraction of the speed."""

    def position(self) -> Callable[[Array], Array]:
        bend = self.acceleration.integral().integral()
        first, last = bend(0.0), bend(1.0)
        return lambda t: column(t) * self.end + (bend(t) - column(1 - t) * first - column(t) * last)


def _integration_matrices(edges: Array) -> tuple[Array, Array, Array]:
    """What turns acceleration into position and velocity, for fixed ends; and the quadrature weights."""
    t = nodes(edges).ravel()
    once = Piecewise.through(edges, np.eye(len(t))).integral()
    twice = once.integral()
    return twice.at_nodes() - np.outer(t, twice(1.0)), once.at_nodes() - twice(1.0), once(1.0)


def _newton(
    geometry: Geometry, end: Array, guess: Piecewise, edges: Array, precision: float
) -> Solution | None:
    t, dim = nodes(edges).ravel(), len(end)
    to_position, to_velocity, weights = _integration_matrices(edges)
    acceleration, last_change = guess(t), np.inf
    for _ in range(12):
        x, v = np.outer(t, end) + to_position @ acceleration, end + to_velocity @ acceleration
        metric, christoffel = geometry(x)
        pull = np.einsum("nkij,nj->nki", christoffel, v)
        force = -apply(pull, v)
        # Γ is the reciprocal of the distance over which the metric changes, so it sets the step.
        steps = 1e-6 / (1 / (1 + np.abs(x)) + np.abs(np.einsum("nkkk->nk", christoffel)))
        nudged = geometry((x[:, None] + steps[:, None] * np.eye(dim)).reshape(-1, dim))[1]
        nudged_force = -np.einsum("nlkij,ni,nj->nkl", nudged.reshape(len(t), *[dim] * 4), v, v)
        by_position = (nudged_force - force[..., None]) / steps[:, None]
        coupling = np.einsum("nkl,nm->nkml", by_position, to_position)
        coupling -= 2 * np.einsum("nkl,nm->nkml", pull, to_velocity)
        if not np.isfinite(coupling).all():
            return None
        system = np.eye(force.size) - coupling.reshape(force.size, -1)
        correction = np.linalg.solve(system, (force - acceleration).ravel()).reshape(force.shape)
        acceleration = acceleration + correction

        kick = to_velocity @ correction
        length = float(weights @ np.sqrt(total((v + kick) * apply(metric, v + kick))))
        change = np.sqrt(total(kick * apply(metric, kick)).max()) / length
        # A small change that has stopped shrinking is the rounding noise of the metric.
        if change < 100 * precision or last_change / 2 < change < 1e-7:
            curve = Piecewise.through(edges, acceleration)
            unit = np.sqrt(np.einsum("nkk->nk", metric)).reshape(-1, ORDER, dim).max(axis=1)
            return Solution(
                end, curve, length, total(curve.errors() * unit) * np.diff(edges) / ORDER / length
            )
        if not change < 1.5 * last_change:
            return None
        last_change = change
    return None


def _resolved(geometry: Geometry, end: Array, guess: Piecewise, precision: float) -> Solution | None:
    """Newton's method, on a finer grid each time until the curve is smooth on every piece."""
    edges, worst = guess.edges, np.inf
    while (solution := _newton(geometry, end, guess, edges, precision)) and solution.roughness is not None:
        previous, worst = worst, solution.roughness.max()
        guess, edges = solution.acceleration, halved(edges, solution.roughness > max(precision, worst / 1e3))
        if worst <= precision or previous / 4 < worst < 1e-8:
            return solution
        if len(edges) > _MOST_PIECES + 1:
            return solution if worst < 1e-8 else None
    return None


@np.errstate(all="ignore")
def connect(geometry: Geometry, end: Array, precision: float) -> Solution | None:
    """The geodesic from the origin to `end`, or None if it was not found."""
    guess = Piecewise(np.array([0.0, 1.0]), np.zeros((1, ORDER, len(end))))
    if not end.any():
        return Solution(end, guess)
    reached, stride = 0.0, 1.0
    for _ in range(_MOST_STAGES):
        aim = min(1.0, reached + stride)
        try:
            solution = _resolved(geometry, aim * end, guess, _STAGE_PRECISION)
            if solution and aim == 1:
                return _resolved(geometry, end, solution.acceleration, precision)
        except np.linalg.LinAlgError:
            solution = None
        if solution:
            guess, reached, stride = solution.acceleration, aim, 2 * (aim - reached)
        else:
            stride = (aim - reached) / 2
    return None
