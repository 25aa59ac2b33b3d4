"""Gaussians on the line."""

from math import hypot, inf, log, pi, sqrt

import numpy as np
import scipy
from numpy.typing import ArrayLike

from duallyflat.geometry.core.kinds import is_e
from duallyflat.geometry.core.statistics.centroids import heaviest
from duallyflat.geometry.core.statistics.distributions import Distributions
from duallyflat.geometry.numerics.arrays import Array, Mask, column, floats, lerp, matrix_2x2, stacked
from duallyflat.geometry.numerics.stable import exp_gap, log_ratio, mean_and_deviations

_LOG_ROOT_TWO_PI = log(2 * pi) / 2


def _weighted_mean(a: Array, x: Array, b: Array, y: Array) -> Array:
    """(ax + by)/(a + b), exact when x = y and accurate when one weight is tiny."""
    return np.where(a >= b, x, y) + np.minimum(a, b) / (a + b) * np.where(a >= b, y - x, x - y)


class Gaussian(Distributions):
    """Points are (μ, σ). Formulas avoid θ and η, because at μ = 1e8 rounding in η has lost σ."""

    name = "gaussian"
    size = dim = 2
    requirement = "(mu, sigma) with sigma > 0"
    _curvature = -1

    def _inside(self, p: Array) -> Mask:
        return p[..., 1] > 0

    def _origin(self, p: Array) -> Array:
        return p * [1, 0]

    def natural(self, p: ArrayLike) -> Array:
        mu, sigma = self._split(p)
        return stacked(mu / sigma**2, -0.5 / sigma**2)

    def from_natural(self, theta: ArrayLike) -> Array:
        first, second = self._split(theta)
        variance = -0.5 / second
        return stacked(first * variance, np.sqrt(variance))

    def expectation(self, p: ArrayLike) -> Array:
        mu, sigma = self._split(p)
        return stacked(mu, mu**2 + sigma**2)

    def from_expectation(self, eta: ArrayLike) -> Array:
        mu, second_moment = self._split(eta)
        return stacked(mu, np.sqrt(second_moment - mu**2))

    def _natural_jacobian(self, p: ArrayLike) -> Array:
        mu, sigma = self._split(p)
        return matrix_2x2(sigma**-2, -2 * mu / sigma**3, 0, sigma**-3)

    def _expectation_jacobian(self, p: ArrayLike) -> Array:
        mu, sigma = self._split(p)
        return matrix_2x2(1, 0, 2 * mu, 2 * sigma)

    def potential(self, p: ArrayLike) -> Array:
        mu, sigma = self._split(p)
        return (mu / sigma) ** 2 / 2 + np.log(sigma) + _LOG_ROOT_TWO_PI

    def dual_potential(self, p: ArrayLike) -> Array:
        return -np.log(self._split(p)[1]) - (_LOG_ROOT_TWO_PI + 0.5)

    def kl(self, p: ArrayLike, q: ArrayLike) -> Array:
        (mu_p, sigma_p), (mu_q, sigma_q) = self._split(p), self._split(q)
        change = sigma_p - sigma_q
        x = change / sigma_q
        return (((mu_p - mu_q) / sigma_q) ** 2 + x**2) / 2 + exp_gap(log_ratio(sigma_p, sigma_q, change), x)

    def metric(self, p: ArrayLike) -> Array:
        precision = self._split(p)[1] ** -2
        return matrix_2x2(precision, 0, 0, 2 * precision)

    def _in_widths(self, p: ArrayLike, v: ArrayLike) -> tuple[Array, Array]:
        """The components of v in units of σ."""
        return self._split(floats(v) / self._points(p)[..., 1:])

    def inner(self, p: ArrayLike, u: ArrayLike, v: ArrayLike) -> Array:
        (u_mu, u_sigma), (v_mu, v_sigma) = self._in_widths(p, u), self._in_widths(p, v)
        return u_mu * v_mu + 2 * u_sigma * v_sigma

    def _quarter_turn(self, p: Array, v: Array) -> Array:
        v = np.broadcast_arrays(p, v)[1]
        return stacked(-sqrt(2) * v[..., 1], v[..., 0] / sqrt(2))

    def _step(self, p: Array, q: Array, kind: str) -> Array:
        (mu_p, sigma_p), (mu_q, sigma_q) = self._split(p), self._split(q)
        shift, widening = mu_q - mu_p, (sigma_q - sigma_p) * (sigma_q + sigma_p)
        if not is_e(kind):
            return stacked(shift, shift * (mu_p + mu_q) + widening)
        fall, narrower_mu = widening / sigma_p**2 / sigma_q**2, np.where(widening > 0, mu_p, mu_q)
        return stacked(shift / np.maximum(sigma_p, sigma_q) ** 2 - narrower_mu * fall, fall / 2)

    def _flat_velocity(self, p: Array, q: Array, kind: str) -> Array:
        (mu_p, sigma_p), (mu_q, sigma_q) = self._split(p), self._split(q)
        shift, widening = mu_q - mu_p, (sigma_q - sigma_p) * (sigma_q + sigma_p)
        if is_e(kind):
            return stacked(shift * (sigma_p / sigma_q) ** 2, widening / sigma_q**2 * sigma_p / 2)
        return stacked(shift, (widening + shift**2) / (2 * sigma_p))

    def _flat_follow(self, p: Array, v: Array, kind: str) -> Array:
        mu, sigma = self._split(p)
        shift, growth = self._in_widths(p, v)
        if is_e(kind):
            precision = 1 - 2 * growth
            return stacked(mu + sigma * shift / precision, sigma / np.sqrt(precision))
        return stacked(mu + sigma * shift, sigma * np.sqrt(1 + 2 * growth - shift**2))

    def reach(self, p: ArrayLike, v: ArrayLike, kind: str) -> float:
        shift, growth = map(float, self._in_widths(p, v))
        if is_e(kind):
            return 0.5 / growth if growth > 0 else inf
        if growth < 0:
            return 1 / (hypot(shift, growth) - growth)
        return (hypot(shift, growth) + growth) / shift / shift if shift else inf

    def _flat_transport(self, p: Array, q: Array, v: Array, kind: str) -> Array:
        (mu_p, sigma_p), (mu_q, sigma_q), (v_mu, v_sigma) = self._split(p), self._split(q), self._split(v)
        shift, ratio = mu_q - mu_p, sigma_q / sigma_p
        if is_e(kind):
            return stacked(ratio**2 * (v_mu + 2 * shift * v_sigma / sigma_p), ratio**3 * v_sigma)
        return stacked(v_mu, (sigma_p * v_sigma - shift * v_mu) / sigma_q)

    def _straight(self, p: Array, q: Array, t: Array, kind: str) -> Array:
        (mu_p, sigma_p), (mu_q, sigma_q) = self._split(p), self._split(q)
        rest = 1 - t
        if is_e(kind):
            a, b = rest / sigma_p**2, t / sigma_q**2
            return stacked(_weighted_mean(a, mu_p, b, mu_q), 1 / np.sqrt(a + b))
        variance = rest * sigma_p**2 + t * (sigma_q**2 + rest * (mu_q - mu_p) ** 2)
        return stacked(_weighted_mean(rest, mu_p, t, mu_q), np.sqrt(variance))

    def _average(self, points: Array, weights: Array, kind: str) -> Array:
        mu, sigma = self._split(points)
        if is_e(kind):
            weights = weights / sigma**2
        # Offsets from one of the means are exact where the means are close.
        origin, mass = heaviest(points, weights)[..., 0], weights.sum(axis=-1)
        offsets = mu - origin
        shift = np.vecdot(weights, offsets) / mass
        if is_e(kind):
            return stacked(origin[..., 0] + shift, 1 / np.sqrt(mass))
        offsets -= column(shift)
        variance = sum(np.einsum("...i,...i,...i", weights, part, part) for part in (offsets, sigma))
        return stacked(origin[..., 0] + shift, np.sqrt(variance))

    def _speed(self, p: Array, q: Array, t: Array, kind: str) -> Array:
        (mu_p, sigma_p), (mu_q, sigma_q) = self._split(p), self._split(q)
        shift, widening = mu_q - mu_p, (sigma_q - sigma_p) * (sigma_q + sigma_p)
        sigma = self._straight(p, q, t, kind)[..., 1]
        if is_e(kind):
            scale = (sigma / sigma_p) * (sigma / sigma_q)
            return scale * np.hypot(scale * shift / sigma, widening / (sqrt(2) * sigma_p * sigma_q))
        return np.hypot(shift / sigma, (widening + (1 - 2 * t) * shift**2) / sigma**2 / sqrt(2))

    def distance(self, p: ArrayLike, q: ArrayLike) -> Array:
        return 2 * sqrt(2) * np.arcsinh(self._half_chord(p, q))

    def _half_chord(self, p: ArrayLike, q: ArrayLike) -> Array:
        (mu_p, sigma_p), (mu_q, sigma_q) = self._split(p), self._split(q)
        width = np.sqrt(sigma_p * sigma_q)
        return np.sqrt(((mu_q - mu_p) / width) ** 2 / 8 + ((sigma_q - sigma_p) / width) ** 2 / 4)

    def _shortest(self, p: Array, q: Array, t: Array) -> Array:
        (mu_p, sigma_p), (mu_q, sigma_q) = self._split(p), self._split(q)
        # At this tiny floor sinh is linear, which also covers p = q.
        arc = np.maximum(self.distance(p, q) / sqrt(2), 1e-20)
        whole = np.sinh(arc)
        a, b = np.sinh((1 - t) * arc) / whole / sigma_p, np.sinh(t * arc) / whole / sigma_q
        return stacked(_weighted_mean(a, mu_p, b, mu_q), 1 / (a + b))

    def _log_map(self, p: Array, q: Array) -> Array:
        (mu_p, sigma_p), (mu_q, sigma_q) = self._split(p), self._split(q)
        shift, widening = mu_q - mu_p, (sigma_q - sigma_p) * (sigma_q + sigma_p)
        # This is arc / sinh(arc). Taken from the arc, the sinh would magnify the arc's rounding.
        half_chord = np.maximum(self._half_chord(p, q), 1e-20)
        scale = np.arcsinh(half_chord) / half_chord / np.hypot(1, half_chord) / sigma_q
        return stacked(scale * sigma_p * shift, scale * (widening + shift**2 / 2) / 2)

    def _exp_map(self, p: Array, v: Array) -> Array:
        (mu, sigma), (shift, growth) = self._split(p), self._in_widths(p, v)
        arc = np.hypot(shift / sqrt(2), growth)
        # Half of the angle from the vertical, whose sine and cosine have no cancellation in them.
        tilt = np.arctan2(np.abs(shift) / sqrt(2), np.abs(growth)) / 2
        outward = np.exp(np.copysign(arc, growth))
        width = sigma / (np.sin(tilt) ** 2 * outward + np.cos(tilt) ** 2 / outward)
        arc = np.maximum(arc, 1e-20)
        return stacked(mu + width * shift * np.sinh(arc) / arc, width)

    def _levi_civita(self, p: Array, q: Array, v: Array) -> Array:
        (mu_p, sigma_p), (mu_q, sigma_q), (v_mu, v_sigma) = self._split(p), self._split(q), self._split(v)
        # In the half-plane (μ/√2, σ) a vector turns as the semicircle does, and grows with σ.
        chord = sigma_p + sigma_q + 1j * (mu_q - mu_p) / sqrt(2)
        carried = (v_mu / sqrt(2) + 1j * v_sigma) * (chord.conj() / chord) * (sigma_q / sigma_p)
        return stacked(sqrt(2) * carried.real, carried.imag)

    def wasserstein_distance(self, p: ArrayLike, q: ArrayLike) -> Array:
        return np.hypot(*self._split(self._points(q) - self._points(p)))

    def wasserstein_geodesic(self, p: ArrayLike, q: ArrayLike, t: ArrayLike) -> Array:
        return lerp(self._points(p), self._points(q), t)

    def _fitted(self, x: Array) -> Array:
        mean, deviations = mean_and_deviations(x)
        return stacked(mean, np.sqrt((deviations**2).mean(axis=-1)))

    def _drawn(self, p: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        return rng.normal(*self._split(p), shape)

    def density(self, p: ArrayLike, x: ArrayLike) -> Array:
        mu, sigma = self._split(p)
        return np.exp(-(((floats(x) - mu) / sigma) ** 2) / 2 - _LOG_ROOT_TWO_PI) / sigma

    def quantile(self, p: ArrayLike, u: ArrayLike) -> Array:
        mu, sigma = self._split(p)
        return mu + sigma * scipy.special.ndtri(u)
