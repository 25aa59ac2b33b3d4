"""The edge of a family, where a probability or a weight is 0. A result there has a value or is refused."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from duallyflat.geometry.numerics.arrays import Array, column, lerp
from duallyflat.geometry.numerics.failures import NoSolution

Method = TypeVar("Method", bound=Callable[..., Any])


def no_value(what: str) -> NoSolution:
    return NoSolution(f"{what} has no value where these probabilities or weights are 0; give ones above 0")


def at_edge(what: str, points: int = 1) -> Callable[[Method], Method]:
    """Make a family's method raise where it would give NaN at the edge. It takes `points` of p, q and r."""

    def decorate(method: Method) -> Method:
        @wraps(method)
        def checked(family: Any, *args: Any, **named: Any) -> Any:
            given = [*args[:points], *(named[key] for key in "pqr" if key in named)]
            if not any(map(family._touches_edge, given)):
                return method(family, *args, **named)
            with np.errstate(all="ignore"):
                try:
                    result = method(family, *args, **named)
                except np.linalg.LinAlgError:
                    raise no_value(what) from None
            # In a batch, a point outside the family may be the cause instead.
            if np.isnan(result).any() and all(np.min(point) >= 0 for point in given):
                raise no_value(what)
            return result

        return cast(Method, checked)

    return decorate


def lerp_logs(a: Array, b: Array, t: Array) -> Array:
    """As `lerp`, for ends that may be infinite. An end whose weight is 0 is ignored."""
    line = lerp(a, b, t)
    if not np.isnan(line).any():
        return line
    return np.where((column(t) == 0) | (a == b), a, np.where(column(t) == 1, b, line))


def first_zero(weights: Array, rates: Array) -> Array:
    """The weights·(1 + t·rates) at the first t > 0 that makes one exactly 0, or NaN if none falls."""
    decay = -rates.min(axis=-1, keepdims=True)
    return weights * (1 + rates / np.where(decay > 0, decay, np.nan))
