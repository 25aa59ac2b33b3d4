"""A panel beside the charts, with graphs of one number against another."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from duallyflat.diagrams.components.directions import unit_vector
from duallyflat.diagrams.components.graphs import along, height_mark
from duallyflat.diagrams.components.views import FLAT_PLANE, View
from duallyflat.diagrams.core.diagram import Axis, Interval, Panel, Ticks, at_aspect, framing
from duallyflat.diagrams.core.marks import Curve, Grid, Label, Marks, Point, Polyline, Region, Size, xy
from duallyflat.diagrams.core.markup import as_mathematics
from duallyflat.diagrams.core.topic import memoize
from duallyflat.diagrams.plot.objects.curves import pieces_inside
from duallyflat.diagrams.plot.objects.items import (
    LATE,
    Styling,
    before_running_away,
    label_along,
    runs,
    subdivided,
    up_to,
)
from duallyflat.geometry import Array
from duallyflat.geometry.numerics.arrays import Mask

_DECADES = 18  # a logarithmic axis goes no further down than this
_ASPECTS = 1.0, 2.2  # the least and the most of a panel with equal scales


@np.errstate(all="ignore")
def _scaled(points: Array, log: bool) -> Array:
    """With NaN for a point that cannot be shown."""
    points = xy(points[:, 0], np.log10(points[:, 1])) if log else points
    return np.where((np.abs(points) < 1e300).all(axis=1, keepdims=True), points, np.nan)


@dataclass(eq=False)
class Series:
    """Points (n, 2), joined by straight lines."""

    style: Styling
    points: Array

    @cached_property
    def is_counted(self) -> bool:
        return bool((self.points[:, 0] == self.points[:, 0].round()).all())

    @memoize
    def marks(self, x: Interval, y: Interval, log: bool) -> Marks:
        name, line = self.style.name, _scaled(self.points, log)
        labels = self._label(line, View(FLAT_PLANE, x, y)) if self.style.label else {}
        return {f"{name}.{key}".rstrip("."): mark for key, mark in (self._lines(line, log) | labels).items()}

    def _lines(self, line: Array, log: bool) -> Marks:
        """By the names of its parts. The main part's name is empty."""
        if pieces := runs(line):
            return {"": Polyline(pieces, **self.style.pen)}
        return {"": Point(line[~np.isnan(line[:, 0])], self.style.shape, self.style.role, small=True)}

    def _label(self, line: Array, view: View) -> Marks:
        return label_along(subdivided(line, 1 + 200 // len(line)), view, self.style)


@dataclass(eq=False)
class Steps(Series):
    """It is drawn `until` a step, which may be a fraction, but framed and labelled as a whole."""

    until: float

    def _lines(self, line: Array, log: bool) -> Marks:
        return super()._lines(up_to(line, self.until), log)


@dataclass(eq=False)
class Spots(Series):
    """Markers. The label goes beside the last that is in view."""

    small: bool

    def _lines(self, line: Array, log: bool) -> Marks:
        style, spots = self.style, line[~np.isnan(line[:, 0])]
        return {"": Point(spots[0] if len(spots) == 1 else spots, style.shape, style.role, self.small)}

    def _label(self, line: Array, view: View) -> Marks:
        style, shown = self.style, line[view.shows(line)]
        return {"label": Label(style.label, shown[-1], style.role, style.side)} if len(shown) else {}


@dataclass(eq=False)
class Bar(Series):
    """It measures the height between two points."""

    def _lines(self, line: Array, log: bool) -> Marks:
        xs, heights = self.points.T
        start, end = np.log10(heights.clip(1e-300)) if log else heights
        return {"": height_mark(xs[0], start, end, self.style.role)}

    def _label(self, line: Array, view: View) -> Marks:
        style, ends = self.style, np.clip(np.nan_to_num(line, nan=-np.inf)[:, 1], *view.y)
        # At the end of a raised bar, it would seem to name the bar below.
        anchors = along(*xy(self.points[:, 0], ends))[: 3 if ends.min() > view.y[0] else None]
        return {"label": Label(style.label, anchors, style.role, style.side)}


@dataclass(eq=False)
class Exact(Series):
    """The curve `trace(t)`. Its points are those at the `knots`, which have a row for each interval.

    It is drawn `until` some t, but framed and labelled as a whole.
    """

    trace: Callable[[Array], Array]
    knots: Array
    through: Array  # those of the knots that any part of the curve must keep
    until: float
    fill: bool
    floor: float | None  # the height down to which it is filled, if it is not a closed curve

    def _lines(self, line: Array, log: bool) -> Marks:
        def is_shown(t: Array) -> Mask:
            return ~np.isnan(_scaled(self.trace(t), log)[:, 0])

        is_whole = ~np.isnan(line[:, 0]).reshape(self.knots.shape).any(axis=1)
        broken = (piece for knots in self.knots[~is_whole] for piece in pieces_inside(is_shown, knots))
        spans = np.vstack([self.knots[is_whole][:, [0, -1]], *(piece[[0, -1]] for piece in broken)])
        starts, stops = np.minimum(spans[spans[:, 0] < self.until], self.until).T

        def trace(share: Array, level: Array) -> Array:
            index = level.astype(int)
            return _scaled(self.trace((1 - share) * starts[index] + share * stops[index]), log)

        if not len(starts):
            return {"": Polyline([], **self.style.pen)}
        even = np.linspace(0, 1, self.knots.shape[1] - len(self.through))
        kept = (self.through[:, None] - starts) / (stops - starts)
        shares, levels = np.union1d(even, kept[(kept > 0) & (kept < 1)]), np.arange(float(len(starts)))

        def filled(level: Array) -> Region:
            outline = Curve(lambda share: trace(share, np.full_like(share, level)), shares, **self.style.pen)
            return Region(outline, edged=False, floor=self.floor)

        fills: Marks = {f"fill.{level + 1:.0f}": filled(level) for level in levels if self.fill}
        return fills | {"": Grid(trace, shares, levels, **self.style.pen)}

    def _label(self, line: Array, view: View) -> Marks:
        gaps = np.arange(0, len(line), self.knots.shape[1])
        label = label_along(np.insert(line, gaps, np.nan, axis=0), view, self.style, LATE).get("label")
        if not isinstance(label, Label):
            return {}
        anchors = np.asarray(label.anchors)
        if label.side is not None:  # the curve's highest part is best for a label above it, and so on
            anchors = anchors[np.argsort(-anchors / view.size @ unit_vector(label.side))]
        # Graphs that leave in their first half are steep, and have little room between them.
        size: Size = label.size if view.shows(line).mean() >= 0.5 else "tick"
        return {"label": replace(label, anchors=anchors, size=size)}


@dataclass(frozen=True, eq=False)
class Graphs:
    """Names are markup. With `log`, the vertical axis shows powers of ten."""

    title: str = ""
    x_name: str = ""
    y_name: str = ""
    log: bool = False
    ticks: Ticks | None = None  # of the horizontal axis
    counts: bool = False  # whether its ticks must be whole numbers, even if some x is not
    equal: bool = False  # whether both axes have one scale
    series: tuple[Series, ...] = ()
    unseen: tuple[Series, ...] = ()  # they are not drawn, but the limits hold them

    def plus(self, *series: Series) -> "Graphs":
        return replace(self, series=(*self.series, *series))

    def holding(self, *others: "Graphs") -> "Graphs":
        more = (each for other in others for each in (*other.series, *other.unseen))
        return replace(self, unseen=(*self.unseen, *more))

    def _held(self) -> Array:
        """The points to show. A series that diverges may leave the panel, so that the others can be read."""
        held = [each.points for each in (*self.series, *self.unseen)]
        lines = [_scaled(points, self.log) for points in held]
        counts = [len(before_running_away(points[:, 1:])) for points in held]
        if any(count == len(line) for count, line in zip(counts, lines, strict=True)):
            lines = [line[:count] for count, line in zip(counts, lines, strict=True)]
        points = np.vstack([np.empty((0, 2)), *lines])
        return kept if len(kept := points[~np.isnan(points[:, 0])]) else np.zeros((1, 2))

    def panel(self, x: Interval | None = None, y: Interval | None = None) -> Panel:
        axes = self.axes(x, y)
        return replace(axes, marks=self.marks(axes.x.limits, axes.y.limits), refill=self.marks)

    def axes(self, x: Interval | None = None, y: Interval | None = None) -> Panel:
        """A panel with no marks. Limits that are not given hold the lines."""
        if self.log:
            y = (math.log10(y[0]), math.log10(y[1])) if y and y[0] > 0 else None
        if not (x and y):
            xs, ys = self._held().T
            ys = np.maximum(ys, ys.max() - _DECADES) if self.log else ys
            x = x or framing(xs, margin=0.04, least=float(not np.ptp(xs)))
            y = y or framing(ys, margin=0.1, least=float(not np.ptp(ys)))
        aspect = float(np.clip(np.ptp(x) / np.ptp(y), *_ASPECTS)) if self.equal else None
        if aspect:
            x, y = at_aspect(x, y, aspect)
        counts = self.counts or all(each.is_counted for each in self.series)
        x_axis = Axis(x, as_mathematics(self.x_name), self.ticks, counts=counts)
        y_axis = Axis(y, as_mathematics(self.y_name), log=self.log)
        return Panel(self.title, x_axis, y_axis, {}, aspect)

    def marks(self, x: Interval, y: Interval) -> Marks:
        return {name: mark for each in self.series for name, mark in each.marks(x, y, self.log).items()}
