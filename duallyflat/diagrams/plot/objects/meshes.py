"""Covers the part of a view that lies in the family with rows of points, which reach to the family's edge."""

from functools import cached_property, lru_cache

import numpy as np

from duallyflat.diagrams.components.views import ChartDisplay, View
from duallyflat.diagrams.core.diagram import Interval
from duallyflat.diagrams.core.marks import Curve, Forbidden, xy
from duallyflat.diagrams.plot.objects.items import subdivided
from duallyflat.geometry import Array, Family
from duallyflat.geometry.numerics.arrays import column, lerp

NODES = 65  # along each side
_SHARES = np.linspace(1e-4, 1 - 1e-4, NODES)  # the edge itself is not in the family


class Mesh:
    def __init__(self, family: Family, display: ChartDisplay, x: Interval, y: Interval) -> None:
        self.family, self.display, self.limits = family, display, (x, y)

    @cached_property
    def _outline(self) -> Array | None:
        """The family's edge as a polygon. The family is convex in each chart, so the polygon is inside it."""
        edges = (mark for mark in self.display.backdrop(*self.limits).values() if isinstance(mark, Forbidden))
        if (edge := next(edges, None)) is None:
            return self.display.outline
        line = edge.allowed
        return (
            line.trace(subdivided(line.knots, 12))
            if isinstance(line, Curve)
            else np.asarray(line.points, float)
        )

    @np.errstate(all="ignore")
    def chords(self, axis: int, levels: Array) -> Array:
        """Where this coordinate has each level, the least and most of the other: (n, 2), NaN if none."""
        low, high = (np.full(len(levels), limit) for limit in self.limits[1 - axis])
        if self._outline is not None:
            start, end = self._outline, np.roll(self._outline, -1, axis=0)
            shares = (column(levels) - start[:, axis]) / (end - start)[:, axis]
            cuts = np.where((shares >= 0) & (shares <= 1), lerp(start, end, shares)[..., 1 - axis], np.nan)
            low, high = (
                np.maximum(low, np.fmin.reduce(cuts, axis=1)),
                np.minimum(high, np.fmax.reduce(cuts, axis=1)),
            )
        return np.where((low < high)[:, None], xy(low, high), np.nan)

    @np.errstate(all="ignore")
    def points_at(self, coordinates: Array) -> Array:
        """The points that have these coordinates (..., 2), or NaN."""
        points = np.full((*coordinates.shape[:-1], self.family.size), np.nan)
        if (known := np.isfinite(coordinates).all(axis=-1)).any():
            points[known] = self.display.points_at(self.family, coordinates[known])
        return np.where(self.family.contains(points)[..., None], points, np.nan)

    @cached_property
    def nodes(self) -> Array:
        """Points (NODES, NODES, size), or for a family of one dimension (1, NODES, size)."""
        tried = np.linspace(*self.limits[1], 1001)
        heights = tried[~np.isnan(self.chords(1, tried)[:, 0])]
        if not len(heights):
            heights = tried
        heights = heights[0] + _SHARES * (heights[-1] - heights[0])
        heights = heights if self.family.dim == 2 else heights[[NODES // 2]]
        low, high = self.chords(1, heights).T
        return self.points_at(xy(column(low) + _SHARES * column(high - low), column(heights)))

    def between(self, places: Array) -> Array:
        """Points at fractional columns and rows (..., 2). A family is convex in its own numbers too."""
        places = np.clip(places, 0, NODES - 1)
        cells = np.minimum(places.astype(int), NODES - 2)
        (left, low), (across, up) = np.moveaxis(cells, -1, 0), np.moveaxis(places - cells, -1, 0)
        lower, upper = (
            lerp(self.nodes[row, left], self.nodes[row, left + 1], across) for row in (low, low + 1)
        )
        return lerp(lower, upper, up)


def mesh_of(family: Family, view: View) -> Mesh:
    return _mesh(family, view.display, view.x, view.y)


_mesh = lru_cache(maxsize=16)(Mesh)
