"""Two small grids about a pair of points: one is straight in θ, and the other in η."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.components.views import View
from duallyflat.diagrams.core.diagram import Interval
from duallyflat.diagrams.core.marks import Grid, Marks, ProjectedLines, even_knots, xy
from duallyflat.geometry import Family
from duallyflat.geometry.level_curves import level_curves
from duallyflat.geometry.numerics.arrays import Array, Mask, column, lerp

_CELLS = 3  # each way
_OVERHANG = 0.3  # of a cell, by which a line goes on past the last that it crosses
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


def _levels(coordinates: Array) -> Array:
    """For each coordinate, even steps from the first point to the second, or about them if they are close."""
    start, step = coordinates[0], coordinates[1] - coordinates[0]
    least = 0.45 * np.ptp(coordinates, axis=0)
    behind = np.round(_CELLS / 2 * np.maximum(1 - np.abs(step) / least, 0))
    step = np.copysign(np.maximum(np.abs(step), least), step) / _CELLS
    return np.sort(start + step * (column(range(_CELLS + 1)) - behind), axis=0).T


def _spans(levels: Array) -> Array:
    """How far the lines that cross these levels (2, n) reach."""
    return levels[:, [0, -1]] + _OVERHANG * np.diff(levels[:, :2]) * (-1, 1)


class DualGrids:
    """Both grids have the first two `points` at opposite corners. The other points set their least size."""

    def __init__(self, family: Family, natural: View, points: Array) -> None:
        self._family = family
        theta = family.natural(points)
        self._levels, slopes = _levels(theta), _levels(family.expectation(points))

        xs, ys = map(_nodes, (natural.x, natural.y), theta.T)
        self._slope_lines = [line for index in range(2) for line in self._traced(index, xs, ys, slopes)]
        self._ends = np.vstack([self._held(index) for index in range(2)]).swapaxes(0, 1)

    def marks(self, view: View) -> Marks:
        """Both grids in either chart. The one that is straight there is the heavier."""

        def trace(t: Array, line: Array) -> Array:
            starts, stops = self._ends[:, line.astype(int)]
            return view.at(self._family.from_natural(lerp(starts, stops, t)))

        in_eta, count = view.display.key == "expectation", np.arange(float(self._ends.shape[1]))
        lines = [view.at(line[[0, -1]] if in_eta else line) for line in self._slope_lines]
        if not in_eta:
            lines = [part for line in lines for part in _runs(line, view.shows(line))]
        return {
            "theta_grid": Grid(trace, even_knots(0, 1), count, role="e", weight="hair" if in_eta else "thin"),
            "eta_grid": ProjectedLines(lines, role="m", weight="thin" if in_eta else "hair", dash="dashed"),
        }

    def _held(self, index: int) -> Array:
        """The ends (k, 2, 2) of the lines on which one coordinate of θ is held."""
        low, high = _spans(self._levels)[1 - index]
        along = np.linspace(low, high, _SAMPLES)
        lines = _pair(index, column(self._levels[index]), along)
        kept = (line[inside] for line, inside in zip(lines, allowed(self._family, lines), strict=True))
        return np.reshape([line[[0, -1]] for line in kept if len(line) > 1], (-1, 2, 2))

    def _traced(self, index: int, xs: Array, ys: Array, levels: Array) -> Iterator[Array]:
        """The lines on which one coordinate of η is held, as points of the family.

        They are found over θ, since a family knows where its θ ends, but not always where its η does.
        """
        family, (low, high) = self._family, _spans(levels)[1 - index]
        for line in level_curves(lambda theta: _slopes(family, theta)[..., index], xs, ys, levels[index]):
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
