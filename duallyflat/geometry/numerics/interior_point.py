"""Finding a point with round coordinates, well inside a region that is known only by a test."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
import scipy

from duallyflat.geometry.numerics.arrays import Array, Mask, column, floats
from duallyflat.geometry.numerics.exits import first_exit
from duallyflat.geometry.numerics.newton import inverse_times

# By dimension, the slope or step length at which ψ counts as flat. A graph in one variable soon looks
# straight, but charts in two variables do not show the slope.
_TOO_FLAT = {1: 12, 2: 1000}
_ROUND = [0, 1, -1, 0.5, -0.5, 2, -2, 0.25, -0.25]
_SCALES = [
    sign * digit * 10.0**power
    for power in (0, -1, 1, -2, 2, -3, 3, -6, 6)
    for digit in (1, 3)
    for sign in (1, -1)
]


def candidates(dim: int, margin: Callable[[Array], Array]) -> Iterator[Array]:
    """Batches of points to try, the roundest first."""
    for values in (_ROUND, [0, *_SCALES]):
        ranks = sorted(product(range(len(values)), repeat=dim), key=sum)
        points = floats(values)[np.array(ranks)]
        yield points
    # A small or distant region can lie between those points, so climb the margin to find it.
    start = points[margin(points).argmax()]
    search = {"method": "Nelder-Mead", "options": {"xatol": 1e-12, "maxfev": 1000}}
    climb = scipy.optimize.minimize(lambda x: -min(float(margin(x)), 1), start, **search)
    yield climb.x + np.vstack([np.zeros(dim), points[1:] * 1e-3])


def well_curved(point: Array, jet: Callable[[Array], list[Array]], good: Callable[[Array], Mask]) -> Array:
    """The point, or a much better one if ψ is nearly a plane there, as a shifted potential is at 0.

    `jet(x)` gives the gradient and Hessian.
    """

    def shape(x: Array) -> tuple[Array, Array]:
        """The slope, and the longest and shortest steps, for a Fisher length of 1."""
        gradient, hessian = jet(x)
        return np.sqrt(gradient @ inverse_times(hessian, gradient)), np.linalg.eigvalsh(hessian) ** -0.5

    def flatness(x: Array) -> float:
        if not good(x):
            return 1e6
        slope, steps = shape(x)
        return float(np.fmin(np.log(np.hypot(1, slope)) + np.abs(np.log(steps)).mean() / 2, 1e6))

    with np.errstate(all="ignore"):
        slope, steps = shape(point)
        if max(slope.item(), steps.max()) < _TOO_FLAT[len(point)]:
            return point
        simplex = point + np.vstack([0 * point, np.eye(len(point))]) / 2
        options = {"initial_simplex": simplex, "xatol": 1e-3, "maxfev": 400}
        found = scipy.optimize.minimize(flatness, point, method="Nelder-Mead", options=options)
        best = centred(found.x, good)
        return best if flatness(best) < flatness(point) - 1 else point


def centred(point: Array, good: Callable[[Array], Mask]) -> Array:
    """The point moved along each axis until it is 1 from the edge, or midway where there is less room."""

    def room(direction: Array) -> float:
        return min(2, first_exit(lambda t: good(point + column(t) * direction), 2, rounds=1, octaves=20))

    for _ in range(4):
        before = point
        for axis in np.eye(len(point)):
            behind, ahead = room(-axis), room(axis)
            clearance = min(1, (behind + ahead) / 2)
            shift = max(0, clearance - behind) - max(0, clearance - ahead)
            if clearance > 0:
                digits = int(np.ceil(-np.log10(clearance / 5)))
                moved = np.where(axis, (point + shift).round(digits) + 0.0, point)
                point = moved if good(moved) else point
        if (point == before).all():
            break
    return point
