"""Marks for the graph of one number against another."""

from collections.abc import Callable

import numpy as np

from duallyflat.diagrams.core.diagram import Interval
from duallyflat.diagrams.core.marks import Curve, Polyline, Weight, even_knots, xy
from duallyflat.diagrams.core.themes import Role
from duallyflat.geometry import Array
from duallyflat.geometry.numerics.arrays import Mask


def stretch_where(holds: Callable[[Array], Mask], limits: Interval, start: float) -> Interval:
    """The widest interval about `start`, within the limits, on which a condition holds."""
    ends = []
    for end in limits:
        path = np.linspace(start, end, 200)
        failures = np.flatnonzero(~holds(path))
        ends.append(float(path[max(failures[0] - 1, 0)] if len(failures) else end))
    return ends[0], ends[1]


def graph(height: Callable[[Array], Array], span: Interval, role: Role, weight: Weight = "main") -> Curve:
    return Curve(lambda x: xy(x, height(x)), even_knots(*span), role=role, weight=weight)


def zero_line(limits: Interval, role: Role = "muted") -> Polyline:
    """The level line at height 0, as part of the backdrop."""
    return Polyline(xy(limits, 0), role=role, weight="thin", backdrop=True)


def line_through(
    x: float, y: float, slope: float, limits: Interval, role: Role = "ink", weight: Weight = "main"
) -> Polyline:
    ends = np.array([limits[0], x, limits[1]])
    return Polyline(xy(ends, y + slope * (ends - x)), role=role, weight=weight, dash="solid")


def height_mark(x: float, start: float, end: float, role: Role) -> Polyline:
    return Polyline(xy(x, [start, end]), "ticks", role=role, weight="bold")


def along(start: Array, end: Array) -> Array:
    """Anchors for the label of a straight mark: its middle, then toward its ends."""
    return start + np.array([[0.5], [0.75], [0.25], [1.0], [0.0]]) * (end - start)
