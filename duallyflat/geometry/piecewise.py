"""Piecewise Chebyshev series: fitted once to full precision, then cheap to evaluate and integrate."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike

from .arrays import Array, floats
from .failures import NoSolution

ORDER = 24
_NODES = chebyshev.chebpts1(ORDER)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, ORDER - 1))
_INTEGRATE = chebyshev.chebint(np.eye(ORDER), lbnd=-1)[:ORDER]
_MOST_PIECES = 3000


def nodes(edges: Array) -> Array:
    """Where to sample each piece, of shape (pieces, ORDER)."""
    return edges[:-1, None] + np.diff(edges)[:, None] * (1 + _NODES) / 2


@dataclass(frozen=True)
class Piecewise:
    """A function from an interval to vectors; `series` has shape (pieces, ORDER, components)."""

    edges: Array
    series: Array

    @classmethod
    def through(cls, edges: Array, values: Array) -> "Piecewise":
        """The function that takes `values` at `nodes(edges)`."""
        return cls(edges, _TO_SERIES @ values.reshape(len(edges) - 1, ORDER, -1))

    def __call__(self, t: ArrayLike) -> Array:
        t = floats(t)
        piece = np.searchsorted(self.edges[1:-1], t)
        start, end = self.edges[piece], self.edges[piece + 1]
        angle = np.arccos(np.clip(2 * (t - start) / (end - start) - 1, -1, 1))
        return (np.cos(angle[..., None, None] * np.arange(ORDER)) @ self.series[piece])[..., 0, :]

    def integral(self) -> "Piecewise":
        """The integral from the first edge."""
        series = _INTEGRATE @ self.series * np.diff(self.edges)[:, None, None] / 2
        series[1:, 0] += np.cumsum(series.sum(axis=1), axis=0)[:-1]
        return Piecewise(self.edges, series)

    def errors(self) -> Array:
        """An estimate of the error in each piece's integral, of shape (pieces, components)."""
        return np.abs(self.series[:, -3:]).max(axis=1) * np.diff(self.edges)[:, None]


def running_integral(function: Callable[[Array], Array], end: float, precision: float) -> Piecewise:
    """The integral from 0 of a positive function that may be nearly singular at 0."""
    edges = end * np.array([0, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1])
    while True:
        fit = Piecewise.through(edges, function(nodes(edges).ravel()))
        integral, errors = fit.integral(), fit.errors()[:, 0]
        size = integral.series[-1].sum()
        rough = errors > precision * size
        if not rough.any() or len(edges) > _MOST_PIECES:
            break
        cuts = (edges[:-1] + edges[1:])[rough] / 2
        if rough[0]:
            cuts = np.append(cuts, edges[1] * 0.5 ** np.arange(1, max(16, len(edges))))
        finer = np.union1d(edges, cuts[cuts > 1e-305])
        if len(finer) == len(edges):
            break
        edges = finer
    # Rounding noise in the function can keep the estimate above `precision` while the sum is still good.
    if not errors.sum() <= 1e-6 * size:
        raise NoSolution("the length of this curve did not converge; move its ends closer together")
    return integral
