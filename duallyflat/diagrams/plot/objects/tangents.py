"""Objects in the tangent plane at a point: arrows, the metric's ellipses, and angles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from duallyflat.diagrams.components.views import ChartDisplay, View
from duallyflat.diagrams.core.formatting import degrees
from duallyflat.diagrams.core.marks import Corner, Curve, Label, Marks, Polyline, Region, even_knots, xy
from duallyflat.diagrams.plot.objects.items import Item, label_along, size_for
from duallyflat.geometry import Array

_TURN = even_knots(0, 2 * np.pi)
_NEARLY_RIGHT = 0.05  # degrees


@dataclass(eq=False)
class Arrow(Item):
    """It is straight in every chart, with the components that the vector has there."""

    at: Array
    vector: Array

    def held(self) -> Array:
        return self.at[None]

    def overhang(self, display: View | ChartDisplay) -> Array:
        return (display.at(self.at) + display.push(self.at, self.vector))[None]

    def _draw(self, view: View) -> Marks:
        style, tail, (tip,) = self.style, view.at(self.at), self.overhang(view)
        marks: Marks = {"": Polyline([tail, tip], "arrow", **style.pen)}
        if style.label and view.shows(tip):
            marks["label"] = Label(
                style.label, tip, style.role, view.bearing(tail, tip), size_for(style.label)
            )
        return marks


@dataclass(eq=False)
class Ellipses(Item):
    """About each of the `centres`, the tips of all tangent vectors whose Fisher length is `radius`."""

    centres: Array
    radius: float
    fill: bool = True

    def held(self) -> Array:
        return self.centres

    @cached_property
    def _axes(self) -> list[Array]:
        """For each centre, two orthogonal vectors of that length."""
        return [
            self.radius * self.atlas.directions(centre, np.array([0, np.pi / 2])) for centre in self.centres
        ]

    def _rims(self, view: View | ChartDisplay, angles: Array) -> Array:
        axes = np.array([view.push(*each) for each in zip(self.centres, self._axes, strict=True)])
        return view.at(self.centres)[:, None] + xy(np.cos(angles), np.sin(angles)) @ axes

    def overhang(self, display: ChartDisplay) -> Array:
        return self._rims(display, _TURN).reshape(-1, 2)

    def _draw(self, view: View) -> Marks:
        style = self.style
        outline: Curve | Polyline
        if self.family.dim == 1:
            ends = self._rims(view, np.array([np.pi, 0]))
            return {"": Polyline(ends, role=style.role, weight="bold")} | label_along(ends[0], view, style)
        if len(self.centres) == 1:
            outline = Curve(lambda angles: self._rims(view, angles)[0], _TURN, **style.pen)
        else:
            outline = Polyline(self._rims(view, np.linspace(0, 2 * np.pi, 97)), **style.pen)
        marks: Marks = {"": Region(outline) if self.fill else outline}
        return marks | label_along(self._rims(view, 2 * _TURN)[0], view, style)


@dataclass(eq=False)
class Angle(Item):
    """Two tangent vectors, each with a point that its curve runs to, if it has one.

    If the metric says that they are not at a right angle, the true angle stands in place of the sign.
    """

    at: Array
    arms: list[tuple[Array, Array | None]]

    def held(self) -> Array:
        return self.at[None]

    @cached_property
    def _degrees(self) -> float:
        vectors = np.array([vector for vector, _ in self.arms])
        u, v = vectors / self.family.norm(self.at, vectors)[:, None]
        return float(np.degrees(np.arccos(np.clip(self.family.inner(self.at, u, v), -1, 1))))

    @property
    def is_right(self) -> bool:
        return abs(self._degrees - 90) < _NEARLY_RIGHT

    def _draw(self, view: View) -> Marks:
        spot = view.at(self.at)
        arms = np.array([view.push(self.at, vector) for vector, _ in self.arms]) / view.size
        lengths = np.hypot(*arms.T)
        arms /= np.maximum(lengths, 1e-300)[:, None]
        if not self.is_right:
            side = view.bearing(spot, spot + arms.sum(axis=0) * view.size)
            text = f"${degrees(self._degrees, 1)}$"
            return {"": Label(text, spot, self.style.role, side, "tick")} if view.shows(spot) else {}
        # Only their directions mean anything, but the sign should be no longer than its arms are.
        reach = min(
            (np.hypot(*(view.at(end) - spot) / view.size) for _, end in self.arms if end is not None),
            default=lengths.min(),
        )
        return {"": Corner(spot, reach * arms * view.size)}
