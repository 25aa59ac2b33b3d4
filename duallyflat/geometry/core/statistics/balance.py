"""The minimum of a loss on a family, from its gradient alone.

This is L-BFGS in θ, with the Fisher metric as its first guess at the Hessian. It never forms θ or a matrix:
steps are e-transported and gradients are m-transported, so it keeps the digits that the family's forms keep.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from duallyflat.geometry.numerics.arrays import Array, Mask, Rows, average, column, floats, stacked
from duallyflat.geometry.numerics.failures import NoSolution
from duallyflat.geometry.numerics.roots import rising_roots

if TYPE_CHECKING:
    from duallyflat.geometry.core.family import Family

_MEMORY = 6
_MOST_STEPS = 1000
_PATIENCE = 5  # near the minimum, this many steps that gain nothing are taken for rounding


class _Search:
    """Arrays have a row for each problem. `pull` is minus the gradient, and `terms` its terms' size."""

    def __init__(self, family: "Family", pulls: Callable[[Array, Rows], Array], weights: Array, start: Array):
        self.family, self.pulls, self.weights = family, pulls, weights
        self.point, self.pull, self.terms = np.empty((3, *start.shape))
        self._move(np.arange(len(start)), start)
        self.rate = np.ones(len(start))
        # The last steps, newest first, and how much the pull fell in each. Their inner products are 1.
        self.steps, self.falls = np.zeros((2, 0, *start.shape))

    def _move(self, rows: Rows, points: Array) -> None:
        pulls, weights = self.pulls(points, rows), self.weights[rows]
        self.point[rows] = points
        self.pull[rows], self.terms[rows] = average(pulls, weights), average(np.abs(pulls), weights)

    def errors(self) -> Array:
        """The pull as a share of what it is made from: in Fisher length, and in the worst coordinate.

        The first can hide a coordinate that is still wrong, and the second can be all rounding.
        """
        scale = np.abs(self.point) + self.terms + 1e-300
        pull, size = self.family.norm(self.point, np.stack([self.pull, scale]))
        return stacked(pull / (size + 1e-300), (np.abs(self.pull) / scale).max(axis=-1))

    def direction(self) -> Array:
        inner, v, shares = self.family.inner, self.pull, []
        for step, fall in zip(self.steps, self.falls, strict=True):
            shares.append(column(inner(self.point, step, v)))
            v = v - shares[-1] * fall
        v = column(self.rate) * v
        for step, fall, share in zip(self.steps[::-1], self.falls[::-1], shares[::-1], strict=True):
            v = v + (share - column(inner(self.point, fall, v))) * step
        return v

    def advance(self, v: Array, going: Mask, near: Mask) -> None:
        """Go along v until the slope has halved, or by all of v where the minimum is `near`."""
        family, start, pull = self.family, self.point.copy(), self.pull.copy()
        speed, times, tangent = family.norm(start, v), np.zeros(len(v)), v.copy()
        descent = family.inner(start, pull, v) / speed

        def slope(t: Array, rows: Rows) -> Array:
            points, values = family._ray(start[rows], v[rows], t, "e"), np.full(len(t), np.nan)
            if not (inside := ~np.isnan(points[:, 0])).any():
                return values
            points, rows = points[inside], rows[inside]
            self._move(rows, points)
            times[rows], tangent[rows] = t[inside], family.transport(start[rows], points, v[rows], "e")
            along = family.inner(points, self.pull[rows], tangent[rows]) / family.norm(points, tangent[rows])
            values[inside] = np.where(
                near[rows] | (np.abs(along) < descent[rows] / 2), 0, -along / descent[rows]
            )
            return values

        ones = np.ones(len(v))
        rising_roots(slope, -floats(going), ones, 1e300 * ones, 0 * ones)
        step, end = column(times) * tangent, self.point
        falls = family.transport(start, end, np.concatenate([pull[None], self.falls[: _MEMORY - 1]]), "m")
        steps = family.transport(
            start, end, np.concatenate([column(times) * v[None], self.steps[: _MEMORY - 1]]), "e"
        )
        falls[0] -= self.pull
        curvature = family.inner(end, step, falls[0])
        # A step over which the metric has changed much says nothing of the Hessian at its end.
        useful = (curvature > 0) & (np.abs(np.log(family.norm(end, tangent) / speed)) < 0.5)
        self.rate = np.where(useful, curvature / family.inner(end, falls[0], falls[0]), self.rate * times)
        steps[0], falls[0] = steps[0] / column(np.sqrt(curvature)), falls[0] / column(np.sqrt(curvature))
        self.steps, self.falls = np.where(useful[:, None], [steps, falls], 0)


@np.errstate(all="ignore")
def balance(family: "Family", pulls: Callable[[Array, Rows], Array], weights: Array, start: Array) -> Array:
    """The points (k, size) at which some tangent vectors, with weights (k, n), average to 0.

    `pulls(points, rows)` gives those rows' vectors (..., n, dim). Their average is minus a gradient.
    """
    search, going = _Search(family, pulls, weights, start), np.ones(len(start), dtype=bool)
    best, least, idle = start, np.full((len(start), 2), np.inf), np.zeros(len(start))
    small = np.sqrt(family.precision)
    for _ in range(_MOST_STEPS):
        errors, point = search.errors(), search.point.copy()
        gained = going & (errors < least).any(axis=-1) & (errors[:, 0] <= 10 * least[:, 0] + family.precision)
        best, least = np.where(gained[:, None], point, best), np.fmin(least, errors)
        idle = np.where(gained | (least[:, 0] > small), 0, idle + 1)
        going &= (least[:, 1] > family.precision) & (idle < _PATIENCE)
        if not going.any():
            return best
        search.advance(search.direction(), going, errors[:, 0] < small)
        if (going & (least[:, 0] > small) & (search.point == point).all(axis=-1)).any():
            break
    raise NoSolution(f"the centroid leaves the {family.name} family or did not converge; give closer points")
