"""Beta distributions."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from duallyflat.geometry.core.potential_family import PositivePair
from duallyflat.geometry.numerics.arrays import (
    Array,
    Mask,
    column,
    diagonal,
    floats,
    matrix_2x2,
    outer,
    stacked,
    tensor_2x2x2,
    total,
)
from duallyflat.geometry.numerics.log_gamma import log_gamma, remainder, remainder_gap, rise
from duallyflat.geometry.numerics.stable import entropy_gap, log_ratio


class Beta(PositivePair):
    """Points are (a, b)."""

    name = "beta"
    anchor = floats([2, 2])
    requirement = "(a, b), both above 0"

    def natural(self, p: ArrayLike) -> Array:
        return self._points(p) - 1

    def from_natural(self, theta: ArrayLike) -> Array:
        return self._points(theta) + 1

    def _derivative(self, p: Array, order: int) -> Array:
        if order == 0:
            small, large = p.min(axis=-1), p.max(axis=-1)
            return log_gamma(small) - rise(large, small, 0)
        pure = -rise(p, p[..., ::-1], order)
        if order == 1:
            return pure
        (of_a, of_b), mixed = self._split(pure), -log_gamma(total(p), order)
        return matrix_2x2(of_a, mixed, mixed, of_b) if order == 2 else tensor_2x2x2(of_a, mixed, mixed, of_b)

    def _has_gradient(self, eta: Array, near: Array) -> Mask:
        return total(np.exp(eta)) < 1

    @np.errstate(all="ignore")
    def _solved(self, eta: Array, start: Array | None = None, steps: int = 400) -> Array:
        # From ϝ(x) ≈ log(x − ½).
        guess = 0.5 + np.exp(eta) / column(-2 * (np.expm1(eta.max(axis=-1)) + np.exp(eta.min(axis=-1))))
        return super()._solved(eta, guess if start is None else start, steps)

    def dual_potential(self, p: ArrayLike) -> Array:
        a, b = self._split(p)
        parts = stacked(a, b, a + b)
        own = (parts - 1) * remainder(parts, 1) - remainder(parts) - np.log(parts)
        return own @ [1, 1, -1] + log_gamma(a + b, 1)

    def kl(self, p: ArrayLike, q: ArrayLike) -> Array:
        p, q = self._points(p), self._points(q)
        with_sum = np.array([[1, 0, 1], [0, 1, 1]])
        of_counts = remainder_gap(q @ with_sum, p @ with_sum, (q - p) @ with_sum) @ [1, 1, -1]
        mean_p, mean_q = p / column(total(p)), q / column(total(q))
        change = mean_p[..., 0] * mean_q[..., 1] * np.expm1(log_ratio(q, p) @ [1, -1])
        return of_counts + total(q) * total(entropy_gap(mean_q, mean_p, stacked(change, -change)))

    def _offset(self, p: Array, q: Array) -> Array:
        return log_ratio(q, p)

    def _moved(self, p: Array, offset: Array) -> Array:
        return p * np.exp(offset)

    def _offset_rate(self, p: Array, v: Array) -> Array:
        return v / p

    def _connection(self, p: Array, offset: Array) -> tuple[Array, Array]:
        points, (metric, christoffel) = self._moved(p, offset), super()._connection(p, offset)
        scale = outer(points, points)
        metric = metric * scale
        return metric, christoffel * scale[:, None] * points[..., None, None] + diagonal(metric)

    def density(self, p: ArrayLike, x: ArrayLike) -> Array:
        (a, b), inside = self._split(p), np.clip(floats(x), 0, 1)
        logarithm = scipy.special.xlogy(a - 1, inside) + scipy.special.xlog1py(b - 1, -inside)
        return np.exp(np.where(inside == floats(x), logarithm - self.potential(p), -np.inf))

    def quantile(self, p: ArrayLike, u: ArrayLike) -> Array:
        return scipy.special.betaincinv(*self._split(p), u)
