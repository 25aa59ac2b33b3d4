"""Marks for dropping a perpendicular on a subfamily, and for a point that slides along one."""

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.components.paths import Route
from duallyflat.diagrams.components.triangles import Kind
from duallyflat.diagrams.components.views import View
from duallyflat.diagrams.core.marks import Corner, Curve, Label, Marks, Point, Polyline, xy
from duallyflat.geometry import Array, Family
from duallyflat.geometry.core.projection import angle

ROUNDING = 1e-24  # a divergence that a solve's rounding can leave


def coincide(family: Family, p: Array, q: Array) -> bool:
    return bool(family.kl(p, q) < ROUNDING)


def geodesic(view: View, family: Family, p: Array, q: Array, kind: Kind) -> Curve:
    return Route(family, p, q, kind).curve(view, kind)


def corner(view: View, family: Family, p: Array, foot: Array, tangent: Array, kind: Kind) -> Marks:
    """The right angle at a foot of p, on the side of the tangent. There is none if p is the foot."""
    if coincide(family, p, foot):
        return {}
    arms = view.push(foot, np.array([family.velocity(foot, p, kind), tangent])) / view.size
    # Only their directions mean anything, so both get the length that the leg has on the page.
    length = np.hypot(*(view.at(p) - view.at(foot)) / view.size)
    arms *= length / np.maximum(np.hypot(*arms.T), 1e-300)[:, None]
    return {"corner": Corner(view.at(foot), arms * view.size)}


def angle_readout(family: Family, p: Array, r: Array, tangent: Array, kind: Kind) -> str:
    if coincide(family, p, r):
        return r"\mathrm{none}"
    return rf"\num{{{np.degrees(angle(family, p, r, tangent, kind)):.1f}}}\!^\circ"


def rider(at: ArrayLike, name: str = "R", side: float | None = None) -> Marks:
    """The point that is being moved."""
    return {name: Point(at, "ring"), f"{name}.label": Label(f"${name}$", at, side=side, size="name")}


def reading(x: float, y: float, floor: float) -> Marks:
    """The rider's place on the graph of a divergence."""
    return {
        "reading": Point(xy(x, y), "ring"),
        "reading.stem": Polyline(xy(x, [floor, y]), role="muted", weight="thin"),
    }


def within(name: str, marks: Marks) -> Marks:
    return {f"{name}.{member}": mark for member, mark in marks.items()}
