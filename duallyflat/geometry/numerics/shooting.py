"""The geodesic equation from given velocities, for many geodesics at once, each with its own step size."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from duallyflat.geometry.numerics.arrays import Array, Mask, Rows, total
from duallyflat.geometry.numerics.failures import NoSolution
from duallyflat.geometry.numerics.newton import inverse_times

Connections = Callable[[Array, Rows], tuple[Array, Array]]
"""Positions, and the geodesic of each, to the metric and the Christoffel symbols of the first kind."""
Insides = Callable[[Array, Rows], Mask]

# Steps shrink in proportion to the distance from a place where the metric is singular.
_SHORTEST_STEP = 2e-5
_MOST_STEPS = 2000


class Shot(NamedTuple):
    """Where geodesics were last inside, the steps that left from there or else 0, and which are `whole`."""

    ends: Array
    vectors: Array
    exits: Array
    whole: Mask


@np.errstate(all="ignore")
def shoot(
    connection: Connections,
    inside: Insides,
    vectors: Array,
    length: Array,
    tolerance: float,
) -> Shot:
    """Follow geodesics of unit speed from the origin, by the method DOP853.

    `vectors` (n, k, dim) has each one's velocity, and then any other unit vectors to carry along it.
    A geodesic stops short of its `length` at a singularity, or on a step that ends outside.
    """
    method, dim = scipy.integrate.DOP853, vectors.shape[-1]

    def rates(state: Array, rows: Rows) -> tuple[Array, Array]:
        metric, christoffel = connection(state[:, 0], rows)
        force = np.einsum("nkij,ni,naj->nak", christoffel, state[:, 1], state[:, 1:])
        return np.hstack([state[:, 1:2], -inverse_times(metric[:, None], force)]), metric

    exits = np.zeros((len(vectors), dim))
    state = np.hstack([exits[:, None], vectors])
    left, step, rows = length.copy(), np.full(len(length), 0.1), np.flatnonzero(length)
    slopes = rates(state, np.arange(len(state)))[0]
    for _ in range(_MOST_STEPS):
        if not rows.size:
            return Shot(state[:, 0], state[:, 1:], exits, left == 0)
        start, h = state[rows], np.minimum(step[rows], left[rows])
        stages = np.zeros((len(method.B) + 1, start.size))
        stages[0] = slopes[rows].ravel()
        for index, weights in enumerate([*method.A[1:], method.B], start=1):
            end = start + h[:, None, None] * (weights[:index] @ stages[:index]).reshape(start.shape)
            slope, metric = rates(end, rows)
            stages[index] = slope.ravel()

        # The method's two estimates of the error in position and velocity, as squared Fisher lengths.
        errors = (np.array([method.E5, method.E3]) @ stages).reshape(2, *start.shape)
        fifth, third = np.abs(total(total(errors @ metric * errors)))
        # Near a singularity the metric loses digits, so very short steps are held to less.
        allowed = np.clip(tolerance * (0.01 / h) ** 2, tolerance, 1e-6)
        error = np.nan_to_num(h * fifth / np.sqrt(fifth + third / 100 + 1e-300) / allowed, nan=np.inf)
        step[rows] = h * np.clip(0.8 * error ** (-1 / 8), 0.2, 5)

        accurate, stays = error <= 1, inside(end[:, 0], rows)
        taken, leaves = accurate & stays, accurate & ~stays
        exits[rows[leaves]] = (end - start)[leaves, 0]
        state[rows[taken]], slopes[rows[taken]] = end[taken], slope[taken]
        left[rows[taken]] -= h[taken]
        rows = rows[~leaves & (left[rows] > 0) & (step[rows] > _SHORTEST_STEP)]
    raise NoSolution("the geodesics to this distance did not converge; give a shorter one")
