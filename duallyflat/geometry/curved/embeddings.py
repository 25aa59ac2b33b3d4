"""Surfaces of constant curvature embedded isometrically in space, and their balls laid flat.

Each is a graph over the plane, horizontal at the origin. A point's polar coordinates are its distance from
the origin along the surface, and the angle at which its geodesic leaves.
"""

from abc import ABC, abstractmethod
from math import sqrt

import numpy as np

from duallyflat.geometry.curved.balls import circle_ratio
from duallyflat.geometry.numerics.arrays import Array, stacked, total


class Embedding(ABC):
    curvature: float

    @abstractmethod
    def height(self, places: Array) -> Array:
        """The height above points (..., 2) of the plane."""

    @abstractmethod
    def place(self, radius: Array, angle: Array) -> Array:
        """The point of the plane under the point with these polar coordinates."""

    def laid_flat(self, radius: Array, angle: Array) -> Array:
        """Each circle is wound at its true length round a flat one of its radius, from the angle 0.

        That keeps areas too, so the overlap or the gap at ±π is the ball's excess or shortfall.
        """
        return _polar(radius, angle * circle_ratio(self.curvature, radius))


def _polar(radius: Array, angle: Array) -> Array:
    return stacked(radius * np.cos(angle), radius * np.sin(angle))


class Plane(Embedding):
    curvature = 0.0

    def height(self, places: Array) -> Array:
        return np.zeros(places.shape[:-1])

    def place(self, radius: Array, angle: Array) -> Array:
        return _polar(radius, angle)


class Dome(Embedding):
    """The sphere of the points 2√p, with the uniform distribution on three outcomes at the top."""

    curvature = 0.5
    _LEVEL = np.array([[-1, 1, 0], [-1, -1, 2]]).T / np.sqrt([2, 6])

    def height(self, places: Array) -> Array:
        return np.sqrt(4 - total(places * places)) - 2

    def place(self, radius: Array, angle: Array) -> Array:
        return _polar(2 * np.sin(radius / 2), angle)

    def under(self, p: Array) -> Array:
        """The point of the plane under a distribution."""
        return 2 * np.sqrt(p) @ self._LEVEL


class Saddle(Embedding):
    """A piece of the Gaussians, out to a distance of 1.48. No smooth surface in space holds them all.

    With u the distance from one geodesic and v the length along it, ds² = du² + cosh²(u/√2) dv². That is
    also the metric of a surface of revolution about the x axis, with radius proportional to cosh(u/√2).
    """

    curvature = -1.0
    _NECK = 0.8 * sqrt(2)

    def __init__(self) -> None:
        self._u = np.linspace(0, 1.48, 4097)
        middles = (self._u[1:] + self._u[:-1]) / 2
        widening = self._NECK / sqrt(2) * np.sinh(middles / sqrt(2))
        self._x = np.append(0, np.cumsum(np.sqrt(1 - widening**2) * np.diff(self._u)))

    def _radius(self, u: Array) -> Array:
        return self._NECK * np.cosh(u / sqrt(2))

    def height(self, places: Array) -> Array:
        radius = self._radius(np.interp(np.abs(places[..., 0]), self._x, self._u))
        return np.sqrt(radius**2 - places[..., 1] ** 2) - self._NECK

    def place(self, radius: Array, angle: Array) -> Array:
        u = sqrt(2) * np.arcsinh(np.sinh(radius / sqrt(2)) * np.cos(angle))
        v = sqrt(2) * np.arctanh(np.tanh(radius / sqrt(2)) * np.sin(angle))
        x = np.sign(u) * np.interp(np.abs(u), self._u, self._x)
        return stacked(x, self._radius(u) * np.sin(v / self._NECK))
