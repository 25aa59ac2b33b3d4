"""A symmetric 2 × 2 matrix H as the quadratic form dᵀHd, which may or may not be a squared length."""

import math
import sys
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.geometry.numerics.arrays import Array, floats, matrix_2x2, stacked

_SHAPES = {
    (1, 1): "bowl",
    (0, 1): "trough",
    (-1, 1): "saddle",
    (-1, 0): "ridge",
    (-1, -1): "hill",
    (0, 0): "plane",
}


@dataclass(frozen=True)
class QuadraticForm:
    """The first of its `eigenvalues` belongs to the direction at `angle` radians, the second across it."""

    eigenvalues: tuple[float, float]
    angle: float

    @classmethod
    def of(cls, a: float, b: float, c: float) -> "QuadraticForm":
        """The matrix [[a, b], [b, c]], smallest eigenvalue first. One within rounding of 0 is 0."""
        determinant = Fraction(a) * Fraction(c) - Fraction(b) ** 2
        if abs(determinant) <= 2 * Fraction(sys.float_info.epsilon) * Fraction(b) ** 2:
            determinant = Fraction(0)
        # The eigenvalue nearer to 0 would cancel, so it comes from the exact determinant.
        far = (a + c) / 2 + math.copysign(math.hypot((a - c) / 2, b), a + c)
        near = float(determinant / Fraction(far)) if far else 0.0
        return cls((min(near, far), max(near, far)), math.atan2(-2 * b, c - a) / 2 % math.pi)

    @cached_property
    def directions(self) -> Array:
        """The unit eigenvectors, as rows."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return matrix_2x2(cos, sin, -sin, cos)

    @property
    def matrix(self) -> Array:
        return self.directions.T * self.eigenvalues @ self.directions

    @property
    def shape(self) -> str:
        """What its graph is: a bowl, trough, saddle, ridge, hill or plane."""
        low, high = sorted(int(np.sign(value)) for value in self.eigenvalues)
        return _SHAPES[low, high]

    def __call__(self, steps: ArrayLike) -> Array:
        return (floats(steps) @ self.directions.T) ** 2 @ self.eigenvalues

    def curvature(self, angle: ArrayLike) -> Array:
        """uᵀHu for the unit vector u at an angle."""
        return self(stacked(np.cos(angle), np.sin(angle)))

    @property
    def falling(self) -> tuple[float, float] | None:
        """The angles between which the curvature is negative, if it ever is. They repeat every π."""
        low, high = sorted(self.eigenvalues)
        if low >= 0:
            return None
        middle = self.angle + math.pi / 2 * (self.eigenvalues[0] != low)
        half = math.atan2(math.sqrt(-low), math.sqrt(max(high, 0)))
        return middle - half, middle + half

    def unit_steps(self, t: ArrayLike, within: Array) -> Array:
        """Half of the curve dᵀHd = 1, for t from -1 to 1; the other half is its negative.

        It is cut to the ellipse with half-axes `within` along the eigenvectors, and may be empty.
        """
        sizes = self.eigenvalues * within**2
        order = np.argsort(sizes)
        low, high = sizes[order]
        if high <= 1:
            return np.empty((0, 2))
        end = 1 / math.sqrt(low) if low >= 1 else math.sqrt((high - 1) / (high - low))
        along = end * np.sin(np.pi / 2 * floats(t))
        across = np.sqrt(np.maximum(1 - low * along**2, 0) / high)
        return (stacked(along, across)[..., order] * within) @ self.directions
