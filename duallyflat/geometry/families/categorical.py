"""Distributions on finitely many outcomes."""

from math import inf, sqrt

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.core.chart import Chart
from duallyflat.geometry.core.edge import at_edge, first_zero, lerp_logs
from duallyflat.geometry.core.family import checked_count
from duallyflat.geometry.core.kinds import is_e
from duallyflat.geometry.core.statistics.distributions import Distributions
from duallyflat.geometry.families.rates import jeffreys_ratio
from duallyflat.geometry.numerics.arrays import (
    Array,
    Mask,
    all_positive,
    apply,
    average,
    column,
    diagonal,
    floats,
    lerp,
    outer,
    prepend,
    repeated,
    stacked,
    total,
)
from duallyflat.geometry.numerics.exits import time_to_zero
from duallyflat.geometry.numerics.failures import NoSolution
from duallyflat.geometry.numerics.roots import fixed_point
from duallyflat.geometry.numerics.stable import (
    entropy_gap,
    log_ratio,
    root_change,
    signed_square,
    softmax,
    times_log,
)

_CORNERS = np.array([[0, 0], [1, 0], [0.5, sqrt(3) / 2]])
# Orthonormal axes of the plane of centred logits, pointing as the triangle's axes do.
_CENTRED_AXES = sqrt(2) * (_CORNERS - _CORNERS.mean(axis=0))


def _sums(p: Array) -> Array:
    sums = total(p)
    if not sums.all():
        raise BadInput("the probabilities sum to 0; give at least one above 0")
    return sums


def normalised(p: Array) -> Array:
    sums = _sums(p)
    # Dividing along a short axis is slow, and there is usually nothing to gain by it.
    return p if sums.min(initial=1) > 1 - 1e-15 and sums.max(initial=1) < 1 + 1e-15 else p / column(sums)


def normalised_pair(p: Array, q: Array) -> tuple[Array, Array, Array]:
    """p and q divided by their sums, and p − q free of the rounding of that division."""
    change, total_p = p - q, column(_sums(p))
    q = normalised(q)
    return p / total_p, q, (change - q * column(total(change))) / total_p


def _logits(theta: ArrayLike) -> Array:
    return prepend(0.0, floats(theta))


def _theta(logits: Array) -> Array:
    """θ, which is the logits minus that of outcome 0."""
    return logits[..., 1:] - logits[..., :1]


def _from_likeliest(p: Array, scores: Array) -> Array:
    """Scores minus that of the likeliest outcome, so that nothing cancels in their mean."""
    p, scores = np.broadcast_arrays(p, scores)
    return scores - np.take_along_axis(scores, p.argmax(axis=-1, keepdims=True), axis=-1)


def _centred(p: Array, scores: Array) -> Array:
    """Scores minus their mean under p."""
    scores = _from_likeliest(p, scores)
    return scores - column(total(p * scores))


def _complements(p: Array) -> Array:
    """1 − p, with the largest entry's complement summed from the rest."""
    largest = p > 0.75
    return np.where(largest, column(total(p * ~largest)), 1 - p)


def _logarithm(p: Array) -> Array:
    return np.where(p > 0.75, np.log1p(-np.minimum(_complements(p), 0.5)), np.log(p))


class Categorical(Distributions):
    """Points are all n probabilities, read as divided by their sum. Tangent vectors are in θ."""

    name = "categorical"

    def __init__(self, n: int = 3) -> None:
        self.size = checked_count(n, "outcomes", 2, 10**7)
        self.dim = self.size - 1
        self._curvature = self.dim * (self.dim - 1) / 4
        self.requirement = f"{n} probabilities above 0 that sum to 1"
        self.support = f"whole numbers from 0 to {n - 1}"

    def _normalised_pair(self, p: ArrayLike, q: ArrayLike) -> tuple[Array, Array, Array]:
        return normalised_pair(self._points(p), self._points(q))

    def _probabilities(self, p: ArrayLike) -> Array:
        return normalised(self._points(p))

    def _inside(self, p: Array) -> Mask:
        return all_positive(p) & self._sums_to_one(p)

    def _sums_to_one(self, p: Array) -> Mask:
        # Leave room for probabilities rounded to two decimals.
        return np.abs(total(p) - 1) <= min(0.005 * self.size, 0.05) + 1e-12

    def on_edge(self, p: Array) -> Mask:
        return (p.min(axis=-1) == 0) & self._sums_to_one(p)

    def _edge_point(self, p: Array, v: Array) -> Array:
        p = normalised(p)
        return first_zero(p, _centred(p, _logits(v)))

    def _touches_edge(self, p: ArrayLike) -> bool:
        return not floats(p).all()

    def validate(self, p: ArrayLike) -> Array:
        return normalised(super().validate(p))

    @at_edge("θ")
    def natural(self, p: ArrayLike) -> Array:
        p = self._points(p)
        return log_ratio(p[..., 1:], p[..., :1])

    def from_natural(self, theta: ArrayLike) -> Array:
        logits = _logits(self._coordinates(theta))
        if (certain := logits == inf).any():
            if certain.sum(axis=-1).max() > 1:
                raise NoSolution(
                    "several coordinates of θ are inf, which names no one point; give finite ones"
                )
            logits = np.where(certain.any(axis=-1, keepdims=True), np.where(certain, 0, -inf), logits)
        return softmax(logits)

    def expectation(self, p: ArrayLike) -> Array:
        return self._probabilities(p)[..., 1:].copy()

    def from_expectation(self, eta: ArrayLike) -> Array:
        eta = self._coordinates(eta)
        return prepend(1 - column(total(eta)), eta)

    def _coordinates(self, values: ArrayLike) -> Array:
        values = np.atleast_1d(floats(values))
        if values.shape[-1] != self.dim:
            raise BadInput(f"{self.size} outcomes have {self.dim} coordinates; leave out outcome 0")
        return values

    @at_edge("ψ")
    def potential(self, p: ArrayLike) -> Array:
        return -_logarithm(self._probabilities(p))[..., 0]

    @at_edge("ψ*")
    def dual_potential(self, p: ArrayLike) -> Array:
        p = self._probabilities(p)
        return total(times_log(p, _logarithm(p)))

    def kl(self, p: ArrayLike, q: ArrayLike) -> Array:
        return total(entropy_gap(*self._normalised_pair(p, q)))

    def descent_rate(self, p: Array, r: Array, tangent: Array, kind: str) -> Array:
        if is_e(kind):
            return super().descent_rate(p, r, tangent, kind)
        # Where the first probability is tiny the velocity loses digits, so pair the changes in η and θ.
        return total(normalised_pair(p, r)[2] * _from_likeliest(r, _logits(tangent)))

    @at_edge("the leftover", points=3)
    def leftover(self, p: ArrayLike, q: ArrayLike, r: ArrayLike) -> Array:
        return total(times_log(self._normalised_pair(p, q)[2], log_ratio(*self._normalised_pair(q, r))))

    def _covariance(self, p: ArrayLike) -> Array:
        """diag(p) − ppᵀ over all n outcomes."""
        p = self._probabilities(p)
        return np.where(np.eye(self.size, dtype=bool), diagonal(p * _complements(p)), -outer(p, p))

    def metric(self, p: ArrayLike) -> Array:
        return self._covariance(p)[..., 1:, 1:]

    def _probability_rates(self, p: ArrayLike, v: ArrayLike) -> Array:
        """How fast each probability changes along v."""
        p = self._probabilities(p)
        return p * _centred(p, _logits(v))

    def inner(self, p: ArrayLike, u: ArrayLike, v: ArrayLike) -> Array:
        return total(self._probability_rates(p, u) * _centred(self._probabilities(p), _logits(v)))

    def _quarter_turn(self, p: Array, v: Array) -> Array:
        rates = self._probability_rates(p, v)
        return stacked(-rates[..., 2], rates[..., 1]) / np.sqrt(p).prod(axis=-1, keepdims=True)

    def _step(self, p: Array, q: Array, kind: str) -> Array:
        return self.velocity(p, q, kind) if is_e(kind) else self._normalised_pair(q, p)[2][..., 1:]

    def _flat_velocity(self, p: Array, q: Array, kind: str) -> Array:
        end, start, change = self._normalised_pair(q, p)
        return _theta(log_ratio(end, start, change) if is_e(kind) else change / start)

    def _flat_follow(self, p: Array, v: Array, kind: str) -> Array:
        p = self._probabilities(p)
        growth = _centred(p, _logits(v))
        return softmax(np.log(p) + growth) if is_e(kind) else p * (1 + growth)

    def reach(self, p: ArrayLike, v: ArrayLike, kind: str) -> float:
        return inf if is_e(kind) else time_to_zero(1, _centred(self._probabilities(p), _logits(v)))

    def _flat_transport(self, p: Array, q: Array, v: Array, kind: str) -> Array:
        if is_e(kind):
            return v + np.zeros_like(p + q)[..., 1:]
        return _theta(self._probability_rates(p, v) / self._probabilities(q))

    def _straight(self, p: Array, q: Array, t: Array, kind: str) -> Array:
        if is_e(kind):
            return softmax(lerp_logs(np.log(p), np.log(q), t))
        return lerp(normalised(p), normalised(q), t)

    def _average(self, points: Array, weights: Array, kind: str) -> Array:
        if is_e(kind):
            return softmax(average(np.log(points), weights))
        return average(points, weights / total(points))

    # Tangent vectors in θ cannot reach the edge or hold every tiny probability, so these two do without them.

    def _jeffreys_centroid(self, m: Array, e: Array) -> Array:
        # It is that of positive measures, with e rescaled by the factor that makes the sum 1.
        def newton(level: Array) -> Array:
            ratios = jeffreys_ratio(m, e, level)
            mass, rate = total(m / ratios), total(m / ratios / (1 + ratios))
            return level + column(np.log(mass) * mass / rate)

        return normalised(m / jeffreys_ratio(m, e, fixed_point(newton, np.ones_like(m[..., :1]))))

    def _karcher_mean(self, points: Array, weights: Array) -> Array:
        roots = np.sqrt(normalised(points))

        def improved(mean: Array) -> Array:
            # On the sphere, the mean is along the sum of the points, each weighted by angle / sin(angle).
            cosines = np.minimum(apply(roots, mean), 1 - 1e-16)
            pull = average(roots, weights * np.arccos(cosines) / np.sqrt((1 - cosines) * (1 + cosines)))
            return pull / column(np.sqrt(total(pull**2)))

        return fixed_point(improved, np.sqrt(average(roots**2, weights))) ** 2

    def _speed(self, p: Array, q: Array, t: Array, kind: str) -> Array:
        points = self._straight(p, q, t, kind)
        if is_e(kind):
            return np.sqrt(total(points * _centred(points, log_ratio(*self._normalised_pair(q, p))) ** 2))
        change = self._normalised_pair(q, p)[2]
        return np.sqrt(total(change / points * change))

    def _on_sphere(self, p: ArrayLike, q: ArrayLike) -> tuple[Array, Array, Array, Array]:
        """√p and √q, which lie on the unit sphere, √p − √q, and the angle between them."""
        p, q, change = self._normalised_pair(p, q)
        p, q = np.sqrt(p), np.sqrt(q)
        chord = root_change(p, q, change)
        return p, q, chord, 2 * np.arcsin(np.sqrt(total(chord**2)) / 2)

    def distance(self, p: ArrayLike, q: ArrayLike) -> Array:
        return 2 * self._on_sphere(p, q)[3]

    def _shortest(self, p: Array, q: Array, t: Array) -> Array:
        root_p, root_q, _, angle = self._on_sphere(p, q)
        # At this tiny floor the sine is linear, which also covers p = q.
        angle = np.maximum(angle, 1e-20)
        whole = np.sin(angle)
        a, b = np.sin((1 - t) * angle) / whole, np.sin(t * angle) / whole
        return (column(a) * root_p + column(b) * root_q) ** 2

    def _log_map(self, p: Array, q: Array) -> Array:
        root_p, _, chord, angle = self._on_sphere(p, q)
        return _theta(chord / root_p) * column(-2 / np.sinc(angle / np.pi))

    def _exp_map(self, p: Array, v: Array) -> Array:
        p = normalised(p)
        growth = _centred(p, _logits(v)) / 2
        angle = column(np.sqrt(total(p * growth * growth)))
        return signed_square(np.sqrt(p) * (np.cos(angle) + growth * np.sinc(angle / np.pi)))

    def _levi_civita(self, p: Array, q: Array, v: Array) -> Array:
        root_p, root_q, chord, angle = self._on_sphere(p, q)
        scores = _centred(normalised(p), _logits(v))
        tilt = total(chord * root_p * scores) / (1 + np.cos(angle))
        return _theta(root_p / root_q * (scores + column(tilt)))

    def _in_support(self, x: Array) -> Mask:
        return (x >= 0) & (x < self.size) & (x == x.round())

    def _fitted(self, x: Array) -> Array:
        sets = x.reshape(-1, x.shape[-1]).astype(np.intp)
        cells = sets + self.size * np.arange(len(sets))[:, None]
        counts = np.bincount(cells.ravel(), minlength=self.size * len(sets))
        return counts.reshape(*x.shape[:-1], self.size) / x.shape[-1]

    def _drawn(self, p: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        rows = normalised(p).reshape(-1, self.size)
        draws = [rng.choice(self.size, np.prod(shape, dtype=int) // len(rows), p=row) for row in rows]
        return np.reshape(draws, shape)

    def _charts(self) -> dict[str, Chart]:
        def inverse_metric(p: ArrayLike) -> Array:
            reciprocal = 1 / self._probabilities(p)
            return diagonal(reciprocal[..., 1:]) + reciprocal[..., :1, None]

        def root_metric(p: ArrayLike) -> Array:
            p = self._probabilities(p)
            slopes = np.sqrt(p[..., 1:]) / np.sqrt(p[..., :1])
            return np.eye(self.dim) + outer(slopes, slopes)

        charts = {
            "natural": Chart(self.natural, self.from_natural, self._natural_jacobian, self.metric),
            "expectation": Chart(self.expectation, self.from_expectation, self.metric, inverse_metric),
            "probabilities": Chart(
                self._probabilities,
                self._probabilities,
                lambda p: self._covariance(p)[..., 1:],
                lambda p: diagonal(1 / self._probabilities(p)),
            ),
            "roots": Chart(
                lambda p: 2 * np.sqrt(self.expectation(p)),
                lambda roots: self.from_expectation(floats(roots) ** 2 / 4),
                lambda p: self.metric(p) / column(np.sqrt(self.expectation(p))),
                root_metric,
            ),
        }
        if self.size == 3:
            to_eta = np.linalg.inv(_CORNERS[1:])
            charts["triangle"] = Chart(
                lambda p: self._probabilities(p) @ _CORNERS,
                lambda xy: self.from_expectation(floats(xy) @ to_eta),
                lambda p: _CORNERS[1:].T @ self.metric(p),
                lambda p: to_eta @ inverse_metric(p) @ to_eta.T,
            )
            charts["centred"] = Chart(
                lambda p: self.natural(p) @ _CENTRED_AXES[1:],
                lambda xy: softmax(floats(xy) @ _CENTRED_AXES.T),
                lambda p: repeated(_CENTRED_AXES[1:].T, self._points(p)),
                lambda p: _CENTRED_AXES.T @ self._covariance(p) @ _CENTRED_AXES,
            )
        return charts
