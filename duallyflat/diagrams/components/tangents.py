"""Tangent vectors as marks: arrows, and the ellipses on which the metric says that they are equally long."""

import numpy as np

from duallyflat.diagrams.components.views import View
from duallyflat.diagrams.core.marks import Curve, Dash, Label, Polyline, Weight, even_knots, xy
from duallyflat.diagrams.core.themes import Role
from duallyflat.geometry import Array, Family


def arrow(
    view: View, point: Array, vector: Array, role: Role, dash: Dash | None = None, weight: Weight = "main"
) -> Polyline:
    tail = view.at(point)
    return Polyline([tail, tail + view.push(point, vector)], "arrow", role=role, dash=dash, weight=weight)


def tip_label(view: View, text: str, tail: Array, tip: Array, role: Role = "ink") -> Label:
    """A name that would rather stand beyond the tip of an arrow."""
    return Label(text, tip, role, view.bearing(tail, tip), "name")


def ellipse(family: Family, view: View, point: Array, vector: Array) -> Curve:
    """The tips of all vectors at a point that are as long as this one, starting with its own."""
    centre, axes = view.at(point), view.push(point, family.turn(point, vector, np.array([0, np.pi / 2])))

    def rim(angle: Array) -> Array:
        return centre + xy(np.cos(angle), np.sin(angle)) @ axes

    return Curve(rim, even_knots(0, 2 * np.pi), role="fisher", weight="thin")
