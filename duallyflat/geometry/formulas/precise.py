"""Arithmetic with enough digits to survive any cancellation in a formula's derivatives."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import mpmath  # type: ignore[import-untyped]
import numpy as np

from duallyflat.geometry.numerics.arrays import Array, floats

DIGITS = 200
_mp = mpmath.mp.clone()  # the user's own mpmath settings are left alone
_mp.dps = DIGITS
# Each point is moved by far less than rounding, so that 0/0 takes its limit.
_NUDGE = (_mp.mpf("1e-30"), _mp.mpf("0.618e-30"))

_PLAIN = ("mpf", "e", "pi", "exp", "log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh", "atan")
_SPECIAL = ("asinh", "acosh", "expm1", "erf", "erfc", "loggamma", "polygamma")


def _log_derivative(order: Any, *derivatives: Any) -> Any:
    """That of log f, from f and its first three derivatives."""
    value, *rest = derivatives
    a, b, c = (each / value for each in rest)
    return (_mp.log(value), a, b - a**2, c - 3 * a * b + 2 * a**3)[int(order)]


@lru_cache(maxsize=4)
def _i0_and_derivatives(x: Any) -> list[Any]:
    i = [_mp.besseli(order, x) for order in range(4)]
    return [i[0], i[1], (i[0] + i[2]) / 2, (3 * i[1] + i[3]) / 4]


def _log_erfc(order: Any, x: Any) -> Any:
    slope = -2 / _mp.sqrt(_mp.pi) * _mp.exp(-(x**2))
    return _log_derivative(order, _mp.erfc(x), slope, -2 * x * slope, (4 * x**2 - 2) * slope)


PRECISE = {name: getattr(_mp, name) for name in (*_PLAIN, *_SPECIAL)} | {
    "sigmoid": _mp.sigmoid,
    "logaddexp": lambda a, b: _mp.log(_mp.exp(a) + _mp.exp(b)),
    "signum": _mp.sign,
    "absolute": abs,
    "one_minus_square": lambda x: 1 - x**2,
    "arctanh": _mp.atanh,
    "over_expm1": lambda x: 1 / _mp.expm1(x),
    "log_abs_expm1": lambda x: _mp.log(abs(_mp.expm1(x))),
    "log_erfc": _log_erfc,
    "i0": lambda x: _mp.besseli(0, x),
    "bessel_i": _mp.besseli,
    "log_i0": lambda order, x: _log_derivative(order, *_i0_and_derivatives(x)),
    "fixed_power": lambda order, x, power: _mp.ff(power, order) * x ** (power - order),
}


def one_by_one(function: Callable[..., list[Any]], count: int, points: Array, *constants: float) -> Array:
    """The function's `count` values at points (n, dim), as floats. They are NaN where it is not real."""
    decimals = [_mp.mpf(repr(constant)) for constant in constants]

    def nudged(point: list[float], times: int) -> Array:
        moved = (x + times * h for x, h in zip(point, _NUDGE, strict=False))
        try:
            return floats([float(value) for value in function(*moved, *decimals)])
        except (TypeError, ValueError, ArithmeticError):
            return np.full(count, np.nan)

    values = np.empty((len(points), count))
    for row, point in zip(values, points.tolist(), strict=True):
        row[:] = nudged(point, 1)
        if (tiny := (row != 0) & (np.abs(row) < 1e-20)).any():
            # A value that doubles with the nudge comes from the nudge alone, and is really 0.
            row[tiny & (np.abs(nudged(point, 2)) > 1.9 * np.abs(row))] = 0
    return values
