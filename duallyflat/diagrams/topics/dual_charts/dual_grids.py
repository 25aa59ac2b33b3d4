"""Two small grids about a pair of points: one is straight in θ, and the other in η."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.components.chequers import chequers
from duallyflat.diagrams.components.views import View
from duallyflat.diagrams.core.diagram import Interval
from duallyflat.diagrams.core.marks import Grid, Marks, ProjectedLines, Shade, even_knots, xy
from duallyflat.geometry import Family
from duallyflat.geometry.level_curves import level_curves
from duallyflat.geometry.numerics.arrays import Array, Mask, column, lerp, total

_CELLS, _SLOPE_CELLS = 3, 2  # each way, of θ and of η. The two overlap, so more would be a tangle.
_NODES = 48  # each way, to trace the lines of constant η
_BEYOND = np.array([0.2, 0.6, 1.5, 4])  # widths of the view
_SAMPLES = 200  # along a line of constant θ, to find where it leaves the family


@np.errstate(all="ignore")
def _slopes(family: Family, theta: Array) -> Array:
    """η, or NaN where θ names no point of the family or floating point cannot hold the slope."""
    points = family.from_natural(theta)
    eta = family.expectation(points)
    held = family.contains(points) & (np.abs(eta[..., 0]) < 1e100) & (np.abs(eta[..., 1]) < 1e100)
    return np.where(held[..., None], eta, np.nan)


def allowed(family: Family, theta: Array) -> Mask:
    return ~np.isnan(_slopes(family, theta)[..., 0])


def _pair(index: int, held: ArrayLike, free: ArrayLike) -> Array:
    return xy(free, held) if index else xy(held, free)


def _nodes(limits: Interval, crowded: Array) -> Array:
    """Even steps, more among the `crowded` values, which may fill only a sliver of the limits, and a few far
    outside, where the other chart may still see."""
    ranks, (low, high) = np.linspace(0, 1, _NODES), limits
    return np.union1d(low + (high - low) * np.r_[-_BEYOND, ranks, 1 + _BEYOND], np.quantile(crowded, ranks))


def _runs(line: Array, kept: Mask) -> list[Array]:
    parts = np.split(line, np.flatnonzero(np.diff(kept)) + 1)
    return [part for part in parts[int(not kept[0]) :: 2] if len(part) > 1]


def _levels(coordinates: Array, least: Array, cells: int) -> Array:
    """For each coordinate, even levels (2, cells + 1) that span about `least` or more.

    The first point is on one, and so is the second unless it is too close.
    """
    start, apart = coordinates[0], coordinates[1] - coordinates[0]
    between = np.minimum(np.round(cells * np.abs(apart) / least), cells)
    step = np.where(between, apart / np.maximum(between, 1), least / cells)
    behind = np.ceil((cells - between) / 2)
    return np.sort(start + step * (column(range(cells + 1)) - behind), axis=0).T


class DualGrids:
    """Both grids have nodes at the first two `points`. The other points set their least size."""

    def __init__(self, family: Family, natural: View, points: Array) -> None:
        self._family, self._natural = family, natural
        theta, eta = family.natural(points), family.expectation(points)
        self._start = theta[0], eta[0]
        self._levels = _levels(theta, 0.5 * natural.size, _CELLS)
        # The η grid is about as wide as it is tall in the Fisher metric, or its lines would crowd one way.
        unit = np.sqrt(np.diag(family.charts["natural"].metric(points[:2]).mean(axis=0)))
        spread = np.ptp(eta, axis=0)
        slopes = _levels(eta, np.minimum(0.45 * unit * (spread / unit).max(), spread), _SLOPE_CELLS)

        xs, ys = map(_nodes, (natural.x, natural.y), theta.T)
        self._slope_lines = [line for index in range(2) for line in self._traced(index, xs, ys, slopes)]
        self._ends = np.vstack([self._held(index) for index in range(2)]).swapaxes(0, 1)
        cells = chequers(*self._levels)
        self._board = family.from_natural(cells[allowed(family, cells).all(axis=1)])

    def marks(self, view: View, carried: float = 1) -> Marks:
        """Both grids in either chart. One is chequered and the other dashed, so they never read as one.

        The θ grid is `carried` that share of the way from the shape that it has in its own chart.
        """

        def at(points: Array) -> Array:
            if carried == 1:
                return view.at(points)
            own = self._natural
            straight = view.origin + (own.at(points) - own.origin) / own.size * view.size
            return straight + carried * (view.at(points) - straight)

        def trace(t: Array, line: Array) -> Array:
            starts, stops = self._ends[:, line.astype(int)]
            return at(self._family.from_natural(lerp(starts, stops, t)))

        in_eta, count = view.display.key == "expectation", np.arange(float(self._ends.shape[1]))
        lines = [view.at(line[[0, -1]] if in_eta else line) for line in self._slope_lines]
        if not in_eta:
            lines = [part for line in lines for part in _runs(line, view.shows(line))]
        return {
            "theta_grid": Grid(trace, even_knots(0, 1), count, role="e", weight="hair"),
            "theta_grid.cells": Shade([[*at(self._board)]], "e", 0.2),
            "eta_grid": ProjectedLines(lines, role="m", weight="thin", dash="dashed"),
        }

    def _held(self, index: int) -> Array:
        """The ends (k, 2, 2) of the lines on which one coordinate of θ is held."""
        low, high = self._levels[1 - index, [0, -1]]
        along = np.linspace(low, high, _SAMPLES)
        lines = _pair(index, column(self._levels[index]), along)
        kept = (line[inside] for line, inside in zip(lines, allowed(self._family, lines), strict=True))
        return np.reshape([line[[0, -1]] for line in kept if len(line) > 1], (-1, 2, 2))

    def _traced(self, index: int, xs: Array, ys: Array, levels: Array) -> Iterator[Array]:
        """The lines on which one coordinate of η is held, as points of the family.

        They are found over θ, since a family knows where its θ ends, but not always where its η does.
        """
        family, (low, high) = self._family, levels[1 - index, [0, -1]]

        def slope(theta: Array) -> Array:
            """In a convex piece of the domain η rises with θ, which rules out a cone's other half."""
            eta = _slopes(family, theta)
            rise = total((eta - self._start[1]) * (theta - self._start[0]))
            return np.where(rise > -0.1, eta[..., index], np.nan)

        for line in level_curves(slope, xs, ys, levels[index]):
            points = family.from_natural(line)
            eta = family.expectation(points)
            if eta[0, 1 - index] > eta[-1, 1 - index]:
                points, eta = points[::-1], eta[::-1]
            free = eta[:, 1 - index]
            if free[0] < high and free[-1] > low:
                cuts = np.array([low, high])[[free[0] < low, free[-1] > high]]
                ends = family.from_expectation(_pair(index, eta[0, index], cuts))
                yield np.vstack(
                    [ends[cuts == low], points[(free >= low) & (free <= high)], ends[cuts == high]]
                )
