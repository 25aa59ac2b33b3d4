"""When a moving point first leaves a region."""

from collections.abc import Callable
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, Mask, floats


def time_to_zero(values: ArrayLike, rates: ArrayLike) -> float:
    """When the first of some positive values, changing at constant rates, reaches 0."""
    decay = float(np.max(-floats(rates) / floats(values)))
    return 1 / decay if decay > 0 else inf


def first_exit(inside: Callable[[Array], Mask], horizon: float, rounds: int = 10, octaves: int = 64) -> float:
    """The last time before `inside(times)` first fails, or inf if it holds up to the horizon.

    Times are tried 9 % apart, so a shorter excursion can be missed. Each round then gains 1.5 digits.
    """
    times = np.append(0, horizon * 2 ** np.linspace(-octaves, 0, 8 * octaves + 1))
    for _ in range(rounds + 1):
        with np.errstate(all="ignore"):
            outside = np.flatnonzero(~inside(times[1:]))
        if not outside.size and times[-1] == horizon:
            return inf
        last = outside[0] if outside.size else len(times) - 2
        times = np.linspace(times[last], times[last + 1], 33)
    return float(times[0])
