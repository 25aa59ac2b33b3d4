"""A coin: the categorical family on two outcomes, with one number for a point."""

from math import inf

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.geometry.core.edge import at_edge
from duallyflat.geometry.core.family import ExpectationPoints, Family
from duallyflat.geometry.core.kinds import is_e
from duallyflat.geometry.core.statistics.distributions import Distributions
from duallyflat.geometry.families.categorical import Categorical
from duallyflat.geometry.numerics.arrays import Array, Mask, all_positive, column, floats, prepend, total
from duallyflat.geometry.numerics.exits import time_to_zero
from duallyflat.geometry.numerics.stable import log_ratio, sigmoid


class _TwoOutcomes(Categorical):
    def _normalised_pair(self, p: ArrayLike, q: ArrayLike) -> tuple[Array, Array, Array]:
        p, q = floats(p), floats(q)
        # Outcome 0 was rounded when it was formed as 1 − p, so its change comes from outcome 1.
        return p, q, (p - q)[..., 1:] * [-1, 1]


_PAIRS = _TwoOutcomes(2)


def _width(p: Array) -> Array:
    """The standard deviation, which is also the size of a unit step."""
    return np.sqrt(p * (1 - p))


class Bernoulli(ExpectationPoints, Distributions):
    """Points are [p]."""

    name = "bernoulli"
    size = dim = 1
    requirement = "one probability between 0 and 1"
    support = "zeros and ones"
    _curvature = 0
    _expectation_jacobian = Family._identity

    def _both(self, p: ArrayLike) -> Array:
        return prepend(1 - self._points(p), self._points(p))

    def _inside(self, p: Array) -> Mask:
        return all_positive(self._both(p))

    def on_edge(self, p: Array) -> Mask:
        return self._both(p).min(axis=-1) == 0

    def _edge_point(self, p: Array, v: Array) -> Array:
        return floats(v > 0)

    def _touches_edge(self, p: ArrayLike) -> bool:
        return not self._both(p).all()

    @at_edge("θ")
    def natural(self, p: ArrayLike) -> Array:
        p = self._points(p)
        return log_ratio(p, 1 - p, 2 * p - 1)

    def from_natural(self, theta: ArrayLike) -> Array:
        return sigmoid(self._points(theta))

    @at_edge("ψ")
    def potential(self, p: ArrayLike) -> Array:
        return -total(np.log1p(-self._points(p)))

    def dual_potential(self, p: ArrayLike) -> Array:
        return _PAIRS.dual_potential(self._both(p))

    def kl(self, p: ArrayLike, q: ArrayLike) -> Array:
        return _PAIRS.kl(self._both(p), self._both(q))

    @at_edge("the metric")
    def metric(self, p: ArrayLike) -> Array:
        return column(1 / (self._points(p) * (1 - self._points(p))))

    def leftover(self, p: ArrayLike, q: ArrayLike, r: ArrayLike) -> Array:
        return _PAIRS.leftover(self._both(p), self._both(q), self._both(r))

    def _step(self, p: Array, q: Array, kind: str) -> Array:
        return _PAIRS.velocity(self._both(p), self._both(q), kind) if is_e(kind) else q - p

    def reach(self, p: ArrayLike, v: ArrayLike, kind: str) -> float:
        return inf if is_e(kind) else time_to_zero(self._both(p), floats(v) * [-1, 1])

    def _jeffreys_centroid(self, m: Array, e: Array) -> Array:
        return _PAIRS._jeffreys_centroid(self._both(m), self._both(e))[..., 1:]

    def _karcher_mean(self, points: Array, weights: Array) -> Array:
        return _PAIRS._karcher_mean(self._both(points), weights)[..., 1:]

    def _speed(self, p: Array, q: Array, t: Array, kind: str) -> Array:
        return _PAIRS._speed(self._both(p), self._both(q), t, kind)

    def distance(self, p: ArrayLike, q: ArrayLike) -> Array:
        return _PAIRS.distance(self._both(p), self._both(q))

    def _shortest(self, p: Array, q: Array, t: Array) -> Array:
        return _PAIRS._shortest(self._both(p), self._both(q), t)[..., 1:]

    def _log_map(self, p: Array, q: Array) -> Array:
        return np.sign(q - p) * column(self.distance(p, q)) * _width(p)

    def _exp_map(self, p: Array, v: Array) -> Array:
        pair = _PAIRS._exp_map(self._both(p), v / (p * (1 - p)))
        return np.where(pair[..., :1] < 0, 1 - pair[..., :1], pair[..., 1:])

    def _levi_civita(self, p: Array, q: Array, v: Array) -> Array:
        return v * (_width(q) / _width(p))

    def _in_support(self, x: Array) -> Mask:
        return _PAIRS._in_support(x)

    def _fitted(self, x: Array) -> Array:
        return x.mean(axis=-1, keepdims=True)

    def _drawn(self, p: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        return np.asarray(rng.binomial(1, p[..., 0], shape))
