"""The lines of constant θ and of constant η, over the part of a family that a view of θ shows."""

from functools import partial

import numpy as np

from duallyflat.diagrams.atlases.atlas import levels
from duallyflat.diagrams.diagram import Interval, framing
from duallyflat.diagrams.marks import Grid, Marks, Strands, between, xy
from duallyflat.diagrams.numbers import round_step
from duallyflat.diagrams.views import View
from duallyflat.geometry import Family
from duallyflat.geometry.arrays import Array, Mask, column
from duallyflat.geometry.level_curves import level_curves

_NODES = 70  # each way, to trace the lines of constant η
_SAMPLES = 600  # along a line of constant θ, to find where it leaves the family


@np.errstate(all="ignore")
def allowed(family: Family, theta: Array) -> Mask:
    """Whether each θ names a point of the family, with a slope that floating point can hold."""
    points = family.from_natural(theta)
    return family.contains(points) & (np.abs(family.expectation(points)) < 1e100).all(axis=-1)


def _nodes(limits: Interval, crowded: Array) -> Array:
    """Even steps, and more among the `crowded` values, which may fill only a sliver of the limits."""
    ranks = np.linspace(0, 1, _NODES)
    return np.union1d(np.linspace(*limits, _NODES), np.quantile(crowded, ranks))


class DualGrids:
    """The η grid is spaced to suit the `points`."""

    def __init__(self, family: Family, natural: View, points: Array) -> None:
        self._family, self._limits = family, (natural.x, natural.y)
        xs, ys = map(_nodes, self._limits, family.natural(points).T)
        self._slope_lines = []
        for index, slopes in enumerate(family.expectation(points).T):
            low, high = framing(slopes, margin=0.25)
            values = levels(low, high, round_step((high - low) / 6))
            lines = level_curves(partial(self._slope, index), xs, ys, values)
            self._slope_lines += [family.from_natural(line) for line in lines]

    def marks(self, view: View) -> Marks:
        """The groups "theta_grid" and "eta_grid", in either chart."""
        marks: Marks = {f"theta_grid.{index + 1}": self._held(index, view) for index in range(2)}
        straight = view.plate.key == "expectation"
        lines = [view.at(line[[0, -1]] if straight else line) for line in self._slope_lines]
        marks["eta_grid"] = Strands(lines, role="m", weight="hair", dash="dashed")
        return marks

    def _slope(self, index: int, theta: Array) -> Array:
        inside, slopes = allowed(self._family, theta), np.full(theta.shape, np.nan)
        slopes[inside] = self._family.expectation(self._family.from_natural(theta[inside]))
        return slopes[..., index]

    def _held(self, index: int, view: View) -> Grid:
        """The lines on which one coordinate of θ is held."""

        def theta(free: Array, held: Array) -> Array:
            return xy(free, held) if index else xy(held, free)

        low, high = self._limits[index]
        values = levels(low, high, round_step((high - low) / 5))[1:-1]
        along = np.linspace(*self._limits[1 - index], _SAMPLES)
        inside = allowed(self._family, theta(along, column(values)))
        values, inside = values[inside.any(axis=1)], inside[inside.any(axis=1)]
        starts, stops = along[inside.argmax(axis=1)], along[::-1][inside[:, ::-1].argmax(axis=1)]

        def trace(t: Array, held: Array) -> Array:
            line = np.searchsorted(values, held)
            return view.at(self._family.from_natural(theta((1 - t) * starts[line] + t * stops[line], held)))

        return Grid(trace, between(0, 1), values, role="e", weight="hair")
