"""The angle at which a geodesic from a point meets a subfamily."""

import numpy as np

from duallyflat.diagrams.components.paths import Kind
from duallyflat.geometry import Array, Family
from duallyflat.geometry.core.projection import angle

ROUNDING = 1e-24  # a divergence this small may be only a solver's rounding error


def coincide(family: Family, p: Array, q: Array) -> bool:
    return bool(family.kl(p, q) < ROUNDING)


def angle_readout(family: Family, p: Array, r: Array, tangent: Array, kind: Kind) -> str:
    if coincide(family, p, r):
        return r"\mathrm{none}"
    return rf"\num{{{np.degrees(angle(family, p, r, tangent, kind)):.1f}}}\!^\circ"
