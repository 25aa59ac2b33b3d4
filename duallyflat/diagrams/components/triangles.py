"""Triangles with one m-leg and one e-leg, hinged at Q."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from duallyflat.diagrams.components.paths import Kind, other_kind
from duallyflat.errors import BadInput
from duallyflat.geometry import Array, Family
from duallyflat.geometry.core.projection import divergence


@dataclass(frozen=True, kw_only=True)
class PythagoreanSplit:
    """`first`, `second` and `direct` are the divergences for PQ, QR and PR, and `kinds` those of the legs."""

    kinds: tuple[Kind, Kind]
    is_right: bool
    first: float
    second: float
    direct: float
    leftover: float

    @property
    def height(self) -> float:
        return max(self.first + self.second, self.direct)


def split(family: Family, p: Array, q: Array, r: Array, kind: Kind, is_right: bool) -> PythagoreanSplit:
    """With a first leg of kind "m", KL[P:Q], KL[Q:R] and KL[P:R]. Kind "e" reverses each."""
    first, second, direct = divergence(family, [p, q, p], [q, r, r], kind).tolist()
    leftover = float(family.leftover(p, q, r) if kind == "m" else family.leftover(r, q, p))
    kinds = kind, other_kind(kind)
    return PythagoreanSplit(
        kinds=kinds, is_right=is_right, first=first, second=second, direct=direct, leftover=leftover
    )


@dataclass(frozen=True)
class Triangle(PythagoreanSplit):
    p: Array
    q: Array
    r: Array


class Hinge:
    """PQ is an m-geodesic and QR an e-geodesic. The `dual` swaps them and reverses each divergence."""

    def __init__(self, family: Family, p: Array, q: Array, dual: bool = False) -> None:
        self._family, self._p, self._q, self._dual = family, p, q, dual
        self._kinds: tuple[Kind, Kind] = ("e", "m") if dual else ("m", "e")
        self._toward_p = family.velocity(q, p, self._kinds[0])
        self.speed = float(family.norm(q, self._toward_p))
        # If P is Q there is no direction to turn from, and any will do.
        largest = np.abs(self._toward_p).max()
        heading = self._toward_p / largest if largest else np.array([1.0, 0.0])
        self._unit = heading / family.norm(q, heading)

    def triangle(self, leg: float, tilt: float) -> Triangle:
        """QR leaves with Fisher speed abs(leg), turned from QP by sign(leg) * (90 + tilt) degrees."""
        family, p, q = self._family, self._p, self._q
        velocity = abs(leg) * self._heading(leg, tilt)
        r = family.follow(q, velocity, 1, self._kinds[1]) if leg else q
        sizes = split(family, p, q, r, self._kinds[0], tilt == 0 and leg != 0 and bool(self._toward_p.any()))
        return Triangle(p, q, r, **vars(sizes))

    def checked(self, leg: float, tilt: float, check: Callable[[Array], object]) -> Triangle:
        """The triangle, if its leg stays in the family and `check` accepts its end."""
        longest = self._longest(leg, tilt)
        if abs(leg) >= longest:
            raise BadInput(f"{leg:g} leaves the family; on this side, keep its size under {longest:.4g}")
        with np.errstate(all="ignore"):
            check(self._family.follow(self._q, self._heading(leg, tilt), abs(leg), self._kinds[1]))
        return self.triangle(leg, tilt)

    def fitting(self, leg: float, tilts: Array) -> float:
        """The leg, shortened if need be to stay well inside the family at all of these tilts."""
        # An e-leg ends at infinity in most charts, so it needs more room than an m-leg.
        share = 0.8 if self._dual else 0.6
        return float(np.copysign(min(abs(leg), *(share * self._longest(leg, tilt) for tilt in tilts)), leg))

    def _heading(self, leg: float, tilt: float) -> Array:
        return self._family.turn(self._q, self._unit, np.copysign(np.radians(90 + tilt), leg))

    def _longest(self, leg: float, tilt: float) -> float:
        return self._family.reach(self._q, self._heading(leg, tilt), self._kinds[1])
