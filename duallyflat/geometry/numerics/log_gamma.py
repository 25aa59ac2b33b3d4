"""log Γ and its derivatives, split so that large arguments do not cancel."""

from math import factorial, log, pi

import numpy as np
import scipy

from duallyflat.geometry.numerics.arrays import Array, Mask, column
from duallyflat.geometry.numerics.stable import gauss_legendre, integrated

# Stirling's series: B₂ₖ/(2k(2k − 1)) x^(1 − 2k). From x = 12 on, these terms are exact.
_POWERS = -np.arange(1.0, 18, 2)
_TERMS = np.array([1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510, 43867 / 798])
_TERMS /= _POWERS * (_POWERS - 1)
_SERIES = [_TERMS * np.prod([_POWERS - k for k in range(order)], axis=0) for order in range(4)]
_LARGE = 12
_NODES, _WEIGHTS = gauss_legendre(4)


def log_gamma(x: Array, order: int = 0) -> Array:
    """The derivative of log Γ of this order."""
    # Solvers step outside the domain, and SciPy's zeta takes time in proportion to a negative argument.
    x = np.where(x > 0, x, np.nan)
    if order < 2:
        return scipy.special.digamma(x) if order else scipy.special.gammaln(x)
    return (-1) ** order * factorial(order - 1) * scipy.special.zeta(order, x)


def remainder(x: Array, order: int = 0) -> Array:
    """The derivative of this order of log Γ(x) − (x log x − x), which is convex and grows only like log x."""
    small, large = np.minimum(x, _LARGE), np.maximum(x, _LARGE)
    if order == 0:
        taken, leading = small * np.log(small) - small, (log(2 * pi) - np.log(large)) / 2
    else:
        taken = np.log(small) if order == 1 else (-1) ** order * small ** (1 - order)
        leading = (-1) ** order * factorial(order - 1) / 2 * large**-order
    series = leading + column(large) ** (_POWERS - order) @ _SERIES[order]
    return np.where(x < _LARGE, log_gamma(small, order) - taken, series)[()]


def remainder_gap(x: Array, x0: Array, step: Array) -> Array:
    """The Bregman gap of `remainder`, where step = x − x0."""
    x, x0, step = np.broadcast_arrays(x, x0, step)
    at_x, at_x0, tangent = remainder(x), remainder(x0), remainder(x0, 1) * step

    def curvature(u: Array, chosen: Mask) -> Array:
        return column(1 - u) * step[chosen] ** 2 * remainder(x0[chosen] + column(u) * step[chosen], 2)

    return integrated(at_x - at_x0 - tangent, np.abs(at_x) + np.abs(at_x0) + np.abs(tangent), curvature)


def rise(x: Array, step: Array, order: int) -> Array:
    """How much the derivative of log Γ of this order grows from x to x + step, for step > 0."""
    x, step = np.broadcast_arrays(x, step)
    result = np.array(log_gamma(x + step, order) - log_gamma(x, order))
    short = step < x / 64
    if short.any():
        x, step = x[short], step[short]
        result[short] = step * (_WEIGHTS @ log_gamma(x + column(_NODES) * step, order + 1))
    return result[()]
