"""Multivariate normal distributions."""

from functools import partial
from math import log, pi

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.geometry.core.family import SolvedPairwise, checked_count
from duallyflat.geometry.core.geodesic import ConstantSpeed, Geodesic
from duallyflat.geometry.core.kinds import is_e
from duallyflat.geometry.core.statistics.centroids import heaviest
from duallyflat.geometry.core.statistics.distributions import Distributions
from duallyflat.geometry.families.gaussian import Gaussian
from duallyflat.geometry.families.normal_geodesic import (
    carried,
    followed,
    initial_velocity,
    lengths,
    shifted,
    shifted_and_stretched,
    stretched,
)
from duallyflat.geometry.numerics.arrays import (
    Array,
    Mask,
    apply,
    average,
    column,
    floats,
    inverse,
    lerp,
    outer,
    solve,
    stacked,
    total,
)
from duallyflat.geometry.numerics.exits import time_to_zero
from duallyflat.geometry.numerics.roots import fixed_point
from duallyflat.geometry.numerics.stable import exp_gap, mean_and_deviations

# This close, the mean of the e- and m-geodesics is the Fisher–Rao one to within rounding.
_NEAR = 1e-5


def _factor(covariance: Array) -> Array:
    """The lower triangular L with LLᵀ equal to the covariance."""
    return floats(np.linalg.cholesky(covariance))


def _whitener(covariance: Array) -> Array:
    return inverse(_factor(covariance))


def _log_eigenvalues(a: Array, b: Array) -> Array:
    """The logarithms of the eigenvalues of b⁻¹a."""
    whitener = _whitener(b)
    change = np.linalg.eigvalsh(whitener @ (a - b) @ whitener.mT)
    stretches = np.linalg.svd(whitener @ _factor(a), compute_uv=False)
    near = np.abs(change).max(axis=-1, keepdims=True) < 0.5
    return np.where(near, np.log1p(np.maximum(change, -0.5)), 2 * np.log(stretches))


def _geometric_mean(a: Array, b: Array) -> Array:
    """The X with Xa⁻¹X = b."""
    axes, stretches, _ = np.linalg.svd(_whitener(a) @ _factor(b))
    axes = _factor(a) @ axes
    return axes * stretches[..., None, :] @ axes.mT


def _kronecker(a: Array) -> Array:
    """The matrix of X ↦ aXaᵀ on flattened X."""
    return np.einsum("...ik,...jl->...ijkl", a, a).reshape(*a.shape[:-2], a.shape[-1] ** 2, -1)


class MultivariateNormal(SolvedPairwise, Distributions):
    """A point is the mean followed by the covariance, row by row; θ, η and tangents are laid out alike."""

    name = "multivariate-normal"

    def __init__(self, d: int = 2) -> None:
        self.d = checked_count(d, "dimensions", 1, 3000)
        self.size = self.dim = d + d * d
        self._curvature = -d * (d + 1) ** 2 / 4
        self.requirement = f"a mean of length {d}, then a positive-definite {d} × {d} covariance row by row"
        self.outcome, self.support = (self.d,), f"rows of {d} finite numbers"

    def point(self, mean: ArrayLike, covariance: ArrayLike) -> Array:
        """The flat point for a mean (..., d) and a covariance (..., d, d)."""
        mean, covariance = floats(mean), floats(covariance)
        points = np.empty((*np.broadcast_shapes(mean.shape[:-1], covariance.shape[:-2]), self.size))
        points[..., : self.d] = mean
        points[..., self.d :] = ((covariance + covariance.mT) / 2).reshape(*covariance.shape[:-2], self.d**2)
        return points

    def moments(self, p: ArrayLike) -> tuple[Array, Array]:
        """The mean (..., d) and the covariance (..., d, d)."""
        p = self._points(p)
        return p[..., : self.d], p[..., self.d :].reshape(*p.shape[:-1], self.d, self.d)

    def _symmetrised(self, v: Array) -> Array:
        return self.point(*self.moments(v))

    def _inside(self, p: Array) -> Mask:
        covariance = self.moments(p)[1]
        widths = np.sqrt(np.einsum("...ii->...i", covariance))
        correlation = np.nan_to_num(covariance / outer(widths, widths), nan=-1, posinf=2, neginf=-2)
        symmetric = (np.abs(correlation - correlation.mT) <= 1e-9).all(axis=(-2, -1))
        return symmetric & (np.linalg.eigvalsh(correlation)[..., 0] > 1e-15)

    def _origin(self, p: Array) -> Array:
        return p * (np.arange(self.size) < self.d)

    def natural(self, p: ArrayLike) -> Array:
        mean, covariance = self.moments(p)
        return self.point(solve(covariance, mean), -inverse(covariance) / 2)

    def from_natural(self, theta: ArrayLike) -> Array:
        first, second = self.moments(theta)
        return self.point(solve(-2 * second, first), inverse(-2 * second))

    def expectation(self, p: ArrayLike) -> Array:
        mean, covariance = self.moments(p)
        return self.point(mean, covariance + outer(mean, mean))

    def from_expectation(self, eta: ArrayLike) -> Array:
        mean, second_moment = self.moments(eta)
        return self.point(mean, second_moment - outer(mean, mean))

    def _natural_jacobian(self, p: ArrayLike) -> Array:
        (mean, covariance), jacobian, d = self.moments(p), self.metric(p), self.d
        coupling = inverse(covariance)[..., None] * solve(covariance, mean)[..., None, None, :]
        jacobian[..., :d, d:] = -coupling.reshape(*mean.shape, d * d)
        return jacobian

    def _expectation_jacobian(self, p: ArrayLike) -> Array:
        mean, jacobian, d = self.moments(p)[0], self._identity(p), self.d
        coupling = np.einsum("...i,jk->...ijk", mean, np.eye(d))
        jacobian[..., d:, :d] = (coupling + coupling.swapaxes(-3, -2)).reshape(*mean.shape[:-1], d * d, d)
        return jacobian

    def potential(self, p: ArrayLike) -> Array:
        mean, covariance = self.moments(p)
        return (total(mean * solve(covariance, mean)) - self.d) / 2 - self.dual_potential(p)

    def dual_potential(self, p: ArrayLike) -> Array:
        return -(np.linalg.slogdet(self.moments(p)[1])[1] + self.d * (log(2 * pi) + 1)) / 2

    def kl(self, p: ArrayLike, q: ArrayLike) -> Array:
        (mean_p, cov_p), (mean_q, cov_q) = self.moments(p), self.moments(q)
        shift = apply(_whitener(cov_q), mean_p - mean_q)
        return total(exp_gap(_log_eigenvalues(cov_p, cov_q)) + shift**2) / 2

    def metric(self, p: ArrayLike) -> Array:
        precision, d = inverse(self.moments(p)[1]), self.d
        metric = np.zeros((*precision.shape[:-2], self.dim, self.dim))
        metric[..., :d, :d], metric[..., d:, d:] = precision, _kronecker(precision) / 2
        return metric

    def _whitened(self, p: ArrayLike, v: ArrayLike) -> tuple[Array, Array]:
        whitener, (shift, widening) = _whitener(self.moments(p)[1]), self.moments(v)
        return apply(whitener, shift), whitener @ widening @ whitener.mT

    def inner(self, p: ArrayLike, u: ArrayLike, v: ArrayLike) -> Array:
        (u_mean, u_cov), (v_mean, v_cov) = self._whitened(p, u), self._whitened(p, v)
        return total(u_mean * v_mean + total(u_cov * v_cov) / 2)

    def _flat_velocity(self, p: Array, q: Array, kind: str) -> Array:
        (mean_p, cov_p), (mean_q, cov_q) = self.moments(p), self.moments(q)
        shift, widening = mean_q - mean_p, cov_q - cov_p
        if is_e(kind):
            ratio = cov_p @ inverse(cov_q)
            return self.point(apply(ratio, shift), ratio @ widening)
        return self.point(shift, widening + outer(shift, shift))

    def _flat_follow(self, p: Array, v: Array, kind: str) -> Array:
        (mean, covariance), (shift, widening) = self.moments(p), self.moments(v)
        if is_e(kind):
            gain = covariance @ inverse(covariance - widening)
            return self.point(mean + apply(gain, shift), gain @ covariance)
        return self.point(mean + shift, covariance + widening - outer(shift, shift))

    def reach(self, p: ArrayLike, v: ArrayLike, kind: str) -> float:
        shift, widening = self._whitened(p, v)
        rate = -widening if is_e(kind) else np.block([[widening, shift[:, None]], [shift, np.zeros(1)]])
        return time_to_zero(1, np.linalg.eigvalsh(rate))

    def _straight(self, p: Array, q: Array, t: Array, kind: str) -> Array:
        (mean_p, cov_p), (mean_q, cov_q) = self.moments(p), self.moments(q)
        shift = mean_q - mean_p
        if is_e(kind):
            covariance = inverse(lerp(inverse(cov_p), inverse(cov_q), column(t)))
            return self.point(mean_p + column(t) * apply(covariance, solve(cov_q, shift)), covariance)
        widening = column(column(t * (1 - t))) * outer(shift, shift)
        return self.point(lerp(mean_p, mean_q, t), lerp(cov_p, cov_q, column(t)) + widening)

    def _average(self, points: Array, weights: Array, kind: str) -> Array:
        origin = self._origin(heaviest(points, weights))
        points = points - origin
        if is_e(kind):
            return super()._average(points, weights, kind) + origin[..., 0, :]
        mean, covariance = self.moments(average(points, weights))
        offsets = self.moments(points)[0] - mean[..., None, :]
        return self.point(mean, covariance + (column(weights) * offsets).mT @ offsets) + origin[..., 0, :]

    def _jeffreys_centroid(self, m: Array, e: Array) -> Array:
        # The best covariance for a mean has a closed form, and so has the best mean for a covariance.
        (mean_m, cov_m), (mean_e, cov_e) = self.moments(m), self.moments(e)

        def covariance(mean: Array) -> Array:
            return _geometric_mean(cov_e, cov_m + outer(mean - mean_m, mean - mean_m))

        def improved(mean: Array) -> Array:
            return mean_e + apply(cov_e, solve(cov_e + covariance(mean), mean_m - mean_e))

        mean = fixed_point(improved, mean_e)
        return self.point(mean, covariance(mean))

    def _speed(self, p: Array, q: Array, t: Array, kind: str) -> Array:
        (mean_p, cov_p), (mean_q, cov_q) = self.moments(p), self.moments(q)
        shift, widening, points = mean_q - mean_p, cov_q - cov_p, self._straight(p, q, t, kind)
        if is_e(kind):
            covariance = self.moments(points)[1]
            to_p, to_q = covariance @ inverse(cov_p), covariance @ inverse(cov_q)
            return self.norm(points, self.point(apply(to_p @ to_q, shift), to_p @ widening @ to_q.mT))
        return self.norm(
            points, self.point(shift, widening + column(column(1 - 2 * t)) * outer(shift, shift))
        )

    def _relative(self, p: Array, q: Array) -> tuple[Array, Array]:
        """The mean of q and a factor of its covariance, in coordinates that make p the standard normal."""
        (mean_p, cov_p), (mean_q, cov_q) = self.moments(p), self.moments(q)
        whitener = _whitener(cov_p)
        return apply(whitener, mean_q - mean_p), whitener @ _factor(cov_q)

    def _coloured(self, p: Array, shift: Array, spread: Array, origin: ArrayLike = 0) -> Array:
        """The inverse of `_whitened`. With the mean of p as `origin`, it gives a point."""
        factor = _factor(self.moments(p)[1])
        return self.point(floats(origin) + apply(factor, shift), factor @ spread @ factor.mT)

    def distance(self, p: ArrayLike, q: ArrayLike) -> Array:
        p, q = np.broadcast_arrays(self._validate_batch(p), self._validate_batch(q))
        (shift, stretch), cov_p, cov_q = self._relative(p, q), self.moments(p)[1], self.moments(q)[1]
        same_mean, same_covariance = ~shift.any(axis=-1), (cov_p == cov_q).all(axis=(-2, -1))
        result = np.array(self.norm((p + q) / 2, q - p))
        solved = ~same_mean & ~same_covariance & (result >= _NEAR)
        result[solved] = lengths(shift[solved], stretch[solved])
        result[same_mean] = np.sqrt(total(_log_eigenvalues(cov_q[same_mean], cov_p[same_mean]) ** 2) / 2)
        on_a_line = Gaussian().distance((0, 1), stacked(np.linalg.norm(shift, axis=-1), 1))
        return np.where(same_covariance, on_a_line, result)[()]

    def _shortest_path(self, p: Array, q: Array) -> Geodesic:
        (shift, stretch), length = self._relative(p, q), float(self.distance(p, q))
        if not shift.any():
            standard = stretched(stretch)
        elif (p == q)[self.d :].all():
            standard = shifted(shift)
        elif length < _NEAR:
            e, m = (partial(self._straight, p, q, kind=kind) for kind in "em")
            return ConstantSpeed(lambda t: (e(t) + m(t)) / 2, length)
        else:
            standard = shifted_and_stretched(shift, stretch)
        return ConstantSpeed(lambda t: self._coloured(p, *standard(t), p[: self.d]), length)

    def _log_map(self, p: Array, q: Array) -> Array:
        p, q = np.broadcast_arrays(p, q)
        v = (self._flat_velocity(p, q, "e") + self._flat_velocity(p, q, "m")) / 2
        far = self.norm(p, q - p) >= _NEAR
        v[far] = self._coloured(p[far], *initial_velocity(*self._relative(p[far], q[far])))
        return v

    def _exp_map(self, p: Array, v: Array) -> Array:
        return self._coloured(p, *followed(*self._whitened(p, v)), p[..., : self.d])

    def _levi_civita(self, p: Array, q: Array, v: Array) -> Array:
        heading, v = np.broadcast_arrays(self._log_map(p, q), v)
        return self._coloured(p, *carried(*self._whitened(p, heading), *self._whitened(p, v)))

    def _matched_factors(self, p: ArrayLike, q: ArrayLike) -> tuple[Array, Array]:
        """The factors of the two covariances that are nearest each other. Optimal transport joins them."""
        start, end = _factor(self.moments(p)[1]), _factor(self.moments(q)[1])
        left, _, right = np.linalg.svd(end.mT @ start)
        return start, end @ left @ right

    def wasserstein_distance(self, p: ArrayLike, q: ArrayLike) -> Array:
        """The 2-Wasserstein distance."""
        shift, widening = self.moments(self._points(q) - self._points(p))
        # The distance between the factors, from their sum and the change in covariance, which do not cancel.
        axes, sizes, _ = np.linalg.svd(np.add(*self._matched_factors(p, q)))
        steps = axes.mT @ widening @ axes / np.hypot(sizes[..., None], sizes[..., None, :])
        return np.sqrt(total(shift**2 + 2 * total(steps**2)))

    def wasserstein_geodesic(self, p: ArrayLike, q: ArrayLike, t: ArrayLike) -> Array:
        """The normal at time t as optimal transport moves p to q."""
        factor = lerp(*self._matched_factors(p, q), column(t))
        return self.point(lerp(self.moments(p)[0], self.moments(q)[0], t), factor @ factor.mT)

    def _fitted(self, x: Array) -> Array:
        (mean, deviations), count = mean_and_deviations(x.mT), x.shape[-2]
        # Rounding must not pass off too few samples as spanning the space.
        return self.point(mean, deviations @ deviations.mT / count * (count > self.d))

    def _drawn(self, p: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        mean, covariance = self.moments(p)
        return mean + apply(_factor(covariance), rng.standard_normal((*shape, self.d)))
