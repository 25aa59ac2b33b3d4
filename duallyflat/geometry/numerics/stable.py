"""Elementary functions in forms that keep their digits when two inputs nearly agree."""

from collections.abc import Callable
from math import factorial

import numpy as np
from numpy.polynomial.legendre import leggauss

from duallyflat.geometry.numerics.arrays import Array, Mask, column, total

# Above this size expm1(x) - x loses fewer than two digits; below it eight terms of the series are exact.
_SMALL = 1 / 32
_SERIES = [1 / factorial(k) for k in range(9, 1, -1)]


def log_ratio(a: Array, b: Array, difference: Array | None = None) -> Array:
    """log(a/b). Pass `difference` when a - b is known better than a and b are."""
    difference = a - b if difference is None else difference
    with np.errstate(over="ignore", divide="ignore"):
        size = np.log1p(np.abs(difference) / (np.minimum(a, b) + 0.0))  # adding 0 turns -0.0 into 0
        if np.isinf(size).any():
            size = np.where(np.isinf(size), np.abs(np.log(a) - np.log(b)), size)
    return np.copysign(size, difference)


def _exp_series(x: Array) -> Array:
    result = _SERIES[0] * x
    for coefficient in _SERIES[1:]:
        result = (result + coefficient) * x
    return result * x


def exp_gap(x: Array, expm1: Array | None = None) -> Array:
    """exp(x) - 1 - x. Pass `expm1` when exp(x) - 1 is already known."""
    gap = np.asarray((np.expm1(x) if expm1 is None else expm1) - x)
    small = np.flatnonzero(np.abs(x) < _SMALL)
    if small.size:
        gap.put(small, _exp_series(np.take(x, small)))
    return gap[()]


def ratio_gap(a: Array, b: Array) -> Array:
    """a/b - 1 - log(a/b), the Bregman gap of -log."""
    return exp_gap(log_ratio(a, b), (a - b) / b)


def entropy_gap(a: Array, b: Array, difference: Array | None = None) -> Array:
    """a log(a/b) - a + b, the Bregman gap of x log x. It is b where a = 0, and inf where only b = 0."""
    if not (np.all(a) and np.all(b)):
        edge = (a == 0) | (b == 0)
        inside = entropy_gap(np.where(edge, 1, a), np.where(edge, 1, b), difference)
        limit = np.where(a == 0, b, np.inf)
        return np.where(np.minimum(a, b) == 0, limit, np.where(edge, np.nan, inside))[()]
    difference = a - b if difference is None else difference
    logarithm = log_ratio(a, b, difference)
    gap = np.asarray(a * logarithm - difference)
    small = np.flatnonzero(np.abs(logarithm) < _SMALL)
    if small.size:
        gap.put(small, np.broadcast_to(a, gap.shape).take(small) * _exp_series(-np.take(logarithm, small)))
    return gap[()]


def mean_and_deviations(x: Array) -> tuple[Array, Array]:
    """The mean over the last axis, and x minus it, free of the rounding of that mean."""
    rough = x.mean(axis=-1)
    deviations = x - column(rough)
    error = deviations.mean(axis=-1)
    return rough + error, deviations - column(error)


def log_spread(x: Array, mean: Array, deviations: Array) -> Array:
    """The logarithm of the mean minus the mean of the logarithms, over the last axis."""
    return exp_gap(log_ratio(x, column(mean), deviations), deviations / column(mean)).mean(axis=-1)


def root_change(root_a: Array, root_b: Array, difference: Array) -> Array:
    """√a - √b, from the roots and a - b."""
    return difference / np.maximum(root_a + root_b, 1e-300)


def signed_square(root: Array) -> Array:
    """The square, negative where the root is, so that a geodesic leaves at an edge and does not bounce."""
    return root * np.abs(root)


def times_log(weight: Array, logarithm: Array) -> Array:
    """Their product, with 0 log 0 = 0."""
    return weight * np.where(weight == 0, 0, logarithm)


def gauss_legendre(count: int) -> tuple[Array, Array]:
    """Nodes and weights on [0, 1]."""
    nodes, weights = leggauss(count)
    return (nodes + 1) / 2, weights / 2


_COARSE, _FINE = gauss_legendre(8), gauss_legendre(16)


def integrated(direct: Array, terms: Array, integrand: Callable[[Array, Mask], Array]) -> Array:
    """`direct`, recomputed as an integral over [0, 1] wherever it has lost digits by cancellation.

    `terms` is the size of what was subtracted.
    `integrand(u, chosen)` gives values of shape (len(u), number chosen).
    """
    result, scale = np.array(direct), 1 + terms
    chosen = np.abs(result) < 1e-2 * scale
    if chosen.any():
        with np.errstate(all="ignore"):
            values = integrand(np.concatenate([_COARSE[0], _FINE[0]]), chosen)
            coarse, fine = _COARSE[1] @ values[:8], _FINE[1] @ values[8:]
            converged = np.abs(fine - coarse) <= 1e-7 * np.abs(fine)
            # Both rules can miss a spike or a kink, so they must also agree with the direct value.
            consistent = np.abs(fine - result[chosen]) <= 1e-10 * scale[chosen]
        result[chosen] = np.where(converged & consistent, fine, result[chosen])
    return result[()]


# SciPy has these too, but scipy.special takes as long to import as all of the geometry.
def sigmoid(x: Array) -> Array:
    return np.exp(np.minimum(x, 0)) / (1 + np.exp(-np.abs(x)))


def softplus(x: Array) -> Array:
    return np.logaddexp(0, x)


def softmax(logits: Array) -> Array:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / column(total(weights))


def log_softmax(logits: Array) -> Array:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - column(np.log(total(np.exp(shifted))))
