"""Geodesic balls, and their volume as a ratio to that of a Euclidean ball of the same radius."""

from itertools import count
from math import inf, sqrt

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.core.family import Family, checked_count
from duallyflat.geometry.curved.model import CurvedModel
from duallyflat.geometry.families.categorical import Categorical
from duallyflat.geometry.families.euclidean import Euclidean
from duallyflat.geometry.families.gaussian import Gaussian
from duallyflat.geometry.numerics.arrays import Array, apply, column, floats, outer, stacked, total
from duallyflat.geometry.numerics.failures import NoSolution

_DIRECTIONS = {1: 2, 2: 64, 3: 24, 4: 12}  # around one great circle, by dimension
_NUDGE = 1e-5
_AT_EDGE = "a geodesic reaches the edge of the model; give a smaller radius"


def _radii(radius: ArrayLike, most: float = inf) -> Array:
    radius = floats(radius)
    if not ((radius >= 0) & (radius <= most) & np.isfinite(radius)).all():
        raise BadInput(
            "give a finite radius of 0 or more" if most == inf else f"give a radius from 0 to {most:.4g}"
        )
    return radius


def ball_series(curvature: ArrayLike, radius: ArrayLike, dim: int = 2) -> Array:
    """1 − Rr²/(6(n + 2)), the start of the ratio's series, for scalar curvature R."""
    return 1 - floats(curvature) * _radii(radius) ** 2 / (6 * (dim + 2))


def circle_ratio(curvature: ArrayLike, radius: ArrayLike) -> Array:
    """A geodesic circle's length over 2πr, on a surface of constant scalar curvature."""
    return np.sinc(np.sqrt(floats(curvature) / 2 + 0j) * floats(radius) / np.pi).real


def ball_ratio(curvature: ArrayLike, radius: ArrayLike) -> Array:
    """The exact ratio on a surface of constant scalar curvature: −1 for Gaussians, ½ for the triangle."""
    return circle_ratio(curvature, _radii(radius) / 2) ** 2


def room(family: Family, centre: ArrayLike) -> float:
    """The distance to the edge of the triangle. The Gaussians and the plane have no edge."""
    if family.dim != 2 or not isinstance(family, Gaussian | Categorical | Euclidean):
        raise BadInput(f"the {family.name} family has no circles in closed form; use Ball on a CurvedModel")
    centre = family.validate(centre)
    return 2 * float(np.arcsin(np.sqrt(centre.min()))) if isinstance(family, Categorical) else inf


def geodesic_circle(family: Family, centre: ArrayLike, radius: ArrayLike, angle: ArrayLike) -> Array:
    """The point at Fisher–Rao distance `radius` from `centre`, along the geodesic that leaves at `angle`.

    The family is the Gaussians, the triangle or the plane. Radii and angles broadcast.
    """
    r, p = _radii(radius, room(family, centre)), family.validate(centre)
    cosine, sine = np.cos(floats(angle)), np.sin(floats(angle))
    if isinstance(family, Gaussian):
        d = r / sqrt(2)
        width = 2 * p[1] / (np.exp(d) * (1 - sine) + np.exp(-d) * (1 + sine))
        return stacked(p[0] + sqrt(2) * width * np.sinh(d) * cosine, width)
    if isinstance(family, Categorical):
        root = np.sqrt(p)
        across = np.array([-root[1], root[0], 0]) / np.hypot(root[0], root[1])
        heading = column(cosine) * across + column(sine) * np.cross(root, across)
        return (column(np.cos(r / 2)) * root + column(np.sin(r / 2)) * heading) ** 2
    return p + stacked(r * cosine, r * sine)


def _sphere(dim: int, around: int) -> tuple[Array, Array]:
    """Unit vectors, and weights that average a smooth function over them."""
    from scipy.special import roots_gegenbauer

    if dim <= 2:
        angles = 2 * np.pi * np.arange(around) / around
        return stacked(np.cos(angles), np.sin(angles))[:, :dim], np.full(around, 1 / around)
    ring, ring_weights = _sphere(dim - 1, around)
    heights, weights = roots_gegenbauer(around // 2, (dim - 2) / 2)
    points = np.column_stack([np.kron(column(np.sqrt(1 - heights**2)), ring), np.repeat(heights, len(ring))])
    return points, np.kron(weights / weights.sum(), ring_weights)


class Ball:
    """The geodesics that leave `centre` in every direction, solved once out to `radius`.

    Differences from nearby geodesics give the Jacobi fields, and so the volume element. None may cross.
    """

    def __init__(self, model: CurvedModel, centre: ArrayLike, radius: float) -> None:
        from scipy.integrate import solve_ivp

        self._dim = dim = checked_count(model.dim, "weights in a ball", 1, max(_DIRECTIONS))
        self._model, self.radius, centre = model, float(_radii(radius)), model.weights(centre)
        if centre.ndim > 1 or radius == 0:
            raise BadInput("a ball has one centre and a radius above 0; give one of each")
        units, self._shares = _sphere(dim, _DIRECTIONS[dim])
        sideways = np.linalg.svd(units[:, None, :])[2][:, 1:].swapaxes(0, 1)
        velocities = np.concatenate([[units], units + _NUDGE * sideways, units - _NUDGE * sideways])
        velocities = velocities @ model.at(centre).basis
        self._state = (2, *velocities.shape)
        self._orientations = np.sign(np.linalg.det(self._jacobi_fields(velocities[0], velocities)))
        self._calls = count()
        start = np.concatenate([(centre + 0 * velocities).ravel(), velocities.ravel(), [0]])
        with np.errstate(all="ignore"):
            solved = solve_ivp(
                self._rates, (0, radius), start, "DOP853", dense_output=True, rtol=1e-10, atol=1e-12
            )
        if not solved.success:
            raise NoSolution(_AT_EDGE)
        self._solution = solved.sol

    def _jacobi_fields(self, velocity: Array, nearby: Array) -> Array:
        sideways = (nearby[1 : self._dim] - nearby[self._dim :]) / (2 * _NUDGE)
        return np.concatenate([[velocity], sideways]).swapaxes(0, 1)

    def _rates(self, r: float, state: Array) -> Array:
        """The geodesic equation, and the growth of rⁿ times the ratio."""
        if next(self._calls) > 2000:
            raise NoSolution(_AT_EDGE)
        w, v = state[:-1].reshape(self._state)
        frame = self._model.at(w)
        symbols = frame.connection(0).reshape(*w.shape[:-1], -1, self._dim)
        turning = apply(symbols.mT, outer(v, v).reshape(*w.shape[:-1], -1))
        element = (
            self._orientations
            * np.linalg.det(self._jacobi_fields(v[0], w))
            * np.sqrt(np.linalg.det(frame.metric[0]))
        )
        if element.min() < -1e-3 * r ** (self._dim - 1) - 1e-9:
            raise NoSolution(f"the geodesics cross near radius {r:.3g}; give a smaller one")
        return np.concatenate([v.ravel(), -turning.ravel(), [self._dim * total(element * self._shares)]])

    def edge(self, radius: float) -> Array:
        """The weights at this distance along each geodesic; on a surface, in order around the centre."""
        return self._solution(_radii(radius, self.radius))[:-1].reshape(self._state)[0, 0]

    def ratio(self, radius: ArrayLike) -> Array:
        """The ball's volume over a Euclidean ball's, at any radii up to the one solved for."""
        r = _radii(radius, self.radius)
        volume = self._solution(r.ravel())[-1].reshape(r.shape)
        return np.where(r > 0, volume / np.where(r > 0, r, 1) ** self._dim, 1)[()]
