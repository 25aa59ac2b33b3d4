"""Gamma distributions."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from duallyflat.geometry.core.kinds import is_e
from duallyflat.geometry.core.potential_family import PositiveParameters
from duallyflat.geometry.core.statistics.distributions import TINIEST, Distributions
from duallyflat.geometry.numerics.arrays import (
    Array,
    Mask,
    column,
    floats,
    lerp,
    matrix_2x2,
    repeated,
    stacked,
    tensor_2x2x2,
)
from duallyflat.geometry.numerics.log_gamma import log_gamma, remainder, remainder_gap
from duallyflat.geometry.numerics.stable import exp_gap, log_ratio, log_spread, mean_and_deviations, ratio_gap


def _shape_with(spread: Array) -> Array:
    """The shape k that has this spread. The spread is log E[x] − E[log x] = log k − ϝ(k)."""
    # The spread is nearly linear in 1/k, so five Newton steps from this start reach rounding everywhere.
    shape = (1 + spread) / (2 + spread) / spread
    for _ in range(5):
        shape = shape / (1 + (spread + remainder(shape, 1)) / (shape * remainder(shape, 2)))
    return shape


def _spread_change(start: Array, end: Array) -> Array:
    """The change in spread between two shapes."""
    # The slope of a convex function changes by the sum of its two gaps, divided by the step.
    step = end - start
    gaps = remainder_gap(end, start, step) + remainder_gap(start, end, -step)
    return -gaps / np.where(step == 0, 1, step)


class Gamma(PositiveParameters, Distributions):
    """Points are (shape, rate). The stable forms use the shape and the mean, which are orthogonal."""

    name = "gamma"
    size = dim = 2
    anchor = floats([2, 1])
    requirement = "(shape, rate), both above 0"
    support = "numbers above 0"

    def natural(self, p: ArrayLike) -> Array:
        return self._points(p) * [1, -1] - [1, 0]

    def from_natural(self, theta: ArrayLike) -> Array:
        return self._points(theta) * [1, -1] + [1, 0]

    def _natural_jacobian(self, p: ArrayLike) -> Array:
        return repeated([[1, 0], [0, -1]], self._points(p))

    def _derivative(self, p: Array, order: int) -> Array:
        shape, rate = self._split(p)
        first = log_gamma(shape, order)
        if order == 0:
            return first - shape * np.log(rate)
        if order == 1:
            return stacked(first - np.log(rate), -shape / rate)
        if order == 2:
            return matrix_2x2(first, -1 / rate, -1 / rate, shape / rate**2)
        return tensor_2x2x2(first, 0, rate**-2, -2 * shape / rate**3)

    def expectation(self, p: ArrayLike) -> Array:
        return super().expectation(p) * [1, -1]

    def _has_gradient(self, eta: Array, near: Array) -> Mask:
        return eta[..., 0] < np.log(eta[..., 1])

    @np.errstate(all="ignore")
    def _solved(self, eta: Array, start: Array | None = None, steps: int = 0) -> Array:
        return self._with_spread(np.log(eta[..., 1]) - eta[..., 0], eta[..., 1])

    def _with_spread(self, spread: Array, mean: Array) -> Array:
        shape = _shape_with(np.where(spread > 0, spread, np.nan))
        return stacked(shape, shape / mean)

    def dual_potential(self, p: ArrayLike) -> Array:
        shape, rate = self._split(p)
        return (shape - 1) * remainder(shape, 1) - remainder(shape) - log_ratio(shape, rate)

    def _offset(self, p: Array, q: Array) -> Array:
        """The change in log shape and in log mean."""
        return log_ratio(q, p) @ [[1, 1], [0, -1]]

    def _moved(self, p: Array, offset: Array) -> Array:
        return p * np.exp(offset @ [[1, 1], [0, -1]])

    def _offset_rate(self, p: Array, v: Array) -> Array:
        return v / p @ [[1, 1], [0, -1]]

    def kl(self, p: ArrayLike, q: ArrayLike) -> Array:
        p, q = self._points(p), self._points(q)
        of_shape = remainder_gap(q[..., 0], p[..., 0], (q - p)[..., 0])
        return of_shape + q[..., 0] * exp_gap(self._offset(q, p)[..., 1])

    def scalar_curvature(self, p: ArrayLike) -> Array:
        shape = self._split(p)[0]
        second = remainder(shape, 2)
        return (second + shape * remainder(shape, 3)) / (2 * (shape * second) ** 2)

    def inner(self, p: ArrayLike, u: ArrayLike, v: ArrayLike) -> Array:
        p, shape = self._points(p), self._split(p)[0]
        (u_shape, u_rate), (v_shape, v_rate) = self._split(floats(u) / p), self._split(floats(v) / p)
        of_shape = shape**2 * remainder(shape, 2) * u_shape * v_shape
        return of_shape + shape * (u_shape - u_rate) * (v_shape - v_rate)

    def _connection(self, p: Array, offset: Array) -> tuple[Array, Array]:
        shape = p[..., 0] * np.exp(offset[:, 0])
        of_shape = shape**2 * remainder(shape, 2)
        change = of_shape + shape**3 * remainder(shape, 3) / 2
        christoffel = stacked(change, 0, 0, -shape / 2, 0, shape / 2, shape / 2, 0)
        return matrix_2x2(of_shape, 0, 0, shape), christoffel.reshape(-1, 2, 2, 2)

    def _straight(self, p: Array, q: Array, t: Array, kind: str, start: Array | None = None) -> Array:
        if is_e(kind):
            return lerp(p, q, t)
        # Each end adds its own spread, and the gap between its mean and the mixture's.
        growth = self._offset(p, q)[..., 1]
        with np.errstate(all="ignore"):
            mixed = np.where(
                np.abs(growth) < 1, np.log1p(t * np.expm1(growth)), np.log(1 - t + t * np.exp(growth))
            )
            at_p = exp_gap(-mixed) - remainder(p[..., 0], 1)
            at_q = exp_gap(growth - mixed) - remainder(q[..., 0], 1)
            points = self._with_spread((1 - t) * at_p + t * at_q, p[..., 0] / p[..., 1] * np.exp(mixed))
        return self._require_inside(points, p, q, kind)

    def _average(self, points: Array, weights: Array, kind: str) -> Array:
        if is_e(kind):
            return super()._average(points, weights, kind)
        shape, rate = self._split(points)
        means = shape / rate
        mean = np.vecdot(weights, means)
        spreads = ratio_gap(means, column(mean)) - remainder(shape, 1)
        return self._with_spread(np.vecdot(weights, spreads), mean)

    def _step(self, p: Array, q: Array, kind: str) -> Array:
        if is_e(kind):
            return super()._step(p, q, kind)
        growth, mean = self._offset(p, q)[..., 1], p[..., 0] / p[..., 1]
        return stacked(growth - _spread_change(p[..., 0], q[..., 0]), mean * np.expm1(growth))

    def _m_rates(self, p: Array, q: Array, t: Array, points: Array) -> tuple[Array, Array]:
        """How fast the shape and the log of the mean change at `points`, time t along the m-geodesic."""
        growth = self._offset(p, q)[..., 1]
        of_mean = np.expm1(growth) / (1 - t + t * np.exp(growth))
        drift = np.where(
            np.abs(growth) < 1, exp_gap(growth) - t * np.expm1(growth) * of_mean, of_mean - growth
        )
        return -(_spread_change(p[..., 0], q[..., 0]) + drift) / remainder(points[..., 0], 2), of_mean

    def _flat_velocity(self, p: Array, q: Array, kind: str) -> Array:
        if is_e(kind):
            return q - p
        of_shape, of_mean = self._m_rates(p, q, floats(0), p)
        return stacked(of_shape, p[..., 1] * (of_shape / p[..., 0] - of_mean))

    def _speed(self, p: Array, q: Array, t: Array, kind: str) -> Array:
        if is_e(kind):
            return super()._speed(p, q, t, kind)
        points = self._straight(p, q, t, kind)
        (of_shape, of_mean), shape = self._m_rates(p, q, t, points), points[..., 0]
        return np.hypot(np.sqrt(remainder(shape, 2)) * of_shape, np.sqrt(shape) * of_mean)

    def _in_support(self, x: Array) -> Mask:
        return x > 0

    def _fitted(self, x: Array) -> Array:
        mean, deviations = mean_and_deviations(x)
        return self._with_spread(log_spread(x, mean, deviations), mean)

    def _drawn(self, p: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        return np.maximum(rng.gamma(p[..., 0], size=shape) / p[..., 1], TINIEST)

    def density(self, p: ArrayLike, x: ArrayLike) -> Array:
        (shape, rate), x = self._split(p), floats(x)
        logarithm = scipy.special.xlogy(shape - 1, np.abs(x)) - rate * np.abs(x) - self.potential(p)
        return np.exp(np.where(x < 0, -np.inf, logarithm))

    def quantile(self, p: ArrayLike, u: ArrayLike) -> Array:
        shape, rate = self._split(p)
        return scipy.special.gammaincinv(shape, u) / rate
