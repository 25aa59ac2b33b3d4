"""Coordinates on a family."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.geometry.numerics.arrays import Array

Map = Callable[[ArrayLike], Array]


@dataclass(frozen=True)
class Chart:
    """Call it on points (..., size) for their coordinates (..., k).

    `inverse(coordinates)` gives points back, `jacobian(p)` is d(coordinates)/d(tangent basis) of shape
    (..., k, dim), and `metric(p)` is the Fisher metric in these coordinates, of shape (..., k, k).
    """

    coordinates: Map
    inverse: Map
    jacobian: Map
    metric: Map

    def __call__(self, points: ArrayLike) -> Array:
        return self.coordinates(points)

    @classmethod
    def carrying(cls, metric: Map, coordinates: Map, inverse: Map, jacobian: Map) -> "Chart":
        """The chart whose metric is the family's `metric`, transformed by the Jacobian."""

        def carried(p: ArrayLike) -> Array:
            back = np.linalg.inv(jacobian(p))
            return back.mT @ metric(p) @ back

        return cls(coordinates, inverse, jacobian, carried)
