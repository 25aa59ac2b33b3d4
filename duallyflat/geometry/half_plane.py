"""Gaussians as the hyperbolic half-plane: with x = μ/√2, ds² = 2(dx² + dσ²)/σ².

Points are (μ, σ), as everywhere; `CHART` gives their coordinates (x, σ) in the plane.
"""

from math import asinh, atan2, cos, hypot, sin, sinh, sqrt

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.geometry.core.chart import Chart
from duallyflat.geometry.core.geodesic import ConstantSpeed
from duallyflat.geometry.families.gaussian import Gaussian
from duallyflat.geometry.numerics.arrays import Array, floats, repeated, stacked
from duallyflat.geometry.numerics.stable import gauss_legendre

_FAMILY = Gaussian()
_STRETCH = np.array([sqrt(2), 1])
_NODES, _WEIGHTS = gauss_legendre(160)

CHART = Chart.carrying(
    _FAMILY.metric,
    lambda p: floats(p) / _STRETCH,
    lambda xy: floats(xy) * _STRETCH,
    lambda p: repeated(np.diag(1 / _STRETCH), floats(p)),
)


def semicircle(p: Array, q: Array) -> tuple[float, float] | None:
    """The centre's x and the radius of the geodesic through two points, unless their means are equal."""
    across, up = CHART(q - p)
    if across == 0:
        return None
    offset = (across + up * (p[1] + q[1]) / across) / 2
    return CHART(p)[0] + offset, hypot(offset, p[1])


def circle(centre: ArrayLike, radius: ArrayLike, angle: ArrayLike) -> Array:
    """Points at a Fisher distance from the centre. In the plane they form a circle, about a higher point."""
    (mean, width), rho = np.moveaxis(floats(centre), -1, 0), floats(radius) / sqrt(2)
    size = width * np.sinh(rho)
    return stacked(mean + sqrt(2) * size * np.cos(angle), width * np.exp(-rho) + size * (1 + np.sin(angle)))


def arc(p: Array, q: Array, bend: float) -> ConstantSpeed:
    """A circular arc from p to q at constant Fisher speed: the chord at `bend` 0, and the geodesic at 1."""
    (across, up), middle, width = CHART(q - p), (p[1] + q[1]) / 2, sqrt(p[1] * q[1])
    angle = bend * atan2(across, 2 * middle)  # between the arc and its chord
    lift = across / 2 * sin(angle) - 2 * middle * sin(angle / 2) ** 2
    excess = (up / (sqrt(p[1]) + sqrt(q[1]))) ** 2 / 2 + lift
    # At this tiny floor sinh is linear, which also covers a horizontal chord.
    rate = max(2 * asinh(sqrt(excess / width / 2)), 1e-20)

    def points(t: Array) -> Array:
        a, b = np.sinh((1 - t) * rate) / sinh(rate) / sqrt(p[1]), np.sinh(t * rate) / sinh(rate) / sqrt(q[1])
        weight = a * complex(cos(angle), -sin(angle)) + b
        mean = p[0] + sqrt(2) * (complex(across, up) * b / weight).real
        return stacked(mean, (p[1] * a * a + q[1] * b * b + 2 * (middle + lift) * a * b) / abs(weight) ** 2)

    return ConstantSpeed(points, sqrt(2) * hypot(across, up) / width * rate / sinh(rate))


class Wiggle:
    """The geodesic from p to q, pushed sideways by the Fisher distance Σ heights[k] sin((k + 1)πt)."""

    def __init__(self, p: Array, q: Array, heights: ArrayLike) -> None:
        self._p, self._q = p, q
        self._heights = floats(heights) / sqrt(2)
        self._rates = np.pi * np.arange(1, len(self._heights) + 1)

    def __call__(self, t: ArrayLike) -> Array:
        t, p, q = floats(t), self._p, self._q
        mean, width = np.moveaxis(_FAMILY.geodesic(p, q, t, "fisher-rao"), -1, 0)
        across, up = CHART(q - p)
        # The direction away from the semicircle's centre, in a form that survives a vertical geodesic.
        outward = np.arctan2(
            abs(across) * width,
            np.copysign(1, across)
            * (across * (mean - p[0]) / sqrt(2) - (across**2 + up * (p[1] + q[1])) / 2),
        )
        height = self._height(t)
        width = width / (np.cosh(height) - np.sin(outward) * np.sinh(height))
        return stacked(mean + sqrt(2) * width * np.cos(outward) * np.sinh(height), width)

    def _height(self, t: Array) -> Array:
        return np.sin(t[..., None] * self._rates) @ self._heights

    @property
    def excess(self) -> float:
        """How much longer it is than the geodesic. At a height h, ds²/2 = dh² + cosh²h dl²."""
        along = float(_FAMILY.distance(self._p, self._q)) / sqrt(2)
        climb = np.cos(_NODES[:, None] * self._rates) @ (self._rates * self._heights)
        extra = climb**2 + (along * np.sinh(self._height(_NODES))) ** 2
        return sqrt(2) * float(_WEIGHTS @ (extra / np.maximum(np.sqrt(along**2 + extra) + along, 1e-300)))
