"""Marks and ranges for the graph of a convex function of one variable."""

from collections.abc import Callable

import numpy as np

from duallyflat.diagrams.diagram import Interval
from duallyflat.diagrams.marks import Curve, Polyline, Weight, between, xy
from duallyflat.diagrams.parameters import blame
from duallyflat.diagrams.themes import Role
from duallyflat.errors import BadInput
from duallyflat.geometry import Array, Potential
from duallyflat.geometry.arrays import Mask

_TALLEST = 1e100


def checked_point(psi: Potential, key: str, x: float) -> float:
    low, high = psi.domain
    with blame(key), np.errstate(all="ignore"):
        if not low < x < high:
            raise BadInput(f"{x:g} is outside the domain of {psi.name}, which is ({low:g}, {high:g})")
        if not np.all(np.abs([psi.value(x), psi.slope(x), psi.curvature(x)]) < _TALLEST):
            raise BadInput(f"{psi.name} is too steep to draw at {x:g}; the limit is {_TALLEST:g}")
    return x


def definition(psi: Potential) -> str:
    return r"$\e{\psi(\theta) = " + psi.latex(r"\theta") + "}$"


def stepped(psi: Potential, start: float, step: float) -> float:
    """`start + step`, held back so that it goes at most 60% of the way to the domain's edge."""
    low, high = psi.domain
    return float(np.clip(start + step, start - 0.6 * (start - low), start + 0.6 * (high - start)))


def within_domain(psi: Potential, limits: Interval) -> Interval:
    """The part of the limits where the potential can be evaluated."""
    hair = 1e-7 * (limits[1] - limits[0])
    return max(limits[0], psi.domain[0] + hair), min(limits[1], psi.domain[1] - hair)


def stretch_where(holds: Callable[[Array], Mask], limits: Interval, start: float) -> Interval:
    """The widest interval about `start`, within the limits, on which a condition holds."""
    ends = []
    for end in limits:
        path = np.linspace(start, end, 200)
        failures = np.flatnonzero(~holds(path))
        ends.append(float(path[max(failures[0] - 1, 0)] if len(failures) else end))
    return ends[0], ends[1]


def graph(height: Callable[[Array], Array], span: Interval, role: Role, weight: Weight = "main") -> Curve:
    return Curve(lambda x: xy(x, height(x)), between(*span), role=role, weight=weight)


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
