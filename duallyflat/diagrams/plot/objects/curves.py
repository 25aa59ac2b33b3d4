"""Objects that are exact curves: geodesics, flat lines, a user's own, and the edges of balls and cells."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from duallyflat.diagrams.components.feet import ROUNDING
from duallyflat.diagrams.components.paths import ODDS, Route
from duallyflat.diagrams.components.views import View
from duallyflat.diagrams.core.marks import Curve, Marks, Region, even_knots
from duallyflat.diagrams.plot.objects.fields import band
from duallyflat.diagrams.plot.objects.items import (
    MIDWAY,
    NEAR_ENDS,
    Item,
    coordinates,
    label_along,
    subdivided,
    to_the_edge,
)
from duallyflat.geometry import Array, DivergenceBall, Family, Flat, Voronoi, VoronoiEdge
from duallyflat.geometry.core.ball import Boundary
from duallyflat.geometry.numerics.arrays import Mask, lerp

_FARTHEST = 1e12  # the divergence at which a whole line stops
_TOUCHING = 1e-6  # a curve passes through a point within this divergence, or this share of a short curve's
_NEAR_END = 0.1 ** np.array([2.5, 4, 6, 9, 12])  # the end of a cell's edge may be infinitely far away
_ALONG_EDGE = np.unique([*_NEAR_END, *np.linspace(0, 1, 17), *(1 - _NEAR_END)])


@dataclass(eq=False)
class Traced(Item):
    """The points `trace(t)`, over the `pieces` of t. Views hold only what a whole line runs `through`."""

    kind: str  # "e" or "m" for a flat line, and otherwise empty
    trace: Callable[[Array], Array]
    pieces: list[Array]
    through: Array | None = None

    @cached_property
    def _samples(self) -> list[tuple[Array, Array]]:
        """For each piece, closer knots and the points at them."""
        return [(t := subdivided(knots, 3), self.trace(t)) for knots in self.pieces]

    def held(self) -> Array:
        return super().held() if self.through is None else self.through

    def spread(self) -> Array:
        return np.vstack([super().spread(), *(points for _, points in self._samples if self.through is None)])

    def _curve(self, view: View, knots: Array) -> Curve:
        style = self.style
        return Curve(lambda t: view.at(self.trace(t)), knots, **style.pen)

    def _draw(self, view: View) -> Marks:
        marks: Marks = {}
        lines = [np.full((1, 2), np.nan)]
        for index, (t, points) in enumerate(self._samples):
            lines += [line := coordinates(self.family, view, points), lines[0]]
            if len(knots := t[::3][np.abs(line[::3]).max(axis=1) < 1e150]) > 1:
                marks[str(index + 1) if index else ""] = self._curve(view, knots)
        shares = MIDWAY if self.through is None else NEAR_ENDS
        return marks | label_along(np.vstack(lines), view, self.style, shares)

    @np.errstate(all="ignore")
    def arm(self, point: Array) -> tuple[Array, Array] | None:
        """If it passes through the point: its tangent there, and a point of it that lies that way."""
        family = self.family
        for times, points in self._samples:
            nearest = int(np.nanargmin(family.kl(point, points)))
            t = times[[max(nearest - 1, 0), min(nearest + 1, len(times) - 1)]]
            for _ in range(6):
                tried = np.linspace(t[0], t[1], 33)
                best = int((gaps := family.kl(point, self.trace(tried))).argmin())
                t = tried[[max(best - 1, 0), min(best + 1, 32)]]
            apart = family.kl(point, points)
            if gaps[best] <= _TOUCHING * min(1, apart.max()) + ROUNDING:
                toward = int((apart if self.through is None else np.where(apart < 2, apart, 0)).argmax())
                return self._tangent(tried[best], times, nearest, toward), points[toward]
        return None

    def _tangent(self, t: float, times: Array, nearest: int, toward: int) -> Array:
        step = 1e-5 * (times[nearest + (1 if toward > nearest else -1)] - times[nearest])
        start, end = self.trace(np.array([t, t + step]))
        return self.family.velocity(start, end, "e")


@np.errstate(all="ignore")
def pieces_inside(holds: Callable[[Array], Mask], knots: Array) -> list[Array]:
    """The runs of knots at which a condition holds, each carried on to where it fails."""
    inside = holds(knots)
    edge = partial(to_the_edge, holds)
    pieces = []
    for run in np.split(np.arange(len(knots)), np.flatnonzero(np.diff(inside)) + 1):
        if inside[first := run[0]]:
            before = edge(knots[first], knots[first - 1])[::-1] if first else knots[:0]
            after = edge(knots[run[-1]], knots[run[-1] + 1]) if run[-1] + 1 < len(knots) else knots[:0]
            pieces.append(np.concatenate([before, knots[run], after]))
    return pieces


@np.errstate(all="ignore")
def whole_line(line: Flat, start: Array) -> tuple[Callable[[Array], Array], list[Array]]:
    """The trace and the one piece of a flat line, which runs as far as any view could show."""
    trace, times, points = line.walk(start)
    times = times[_in_reach(line.family, line.kind, start, points)]
    return trace, [np.union1d(times[::3], times[-1:])]


def _in_reach(family: Family, kind: str, start: Array, points: Array) -> Mask:
    """Which points of a flat line are neither lost in rounding nor too far away for any view."""
    is_clear = family.surely_found(points, kind) | ~family.surely_found(start, kind)
    return is_clear & (family.kl(start, points) + family.kl(points, start) < _FARTHEST)


@dataclass(eq=False)
class Cells(Item):
    """The edges of Voronoi cells. Views hold their sites."""

    voronoi: Voronoi

    def held(self) -> Array:
        return self.voronoi.sites

    @cached_property
    @np.errstate(all="ignore")
    def _edges(self) -> dict[str, tuple[VoronoiEdge, Array, Array]]:
        """By their two sites: each edge, its knots, and the points at those."""
        found = {}
        for edge in self.voronoi.edges:
            knots = _ALONG_EDGE[(_ALONG_EDGE > 0.01) | (_ALONG_EDGE == 0) | (not edge.bounded[0])]
            knots = knots[(knots < 0.99) | (knots == 1) | (not edge.bounded[1])]
            kept = self.family.contains(points := edge(knots))
            kept[kept] = _in_reach(self.family, edge.kind, edge.point, points[kept])
            if kept.sum() > 1:
                found["{}-{}".format(*edge.sites)] = edge, knots[kept], points[kept]
        return found

    def _curve(self, view: View, edge: VoronoiEdge, knots: Array) -> Curve:
        return Curve(lambda u: view.at(edge(u)), knots, **self.style.pen)

    def _draw(self, view: View) -> Marks:
        marks: Marks = {}
        lines = [np.full((1, 2), np.nan)]
        for name, (edge, knots, points) in self._edges.items():
            marks[name] = self._curve(view, edge, knots)
            if self.style.label:
                lines += [coordinates(self.family, view, points), lines[0]]
        return marks | label_along(np.vstack(lines), view, self.style, NEAR_ENDS)


@dataclass(eq=False)
class GeodesicItem(Item):
    """It is drawn `until` a time, but framed and labelled as a whole."""

    route: Route
    kind: str
    until: float

    def held(self) -> Array:
        return self.route.points

    def arm(self, point: Array) -> tuple[Array, Array] | None:
        """As `Traced.arm`."""
        ends = self.route.ends
        gaps = self.family.kl(point, ends)
        if self.kind != "fisher-rao" and gaps.min() <= _TOUCHING * min(1, gaps.max()) + ROUNDING:
            start, end = ends if gaps[0] <= gaps[1] else ends[::-1]
            return self.family.velocity(start, end, self.kind) * (gaps.max() > ROUNDING), end
        return Traced(self.atlas, self.style, "", self.route.path, [even_knots(0, 1)]).arm(point)

    def _draw(self, view: View) -> Marks:
        style, knots = self.style, ODDS
        if self.until < 1:
            last = np.log(self.until / (1 - self.until)) if self.until > 0 else ODDS[0]
            knots = np.append(ODDS[last > ODDS], [last, last])

        def trace(odds: Array) -> Array:
            return view.at(self.route.at_odds(odds))

        curve = Curve(trace, knots, **style.pen)
        is_named = style.label and not np.array_equal(*self.route.ends)
        return {"": curve} | (label_along(view.at(self.route.fine), view, style) if is_named else {})


@dataclass(eq=False)
class Ball(Item):
    ball: DivergenceBall

    @cached_property
    def _angles(self) -> Array:
        return np.linspace(0, 2 * np.pi, 73) if self.family.dim == 2 else np.array([np.pi, 0])

    @cached_property
    def _edge(self) -> Boundary:
        return self._trace(self._angles)

    def _trace(self, angles: Array) -> Boundary:
        """Where the family's edge cuts the ball, it stops just short, since θ is infinite there."""
        points, cut = self.ball.boundary(angles)
        return Boundary(lerp(self.ball.centre, points, np.where(cut, 1 - 1e-12, 1)), cut)

    def held(self) -> Array:
        return self.ball.centre[None] if self._edge.cut.any() else self._edge.points

    def spread(self) -> Array:
        """A cut ball may have no end in θ, so a view shows its main part."""
        return lerp(self.ball.centre, self._edge.points, 0.85) if self._edge.cut.any() else super().spread()

    def _draw(self, view: View) -> Marks:
        points, style = self._edge.points, self.style
        if self.family.dim == 1:
            return band(view, [points], style)
        outline = Curve(lambda t: view.at(self._trace(t).points), self._angles[::2], **style.pen)
        # A label's best place is half way along, which this makes the top right.
        spots = view.at(points[:-1])
        spots = np.roll(spots, len(spots) // 2 - int((spots / view.size @ (1, 1)).argmax()), axis=0)
        return {"": Region(outline)} | label_along(spots, view, style)
