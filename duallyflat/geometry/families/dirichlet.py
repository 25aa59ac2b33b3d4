"""Dirichlet distributions, and beta distributions, which are those on two outcomes."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.core.family import checked_count
from duallyflat.geometry.core.kinds import is_e
from duallyflat.geometry.core.potential_family import PositiveParameters
from duallyflat.geometry.core.statistics.distributions import TINIEST, Distributions
from duallyflat.geometry.families.categorical import Categorical, normalised
from duallyflat.geometry.numerics.arrays import (
    Array,
    Mask,
    average,
    column,
    diagonal,
    floats,
    outer,
    prepend,
    total,
)
from duallyflat.geometry.numerics.log_gamma import log_gamma, remainder, remainder_gap, rise
from duallyflat.geometry.numerics.stable import (
    entropy_gap,
    log_ratio,
    log_spread,
    mean_and_deviations,
    ratio_gap,
    softmax,
)

# A Fisher–Rao solve holds n⁴ numbers for each of its nodes.
_MOST_FOR_FISHER_RAO = 20


def _largest(entries: Array) -> Mask:
    return np.arange(entries.shape[-1]) == entries.argmax(axis=-1, keepdims=True)


def _with_sum(entries: Array) -> Array:
    return prepend(column(total(entries)), entries)


def _less_first(entries: Array) -> Array:
    """The sum over the parameters, minus the term for their sum, which `_with_sum` put first."""
    return total(entries[..., 1:]) - entries[..., 0]


def _with_spreads(mean: Array, spreads: Array) -> Array:
    """The parameters that have E[log x] = log(mean) − spreads, or NaN. It keeps digits that η loses."""
    gap = column(total(mean * -np.expm1(-spreads)))
    a = 0.5 + mean * np.exp(-spreads) * (mean.shape[-1] - 1) / (2 * gap)
    for _ in range(400):
        # Newton's method, with each sum formed from parts that stay bounded as the parameters grow.
        parts = _with_sum(a)
        whole, slopes, bends = parts[..., :1], remainder(parts, 1), parts * remainder(parts, 2)
        excess = parts * bends / (1 + bends)  # a − 1/ϝ′(a)
        small = slopes[..., :1] - slopes[..., 1:] - spreads
        residual = small + log_ratio(mean, a / whole)
        weighted = total(a * small - whole * entropy_gap(a / whole, mean) - excess[..., 1:] * residual)
        growth = (residual + column(weighted / _less_first(excess))) / (1 + bends[..., 1:])
        a = a * np.exp(np.clip(growth, -1, 1))
        if not (going := np.abs(growth) > 1e-8).any():
            break
    return np.where(going, np.nan, a)


class Dirichlet(PositiveParameters, Distributions):
    """Points are the n concentrations a, and θ = a − 1. A sample is n probabilities."""

    name = "dirichlet"

    def __init__(self, n: int = 3) -> None:
        self.size = self.dim = checked_count(n, "outcomes", 2, 3000)
        self.anchor, self.outcome = np.full(n, 2.0), (self.size,)
        self.requirement = f"{n} concentrations above 0"
        self.support = f"rows of {Categorical(n).requirement}"

    def natural(self, p: ArrayLike) -> Array:
        return self._points(p) - 1

    def from_natural(self, theta: ArrayLike) -> Array:
        return self._points(theta) + 1

    def _derivative(self, p: Array, order: int) -> Array:
        if order == 3 and self.dim > _MOST_FOR_FISHER_RAO:
            raise BadInput(f"Fisher–Rao geodesics and curvature take at most {_MOST_FOR_FISHER_RAO} outcomes")
        largest = _largest(p)
        rest = total(p * ~largest)
        if order == 0:
            return total(np.where(largest, 0, log_gamma(p))) - rise(p.max(axis=-1), rest, 0)
        pure = -rise(p, np.where(largest, column(rest), column(total(p)) - p), order)
        if order == 1:
            return pure
        tensor = np.multiply.outer(-log_gamma(total(p), order), np.ones((self.dim,) * order))
        np.einsum("..." + "i" * order + "->...i", tensor)[...] = pure
        return tensor

    def _has_gradient(self, eta: Array, near: Array) -> Mask:
        return total(np.exp(eta)) < 1

    @np.errstate(all="ignore")
    def _solved(self, eta: Array, start: Array | None = None, steps: int = 400) -> Array:
        if start is None:
            # From ϝ(x) ≈ log(x − ½).
            gap = -total(np.where(_largest(eta), np.expm1(eta), np.exp(eta)))
            start = 0.5 + np.exp(eta) * (self.dim - 1) / column(2 * gap)
        return super()._solved(eta, start, steps)

    def dual_potential(self, p: ArrayLike) -> Array:
        parts = _with_sum(self._points(p))
        own = (parts - 1) * remainder(parts, 1) - remainder(parts) - np.log(parts)
        return _less_first(own) + (self.dim - 1) * log_gamma(parts[..., 0], 1)

    def kl(self, p: ArrayLike, q: ArrayLike) -> Array:
        p, q = self._points(p), self._points(q)
        of_counts = _less_first(remainder_gap(_with_sum(q), _with_sum(p), _with_sum(q - p)))
        mean_p, mean_q, logs = p / column(total(p)), q / column(total(q)), log_ratio(q, p)
        growth = np.expm1(logs - column(total(logs * _largest(p))))
        overall = column(total(mean_p * growth))
        change = mean_p * (growth - overall) / (1 + overall)
        return of_counts + total(q) * total(entropy_gap(mean_q, mean_p, change))

    def _average(self, points: Array, weights: Array, kind: str) -> Array:
        if is_e(kind):
            return super()._average(points, weights, kind)
        # Each point adds its own spreads, and the gaps between its mean and the mixture's.
        sums = column(total(points))
        mean = average(points / sums, weights)
        spreads = ratio_gap(points / sums, mean[..., None, :]) + remainder(sums, 1) - remainder(points, 1)
        return _with_spreads(mean, average(spreads, weights))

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

    def _in_support(self, x: Array) -> Mask:
        return Categorical(self.size).contains(x)

    def _fitted(self, x: Array) -> Array:
        x = normalised(x).mT
        mean, deviations = mean_and_deviations(x)
        return _with_spreads(mean, log_spread(x, mean, deviations))

    def _drawn(self, p: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        # These are logarithms of gamma variables, which for small concentrations would all underflow.
        shape = (*shape, self.size)
        logs = np.log(rng.gamma(p + 1, size=shape)) - rng.exponential(size=shape) / p
        return np.maximum(softmax(logs), TINIEST)

    def density(self, p: ArrayLike, x: ArrayLike) -> Array:
        """At probabilities x (..., n), with respect to all of them but one."""
        x = self._points(x)
        logarithm = total(scipy.special.xlogy(self.natural(p), np.abs(x))) - self.potential(p)
        return np.exp(np.where(x.min(axis=-1) >= 0, logarithm, -np.inf))


class Beta(Dirichlet):
    """Points are (a, b). A sample is one probability."""

    name = "beta"

    def __init__(self) -> None:
        super().__init__(2)
        self.requirement, self.support, self.outcome = "(a, b), both above 0", "numbers between 0 and 1", ()

    def _in_support(self, x: Array) -> Mask:
        return (x > 0) & (x < 1)

    def _fitted(self, x: Array) -> Array:
        # 1 − x is rounded, so its deviations come from x.
        both, deviations = np.stack([x, 1 - x], axis=-2), mean_and_deviations(x)[1]
        mean = mean_and_deviations(both)[0]
        return _with_spreads(mean, log_spread(both, mean, np.stack([deviations, -deviations], axis=-2)))

    def _drawn(self, p: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        return np.minimum(super()._drawn(p, shape, rng)[..., 0], np.nextafter(1, 0))

    def density(self, p: ArrayLike, x: ArrayLike) -> Array:
        (a, b), inside = self._split(p), np.clip(floats(x), 0, 1)
        logarithm = scipy.special.xlogy(a - 1, inside) + scipy.special.xlog1py(b - 1, -inside)
        return np.exp(np.where(inside == floats(x), logarithm - self.potential(p), -np.inf))

    def quantile(self, p: ArrayLike, u: ArrayLike) -> Array:
        return scipy.special.betaincinv(*self._split(p), u)
