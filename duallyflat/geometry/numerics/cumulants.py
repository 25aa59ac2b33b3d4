"""The derivatives of log I₀ and log erfc, which far out are found as the cumulants of a distribution."""

from math import factorial

import numpy as np
import scipy
from numpy.polynomial import Polynomial

from duallyflat.geometry.numerics.arrays import Array, column, floats

_SMALL = 2
# I₀ - 1
_SERIES = Polynomial([0 if k % 2 or not k else 1 / (2**k * factorial(k // 2) ** 2) for k in range(32)])
_DERIVATIVES = [_SERIES.deriv(order) for order in (1, 2, 3)]
_MIDPOINTS = (np.arange(32) + 0.5) / 32
_FRACTION_TERMS = 120
_DECAY = 55  # the density is left out where it has fallen by e to this power


def _by_series(x: Array, order: int) -> Array:
    if order == 0:
        return np.log1p(_SERIES(x))
    whole = 1 + _SERIES(x)
    first, second, third = (derivative(x) / whole for derivative in _DERIVATIVES)
    return floats((first, second - first**2, third - 3 * first * second + 2 * first**3)[order - 1])


def _by_quadrature(x: Array, order: int) -> Array:
    """Central moments of 1 - cos θ do not cancel, as the recurrences between Bessel functions do."""
    if order == 0:
        return floats(x + np.log(scipy.special.i0e(x)))
    half_angles = column(np.arcsin(np.sqrt(np.minimum(1, _DECAY / 2 / x)))) * _MIDPOINTS
    drops = 2 * np.sin(half_angles) ** 2
    weights = np.exp(-column(x) * drops)
    weights /= column(weights.sum(axis=-1))
    mean = (weights * drops).sum(axis=-1)
    return floats(1 - mean if order == 1 else (weights * (column(mean) - drops) ** order).sum(axis=-1))


def log_i0(x: Array, order: int = 0) -> Array:
    """The derivative of log I₀ of an order from 0 to 3."""
    size = np.abs(floats(x))
    values = np.piecewise(size, [size < _SMALL], [_by_series, _by_quadrature], order)
    return floats(np.sign(x) * values if order % 2 else values)[()]


def _by_recurrence(x: Array, order: int) -> Array:
    if order == 0:
        return floats(np.where(x < 0.5, np.log1p(-scipy.special.erf(x)), np.log(scipy.special.erfc(x))))
    hazard = 2 / np.sqrt(np.pi) / scipy.special.erfcx(x)
    excess = hazard - 2 * x
    return floats(-hazard * (1, excess, excess * (excess + hazard) - 2)[order - 1])


def _by_fraction(x: Array, order: int) -> Array:
    """In Laplace's continued fraction, each tail is a ratio of two successive moments of a normal tail."""
    if order == 0:
        return floats(np.log(scipy.special.erfcx(x)) - x**2)
    first = second = third = 0 * x
    for k in range(_FRACTION_TERMS, 0, -1):
        first, second, third = k / (x + first / 2), first, second
    variance = first * (second - first)
    skew = first * (second * (third - second) + (second - first) * (second - 2 * first))
    return floats((-2 * x - first, variance - 2, -skew)[order - 1])


def log_erfc(x: Array, order: int = 0) -> Array:
    """The derivative of log erfc of an order from 0 to 3."""
    x = floats(x)
    return floats(np.piecewise(x, [x < _SMALL], [_by_recurrence, _by_fraction], order))[()]
