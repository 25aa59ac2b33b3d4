"""Objects that sit at points: markers, text, clouds, and the iterates of an algorithm."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from duallyflat.diagrams.components.directions import unit_vector
from duallyflat.diagrams.components.views import View
from duallyflat.diagrams.core.marks import Cloud, Label, Marks, Point, Polyline, Size
from duallyflat.diagrams.core.markup import equation
from duallyflat.diagrams.plot.objects.items import (
    MIDWAY,
    NEAR_ENDS,
    Item,
    before_running_away,
    coordinates,
    label_along,
    runs,
    size_for,
    subdivided,
    to_the_edge,
    up_to,
)
from duallyflat.geometry import Array
from duallyflat.geometry.numerics.arrays import Mask, lerp, rows_where

_MOST_DOTS = 40  # with more, a path's dots would hide its line
_SHORTEST_STEP = 0.028  # of the view; the dots of shorter steps would merge
_FARTHEST = 1e12  # views away; a segment between two such points would be cut in the wrong place
_MOST_EXITS = 50  # a path that crosses the family's edge more often just breaks there
_AROUND = np.array([0, 45, -45, 90, -90, 135, -135, 180])  # degrees from a cloud's outward side


@dataclass(eq=False)
class Marker(Item):
    """One point. Its label comes from `point_labels`, since it depends on the other points."""

    at: Array
    small: bool = False

    def held(self) -> Array:
        return self.at[None]

    def _draw(self, view: View) -> Marks:
        spot = coordinates(self.family, view, self.at[None])[0]
        return {"": Point(spot, self.style.shape, self.style.role, self.small)}


def point_labels(markers: Sequence[Marker], view: View) -> Marks:
    """Each label prefers the outside of the group. Equal points share one label."""
    drawn = {each: each.marks(view)[each.style.name] for each in markers if each.style.label}
    spots = {each: np.asarray(mark.at) for each, mark in drawn.items() if isinstance(mark, Point)}
    spots = {each: spot for each, spot in spots.items() if view.shows(spot)}
    equal: dict[bytes, list[Marker]] = {}
    for marker in spots:
        equal.setdefault((marker.at + 0.0).tobytes(), []).append(marker)
    middle = np.mean([*spots.values()], axis=0) if len(equal) > 1 else None
    marks: Marks = {}
    for first, *others in equal.values():
        text = equation(*(each.style.label for each in (first, *others)))
        if (side := first.style.side) is None and middle is not None:
            side = view.bearing(middle, spots[first])
        size: Size = "label" if first.small else size_for(first.style.label)
        marks[f"{first.style.name}.label"] = Label(text, spots[first], first.style.role, side, size)
    return marks


@dataclass(eq=False)
class Included(Item):
    """Points that a view holds, though nothing is drawn there."""

    points: Array

    def held(self) -> Array:
        return self.points

    def _draw(self, view: View) -> Marks:
        return {}


@dataclass(eq=False)
class Text(Item):
    at: Array

    def held(self) -> Array:
        return self.at[None]

    def _draw(self, view: View) -> Marks:
        spot = coordinates(self.family, view, self.at[None])[0]
        return (
            {"": Label(self.style.label, spot, self.style.role, self.style.side)} if view.shows(spot) else {}
        )


@dataclass(eq=False)
class Scatter(Item):
    """One class of a cloud. `everyone` are the points of all its classes."""

    points: Array
    everyone: Array

    def spread(self) -> Array:
        return self.points

    def _draw(self, view: View) -> Marks:
        spots = coordinates(self.family, view, self.points)
        spots = rows_where(spots, view.shows(spots))
        marks: Marks = {"": Cloud(spots, self.style.shape, self.style.role, total=len(self.everyone) or 1)}
        if self.style.label and len(spots):
            marks["label"] = self._label(view, _some(spots))
        return marks

    def _label(self, view: View, spots: Array) -> Label:
        """Beside one of the class's outer points, and if it can be, on the side away from the others."""
        others = coordinates(self.family, view, _some(self.everyone))
        outward = view.bearing(np.nanmedian(np.vstack([others, spots]), axis=0), np.median(spots, axis=0))
        reaches = (spots / view.size) @ unit_vector(outward + _AROUND).T
        far_half = reaches[:, 0] >= np.median(reaches[:, 0])
        outer = np.argsort(reaches[far_half], axis=0)[int(0.95 * far_half.sum())]
        return Label(self.style.label, spots[far_half][outer], self.style.role, outward)


def _some(points: Array) -> Array:
    return points[:: 1 + len(points) // 2000]


@dataclass(eq=False)
class Iterates(Item):
    """Points joined by segments that are straight in each chart.

    It is drawn `until` a step, which may be a fraction, but framed and labelled as a whole.
    """

    points: Array
    dots: bool | None
    until: float

    def held(self) -> Array:
        return self.points[:1]

    def spread(self) -> Array:
        return before_running_away(self.points)

    @cached_property
    def _vertices(self) -> tuple[Array, Array]:
        """The points, with more wherever a step leaves the family or comes back, and the time of each."""
        points, family, times = self.points, self.family, np.arange(float(len(self.points)))
        inside = family.contains(points) | family.on_edge(points)
        for step in np.flatnonzero(inside[:-1] != inside[1:])[:_MOST_EXITS][::-1]:
            order = 1 if inside[step] else -1
            start, end = points[step : step + 2][::order]
            shares = to_the_edge(partial(self._is_inside, start, end), 0, 1)[::order]
            points = np.insert(points, step + 1, lerp(start, end, shares), axis=0)
            times = np.insert(times, step + 1, step + (shares if inside[step] else 1 - shares))
        return points, times

    def _is_inside(self, start: Array, end: Array, shares: Array) -> Mask:
        return self.family.contains(lerp(start, end, shares))

    def _draw(self, view: View) -> Marks:
        (points, times), style = self._vertices, self.style
        line = coordinates(self.family, view, points)
        near = np.pad(np.abs((line - view.origin) / view.size).max(axis=1) < _FARTHEST, 1)
        line[~(near[:-2] | near[1:-1] | near[2:])] = np.nan
        drawn = up_to(line, float(np.interp(self.until, times, np.arange(len(times))))) if len(line) else line
        marks: Marks = {"": Polyline(runs(drawn), **style.pen)}
        if self.dots is not False:
            head = drawn[-1:][view.shows(drawn[-1:])]
            marks["dots"] = Point(np.vstack([self._dots(view), head]), style.shape, style.role, small=True)
        fine = subdivided(line, 1 + 200 // max(1, len(line)))
        return marks | label_along(fine, view, style, MIDWAY if view.shows(line).all() else NEAR_ENDS)

    def _dots(self, view: View) -> Array:
        """Those before the end. Unless all are asked for, only the first and those after a long step."""
        spots = coordinates(self.family, view, self.points)
        shown = view.shows(spots)
        if self.dots is None and len(spots):
            is_long = ~(np.hypot(*(np.diff(spots, axis=0) / view.size).T) < _SHORTEST_STEP)
            apart = np.append(True, is_long) & shown
            apart[1:] &= apart.sum() <= _MOST_DOTS
            shown &= apart
        return spots[shown & (np.arange(len(spots)) < min(self.until, len(spots) - 1))]


@np.errstate(all="ignore")
def is_tangled(points: Array) -> bool:
    """Whether a path wanders so much that a full stroke would blot it out."""
    tame = before_running_away(points)
    return len(tame) > 100 and bool(
        (np.abs(np.diff(tame, axis=0)).sum(axis=0) > 12 * np.ptp(tame, axis=0)).any()
    )
