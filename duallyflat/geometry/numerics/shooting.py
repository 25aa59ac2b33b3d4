"""The geodesic equation from given velocities, for many geodesics at once, each with its own step size."""

from collections.abc import Callable

import numpy as np
import scipy

from duallyflat.geometry.numerics.arrays import Array, Mask, Rows, column, total
from duallyflat.geometry.numerics.failures import NoSolution
from duallyflat.geometry.numerics.newton import inverse_times

# Steps shrink in proportion to the distance from a place where the metric is singular.
_SHORTEST_STEP = 2e-5
_MOST_STEPS = 2000


@np.errstate(all="ignore")
def shoot(
    connection: Callable[[Array, Rows], tuple[Array, Array]],
    inside: Callable[[Array, Rows], Mask],
    velocity: Array,
    length: Array,
    tolerance: float,
) -> tuple[Array, Array, Mask]:
    """Follow geodesics of unit speed from the origin, in one or two dimensions, by the method DOP853.

    `connection(x, rows)` gives the metric and the Christoffel symbols of the first kind for those geodesics.
    A geodesic stops short at a singularity, or on a step that ends outside. The results are the last
    positions inside, the steps that left from there or else 0, and which geodesics have their whole `length`.
    """
    method, dim = scipy.integrate.DOP853, velocity.shape[-1]

    def rates(state: Array, rows: Rows) -> tuple[Array, Array]:
        v, (metric, christoffel) = state[:, dim:], connection(state[:, :dim], rows)
        force = np.einsum("nkij,ni,nj->nk", christoffel, v, v)
        return np.hstack([v, -inverse_times(metric, force)]), metric

    state, exits = np.hstack([np.zeros_like(velocity), velocity]), np.zeros_like(velocity)
    left, step, rows = length.copy(), np.full(len(length), 0.1), np.flatnonzero(length)
    slopes = rates(state, np.arange(len(state)))[0]
    for _ in range(_MOST_STEPS):
        if not rows.size:
            return state[:, :dim], exits, left == 0
        start, h = state[rows], np.minimum(step[rows], left[rows])
        stages = np.zeros((len(method.B) + 1, start.size))
        stages[0] = slopes[rows].ravel()
        for index, weights in enumerate([*method.A[1:], method.B], start=1):
            end = start + column(h) * (weights[:index] @ stages[:index]).reshape(start.shape)
            slope, metric = rates(end, rows)
            stages[index] = slope.ravel()

        # The method's two estimates of the error in position and velocity, as squared Fisher lengths.
        errors = (np.array([method.E5, method.E3]) @ stages).reshape(2, -1, 2, dim)
        fifth, third = np.abs(total(total(errors @ metric * errors)))
        # Near a singularity the metric loses digits, so very short steps are held to less.
        allowed = np.clip(tolerance * (0.01 / h) ** 2, tolerance, 1e-6)
        error = np.nan_to_num(h * fifth / np.sqrt(fifth + third / 100 + 1e-300) / allowed, nan=np.inf)
        step[rows] = h * np.clip(0.8 * error ** (-1 / 8), 0.2, 5)

        accurate, stays = error <= 1, inside(end[:, :dim], rows)
        taken, leaves = accurate & stays, accurate & ~stays
        exits[rows[leaves]] = (end - start)[leaves, :dim]
        state[rows[taken]], slopes[rows[taken]] = end[taken], slope[taken]
        left[rows[taken]] -= h[taken]
        rows = rows[~leaves & (left[rows] > 0) & (step[rows] > _SHORTEST_STEP)]
    raise NoSolution("the geodesics to this distance did not converge; give a smaller radius")
