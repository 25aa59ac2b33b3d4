"""The bending of one chart into the next.

The old chart's grid, its axes and the family's edge move with the points, and the new chart's straight grid
rises under them. Going back along a route plays that in reverse.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from duallyflat.diagrams.components.sheets import (
    Journey,
    Rim,
    Sheet,
    carried_axes,
    carried_grid,
    rim_of,
    rulings,
)
from duallyflat.diagrams.components.views import View
from duallyflat.diagrams.core.diagram import Interval, Panel
from duallyflat.diagrams.core.marks import Forbidden, Mark, Marks, Polyline
from duallyflat.diagrams.core.themes import Role
from duallyflat.geometry import Array

_GRID_ROLES: dict[str, Role] = {"natural": "e", "expectation": "m"}
_ADRIFT = 0.02  # of the panel; when the edge has moved so far, the names beside it have faded


def _ramp(value: float, start: float, end: float) -> float:
    """It goes from 0 at the start to 1 at the end."""
    return min(1.0, max(0.0, (value - start) / (end - start)))


@dataclass(frozen=True, eq=False)
class RouteView(View):
    """A view that may bend, at rest."""

    def panel(self, marks: Marks) -> Panel:
        return replace(super().panel(marks), shifts=True)

    def reframed(self, change: Callable[[View], View]) -> View:
        """With other limits for each of its `ends`."""
        near = change(self)
        return self if near is self else replace(self, x=near.x, y=near.y)


@dataclass(frozen=True, eq=False, kw_only=True)
class BendingView(RouteView):
    """A view on its way to another: each point moves straight across the page to its place there.

    It has the coordinates of the nearer of the two, which `is_new` if it comes later on the route.
    """

    other: View
    fraction: float
    is_new: bool
    rim: Rim

    @cached_property
    def ends(self) -> tuple[View, ...]:
        return super().within(self.x, self.y), self.other

    def within(self, x: Interval, y: Interval) -> View:
        """The other view's limits change in proportion, which leaves every point's coordinates alone."""
        there = self.other.origin + (np.transpose([x, y]) - self.origin) / self.size * self.other.size
        return replace(self, x=x, y=y, other=self.other.within(*map(tuple, there.T.tolist())))

    def reframed(self, change: Callable[[View], View]) -> View:
        near, far = map(change, self.ends)
        return replace(self, x=near.x, y=near.y, other=far)

    @property
    def bent(self) -> float:
        return self.fraction

    def at(self, points: Array) -> Array:
        here = self.display.at(points)
        return here + self.fraction * (self._from(self.other, self.other.at(points)) - here)

    def push(self, point: Array, vectors: Array) -> Array:
        here = self.display.push(point, vectors)
        return here + self.fraction * (self.other.push(point, vectors) / self.other.size * self.size - here)

    def panel(self, marks: Marks) -> Panel:
        # The title and the straight axes are those of the nearer chart, so they change over halfway.
        return replace(super().panel(marks), presence=_ramp(self.fraction, 0.5, 0.42))

    def _from(self, view: View, coordinates: Array) -> Array:
        """Its own coordinates for the same places on the page."""
        return self.origin + (coordinates - view.origin) / view.size * self.size

    @property
    def _old_and_new(self) -> tuple[View, ...]:
        return self.ends[::-1] if self.is_new else self.ends

    @property
    def _progress(self) -> float:
        return 1 - self.fraction if self.is_new else self.fraction

    def _on_the_way(self, journey: Journey) -> Array:
        return (
            self.origin + (journey.start + self._progress * (journey.end - journey.start) + 0.5) * self.size
        )

    @cached_property
    def backdrop(self) -> Marks:
        (old, new), sheet = self._old_and_new, self.rim.sheet
        # A sweep lingers near its ends, so even this short a fade takes some frames.
        moving = _ramp(self.fraction, 0, 0.03)
        grid = [] if sheet.has_grid else carried_grid(sheet, old, new)
        lines = {
            "ruler": Polyline(
                self._from(new, rulings(new, sheet.family.dim)),
                role="grid",
                weight="hair",
                opacity=0.6 * moving * _ramp(self._progress, 0.35, 0.7),
            ),
            "sheet": Polyline(
                [*map(self._on_the_way, grid)],
                role=_GRID_ROLES.get(old.display.key, "muted"),
                weight="hair",
                opacity=0.6 * moving,
            ),
            "axes": Polyline(
                [*map(self._on_the_way, carried_axes(self.rim, old, new))],
                weight="hair",
                opacity=moving * _ramp(self._progress, 1, 0.7),
            ),
        }
        return {
            f"backdrop.{name}": replace(mark, backdrop=True) for name, mark in lines.items()
        } | self._edges()

    def _edges(self) -> Marks:
        """Both charts' backdrops, with the edge where it is now. One that is at infinity is out of view."""
        names = [f"backdrop.{end.display.key}.edge" for end in self.ends]
        own, others = (end.backdrop.get(name) for end, name in zip(self.ends, names, strict=True))
        if not (own or others):
            return self.ends[0].backdrop
        if not self.rim.encloses:  # its shading would cover points of the family
            return _faded(self.ends[0].backdrop, _ramp(self.fraction, 0.04, 0))
        journey = self.rim.journey(*self._old_and_new)
        outline, (here, there) = self._on_the_way(journey), journey[:: -1 if self.is_new else 1]
        moved = self.fraction * np.hypot(*(there - here)[np.abs(here).max(axis=1) < 0.5].T).max(initial=0)
        legible = _ramp(max(moved / _ADRIFT, 4 * self.fraction), 1, 0)

        def bent(edge: Mark, opacity: float, legible: float) -> Mark:
            if isinstance(edge, Forbidden):
                return replace(edge, allowed=Polyline(outline), opacity=opacity, legible=legible)
            assert isinstance(edge, Polyline)
            return replace(edge, points=outline, opacity=opacity)

        marks = _faded(self.ends[0].backdrop, legible)
        if others and type(others) is not type(own):
            marks[names[1]] = bent(others, _ramp(self.fraction, 0, 0.5), 0)
        return marks | ({names[0]: bent(own, 1, legible)} if own else {})


def _faded(marks: Marks, opacity: float) -> Marks:
    return {name: replace(mark, opacity=opacity) for name, mark in marks.items()}


def same_shape(views: Sequence[View]) -> tuple[View, ...]:
    """The views with one aspect, so that each can bend into the next."""
    aspect = next(filter(None, (view.aspect for view in views)), None)
    return tuple(view if view.aspect == aspect else replace(view, aspect=aspect) for view in views)


@lru_cache(maxsize=4)
def bend(route: tuple[View, ...], position: float, sheet: Sheet) -> RouteView:
    """The view at a fractional position along a route of views, which share one aspect."""
    nearest = round(position)
    view, fraction = route[nearest], position - nearest
    other = route[nearest + (1 if fraction > 0 else -1)] if fraction else view
    limits = view.display, view.x, view.y, view.aspect
    if other is view:
        return RouteView(*limits)
    rim = rim_of(sheet, other, view) if fraction < 0 else rim_of(sheet, view, other)
    return BendingView(*limits, other=other, fraction=abs(fraction), is_new=fraction < 0, rim=rim)
