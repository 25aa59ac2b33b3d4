"""What a projection minimises, and how that changes along a subfamily.

The m-projection of p minimises KL[p:r] over the subfamily and the e-projection minimises KL[r:p]. Each is
named after the geodesic from p that meets the subfamily at a right angle.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.geometry.core.kinds import is_e
from duallyflat.geometry.numerics.arrays import Array

if TYPE_CHECKING:
    from duallyflat.geometry.core.family import Family


def divergence(family: "Family", p: ArrayLike, r: ArrayLike, kind: str) -> Array:
    """What the projection of p minimises: KL[r:p] for kind "e" and KL[p:r] for kind "m"."""
    return family.kl(r, p) if is_e(kind) else family.kl(p, r)


def slope(family: "Family", p: Array, r: Array, tangent: Array, kind: str) -> Array:
    """The derivative of that divergence along a tangent at r, per unit of Fisher length."""
    return -family.descent_rate(p, r, tangent, kind) / family.norm(r, tangent)


def angle(family: "Family", p: Array, r: Array, tangent: Array, kind: str) -> float:
    """Radians, in the Fisher metric at r, between a tangent and the geodesic that leaves r for p."""
    cosine = -slope(family, p, r, tangent, kind) / family.norm(r, family.velocity(r, p, kind))
    return float(np.arccos(np.clip(cosine, -1, 1)))
