"""Arithmetic with enough digits to survive any cancellation in a formula's derivatives."""

from collections.abc import Callable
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
PRECISE = {name: getattr(_mp, name) for name in (*_PLAIN, "loggamma", "polygamma")} | {
    "sigmoid": _mp.sigmoid,
    "logaddexp": lambda a, b: _mp.log(_mp.exp(a) + _mp.exp(b)),
    "signum": _mp.sign,
    "absolute": abs,
}


def one_by_one(function: Callable[..., list[Any]], count: int, points: Array) -> Array:
    """The function's `count` values at points (n, dim), as floats. They are NaN where it is not real."""

    def nudged(point: list[float], times: int) -> Array:
        moved = (x + times * h for x, h in zip(point, _NUDGE, strict=False))
        try:
            return floats([float(value) for value in function(*moved)])
        except (TypeError, ValueError, ArithmeticError):
            return np.full(count, np.nan)

    values = np.empty((len(points), count))
    for row, point in zip(values, points.tolist(), strict=True):
        row[:] = nudged(point, 1)
        if (tiny := (row != 0) & (np.abs(row) < 1e-20)).any():
            # A value that doubles with the nudge comes from the nudge alone, and is really 0.
            row[tiny & (np.abs(nudged(point, 2)) > 1.9 * np.abs(row))] = 0
    return values
