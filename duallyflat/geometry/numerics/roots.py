"""Many roots of increasing functions, or fixed points, at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from duallyflat.geometry.numerics.arrays import Array, Mask, Rows

_ROUNDING = 4e-16
_GROWTH = 16
_MOST_STEPS = 400


def fixed_point(step: Callable[[Array], Array], x: Array) -> Array:
    """The limit of a map that at least halves the error, and so reaches rounding within these steps."""
    for _ in range(60):
        x, last = step(x), x
        if (np.abs(x - last) <= 1e-14 * np.abs(x)).all():
            break
    return x


class Roots(NamedTuple):
    """Where a root is not `found`, its time is the last at which the function was seen to be negative."""

    times: Array
    values: Array
    found: Mask


@np.errstate(all="ignore")
def rising_roots(
    function: Callable[[Array, Rows], Array], at_zero: Array, guess: Array, limit: Array, small: Array
) -> Roots:
    """Where each function rises through 0, at a time from 0 to `limit`: secant steps, kept in a bracket.

    `function(times, rows)` evaluates those rows' functions, and is not finite beyond their domains.
    A `small` value that a secant step does not halve is taken for rounding. All arrays have shape (n,).
    """
    t, going, crossed = np.minimum(guess, limit), at_zero < 0, at_zero >= 0
    low = best = last = np.zeros(len(t))
    at_low = at_best = at_last = at_zero
    high = step = last_step = np.full(len(t), np.inf)
    by_secant = np.zeros(len(t), dtype=bool)
    for _ in range(_MOST_STEPS):
        if not going.any():
            break
        value = np.full(len(t), np.nan)
        value[going] = function(t[going], np.flatnonzero(going))
        size, least, finite = np.abs(value), np.abs(at_best), np.isfinite(value)
        below, better = finite & (value < 0), size < least
        low, at_low, high = np.where(below, t, low), np.where(below, value, at_low), np.where(below, high, t)
        best, at_best = np.where(better, t, best), np.where(better, value, at_best)
        converged = (size <= _ROUNDING * -at_zero) | (by_secant & (least / 2 < size) & (size < small))
        crossed |= converged | (finite & ~below)
        going &= ~converged & (low < high * (1 - _ROUNDING)) & (low < limit)

        # Until both ends of a bracket are known, the factor from the guess is squared at each step.
        outward = t * np.maximum(_GROWTH, t / guess)
        inward = np.where(low > 0, np.sqrt(low) * np.sqrt(high), high * np.minimum(1 / 4, high / guess))
        # As in Brent's method, a bracket is halved unless the secant steps are shrinking quickly.
        secant, unbounded = t - value * ((t - last) / (value - at_last)), high == np.inf
        shrinking = np.where(unbounded, secant < outward, np.abs(secant - t) < last_step / 2)
        by_secant = (low <= secant) & (secant <= high) & (secant > 0) & shrinking
        middle = np.where(high > _GROWTH * low, inward, (low + high) / 2)
        after = np.minimum(np.where(by_secant, secant, np.where(unbounded, outward, middle)), limit)
        last, at_last = np.where(finite, t, last), np.where(finite, value, at_last)
        t, step, last_step = after, np.abs(after - t), step
    # A function can also jump across 0, where floats are too coarse for it.
    found = crossed & (np.abs(at_best) <= 1e4 * small)
    return Roots(np.where(found, best, low), np.where(found, at_best, at_low), found)
