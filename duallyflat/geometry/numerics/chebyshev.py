"""Piecewise Chebyshev series: fitted once to full precision, then cheap to evaluate and integrate."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike

from duallyflat.geometry.numerics.arrays import Array, Mask, floats
from duallyflat.geometry.numerics.failures import NoSolution

ORDER = 24
_NODES = chebyshev.chebpts1(ORDER)
_TO_VALUES = chebyshev.chebvander(_NODES, ORDER - 1)
_TO_SERIES = np.linalg.inv(_TO_VALUES)
_DIFFERENTIATE = np.vstack([chebyshev.chebder(np.eye(ORDER)), np.zeros(ORDER)])
_INTEGRATE = chebyshev.chebint(np.eye(ORDER), lbnd=-1)[:ORDER]
# When more pieces than this are unresolved, the cause is rounding noise, and halving them will not help.
MOST_UNRESOLVED = 256


def nodes(breaks: Array) -> Array:
    """Where to sample each piece, of shape (pieces, ORDER)."""
    return breaks[:-1, None] + np.diff(breaks)[:, None] * (1 + _NODES) / 2


def halved(breaks: Array, chosen: Mask) -> Array:
    """The breakpoints after cutting the chosen pieces in two."""
    return np.union1d(breaks, (breaks[:-1] + breaks[1:])[chosen] / 2)


@dataclass(frozen=True)
class Piecewise:
    """A function from an interval to vectors; `series` has shape (pieces, ORDER, components)."""

    breaks: Array
    series: Array

    @classmethod
    def through(cls, breaks: Array, values: Array) -> "Piecewise":
        """The function that takes `values` at `nodes(breaks)`."""
        return cls(breaks, _TO_SERIES @ values.reshape(len(breaks) - 1, ORDER, -1))

    def __call__(self, t: ArrayLike) -> Array:
        t = floats(t)
        piece = np.searchsorted(self.breaks[1:-1], t)
        start, end = self.breaks[piece], self.breaks[piece + 1]
        angle = np.arccos(np.clip(2 * (t - start) / (end - start) - 1, -1, 1))
        return (np.cos(angle[..., None, None] * np.arange(ORDER)) @ self.series[piece])[..., 0, :]

    def integral(self) -> "Piecewise":
        """The integral from the start of the interval."""
        series = _INTEGRATE @ self.series * np.diff(self.breaks)[:, None, None] / 2
        series[1:, 0] += np.cumsum(series.sum(axis=1), axis=0)[:-1]
        return Piecewise(self.breaks, series)

    def derivative(self) -> "Piecewise":
        return Piecewise(self.breaks, _DIFFERENTIATE @ self.series * 2 / np.diff(self.breaks)[:, None, None])

    def errors(self) -> Array:
        """An estimate of the error on each piece, of shape (pieces, components)."""
        return np.abs(self.series[:, -3:]).max(axis=1)

    def at_nodes(self) -> Array:
        return (_TO_VALUES @ self.series).reshape(-1, self.series.shape[-1])


def running_integral(function: Callable[[Array], Array], end: float, precision: float) -> Piecewise:
    """The integral from 0 of a positive function that may be nearly singular at 0."""
    breaks = end * np.array([0, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1])
    while True:
        fit = Piecewise.through(breaks, function(nodes(breaks).ravel()))
        integral, errors = fit.integral(), fit.errors()[:, 0] * np.diff(breaks)
        size = integral.series[-1].sum()
        unresolved = errors > precision * size
        if not unresolved.any() or unresolved.sum() > MOST_UNRESOLVED:
            break
        finer = halved(breaks, unresolved)
        if unresolved[0]:
            finer = np.union1d(finer, breaks[1] * 0.5 ** np.arange(1, max(16, len(breaks))))
        finer = finer[(finer == 0) | (finer > 1e-305)]
        if len(finer) == len(breaks):
            break
        breaks = finer
    # Rounding noise in the function can keep the estimate above `precision` while the sum is still good.
    if not errors.sum() <= 1e-6 * size:
        raise NoSolution("the length of this curve did not converge; move its ends closer together")
    return integral
