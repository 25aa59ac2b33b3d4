"""The angle at which a geodesic from a point meets a subfamily."""

import numpy as np

from duallyflat.diagrams.components.paths import Kind
from duallyflat.diagrams.components.views import View
from duallyflat.diagrams.core.marks import Corner, Marks
from duallyflat.geometry import Array, Family
from duallyflat.geometry.core.projection import angle

ROUNDING = 1e-24  # a divergence this small may be only a solver's rounding error


def coincide(family: Family, p: Array, q: Array) -> bool:
    return bool(family.kl(p, q) < ROUNDING)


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
