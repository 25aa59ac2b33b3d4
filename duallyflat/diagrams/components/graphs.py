"""Marks and ranges for the graph of a convex function of one variable."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from duallyflat import geometry
from duallyflat.diagrams.core.diagram import Interval
from duallyflat.diagrams.core.marks import Curve, Polyline, Weight, even_knots, xy
from duallyflat.diagrams.core.parameters import formula, text
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.core.topic import Topic
from duallyflat.errors import BadInput, blame
from duallyflat.geometry import Array, Family, Potential
from duallyflat.geometry.numerics.arrays import Mask

POTENTIAL_NAME = r"\e{the potential $\psi$}"
_TALLEST = 1e100
_LONGEST_FORMULA = 40  # symbols


class PotentialTopic(Topic):
    """A topic about a convex function ψ of one variable."""

    potential: str = formula(
        "softplus", "a formula in x", ("quadratic", "softplus", "neglog", "xlogx", "exp", "quartic"), "ψ"
    )
    domain: str | None = text(None, 'for a formula, where it applies, as in "0, inf" or "x > 1"')

    @cached_property
    def psi(self) -> Potential:
        with blame("potential"):
            return geometry.potential(self.potential, self.domain)

    @property
    def params(self) -> dict[str, Any]:
        return super().params | {"potential": self.psi.name}


def checked_point(psi: Potential, key: str, x: float) -> float:
    low, high = psi.domain
    with blame(key), np.errstate(all="ignore"):
        if not low < x < high:
            raise BadInput(f"{x:g} is outside the domain of {psi.name}, which is ({low:g}, {high:g})")
        if not np.all(np.abs([psi.value(x), psi.slope(x), psi.curvature(x)]) < _TALLEST):
            raise BadInput(f"{psi.name} is too steep to draw at {x:g}; the limit is {_TALLEST:g}")
    with blame("potential"):
        psi.require_convex(np.array([x]))
    return x


def potential_formula(psi: Potential | Family, *symbols: str) -> str | None:
    """ψ's definition, if it has one that is short enough to print."""
    formula = psi.latex(*symbols) if hasattr(psi, "latex") else ""
    if not 0 < len(re.sub(r"\\(left|right|frac|theta)|[{}^_ \\]", "", formula)) <= _LONGEST_FORMULA:
        return None
    return rf"$\e{{\psi(\theta) = {formula}}}$"


def potential_title(psi: Potential) -> str:
    return potential_formula(psi, r"\theta") or POTENTIAL_NAME


def stepped(psi: Potential, start: float, step: float) -> float:
    """`start + step`, held back so that it goes at most 60% of the way to the domain's edge."""
    low, high = psi.domain
    return float(np.clip(start + step, start - 0.6 * (start - low), start + 0.6 * (high - start)))


def drawable(psi: Potential, limits: Interval, start: float) -> Interval:
    """The part of the limits around `start` where ψ is defined and finite. It must be convex there."""
    hair = 1e-7 * (limits[1] - limits[0])
    inside = (
        min(start, max(limits[0], psi.domain[0] + hair)),
        max(start, min(limits[1], psi.domain[1] - hair)),
    )
    with np.errstate(all="ignore"):
        span = stretch_where(lambda x: np.abs(psi.value(x)) < _TALLEST**2, inside, start)
    with blame("potential"):
        psi.require_convex(np.linspace(*span, 2001))
    return span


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
