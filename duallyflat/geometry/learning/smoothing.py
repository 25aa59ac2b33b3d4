"""The expectation of one function of x under many Gaussians, however narrow or wide they are."""

from collections.abc import Callable
from functools import lru_cache
from math import pi, sqrt

import numpy as np
from numpy.polynomial.hermite_e import hermevander

from duallyflat.geometry.numerics.arrays import Array, column, stacked, total
from duallyflat.geometry.numerics.stable import gauss_legendre

_NODES, _WEIGHTS = gauss_legendre(12)
_BREAKS = np.linspace(-9, 9, 7)  # between the panels of an integral, in widths from the mean
_MOST_PANELS = 8000  # at once, so that the arrays stay in the cache

# A table's entries are this many of its widths apart, at which the trapezoid rule has twelve digits.
_SPACING = 0.6
_BLOCK, _REACH = 64, 22  # entries: in a block of a table, and on each side of a mean
_CROWD = 8  # Gaussians in one block


class Smoothed:
    """The function grows like a polynomial, and is smooth between `breaks`. Gaussians are rows (μ, σ)."""

    def __init__(self, function: Callable[[Array], Array], breaks: Array) -> None:
        self._function, self._breaks = function, breaks
        self._block = lru_cache(maxsize=4096)(self._tabulated)

    def moments(self, q: Array, order: int) -> Array:
        """E[Heₖ(z) f(μ + σz)] for each Hermite polynomial up to this order. These give the derivatives."""
        if len(q) > 1 and len(q) * (len(_BREAKS) + len(self._breaks)) > _MOST_PANELS:
            return np.vstack([self.moments(half, order) for half in np.array_split(q, 2)])
        mu, sigma = q[:, :1], q[:, 1:]
        own = np.broadcast_to(_BREAKS, (len(q), len(_BREAKS)))
        edges = np.sort(np.hstack([own, np.clip((self._breaks - mu) / sigma, _BREAKS[0], _BREAKS[-1])]))
        lengths = np.diff(edges)
        rows, panels = np.nonzero(lengths)
        z = edges[rows, panels] + column(_NODES) * lengths[rows, panels]
        values = self._function(mu[rows, 0] + sigma[rows, 0] * z) * np.exp(-z * z / 2) / sqrt(2 * pi)
        sums = _WEIGHTS @ (values * np.moveaxis(hermevander(z, order), -1, 0)) * lengths[rows, panels]
        return stacked(*(np.bincount(rows, each, len(q)) for each in sums))

    def _tabulated(self, width: float, block: float) -> Array:
        places = (_BLOCK * block + np.arange(-_REACH, _BLOCK + _REACH)) * (_SPACING * width)
        return self.moments(stacked(places, width), 0)[:, 0]

    def __call__(self, q: Array) -> Array:
        """E[f]. Gaussians that crowd together, as on a grid, share a table of it for one smaller width.

        Smoothing that table by the rest of the variance then takes only a short sum for each.
        """
        width = 2 ** (np.floor(2 * np.log2(q[:, 1]) - 1) / 2)
        place = q[:, 0] / (_SPACING * width)
        block, entry = np.divmod(place.round(), _BLOCK)
        keys, which, counts = np.unique(width + 1j * block, return_inverse=True, return_counts=True)
        means, crowded = np.empty(len(q)), counts >= _CROWD
        shared, offsets = crowded[which], np.arange(2 * _REACH + 1)
        means[~shared] = self.moments(q[~shared], 0)[:, 0]
        tables = np.ravel([self._block(key.real, key.imag) for key in keys[crowded]])
        first = (crowded.cumsum()[which] - 1) * (_BLOCK + 2 * _REACH) + entry.astype(np.intp)
        decay = _SPACING**2 / 2 / (1 - (q[:, 1] / width) ** 2)
        for rows in np.array_split(np.flatnonzero(shared), 1 + len(q) // 1000):
            weights = np.exp(
                column(decay[rows]) * (offsets - column(_REACH + place[rows] - place[rows].round())) ** 2
            )
            means[rows] = total(weights * tables[first[rows, None] + offsets]) / total(weights)
        return means
