"""When a moving point first leaves a region."""

from collections.abc import Callable
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.geometry.numerics.arrays import Array, Mask, floats


def time_to_zero(values: ArrayLike, rates: ArrayLike) -> float:
    """When the first of some values of 0 or more, changing at constant rates, reaches 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        decay = float(np.max(np.where(floats(rates) == 0, 0, -floats(rates) / floats(values))))
    return 1 / decay if decay > 0 else inf


def last_inside(inside: Callable[[Array], Mask], low: float, high: float, rounds: int) -> float:
    """The last time before `inside` first fails, given that it holds at `low` and fails at `high`.

    Each round tries 31 times in one call and gains 1.5 digits, since a call costs far more than its points.
    """
    for _ in range(rounds):
        times = np.linspace(low, high, 33)
        last = np.append(inside(times[1:-1]), False).argmin()
        low, high = times[last : last + 2]
    return float(low)


@np.errstate(all="ignore")
def first_exit(inside: Callable[[Array], Mask], horizon: float, rounds: int = 10, octaves: int = 64) -> float:
    """The last time before `inside(times)` first fails, or inf if it holds up to the horizon.

    Times are tried 9 % apart, so a shorter excursion can be missed.
    """
    times = np.append(0, horizon * 2 ** np.linspace(-octaves, 0, 8 * octaves + 1))
    held = inside(times[1:])
    last = held.argmin()
    return inf if held.all() else last_inside(inside, times[last], times[last + 1], rounds)
