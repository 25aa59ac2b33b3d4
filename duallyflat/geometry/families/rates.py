"""Families whose parameters are positive rates: positive measures, Poisson and exponential."""

from math import inf, lgamma

import numpy as np
import scipy
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.core.edge import at_edge, first_zero
from duallyflat.geometry.core.family import ExpectationPoints, Family, checked_count
from duallyflat.geometry.core.kinds import is_e
from duallyflat.geometry.core.statistics.distributions import Distributions
from duallyflat.geometry.numerics.arrays import (
    Array,
    Mask,
    all_positive,
    average,
    column,
    diagonal,
    floats,
    lerp,
    repeated,
    total,
)
from duallyflat.geometry.numerics.exits import time_to_zero
from duallyflat.geometry.numerics.stable import (
    entropy_gap,
    log_ratio,
    ratio_gap,
    root_change,
    signed_square,
    times_log,
)


def jeffreys_ratio(m: Array, e: Array, level: Array | float = 1) -> Array:
    """m/c for the Jeffreys centroid c of weights: the u with u + log u = level + log(m/e), or 1 at a 0."""
    return np.where(m > 0, scipy.special.wrightomega(level + log_ratio(m, e)), 1)


class PositiveMeasures(ExpectationPoints):
    """n positive weights that need not sum to 1. `kl` is the generalised Σ p log(p/q) − p + q."""

    name = "positive-measures"
    _curvature = 0
    _expectation_jacobian = Family._identity

    def __init__(self, n: int = 2) -> None:
        self.size = self.dim = checked_count(n, "weights", 1, 10**7)
        self.requirement = f"{n} weights above 0"

    def _inside(self, p: Array) -> Mask:
        return all_positive(p)

    def on_edge(self, p: Array) -> Mask:
        return (p.min(axis=-1) == 0) & np.isfinite(p).all(axis=-1)

    def _edge_point(self, p: Array, v: Array) -> Array:
        return first_zero(p, v / p)

    def _touches_edge(self, p: ArrayLike) -> bool:
        return not floats(p).all()

    @at_edge("θ")
    def natural(self, p: ArrayLike) -> Array:
        return np.log(self._points(p))

    def from_natural(self, theta: ArrayLike) -> Array:
        return np.exp(self._points(theta))

    def potential(self, p: ArrayLike) -> Array:
        return total(self._points(p))

    @at_edge("ψ*")
    def dual_potential(self, p: ArrayLike) -> Array:
        return total(times_log(self._points(p), self.natural(p) - 1))

    def kl(self, p: ArrayLike, q: ArrayLike) -> Array:
        return total(entropy_gap(self._points(p), self._points(q)))

    @at_edge("the metric")
    def metric(self, p: ArrayLike) -> Array:
        return diagonal(1 / self._points(p))

    @at_edge("the leftover", points=3)
    def leftover(self, p: ArrayLike, q: ArrayLike, r: ArrayLike) -> Array:
        p, q, r = self._points(p), self._points(q), self._points(r)
        return total(times_log(p - q, log_ratio(q, r)))

    @at_edge("the inner product")
    def inner(self, p: ArrayLike, u: ArrayLike, v: ArrayLike) -> Array:
        return total(floats(u) * (floats(v) / self._points(p)))

    def _step(self, p: Array, q: Array, kind: str) -> Array:
        return log_ratio(q, p) if is_e(kind) else q - p

    def _flat_velocity(self, p: Array, q: Array, kind: str) -> Array:
        return self._step(p, q, kind) * (p if is_e(kind) else 1)

    def reach(self, p: ArrayLike, v: ArrayLike, kind: str) -> float:
        return inf if is_e(kind) else time_to_zero(p, v)

    def distance(self, p: ArrayLike, q: ArrayLike) -> Array:
        p, q = self._points(p), self._points(q)
        return 2 * np.sqrt(total(root_change(np.sqrt(p), np.sqrt(q), p - q) ** 2))

    def _shortest(self, p: Array, q: Array, t: Array) -> Array:
        return lerp(np.sqrt(p), np.sqrt(q), t) ** 2

    def _jeffreys_centroid(self, m: Array, e: Array) -> Array:
        return m / jeffreys_ratio(m, e)

    def _karcher_mean(self, points: Array, weights: Array) -> Array:
        return average(np.sqrt(points), weights) ** 2

    def _log_map(self, p: Array, q: Array) -> Array:
        return 2 * np.sqrt(p) * root_change(np.sqrt(q), np.sqrt(p), q - p)

    def _exp_map(self, p: Array, v: Array) -> Array:
        return signed_square(np.sqrt(p) + v / (2 * np.sqrt(p)))

    def _levi_civita(self, p: Array, q: Array, v: Array) -> Array:
        return v * (np.sqrt(q) / np.sqrt(p))


class Poisson(PositiveMeasures, Distributions):
    """Points are [rate]."""

    name = "poisson"
    support = "whole numbers of 0 or more"

    def __init__(self) -> None:
        super().__init__(1)
        self.requirement = "one rate above 0"

    def _in_support(self, x: Array) -> Mask:
        return (x >= 0) & (x == x.round())

    def _fitted(self, x: Array) -> Array:
        return x.mean(axis=-1, keepdims=True)

    def _drawn(self, p: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        if (p > 1e18).any():
            raise BadInput("counts this large do not fit in an integer; give a rate of at most 1e18")
        return np.asarray(rng.poisson(p[..., 0], shape))

    def probability(self, p: ArrayLike, count: ArrayLike) -> Array:
        rate = self._points(p)[..., 0]
        return np.exp(floats(count) * np.log(rate) - rate - np.vectorize(lgamma)(floats(count) + 1))


class Exponential(Distributions):
    """Points are [rate]."""

    name = "exponential"
    size = dim = 1
    requirement = "one rate above 0"
    support = "numbers of 0 or more"
    _curvature = 0

    def _inside(self, p: Array) -> Mask:
        return all_positive(p)

    def natural(self, p: ArrayLike) -> Array:
        return -self._points(p)

    def from_natural(self, theta: ArrayLike) -> Array:
        return self.natural(theta)

    def expectation(self, p: ArrayLike) -> Array:
        return 1 / self._points(p)

    def from_expectation(self, eta: ArrayLike) -> Array:
        return self.expectation(eta)

    def _natural_jacobian(self, p: ArrayLike) -> Array:
        return repeated([[-1]], self._points(p))

    def potential(self, p: ArrayLike) -> Array:
        return -total(np.log(self._points(p)))

    def kl(self, p: ArrayLike, q: ArrayLike) -> Array:
        return total(ratio_gap(self._points(q), self._points(p)))

    def metric(self, p: ArrayLike) -> Array:
        return column(self._points(p) ** -2)

    def inner(self, p: ArrayLike, u: ArrayLike, v: ArrayLike) -> Array:
        return total(floats(u) / self._points(p) * (floats(v) / self._points(p)))

    def _step(self, p: Array, q: Array, kind: str) -> Array:
        return p - q if is_e(kind) else (p - q) / p / q

    def reach(self, p: ArrayLike, v: ArrayLike, kind: str) -> float:
        return time_to_zero(p, floats(v) if is_e(kind) else -floats(v))

    def distance(self, p: ArrayLike, q: ArrayLike) -> Array:
        return total(np.abs(log_ratio(self._points(p), self._points(q))))

    def _shortest(self, p: Array, q: Array, t: Array) -> Array:
        return p ** column(1 - t) * q ** column(t)

    def _log_map(self, p: Array, q: Array) -> Array:
        return p * log_ratio(q, p)

    def _exp_map(self, p: Array, v: Array) -> Array:
        return p * np.exp(v / p)

    def _levi_civita(self, p: Array, q: Array, v: Array) -> Array:
        return v * (q / p)

    def _in_support(self, x: Array) -> Mask:
        return x >= 0

    def _fitted(self, x: Array) -> Array:
        return 1 / x.mean(axis=-1, keepdims=True)

    def _drawn(self, p: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        return rng.exponential(1 / p[..., 0], shape)

    def density(self, p: ArrayLike, x: ArrayLike) -> Array:
        rate = self._points(p)[..., 0]
        return (floats(x) >= 0) * rate * np.exp(-rate * np.abs(floats(x)))

    def quantile(self, p: ArrayLike, u: ArrayLike) -> Array:
        with np.errstate(divide="ignore"):
            return -np.log1p(-floats(u)) / self._points(p)[..., 0]
