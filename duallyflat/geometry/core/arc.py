"""Projections onto a parametric curve, which can have many critical points."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.core.family import Family
from duallyflat.geometry.core.projection import divergence, slope
from duallyflat.geometry.numerics.arrays import Array, as_text, floats
from duallyflat.geometry.numerics.critical import Nature, critical_parameters
from duallyflat.geometry.numerics.failures import NoSolution


@dataclass(frozen=True)
class CriticalPoint:
    parameter: float
    point: Array
    divergence: float
    nature: Nature


@dataclass(frozen=True)
class Arc:
    """A parametric curve in a family. `curve` maps an array of parameters to points."""

    family: Family
    curve: Callable[[Array], ArrayLike]
    interval: tuple[float, float] = (0.0, 1.0)
    closed: bool = False
    """Whether the two ends of the interval are the same point, as on a circle."""
    tangent: Callable[[Array], Array] | None = None
    """Maps points of the curve to its forward tangents. With it, critical points are more accurate."""

    def __post_init__(self) -> None:
        if not -np.inf < self.interval[0] < self.interval[1] < np.inf:
            raise BadInput(
                f"{as_text(self.interval)} is not an interval; give two finite numbers, the smaller first"
            )

    def __call__(self, u: ArrayLike) -> Array:
        (start, end), u = self.interval, floats(u)
        wrapped = start + (u - start) % (end - start) if self.closed else u
        return floats(self.curve(wrapped.ravel())).reshape(*u.shape, self.family.size)

    def critical_points(self, p: ArrayLike, kind: str) -> list[CriticalPoint]:
        """Every point where the "e" or "m" geodesic from p meets the curve at a right angle, in order."""
        point, (start, end) = self.family.validate(p), self.interval

        def profile(u: Array) -> Array:
            points = self(u)
            if (outside := ~self.family.contains(points)).any():
                raise BadInput(
                    f"the curve leaves the family at parameter {as_text(u[outside][0])}; shorten its interval"
                )
            if self.tangent is None:
                return divergence(self.family, point, points, kind)
            return slope(self.family, point, points, self.tangent(points), kind)

        # A closed curve is searched past its seam, and the repeats are dropped.
        overlap, seam = self.closed * (end - start) * np.array([0.1, 1e-7])
        found = critical_parameters(profile, start - overlap, end + overlap, is_slope=bool(self.tangent))
        kept = [(u, self(u), nature) for u, nature in found if start - seam <= u < end - seam]
        return [
            CriticalPoint(max(u, start), r, float(divergence(self.family, point, r, kind)), nature)
            for u, r, nature in kept
        ]

    def project(self, p: ArrayLike, kind: str) -> Array:
        """The point of least divergence, which may be an end of the curve."""
        minima = [each.point for each in self.critical_points(p, kind) if each.nature == "minimum"]
        with np.errstate(all="ignore"):
            ends = self(self.interval)
        options = floats([*minima, *ends[self.family.contains(ends)]])
        if not len(options):
            raise NoSolution(
                "the divergence keeps falling to the edge of the family; shorten the curve's interval"
            )
        return options[divergence(self.family, self.family.validate(p), options, kind).argmin()]
