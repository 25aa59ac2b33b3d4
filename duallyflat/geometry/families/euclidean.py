"""Ordinary space, where the two flat charts and all three geodesics coincide."""

from math import inf

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.geometry.core.family import Family, checked_count, is_e
from duallyflat.geometry.numerics.arrays import Array, lerp, repeated, total


class Euclidean(Family):
    """ψ = ‖x‖²/2, so that `kl` is half the squared distance."""

    name = "euclidean"

    def __init__(self, d: int = 2) -> None:
        self.size = self.dim = checked_count(d, "dimensions", 1, 10**7)
        self.requirement = f"{d} finite numbers"

    def expectation(self, p: ArrayLike) -> Array:
        return self.natural(p)

    def from_expectation(self, eta: ArrayLike) -> Array:
        return self.from_natural(eta)

    def potential(self, p: ArrayLike) -> Array:
        return total(self._points(p) ** 2) / 2

    def kl(self, p: ArrayLike, q: ArrayLike) -> Array:
        return self.potential(self._points(p) - self._points(q))

    def metric(self, p: ArrayLike) -> Array:
        return repeated(np.eye(self.dim), self._points(p))

    def scalar_curvature(self, p: ArrayLike) -> Array:
        return repeated(0, self._points(p))

    def reach(self, p: ArrayLike, v: ArrayLike, kind: str) -> float:
        is_e(kind)  # refuses an unknown kind
        return inf

    def distance(self, p: ArrayLike, q: ArrayLike) -> Array:
        return np.sqrt(2 * self.kl(p, q))

    def _shortest(self, p: Array, q: Array, t: Array) -> Array:
        return lerp(p, q, t)
