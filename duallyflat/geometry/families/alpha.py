"""α-geometry of distributions on finitely many outcomes, continuous through α = ±1.

α has Amari's sign: −1 gives the m-geometry and +1 the e-geometry. Throughout, s = (1 − α)/2.
"""

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.core.chart import Chart
from duallyflat.geometry.core.edge import no_value
from duallyflat.geometry.families.categorical import Categorical, normalised, normalised_pair
from duallyflat.geometry.numerics.arrays import Array, column, floats, stacked, total
from duallyflat.geometry.numerics.failures import NoSolution
from duallyflat.geometry.numerics.stable import entropy_gap, exp_gap, log_ratio, softmax

_NEARLY_ZERO = 1e-100
_MOST_KEPT, _BIN = 500, 0.04  # of more points, the logarithms are gathered in intervals of this width


def _exponent(alpha: ArrayLike) -> Array:
    """s, moved off 0 by far less than rounding, so that expm1(sx)/s needs no special case."""
    if not (np.abs(floats(alpha)) <= 1e6).all():
        raise BadInput("alpha is too large or not a number; give one between -1e6 and 1e6")
    s = (1 - floats(alpha)) / 2
    return np.where(s == 0, _NEARLY_ZERO, s)


def _checked(*distributions: ArrayLike) -> list[Array]:
    try:
        arrays = [np.atleast_1d(floats(p)) for p in distributions]
    except ValueError:
        arrays = []
    if len({p.shape[-1] for p in arrays}) != 1:
        raise BadInput("the distributions differ in length; give each one probability per outcome")
    if not all(((p >= 0) & np.isfinite(p)).all() for p in arrays):
        raise BadInput("a probability is negative or not finite; give probabilities of 0 or more")
    return arrays


def alpha_divergence(p: ArrayLike, q: ArrayLike, alpha: ArrayLike) -> Array:
    """(1 − Σ pˢq¹⁻ˢ)/(s(1 − s)): KL[p:q] at α = −1 and KL[q:p] at α = +1."""
    p, q, change = normalised_pair(*_checked(p, q))
    swap = column(alpha) > 0
    p, q, change = np.where(swap, q, p), np.where(swap, p, q), np.where(swap, -change, change)
    u = column(_exponent(np.abs(floats(alpha))))
    # Where either is 0, so is the product of their powers, unless the 0 has a power of 0 or less.
    edge = (p == 0) | (q == 0)
    limit = np.where(p == 0, q / (1 - u), np.where(u > _NEARLY_ZERO, p / u, np.inf))
    p, q, change = np.where(edge, 1, p), np.where(edge, 1, q), np.where(edge, 0, change)
    power = -u * log_ratio(p, q, change)
    with np.errstate(over="ignore"):
        correction = np.where(power < 50, p * (exp_gap(power) / u), np.exp(np.log(p) + power) / u)
    return total(np.where(edge, limit, (entropy_gap(p, q, change) - correction) / (1 - u)))


def alpha_mean(points: ArrayLike, weights: ArrayLike, alpha: ArrayLike) -> Array:
    """(Σ w pˢ)^(1/s), rescaled to sum to 1, for points (..., k, n) and weights (..., k).

    It is the arithmetic mean at α = −1, the geometric at +1 and the harmonic at 3.
    """
    (points,), weights = _checked(points), np.atleast_1d(floats(weights))
    if points.ndim < 2 or weights.shape[-1] != points.shape[-2]:
        raise BadInput("the weights do not match the distributions; give a list of each, equally long")
    if not ((weights >= 0).all() and np.isfinite(weights).all() and (total(weights) > 0).all()):
        raise BadInput("a weight is negative or not finite, or all are 0; give weights of 0 or more")
    with np.errstate(divide="ignore"):
        return _mean_of_logs(np.log(normalised(points)), column(normalised(weights)), alpha)


def _mean_of_logs(logs: Array, weights: Array, alpha: ArrayLike) -> Array:
    """Each outcome may have weights of its own, which sum to 1."""
    s = column(_exponent(alpha))
    # From α = 1 on, the mean has a zero wherever any member has one.
    zeros, counted = logs == -np.inf, weights > 0
    vanishes = np.where(s > _NEARLY_ZERO, (zeros | ~counted).all(axis=-2), (zeros & counted).any(axis=-2))
    if vanishes.all(axis=-1).any():
        raise NoSolution(
            "for alpha of 1 or more these distributions have no mean, since each outcome has probability 0 "
            "in one of them; give an alpha below 1"
        )
    logs = np.where(vanishes[..., None, :], 0, logs)
    powers = np.where(counted, s[..., None] * logs, -np.inf)
    largest = powers.max(axis=-2)
    powers = powers - largest[..., None, :]
    deficit = (weights * np.expm1(powers)).sum(axis=-2)
    far = np.log((weights * np.exp(powers)).sum(axis=-2))
    logits = (largest + np.where(deficit > -0.5, np.log1p(np.maximum(deficit, -0.5)), far)) / s
    return softmax(np.where(vanishes, -np.inf, logits))


class AlphaMeans:
    """The α-mean of weighted points (k, n) as a function of α, at a cost that does not grow with k.

    The points need not sum to 1, so some of the outcomes give the mean conditioned on those. Many points are
    condensed, which changes a mean by less than a part in a million for α from −10 to 10.
    """

    def __init__(self, points: ArrayLike, weights: ArrayLike) -> None:
        with np.errstate(divide="ignore"):
            logs, shares = np.log(floats(points)), normalised(floats(weights))
        self._logs, self._weights = logs, column(shares)
        if len(logs) > _MOST_KEPT:
            rules = [_condensed(each[shares > 0], shares[shares > 0]) for each in logs.T]
            self._logs, self._weights = np.zeros((2, max(rule.shape[1] for rule in rules), len(rules)))
            for outcome, (nodes, masses) in enumerate(rules):
                self._logs[: len(nodes), outcome], self._weights[: len(nodes), outcome] = nodes, masses

    def __call__(self, alpha: ArrayLike) -> Array:
        return _mean_of_logs(self._logs, self._weights, alpha)


def _condensed(logs: Array, weights: Array) -> Array:
    """Nodes and weights: for each short interval, the two that keep its first four moments (Gauss's rule)."""
    finite = logs > -np.inf
    zeros = [[-np.inf], [weights[~finite].sum()]]
    logs, weights = logs[finite], weights[finite]
    _, bins = np.unique(np.floor(logs / _BIN), return_inverse=True)
    mass = np.bincount(bins, weights)
    mean = np.bincount(bins, weights * logs) / mass
    variance, third = (np.bincount(bins, weights * (logs - mean[bins]) ** power) / mass for power in (2, 3))
    variance = np.maximum(variance, _NEARLY_ZERO)
    lean = third / (2 * variance)
    reach = np.sqrt(lean**2 + variance)
    # One node is far and light. The other follows from it, so that nothing cancels.
    far = lean + np.copysign(reach, lean)
    near = -variance / far
    nodes, shares = mean + np.array([far, near]), np.abs([near, far]) / (2 * reach)
    return np.hstack([zeros, [nodes.ravel(), (mass * shares).ravel()]])


class AlphaPool:
    """Weighted distributions, with their α-`mean` and the `least` weighted α-divergence, which it attains."""

    def __init__(self, points: ArrayLike, weights: ArrayLike, alpha: float) -> None:
        self.alpha, self.mean = alpha, alpha_mean(points, weights, alpha)
        shares = normalised(floats(weights))
        # A member without weight may be infinitely far away.
        counted = shares > 0
        self.least = float(shares[counted] @ alpha_divergence(floats(points)[counted], self.mean, alpha))

    def divergence(self, q: ArrayLike) -> Array:
        """Σ w D_α[p:q]. It decomposes exactly at the mean, so its cost is that of one member."""
        overlap = 1 - (1 - self.alpha**2) / 4 * self.least
        return self.least + overlap * alpha_divergence(self.mean, q, self.alpha)


def alpha_geodesic(p: ArrayLike, q: ArrayLike, t: ArrayLike, alpha: ArrayLike) -> Array:
    """The α-geodesic from p to q, as their α-mean with weights 1 − t and t, for t from 0 to 1.

    t is the affine parameter only at α = ±1; for other α the curve is the same and its pace differs.
    """
    ends = np.stack(np.broadcast_arrays(*_checked(p, q)), axis=-2)
    return alpha_mean(ends, stacked(1 - floats(t), t), alpha)


def alpha_chart(family: Categorical, alpha: float) -> Chart:
    """The chart in which α-geodesics are straight: (pˢ/Σpˢ − 1/n)/s + 1/n, without outcome 0.

    It is η at α = −1 and an affine image of θ at α = +1, and the uniform distribution never moves.
    """
    s, n = _exponent(alpha), family.size

    def powers(p: ArrayLike) -> Array:
        p = family.charts["probabilities"](p)
        if s <= _NEARLY_ZERO and not p.all():
            raise no_value("a chart for alpha of 1 or more")
        with np.errstate(divide="ignore"):
            scaled = s * np.log(p)
        return scaled - scaled.max(axis=-1, keepdims=True)

    def coordinates(p: ArrayLike) -> Array:
        excess = np.expm1(powers(p))
        mean = column(total(excess)) / n
        return (1 + (excess - mean) / s / (1 + mean))[..., 1:] / n

    def inverse(values: ArrayLike) -> Array:
        return softmax(np.log1p(s * (n * family.from_expectation(values) - 1)) / s)

    return Chart.carrying(family.metric, coordinates, inverse, lambda p: family.metric(np.exp(powers(p))))
